"""Model turns in a cassette: recording them, and replaying them with no key."""

import difflib
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.json_text import embedded_json
from workiq_harness.models.fence import without_aid
from workiq_harness.models.interface import (
    UNREPORTED,
    Message,
    Model,
    ModelReply,
    OnText,
    Prompt,
    ToolCall,
    Usage,
)
from workiq_mock.cassette.files import blaming
from workiq_mock.cassette.format import Cassette, Turn
from workiq_mock.cassette.readable import fold, unfold
from workiq_mock.errors import CassetteMiss
from workiq_mock.replay.keys import digest, encode_sorted
from workiq_mock.replay.misses import DATE_PATTERN

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = re.compile(
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    rf"(?:{DATE_PATTERN}|\d\d? {_MONTH},? \d{{4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"(?:,? (?:at )?\d\d?:\d\d[\d:.]*(?: [AP]M)?)?"
)
_DIFF_LINES = 8
_ASSISTANT = {"role": "assistant"}


class _StoredCall(Struct, forbid_unknown_fields=True):
    tool: str
    arguments: JsonObject | str = {}


class _StoredReply(Struct, forbid_unknown_fields=True):
    commentary: str = ""
    text: str = ""
    calls: list[_StoredCall] = []
    usage: Usage = UNREPORTED


def stored_prompt(prompt: Prompt, salt: str) -> JsonObject:
    """What must be equal for a turn to match. It holds no call ids, tool results or date."""
    return {
        "instructions": _DATE.sub("<date>", prompt.instructions),
        "tools": sorted(tool.name for tool in prompt.tools),
        "messages": [_stored_message(message, salt) for message in prompt.messages],
    }


def _stored_message(message: Message, salt: str) -> JsonObject:
    if message.role == "tool":
        return {"role": "tool", "digest": digest(salt, without_aid(message.text).encode())}
    return _as_repeated({"role": message.role, **_said(message)})


def _as_repeated(said: JsonObject) -> JsonObject:
    """A client may hand a turn back with its commentary in the text, so a prompt has it there."""
    if "commentary" not in said:
        return said
    rest = {key: value for key, value in said.items() if key != "commentary"}
    return rest | {"text": said["commentary"] + said.get("text", "")}


def _said(message: Message) -> JsonObject:
    def parsed(arguments: str) -> Any:
        value = embedded_json(arguments or "{}")
        return value if isinstance(value, dict) else arguments

    calls = [{"tool": call.name, "arguments": parsed(call.arguments)} for call in message.calls]
    said = {"commentary": message.commentary, "text": message.text, "calls": calls}
    return {key: value for key, value in said.items() if value}


def _fingerprint(turn: Message) -> bytes:
    """What stays of a turn when a program hands it back."""
    said = _said(turn).get("calls") or turn.commentary + turn.text
    return encode_sorted(([call.id for call in turn.calls], said))


def reply_from(stored: JsonObject, prompt: Prompt) -> ModelReply:
    """A stored reply, with call ids from its place in `prompt`. Raises ValueError if damaged."""
    reply = msgspec.convert(unfold(stored), _StoredReply)
    calls = [
        ToolCall(
            f"call_{len(prompt.messages)}_{index}",
            call.tool,
            call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments),
        )
        for index, call in enumerate(reply.calls)
    ]
    message = Message("assistant", reply.text, calls, commentary=reply.commentary)
    return ModelReply(message, reply.usage)


def turn_id(turn: Turn, salt: str) -> str:
    """Names a prompt as the program worded it, whatever was replaced in its stored form."""
    return turn.digest or digest(salt, encode_sorted(unfold(turn.prompt)))


class TurnRecorder:
    """Stores the turns of real models. `own_words` replaces what is private in them.

    `as_stored` gives a call's arguments as the cassette holds them, where a write's words are
    filler. The caller gets those words, which a person may have to approve, and on replay the
    filler, which matches the same recording.

    What a server attaches may be encrypted, and so cannot be scrubbed. It is neither stored nor
    handed out, but kept in memory, and put back when the turn returns to the server.
    """

    def __init__(
        self,
        salt: str,
        own_words: Callable[[Any], Any],
        keep: Callable[[Turn], None],
        as_stored: Callable[[str, JsonObject], JsonObject] = lambda tool, arguments: arguments,
    ) -> None:
        self._salt = salt
        self._own_words = own_words
        self._keep = keep
        self._as_stored = as_stored
        self._turns: list[tuple[JsonObject, JsonObject, Turn]] = []
        self._on_replay: dict[bytes, JsonObject] = {}
        self._live_turns: dict[bytes, Message] = {}

    def record(self, prompt: Prompt, live: ModelReply) -> ModelReply:
        """The reply in the words that the caller will get on replay too, but for a write's."""
        real, said = stored_prompt(prompt, self._salt), self._own_words(_said(live.message))
        handed_out = fold(said | {"usage": msgspec.to_builtins(live.usage)})
        turn = Turn(prompt={}, reply=handed_out)
        self._store(real, said, turn)
        self._turns.append((real, said, turn))
        self._keep(turn)
        reply = reply_from(handed_out, prompt)
        self._live_turns[_fingerprint(reply.message)] = live.message
        return reply

    def for_server(self, prompt: Prompt) -> Prompt:
        """With the call ids and all else that the server attached to its turns."""
        messages = []
        live_ids: dict[str, str] = {}
        for message in prompt.messages:
            live = message.role == "assistant" and self._live_turns.get(_fingerprint(message))
            live_ids |= {call.id: call.id for call in message.calls}
            if live:
                pairs = list(zip(message.calls, live.calls, strict=True))
                live_ids |= {ours.id: theirs.id for ours, theirs in pairs}
                calls = [replace(theirs, arguments=ours.arguments) for ours, theirs in pairs]
                message = replace(message, calls=calls, attached=live.attached)
            messages.append(
                replace(message, call_id=live_ids.get(message.call_id, message.call_id))
            )
        return replace(prompt, messages=messages)

    def scrub_again(self) -> None:
        """Replaces the names that turned up only later, also where a prompt repeats a reply."""
        for real, said, turn in self._turns:
            self._store(real, said, turn)

    def _store(self, real: JsonObject, said: JsonObject, turn: Turn) -> None:
        self._store_prompt(real, turn)
        stored = self._scrubbed(said)
        turn.reply = turn.reply | fold(stored)
        repeated = encode_sorted(_as_repeated(_ASSISTANT | said))
        self._on_replay[repeated] = _as_repeated(_ASSISTANT | stored)

    def _scrubbed(self, said: JsonObject) -> JsonObject:
        scrubbed: JsonObject = self._own_words(said)
        if "calls" not in scrubbed:
            return scrubbed
        calls = [
            call | {"arguments": self._as_stored(call["tool"], call["arguments"])}
            if isinstance(call["arguments"], dict)
            else call
            for call in scrubbed["calls"]
        ]
        return scrubbed | {"calls": calls}

    def _store_prompt(self, real: JsonObject, turn: Turn) -> None:
        messages = [self._on_replay.get(encode_sorted(each), each) for each in real["messages"]]
        real = real | {"messages": messages}
        stored = real | {
            "instructions": self._own_words(real["instructions"]),
            "messages": [m if "digest" in m else self._scrubbed(m) for m in real["messages"]],
        }
        turn.prompt = fold(stored)
        turn.digest = None if stored == real else digest(self._salt, encode_sorted(real))


class RecordingModel:
    """A real model, whose turns are stored."""

    def __init__(self, model: Model, turns: TurnRecorder) -> None:
        self.name = model.name
        self._model = model
        self._turns = turns

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        live = await self._model.respond(self._turns.for_server(prompt), lambda piece: None)
        reply = self._turns.record(prompt, live)
        on_text(reply.message.text)
        return reply


class ReplayedModel:
    """Answers from recorded turns. A prompt with none goes to `otherwise`, or is a miss."""

    name = "recorded"

    def __init__(
        self, tapes: Sequence["Tape"], remedy: str, otherwise: Model | None = None
    ) -> None:
        self._remedy = remedy
        self._otherwise = otherwise
        self._tapes = tapes

    @property
    def stored_texts(self) -> dict[str, str]:
        """What the user said in the turns that have been played, and its stored form."""
        return {said: form for tape in self._tapes for said, form in tape.stored_texts.items()}

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        for tape in self._tapes:
            if reply := tape.play(prompt):
                on_text(reply.message.text)
                return reply
        if self._otherwise:
            return await self._otherwise.respond(prompt, on_text)
        differences = (found for tape in self._tapes for found in tape.differences(prompt))
        _, rows = min(differences, default=(0, "  closest   no model turns are recorded"))
        raise CassetteMiss(
            f"No recorded model turn matches this prompt.\n{rows}\n  next      {self._remedy}"
        )


class Tape:
    """One cassette's turns, and how far they have been played."""

    def __init__(self, name: str, cassette: Cassette) -> None:
        self.played: dict[int, Turn] = {}
        self.stored_texts: dict[str, str] = {}
        self._name = name
        self._salt = cassette.salt or ""
        self._prompts: list[JsonObject] = []
        self._queues: dict[bytes | str, deque[Turn]] = defaultdict(deque)
        for number, turn in enumerate(cassette.turns or (), 1):
            with blaming(name, number, "model turn"):
                self._prompts.append(unfold(turn.prompt))
                reply_from(turn.reply, Prompt("", (), ()))
            self._queues[encode_sorted(self._prompts[-1])].append(turn)
            if turn.digest:
                self._queues[turn.digest].append(turn)

    def play(self, prompt: Prompt) -> ModelReply | None:
        key = encode_sorted(stored_prompt(prompt, self._salt))
        queue = self._queues.get(key) or self._queues.get(digest(self._salt, key))
        if not queue:
            return None
        turn = queue.popleft() if len(queue) > 1 else queue[0]
        self.played[id(turn)] = turn
        for said, stored in zip(prompt.messages, turn.prompt.get("messages", ()), strict=False):
            if said.role == "user":
                self.stored_texts[said.text] = unfold(stored).get("text", "")
        return reply_from(turn.reply, prompt)

    def differences(self, prompt: Prompt) -> Iterator[tuple[int, str]]:
        """For each turn: how many lines differ, and the rows of a miss that shows them."""
        asked = list(_lines(stored_prompt(prompt, self._salt)))
        for number, recorded in enumerate(self._prompts, 1):
            diff = difflib.unified_diff(list(_lines(recorded)), asked, n=0)
            changed = [line[:200] for line in list(diff)[2:] if not line.startswith("@@")]
            shown = "".join(f"\n{'':12}{line[0]} {line[1:]}" for line in changed[:_DIFF_LINES])
            closest = f"turn {number}, differs (- recorded, + now){shown}"
            yield len(changed), f"  cassette  {self._name}\n  closest   {closest}"


def _lines(prompt: JsonObject) -> Iterator[str]:
    yield from (f"instructions: {line}" for line in str(prompt.get("instructions")).split("\n"))
    yield from (f"tool offered: {name}" for name in prompt.get("tools", ()))
    for message in prompt.get("messages", ()):
        if "digest" in message:
            yield f"tool result with digest {message['digest']}"
        yield from (f"{message.get('role')}: {x}" for x in message.get("text", "").splitlines())
        yield from (f"call: {encode_sorted(call).decode()}" for call in message.get("calls", ()))
