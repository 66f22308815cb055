"""A mock as graph.microsoft.com: an ASGI application that always wants a Graph token."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from workiq_contract.graph_paths import split_path
from workiq_contract.graph_service import ME_NEEDS_USER, VERSIONS
from workiq_contract.service import LOGIN_ORIGIN
from workiq_mock.mock import Mock
from workiq_mock.pipeline.calls import Cancellation, GraphRequest, HttpRefusal, Pending
from workiq_mock.sign_in.scopes import GRAPH_APP_ID
from workiq_mock.sign_in.token_check import TokenCheck
from workiq_mock.transports.graph import translation
from workiq_mock.transports.graph.batches import BATCH_PATH, answer_batch
from workiq_mock.transports.graph.translation import Answer, failure
from workiq_mock.transports.http import Exchange
from workiq_mock.transports.json_bodies import COMPRESSED, TOO_LARGE, is_compressed, read_json

_CHALLENGE = (
    f'Bearer realm="", authorization_uri="{LOGIN_ORIGIN}/common/oauth2/authorize", '
    f'client_id="{GRAPH_APP_ID}"'
)


class GraphApp:
    def __init__(self, mock: Mock) -> None:
        self._mock = mock
        self._token_check = TokenCheck(mock.authority)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, sent = Exchange(scope, receive, send), _request_in(scope)
        try:
            answer = await self._answer(exchange, sent)
        except ConnectionError:
            await exchange.send_events(b"", last=False)  # an unfinished response is cut off
        else:
            await exchange.respond(_response(sent, answer))

    async def _answer(self, exchange: Exchange, sent: GraphRequest) -> Answer:
        user = self._token_check.graph_user_of(exchange.headers.get(b"authorization", b""))
        if isinstance(user, HttpRefusal):
            return translation.refused(user)
        if sent.version not in VERSIONS:
            return failure(404, "ResourceNotFound", f"Invalid version: {sent.version}")
        if is_compressed(exchange.headers):  # Microsoft's clients then send it uncompressed
            return failure(415, "UnsupportedMediaType", COMPRESSED)
        body = await exchange.body()
        if body is None:
            return failure(413, "RequestEntityTooLarge", TOO_LARGE)
        try:
            decoded = _decoded(sent, body)
        except ValueError as error:
            return failure(400, "BadRequest", f"Unable to read JSON request payload. {error}.")
        cancellation = Cancellation()
        serve: Callable[[GraphRequest, Any], Answer] = partial(self._call, user, cancellation)
        if sent.method == "POST" and split_path(sent.url).plain_resource == BATCH_PATH:
            serve = partial(answer_batch, send=serve)

        def work(_: object) -> Answer | Exception:
            try:
                return serve(sent, decoded)
            except Exception as error:  # it is raised where the request waits
                return error

        answer = await exchange.wait_for(work, cancellation)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _call(
        self, user: str | None, cancellation: Cancellation, sent: GraphRequest, body: Any
    ) -> Answer:
        """Raises ConnectionError if the connection is to be cut, or the client has left."""
        if user is None:  # an application sees what the user whom the path names can see
            first, name, *_ = *split_path(sent.url).plain_resource.lower().split("/")[1:], ""
            if first == "me":
                return failure(400, "BadRequest", ME_NEEDS_USER)
            user = self._mock.users.hinted(name if first == "users" else None).address
        answer = self._mock.answer(translation.call_for(sent, body, user))
        reply = answer.work(lambda _: None, cancellation) if isinstance(answer, Pending) else answer
        if reply is None or reply.disconnect:
            raise ConnectionError
        return translation.answer_to(sent, reply)


def _request_in(scope: Scope) -> GraphRequest:
    """The path stays encoded, since an id may hold a slash."""
    version, _, path = scope["raw_path"].decode(errors="replace").lstrip("/").partition("/")
    query = scope["query_string"].decode(errors="replace")
    given = Headers(scope=scope)
    headers = {name: ", ".join(given.getlist(name)) for name in given if name != "authorization"}
    url = f"/{path}?{query}" if query else f"/{path}"
    return GraphRequest(scope["method"], version.lower(), url, headers)


def _decoded(sent: GraphRequest, body: bytes) -> Any:
    """JSON, or else the text of an upload, which whatever answers the path may refuse."""
    try:
        return read_json(body)
    except ValueError:
        if "json" in sent.headers.get("content-type", "") or body.lstrip().startswith((b"{", b"[")):
            raise
        return body.decode(errors="replace")


def _response(sent: GraphRequest, answer: Answer) -> Response:
    headers = translation.request_ids(sent.headers)
    body = translation.traced(answer, headers).body
    if answer.is_json:
        body = msgspec.json.encode(body)
        headers |= {"content-type": translation.JSON_TYPE, "odata-version": "4.0"}
    headers |= answer.headers
    if answer.status == 401:
        headers["www-authenticate"] = _CHALLENGE
    return Response(body, answer.status, headers)
