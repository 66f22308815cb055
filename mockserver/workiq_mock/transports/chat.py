"""What A2A and REST share: a question becomes a call to `ask`, whose reply becomes an outcome."""

import asyncio
import json
import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from starlette.responses import Response

from workiq_contract import JsonObject, errors
from workiq_contract.errors import Cause
from workiq_contract.results import UnexpectedShape, text_of
from workiq_contract.results.ask import AskAnswer, read_ask
from workiq_contract.service import REQUIRED_SCOPES
from workiq_contract.tools import current_name
from workiq_mock.errors import INTERNAL_ERROR, HarnessError, Refused
from workiq_mock.pipeline.calls import Cancellation, HttpRefusal, IncomingCall, Pending, Reply
from workiq_mock.transports.http import Exchange, Served
from workiq_mock.transports.json_bodies import COMPRESSED, TOO_LARGE, is_compressed, read_json

OPEN_STREAM_AFTER_SECONDS = 1.0
"""Until then a stream's status stays open, so that a refusal can still have its own."""

_JSON = {"content-type": "application/json"}
_REFUSALS = {
    Cause.BILLING: (403, "Forbidden"),
    Cause.POLICY: (403, "Forbidden"),
    Cause.EULA: (403, "Forbidden"),
    Cause.CONSENT: (403, "Forbidden"),
    Cause.SIGN_IN: (401, "InvalidAuthenticationToken"),
    Cause.THROTTLED: (429, errors.THROTTLED),
}

_Value = TypeVar("_Value")


class Failed(Exception):
    """Why a request gets no answer. REST sends the `status`, the `code` and the message.

    So does A2A if it is `at_the_gateway`. Otherwise it sends the `rpc_code`, or a failed task.
    """

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        at_the_gateway: bool = False,
        rpc_code: int | None = None,
        headers: dict[str, str] | None = None,
        body: bytes = b"",
    ) -> None:
        super().__init__(message)
        self.at_the_gateway = at_the_gateway
        self.rpc_code = rpc_code
        self.body = body or encode(errors.graph_error(code, message))
        self.refusal = HttpRefusal(status, _JSON | (headers or {}), self.body)


class Cut(Exception):
    """The connection ends with no reply: a fault cuts it, or the client has left."""


class Question(Struct, kw_only=True):
    text: str
    agent: str | None = None
    files: Sequence[str] = ()
    zone: str | None = None


class Running(Generic[_Value]):
    """One call, made at once. `read` turns its result into a value, on whichever thread has it."""

    def __init__(
        self, mock: Served, call: IncomingCall, read: Callable[[JsonObject], _Value]
    ) -> None:
        self.is_cancelled = False
        self._mock = mock
        self._read = read
        self._cancellation = Cancellation()
        self._outcome: Future[_Value | Failed | Cut] = Future()
        answer = mock.answer(call)
        if isinstance(answer, Pending):
            threading.Thread(target=self._work, args=(answer,), daemon=True).start()
        else:
            self._settle(answer)

    @property
    def outcome(self) -> _Value | Failed | Cut | None:
        """None while it runs."""
        return self._outcome.result() if self._outcome.done() else None

    def cancel(self) -> None:
        if not self._outcome.done():
            self.is_cancelled = True
            self._cancellation.cancel()

    async def wait(self, exchange: Exchange, seconds: float | None = None) -> None:
        """Until it ends or the time is up. Raises Cut if the client leaves first."""
        if self._outcome.done():
            return
        left = asyncio.ensure_future(exchange.disconnection())
        either: list[asyncio.Future[Any]] = [asyncio.wrap_future(self._outcome), left]
        try:
            await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if left.done():
                raise Cut
        except asyncio.CancelledError:  # the server is stopping
            self.cancel()
            raise
        finally:
            left.cancel()

    async def wait_or_cancel(self, exchange: Exchange, seconds: float | None = None) -> None:
        """For a call that only this client knows of."""
        try:
            await self.wait(exchange, seconds)
        except Cut:
            self.cancel()
            raise

    async def value(self, exchange: Exchange) -> _Value:
        await self.wait_or_cancel(exchange)
        outcome = self._outcome.result()
        if isinstance(outcome, Failed | Cut):
            raise outcome
        return outcome

    def _work(self, pending: Pending) -> None:
        self._settle(pending.work(lambda notification: None, self._cancellation))

    def _settle(self, reply: Reply | None) -> None:
        outcome: _Value | Failed | Cut
        try:
            outcome = self._read(_result_in(reply))
        except (Failed, Cut) as failure:
            outcome = failure
        except ValueError as error:  # a stub or a cassette may hold anything
            outcome = unserved(self._mock, HarnessError(str(error)))
        self._outcome.set_result(outcome)


class Kept(Generic[_Value]):
    """The most recently used values, each of which only its own user finds."""

    def __init__(self, limit: int, on_drop: Callable[[_Value], object] | None = None) -> None:
        self._limit = limit
        self._on_drop = on_drop
        self._values: OrderedDict[tuple[str | None, str], _Value] = OrderedDict()

    def add(self, user: str | None, key: str, value: _Value) -> None:
        self._values[user, key] = value
        self._values.move_to_end((user, key))
        if len(self._values) > self._limit:
            _, dropped = self._values.popitem(last=False)
            if self._on_drop:
                self._on_drop(dropped)

    def find(self, user: str | None, key: str) -> _Value | None:
        if (user, key) in self._values:
            self._values.move_to_end((user, key))
        return self._values.get((user, key))


class Thread(Struct):
    """The turns of one conversation or context."""

    conversation: str | None = None
    """What `ask` calls it."""
    turns: int = 0


def ask(mock: Served, user: str | None, question: Question, thread: Thread) -> Running[AskAnswer]:
    tools = (tool for tool in mock.identity.tools if current_name(tool["name"]) == "ask")
    tool: JsonObject = next(tools, {"name": "ask"})
    declared = tool.get("inputSchema", {}).get("properties")
    takes_zone = not declared or "timeZone" in declared  # older contracts have none
    optional = {
        "agentId": question.agent,
        "fileUrls": list(question.files),
        "conversationId": thread.conversation,
        "timeZone": question.zone if takes_zone else None,
    }
    arguments = {"question": question.text} | {k: value for k, value in optional.items() if value}

    def read(result: JsonObject) -> AskAnswer:
        answer = _answer_in(result)
        thread.conversation = answer.conversation_id or thread.conversation
        thread.turns += 1
        return answer

    return Running(mock, IncomingCall(tool["name"], arguments, user, zone_is_hint=True), read)


def shake_hands(mock: Served) -> None:
    """Asking for a card, or for a new conversation, is what opens a connection here."""
    if refused := mock.refuse_handshake():
        _result_in(refused)


def unserved(mock: Served, problem: HarnessError) -> Failed:
    """For what the mock cannot serve, which fails the run."""
    mock.log.report(problem)
    return _as_failed(problem)


async def json_body(exchange: Exchange) -> Any:
    """Raises ValueError if it is not JSON."""
    try:
        body = await exchange.body()
    except ConnectionError:
        raise Cut from None
    if body is None:
        raise Failed(413, "RequestEntityTooLarge", TOO_LARGE, at_the_gateway=True)
    if is_compressed(exchange.headers):
        raise Failed(415, "UnsupportedMediaType", COMPRESSED, at_the_gateway=True)
    return read_json(body)


def encode(value: Any) -> bytes:
    """In ASCII, since some readers of streams end a line at U+2028."""
    return json.dumps(value, separators=(",", ":")).encode()


def json_response(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status, _JSON)


def now_of(mock: Served) -> datetime:
    return mock.now or datetime.now(UTC)


def _answer_in(result: JsonObject) -> AskAnswer:
    try:
        return read_ask(result)
    except UnexpectedShape:
        structured = result.get("structuredContent")
        if text_of(result) or not isinstance(structured, dict) or structured.get("answer") != "":
            raise
        return AskAnswer("", structured.get("conversationId"), [])  # some agents say nothing


def _result_in(reply: Reply | None) -> JsonObject:
    if reply is None or reply.disconnect:
        raise Cut
    if refusal := reply.refusal:
        code = errors.THROTTLED if refusal.status == 429 else "UnknownError"
        raise Failed(
            refusal.status,
            code,
            f"The request was refused with HTTP {refusal.status}.",
            at_the_gateway=True,
            headers=refusal.headers,
            body=refusal.body,
        )
    if reply.problem:
        raise _as_failed(reply.problem)
    if reply.error:
        raise Failed(500, "InternalServerError", reply.error.message, rpc_code=INTERNAL_ERROR)
    result = msgspec.json.decode(reply.result, type=JsonObject)
    if failure := errors.read_failure(result):
        raise _service_failure(failure)
    return result


def _as_failed(problem: HarnessError) -> Failed:
    status = 403 if isinstance(problem, Refused) else 501
    return Failed(status, type(problem).__name__, str(problem), rpc_code=problem.rpc_code)


def _service_failure(failure: errors.Failure) -> Failed:
    message = failure.message
    if errors.QUOTA_EXHAUSTED in message:
        body = encode({"error": errors.QUOTA_EXHAUSTED, "message": errors.NO_CREDITS})
        return Failed(403, errors.QUOTA_EXHAUSTED, message, at_the_gateway=True, body=body)
    if failure.cause in _REFUSALS:
        status, code = _REFUSALS[failure.cause]
        message += f" {REQUIRED_SCOPES}" if failure.cause is Cause.CONSENT else ""
        delay = failure.retry_after
        headers = {} if delay is None else {"retry-after": str(math.ceil(delay))}
        return Failed(status, code, message, at_the_gateway=True, headers=headers)
    if failure.is_passing:
        return Failed(500, "InternalServerError", message)
    return Failed(400, "BadRequest", message)
