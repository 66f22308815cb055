"""Answers the protocol in code, and hands `tools/call` to the mock."""

from functools import cached_property
from typing import Any

import msgspec

from workiq_contract import JsonObject
from workiq_contract.surrogates import decode_mending
from workiq_mock.cassette.format import Notification
from workiq_mock.errors import INVALID_PARAMS
from workiq_mock.limits import MAX_MESSAGE_BYTES, MAX_NESTING, could_nest_too_deep, nests_too_deep
from workiq_mock.pipeline.calls import Cancellation, IncomingCall, Pending, Server
from workiq_mock.protocol.in_flight import InFlight
from workiq_mock.protocol.messages import (
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    ProtocolError,
    RequestId,
    encode,
    error_message,
    result_message,
)
from workiq_mock.protocol.responses import LOG_LEVELS, CallResponder, Deferred, Response, Send
from workiq_mock.protocol.revisions import (
    HANDSHAKE_REVISIONS,
    LOG_LEVEL_KEY,
    SERVER_INFO_KEY,
    STATELESS_REVISIONS,
    Headers,
    as_complete,
    check_argument_headers,
    is_stateless,
)

MOCK_CAPABILITY = "workiq-harness/mock"
"""Marks this server, so that a recording of it is never graded as one of a live tenant."""

_CAPABILITIES: JsonObject = {"logging": {}, "tools": {}, "experimental": {MOCK_CAPABILITY: {}}}
_HANDSHAKES = ("initialize", "server/discover")
_NOT_CACHEABLE = {"ttlMs": 0, "cacheScope": "private"}
_decode = msgspec.json.Decoder().decode


def too_large() -> Response:
    message = f"The message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB."
    return _refusal(None, ProtocolError(INVALID_REQUEST, message, status=413))


class Dispatcher:
    """Serves one stdio connection, or all HTTP requests."""

    def __init__(self, mock: Server) -> None:
        self.mock = mock
        self._in_flight = InFlight()
        self._log_level = LOG_LEVELS[0]

    def handle(
        self,
        data: bytes,
        http: Headers | None = None,
        user: str | None = None,
        *,
        may_write: bool = True,
    ) -> Response | Deferred:
        """Any bytes get a response. `http` is None on stdio."""
        try:
            message = decode_mending(_decode, data)
            too_deep = could_nest_too_deep(data) and nests_too_deep(message)
        except ValueError as error:
            return _refusal(None, ProtocolError(PARSE_ERROR, f"Not JSON: {error}", status=400))
        except RecursionError:
            message, too_deep = None, True
        if too_deep:
            reason = f"The message is nested deeper than the limit of {MAX_NESTING} levels."
            return _refusal(_id_of(message), _invalid(reason))
        if type(message) is list and message:
            return _batch([self._handle_one(each, http, user, may_write) for each in message])
        return self._handle_one(message, http, user, may_write)

    def _handle_one(
        self, message: Any, http: Headers | None, user: str | None, may_write: bool
    ) -> Response | Deferred:
        request_id = _id_of(message)
        try:
            method, params, meta = _parts_of(message, request_id)
            if method is None or request_id is None:
                named: Any = params.get("requestId")
                if method == "notifications/cancelled" and type(named) in (int, str):
                    self._in_flight.cancel(named)
                return Response([], 202)
            stateless = is_stateless(method, params, meta, http)
            if method == "tools/call":
                if stateless and http is not None:
                    schema = self._schemas_with_headers.get(str(params.get("name")))
                    check_argument_headers(http, schema, params.get("arguments"))
                return self._answer(request_id, _call_in(params, user, may_write), meta, stateless)
            if method in _HANDSHAKES and (reply := self.mock.refuse_handshake()) and reply.error:
                return Response([error_message(request_id, reply.error)], refusal=reply.refusal)
            if stateless:
                result = as_complete(encode(self._stateless_result(method)))
            else:
                result = encode(self._handshake_result(method, params, remember=http is None))
            return Response([result_message(request_id, result)])
        except ProtocolError as error:
            return _refusal(request_id, error)

    @cached_property
    def _schemas_with_headers(self) -> dict[str, JsonObject]:
        tools = self.mock.identity.tools
        return {t["name"]: t["inputSchema"] for t in tools if b'"x-mcp-header"' in encode(t)}

    def _handshake_result(self, method: str, params: JsonObject, *, remember: bool) -> JsonObject:
        match method:
            case "initialize":
                asked = params.get("protocolVersion")
                version = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
                server_info = self.mock.identity.server_info
                return {"protocolVersion": version, "serverInfo": server_info, **self._about()}
            case "ping":
                return {}
            case "tools/list":
                return {"tools": self.mock.identity.tools}
            case "logging/setLevel":
                if params.get("level") not in LOG_LEVELS:
                    raise ProtocolError(INVALID_PARAMS, f"`level` must be one of {LOG_LEVELS}.")
                if remember:  # over HTTP, one client's choice would reach all the others
                    self._log_level = params["level"]
                return {}
        raise _unknown_method(method, status=200)

    def _stateless_result(self, method: str) -> JsonObject:
        signed = {"_meta": {SERVER_INFO_KEY: self.mock.identity.server_info}, **_NOT_CACHEABLE}
        match method:
            case "server/discover":
                return {"supportedVersions": STATELESS_REVISIONS, **self._about(), **signed}
            case "tools/list":
                return {"tools": self.mock.identity.tools, **signed}
        raise _unknown_method(method, status=404)

    def _about(self) -> JsonObject:
        instructions = self.mock.identity.instructions
        about: JsonObject = {"capabilities": _CAPABILITIES}
        return about | {"instructions": instructions} if instructions else about

    def _answer(
        self, request_id: RequestId, call: IncomingCall, meta: JsonObject, stateless: bool
    ) -> Response | Deferred:
        log_level = meta.get(LOG_LEVEL_KEY) if stateless else self._log_level
        responder = CallResponder(request_id, call, stateless, meta.get("progressToken"), log_level)
        self._in_flight.note_use(request_id)
        answer = self.mock.answer(call)
        if isinstance(answer, Pending):
            return self._defer(responder, answer)
        return responder.respond(answer)

    def _defer(self, responder: CallResponder, pending: Pending) -> Deferred:
        cancellation = self._in_flight.begin(responder.request_id)

        def run(send: Send) -> Response:
            def notify(notification: Notification) -> None:
                if message := responder.notification(notification):
                    send(message)

            try:
                return responder.respond(pending.work(notify, cancellation))
            finally:
                self._in_flight.end(responder.request_id, cancellation)

        return Deferred(run, cancellation)


def _id_of(message: Any) -> RequestId | None:
    request_id = message.get("id") if type(message) is dict else None
    return request_id if type(request_id) in (int, str) else None


def _parts_of(
    message: Any, request_id: RequestId | None
) -> tuple[str | None, JsonObject, JsonObject]:
    """The method, params and `_meta`. The method is None for a response, which needs no answer."""
    if type(message) is not dict or message.get("jsonrpc") != "2.0":
        raise _invalid('A message must be an object with "jsonrpc": "2.0".')
    method, params = message.get("method"), message.get("params")
    if method is None and ("result" in message or "error" in message):
        return None, {}, {}
    if type(method) is not str:
        raise _invalid("`method` must be a string.")
    if request_id is None and "id" in message:
        raise _invalid("`id` must be a string or an integer.")
    if params is None:
        return method, {}, {}
    if type(params) is not dict or type(meta := params.get("_meta") or {}) is not dict:
        raise _invalid("`params` and its `_meta` must be objects.")
    return method, params, meta


def _call_in(params: JsonObject, user: str | None, may_write: bool) -> IncomingCall:
    tool, arguments = params.get("name"), params.get("arguments")
    if type(tool) is not str or not (arguments is None or type(arguments) is dict):
        reason = "tools/call takes a string `name`, and an object as `arguments`."
        raise ProtocolError(INVALID_PARAMS, reason)
    return IncomingCall(tool, arguments or {}, user, may_write=may_write)


def _invalid(reason: str) -> ProtocolError:
    return ProtocolError(INVALID_REQUEST, reason, status=400)


def _unknown_method(method: str, *, status: int) -> ProtocolError:
    return ProtocolError(METHOD_NOT_FOUND, f"Method '{method}' is not available.", status=status)


def _refusal(request_id: RequestId | None, error: ProtocolError) -> Response:
    return Response([error_message(request_id, error.error)], error.status)


def _batch(members: list[Response | Deferred]) -> Response | Deferred:
    """One array of replies, as revision 2025-03-26 requires."""
    slow = [member for member in members if isinstance(member, Deferred)]
    cancellation = Cancellation()
    for member in slow:
        cancellation.on_cancel(member.cancellation.cancel)

    def run(send: Send) -> Response:
        done = [m.run(send) if isinstance(m, Deferred) else m for m in members]
        if broken := next((each for each in done if each.refusal or each.disconnect), None):
            return broken
        notifications = [message for each in done for message in each.messages[:-1]]
        replies = [message for each in done for message in each.messages[-1:]]
        return Response([*notifications, b"[%b]" % b",".join(replies)] if replies else [], 200)

    if slow:
        return Deferred(run, cancellation)
    response = run(lambda message: None)
    return response if response.messages else Response([], 202)
