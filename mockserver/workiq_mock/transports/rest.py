"""The REST way in: conversations, each of whose turns is a call to `ask`."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import accumulate, count
from typing import TypeVar
from uuid import uuid4

import msgspec
from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.chat import rest
from workiq_contract.chat.answers import pieces
from workiq_contract.results.ask import AskAnswer
from workiq_mock.limits import CONVERSATIONS_KEPT
from workiq_mock.time_zones import find_zone
from workiq_mock.transports import chat
from workiq_mock.transports.chat import Cut, Failed, Kept, Question, Running, Thread
from workiq_mock.transports.http import Exchange, Served, refuse_unknown_path

_PATH = re.compile(
    r"(?P<base>/rest(?:/beta)?)/conversations(?:/(?P<id>[^/]+)/(?P<action>chat|chatOverStream))?"
)

_Body = TypeVar("_Body")


class _Conversation(Struct):
    created: datetime
    thread: Thread


class Rest:
    def __init__(self, mock: Served) -> None:
        self._mock = mock
        self._conversations: Kept[_Conversation] = Kept(CONVERSATIONS_KEPT)

    async def __call__(self, exchange: Exchange, user: str | None) -> None:
        path = _PATH.fullmatch(exchange.path)
        try:
            if path is None or exchange.method != "POST":
                await refuse_unknown_path(self._mock, exchange)
            elif path["action"]:
                await self._chat(exchange, user, path)
            else:
                await self._create(exchange, user, exchange.origin + path["base"])
        except Failed as failed:
            if exchange.is_streaming:
                await exchange.send_events(b"event: error\ndata: %b\n\n" % failed.body)
            else:
                await exchange.refuse(failed.refusal)
        except Cut:
            await exchange.send_events(b"", last=False)

    async def _create(self, exchange: Exchange, user: str | None, base_url: str) -> None:
        await _read(exchange, JsonObject)
        chat.shake_hands(self._mock)
        identifier, now = str(uuid4()), chat.now_of(self._mock)
        self._conversations.add(user, identifier, _Conversation(now, Thread()))
        created = rest.conversation(base_url, identifier, now)
        await exchange.respond(chat.json_response(created, 201))

    async def _chat(self, exchange: Exchange, user: str | None, path: re.Match[str]) -> None:
        request = await _read(exchange, rest.ChatRequest)
        kept = self._conversations.find(user, path["id"])
        if kept is None:
            reason = (
                f"This user has no conversation {path['id']!r}. "
                f"The mock keeps the last {CONVERSATIONS_KEPT:,} of a run."
            )
            raise Failed(404, "NotFound", reason)
        running = chat.ask(self._mock, user, _question_in(request), kept.thread)
        new = rest.conversation(exchange.origin + path["base"], path["id"], kept.created)
        prompt = rest.message(str(uuid4()), request.message.text, chat.now_of(self._mock))
        turn = _Turn(self._mock, exchange, running, new, prompt, kept.thread)
        if path["action"] == "chat":
            await exchange.respond(chat.json_response(await turn.conversation()))
        else:
            await turn.stream()


class _Turn(Struct):
    mock: Served
    exchange: Exchange
    running: Running[AskAnswer]
    new: JsonObject
    prompt: JsonObject
    thread: Thread

    async def conversation(self) -> JsonObject:
        answer = await self.running.value(self.exchange)
        message = rest.answer_message(str(uuid4()), answer, chat.now_of(self.mock))
        return rest.after_turn(self.new, self.thread.turns, self.prompt, message)

    async def stream(self) -> None:
        numbers = count(1)

        def events(updates: Iterable[JsonObject]) -> bytes:
            form = b"data: %b\nid:%d\n\n"
            return b"".join(form % (chat.encode(update), next(numbers)) for update in updates)

        waiting = events([rest.interim(self.new)])
        await self.running.wait_or_cancel(self.exchange, chat.OPEN_STREAM_AFTER_SECONDS)
        if self.running.outcome is None:
            await self.exchange.send_events(waiting, last=False)
            waiting = b""
        whole = await self.conversation()
        answer, now = whole["messages"][-1], chat.now_of(self.mock)
        growing = (
            rest.interim(self.new, rest.message(answer["id"], text, now))
            for text in accumulate(pieces(answer["text"]))
        )
        await self.exchange.send_events(waiting + events([*growing, whole]))


async def _read(exchange: Exchange, shape: type[_Body]) -> _Body:
    try:
        body = await chat.json_body(exchange)
        return msgspec.convert({} if body is None else body, shape)
    except ValueError as error:
        raise _bad_request(f"The body is not valid: {error}") from None


def _question_in(request: rest.ChatRequest) -> Question:
    zone = request.location_hint.time_zone
    if not request.message.text.strip():
        raise _bad_request("`message.text` is empty.")
    if find_zone(zone) is None:
        raise _bad_request(f"`locationHint.timeZone` must be like Europe/Oslo, not {zone[:80]!r}.")
    # `ask` has no other place for context, and without it two different calls would be one.
    context = [
        f"{each.description}: {each.text}" if each.description else each.text
        for each in request.additional_context or ()
    ]
    resources = request.contextual_resources or rest.Resources()
    return Question(
        text="\n\n".join([request.message.text, *context]),
        files=[file.uri for file in resources.files or ()],
        zone=zone,
    )


def _bad_request(reason: str) -> Failed:
    return Failed(400, "BadRequest", reason)
