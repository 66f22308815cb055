"""A2A's JSON-RPC methods. A task is one call to `ask`, and a context is its conversation."""

from datetime import datetime
from typing import Any, TypeVar
from uuid import uuid4

import msgspec
from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.chat import a2a
from workiq_contract.errors import NETWORK
from workiq_contract.results.ask import AskAnswer
from workiq_mock.errors import INVALID_PARAMS, CassetteMiss
from workiq_mock.limits import CONVERSATIONS_KEPT, TASKS_KEPT
from workiq_mock.protocol.messages import (
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    ProtocolError,
    RequestId,
)
from workiq_mock.time_zones import find_zone, zone_at_offset
from workiq_mock.transports import chat
from workiq_mock.transports.chat import Cut, Failed, Kept, Question, Running, Thread
from workiq_mock.transports.http import Exchange, Served

_OWN_CONTEXT = "mock-"
"""Begins a context's id that `ask` did not give, and that no tenant may be sent."""

_Params = TypeVar("_Params")


def version_header(exchange: Exchange) -> str:
    return exchange.headers.get(b"a2a-version", b"").decode("latin-1").strip()


class _Request(Struct):
    exchange: Exchange
    user: str | None
    agent: str | None
    id: RequestId | None = None
    version: a2a.Version = a2a.V1_0

    async def reply(self, **outcome: JsonObject) -> None:
        await self.exchange.respond(chat.json_response(self._message(**outcome)))

    async def stream(self, results: list[JsonObject], *, last: bool = True) -> None:
        messages = (chat.encode(self._message(result=result)) for result in results)
        events = b"".join(b"data: %b\n\n" % message for message in messages)
        await self.exchange.send_events(events, last=last)

    def _message(self, **outcome: JsonObject) -> JsonObject:
        return {"jsonrpc": "2.0", "id": self.id, **outcome}


class _Task(Struct):
    id: str
    context_id: str
    at: datetime
    running: Running[AskAnswer]

    def now(self) -> a2a.Task:
        state, remark, outcome = "working", None, self.running.outcome
        match outcome:
            case _ if self.running.is_cancelled:
                state = "canceled"
            case AskAnswer():
                state = "completed"
            case Failed() as failed:
                state, remark = "failed", str(failed)
            case Cut():
                state, remark = "failed", NETWORK
        answer = outcome if state == "completed" and isinstance(outcome, AskAnswer) else None
        return a2a.Task(self.id, self.context_id, state, self.at, answer, remark)


class Methods:
    def __init__(self, mock: Served) -> None:
        self._mock = mock
        self._tasks: Kept[_Task] = Kept(TASKS_KEPT, lambda task: task.running.cancel())
        self._contexts: Kept[Thread] = Kept(CONVERSATIONS_KEPT)

    async def serve(self, exchange: Exchange, user: str | None, agent: str | None) -> None:
        request = _Request(exchange, user, agent)
        try:
            await self._dispatch(request, *await _read_call(request))
        except ProtocolError as refused:
            await request.reply(error={"code": refused.error.code, "message": str(refused)})

    async def _dispatch(self, request: _Request, method: str, params: Any) -> None:
        match method:
            case "SendMessage":
                await self._send(request, _read(params, a2a.SendParams))
            case "SendStreamingMessage":
                await self._stream(request, _read(params, a2a.SendParams))
            case "GetTask":
                await request.reply(result=request.version.task(self._task(request, params).now()))
            case "CancelTask":
                await self._cancel(request, self._task(request, params))
            case "SubscribeToTask":
                await self._subscribe(request, self._task(request, params))
            case "GetExtendedAgentCard":
                raise ProtocolError(a2a.NO_EXTENDED_CARD, "There is no extended card.")
            case _ if "PushNotification" in method:
                raise _no_push_notifications()
            case _:
                raise self._lacking(a2a.UNSUPPORTED_OPERATION, f"the A2A method {method}")

    async def _send(self, request: _Request, params: a2a.SendParams) -> None:
        wishes = params.configuration or a2a.Configuration()
        waits = wishes.blocking is not False and not wishes.return_immediately
        task = await self._start(request, params, None if waits else 0)
        await request.reply(result=request.version.sent(task.now()))

    async def _stream(self, request: _Request, params: a2a.SendParams) -> None:
        task = await self._start(request, params, chat.OPEN_STREAM_AFTER_SECONDS)
        await request.stream(request.version.opening_events(task.now()), last=False)
        await self._follow(request, task)

    async def _subscribe(self, request: _Request, task: _Task) -> None:
        if (current := task.now()).has_ended:
            raise ProtocolError(a2a.UNSUPPORTED_OPERATION, "The task has ended.")
        await request.stream([request.version.sent(current)], last=False)
        await self._follow(request, task)

    async def _follow(self, request: _Request, task: _Task) -> None:
        """The task outlives a client that leaves, which can subscribe again."""
        await task.running.wait(request.exchange)
        if isinstance(task.running.outcome, Cut) and not task.running.is_cancelled:
            raise Cut
        await request.stream(request.version.closing_events(task.now()))

    async def _cancel(self, request: _Request, task: _Task) -> None:
        if task.now().has_ended:
            raise ProtocolError(a2a.NOT_CANCELABLE, "The task has ended.")
        task.running.cancel()
        await request.reply(result=request.version.task(task.now()))

    async def _start(
        self, request: _Request, params: a2a.SendParams, seconds: float | None
    ) -> _Task:
        """Asks, and waits that long for the answer."""
        question, message = self._question_in(request, params), params.message
        thread = self._thread(request.user, message.context_id)
        running = chat.ask(self._mock, request.user, question, thread)
        await running.wait_or_cancel(request.exchange, seconds)
        match running.outcome:
            case Cut() | Failed(at_the_gateway=True) as refusal:
                raise refusal
            case Failed(rpc_code=int(code)) as failed:
                raise ProtocolError(code, str(failed))
        context_id = message.context_id or thread.conversation or f"{_OWN_CONTEXT}{uuid4()}"
        task = _Task(str(uuid4()), context_id, chat.now_of(self._mock), running)
        self._contexts.add(request.user, context_id, thread)
        self._tasks.add(request.user, task.id, task)
        return task

    def _thread(self, user: str | None, context_id: str | None) -> Thread:
        if not context_id:
            return Thread()
        if thread := self._contexts.find(user, context_id):
            return thread
        if context_id.startswith(_OWN_CONTEXT):
            raise ProtocolError(INVALID_PARAMS, f"This user has no context {context_id!r}.")
        return Thread(context_id)  # from an earlier run, or from another way in

    def _task(self, request: _Request, params: Any) -> _Task:
        identifier = _read(params, a2a.TaskParams).id
        if task := self._tasks.find(request.user, identifier):
            return task
        reason = f"This user has no task {identifier!r}. The mock keeps the last {TASKS_KEPT:,}."
        raise ProtocolError(a2a.TASK_NOT_FOUND, reason)

    def _question_in(self, request: _Request, params: a2a.SendParams) -> Question:
        message, wishes = params.message, params.configuration or a2a.Configuration()
        _check_spelling(message, request.version)
        if wishes.push_notification_config or wishes.task_push_notification_config:
            raise _no_push_notifications()
        if message.task_id:
            self._task(request, {"id": message.task_id})
            reason = "The task takes no more messages. Send only its `contextId`."
            raise ProtocolError(a2a.UNSUPPORTED_OPERATION, reason)
        if any(part.text is None and not part.link for part in message.parts):
            raise self._lacking(a2a.UNSUPPORTED_CONTENT, "A2A parts other than text and links")
        text = "\n".join(part.text for part in message.parts if part.text)
        if not text.strip():
            raise ProtocolError(INVALID_PARAMS, "The message has no text.")
        return Question(
            text=text,
            agent=request.agent,
            files=[part.link for part in message.parts if part.link],
            zone=_zone_of(message.metadata.location if message.metadata else None),
        )

    def _lacking(self, code: int, what: str) -> ProtocolError:
        problem = CassetteMiss(f"The mock does not serve {what}.")
        self._mock.log.report(problem)
        return ProtocolError(code, str(problem))


async def _read_call(request: _Request) -> tuple[str, Any]:
    """The method, by its name in 1.0, and its params. Notes the id and the version."""
    try:
        call = await chat.json_body(request.exchange)
    except ValueError as error:
        raise ProtocolError(PARSE_ERROR, f"Cannot read the body: {error}.") from None
    if isinstance(call, list):
        raise ProtocolError(INVALID_REQUEST, "A2A takes no batch. Send each request by itself.")
    call = call if isinstance(call, dict) else {}
    request.id = call["id"] if type(call.get("id")) in (int, str) else None
    if call.get("jsonrpc") != "2.0" or request.id is None or type(call.get("method")) is not str:
        reason = 'A request is an object with "jsonrpc": "2.0", an `id` and a `method`.'
        raise ProtocolError(INVALID_REQUEST, reason)
    header = version_header(request.exchange)
    if header not in a2a.VERSIONS:
        reason = f"A2A-Version must be 1.0 or 0.3, not {header!r}."
        raise ProtocolError(a2a.UNSUPPORTED_VERSION, reason)
    request.version = a2a.VERSIONS[header]
    if call["method"] not in request.version.methods:
        raise ProtocolError(METHOD_NOT_FOUND, "Method not found")
    return request.version.methods[call["method"]], call.get("params")


def _read(params: Any, shape: type[_Params]) -> _Params:
    try:
        return msgspec.convert(params, shape)
    except msgspec.ValidationError as error:
        raise ProtocolError(INVALID_PARAMS, f"`params` is not valid: {error}") from None


def _check_spelling(message: a2a.Message, version: a2a.Version) -> None:
    if message.role != version.role("user"):
        raise ProtocolError(INVALID_PARAMS, f"`role` must be {version.role('user')}.")
    if version.is_0_3 and not (message.kind == "message" and all(p.kind for p in message.parts)):
        raise ProtocolError(INVALID_PARAMS, "In A2A 0.3, a message and each part need a `kind`.")


def _zone_of(location: a2a.Location | None) -> str | None:
    if location is None or (not location.time_zone and location.time_zone_offset is None):
        return None
    if location.time_zone and find_zone(location.time_zone):
        return location.time_zone
    if location.time_zone_offset is not None and (
        zone := zone_at_offset(location.time_zone_offset)
    ):
        return zone
    reason = "`Location` needs a `timeZone` like Europe/Oslo, or a `timeZoneOffset` in minutes."
    raise ProtocolError(INVALID_PARAMS, reason)


def _no_push_notifications() -> ProtocolError:
    return ProtocolError(a2a.NO_PUSH_NOTIFICATIONS, "Push notifications are not supported.")
