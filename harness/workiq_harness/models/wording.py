"""How a request is worded for one server, and how it is made plainer when the server refuses it."""

import re
from collections.abc import Iterator
from enum import Enum
from types import ModuleType
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_harness.models import chat_api, history, responses_api
from workiq_harness.models.failures import Setback
from workiq_harness.models.interface import Api, Message, Prompt, ToolSpec
from workiq_harness.models.schemas import shape_of

DIALECTS: dict[Api, ModuleType] = {"chat": chat_api, "responses": responses_api}

_LONGEST_DESCRIPTION = 1024
_LEAST_ROOM = 1_000
_SHARE_FOR_THE_PROMPT = 0.75
_TOKEN_COUNT = re.compile(r"(?<![\w-])[1-9][0-9,]{2,9}[0-9](?![\w-])")
_NOT_ABOUT_WORDING = (401, 402, 403, 408, 429, 502, 503, 504)
_ALSO_CALLED = {
    "stream": "streaming",
    "stream_options": "include_usage",
    "include": "encrypted.content",
    "reasoning": "support thinking",
    "reasoning_effort": "support (?:thinking|reasoning)|reasoningEffort",
}
_TOO_LONG = re.compile(
    r"context.(?:length|size|window|limit)|(?:prompt|input|request) (?:is )?too (?:long|large)|"
    r"too many tokens|token count|max_model_len|maximum (?:model|prompt) length|token.? limit",
    re.IGNORECASE,
)
_UNKNOWN_FIELD = re.compile(
    r"unknown|unrecognized|unsupported|unexpected|not (?:permitted|allowed|supported)|extra\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    rf"^\W*$|bad request|invalid (?:arg|request|json|param)|validation|{_UNKNOWN_FIELD.pattern}",
    re.IGNORECASE,
)


class Concession(Enum):
    """A plainer form of request. Its value finds the refusals that call for it."""

    SHORT_DESCRIPTIONS = r"description.*(?:too long|length|characters)"
    PLAIN_SCHEMAS = r"schema|parameters|function_?declarations|\btools\W"
    NO_OPEN_OBJECTS = r"schema|parameters|properties|function_?declarations"
    OUR_CALL_IDS = r"call.?ids?\b|\bids?\b.*(?:unique|duplicate)"
    ONE_CALL_A_TURN = r"(?:single|one|multiple|parallel) (?:tool|function).?call"
    NO_SYSTEM_MESSAGE = r"system\W+(?:role|message)|role\b.*\bsystem|developer instr|must alternate"
    NAMED_RESULTS = r"(?:function_?response|tool message|messages\W+\d+).*\bname\b"
    NO_CONTENT_BESIDE_CALLS = r"content\b.*\btool.?calls\b.*\bnot both"
    NO_NULL_CONTENT = r"\bcontent\b(?!.(?:filter|management|policy))|NoneType|\bnull\b|\bnil\b"
    REPLAYED_TURNS_RETOLD = r"signature|reasoning|thinking"


_HARMLESS = frozenset(Concession) - {
    Concession.NAMED_RESULTS,
    Concession.NO_CONTENT_BESIDE_CALLS,
    Concession.NO_SYSTEM_MESSAGE,
    Concession.ONE_CALL_A_TURN,
    Concession.OUR_CALL_IDS,
}


class Wording(Struct, frozen=True, kw_only=True):
    api: Api
    options: JsonObject
    """For the request's body, with the model's name."""
    is_ours: bool = True
    """False for another program's request, whose options and results are never touched."""
    concessions: frozenset[Concession] = frozenset()
    left_out: frozenset[str] = frozenset()
    """Fields of the body."""
    not_sent_back: frozenset[str] = frozenset()
    """Fields that the server attaches to its turns, but does not take."""
    room: int | None = None
    """Characters for all results together, once the server has found a prompt too long."""
    questions_forgotten: int = 0

    @property
    def dialect(self) -> ModuleType:
        return DIALECTS[self.api]

    @property
    def has_plain_schemas(self) -> bool:
        return self.is_ours or Concession.PLAIN_SCHEMAS in self.concessions

    def body(self, prompt: Prompt) -> JsonObject:
        body: JsonObject = self.dialect.request(self._prompt(prompt))
        self._fill_in(body.get("messages", []))
        fields = {**self.dialect.EXTRAS, **self.options}
        return body | {name: value for name, value in fields.items() if name not in self.left_out}

    def after(self, setback: Setback, prompt: Prompt) -> Self | None:
        """A wording that meets the server's objection, if there is one that changes the request."""
        if setback.status in _NOT_ABOUT_WORDING or not (setback.status or setback.reason):
            return None
        is_too_long = setback.status == 413 or _TOO_LONG.search(setback.clues)
        candidates = (
            self._shorter(setback, prompt) if is_too_long else self._plainer(setback, prompt)
        )
        refused = self.body(prompt)
        return next((each for each in candidates if each.body(prompt) != refused), None)

    def losses_since(self, earlier: Self) -> Iterator[str]:
        """What a person would want to know of the difference."""
        for name in sorted(self.options.keys() & (self.left_out - earlier.left_out)):
            yield f"The model's server refused `{name}`, so it is left out."
        if self.room != earlier.room:
            yield f"To fit the model's context, results are cut to {self.room:,} characters in all."
        if self.questions_forgotten:
            yield "To fit the model's context, the oldest questions are left out."

    def _plainer(self, setback: Setback, prompt: Prompt) -> Iterator[Self]:
        def is_named(field: str) -> bool:
            names = "|".join(filter(None, (re.escape(field), _ALSO_CALLED.get(field))))
            return bool(re.search(rf"\b(?:{names})\b", setback.clues))

        needed = {"model"} if self.is_ours else self.options.keys()
        optional = {*self.dialect.EXTRAS, *self.options}.difference(needed)
        attached = history.attached_names(prompt.messages)
        yield replace(self, not_sent_back=self.not_sent_back.union(filter(is_named, attached)))
        named = {field for field in optional - self.left_out if is_named(field)}
        if not _UNKNOWN_FIELD.search(setback.clues):
            named.discard("store")  # a server that knows it would keep the conversation without it
        yield replace(self, left_out=self.left_out | (named - {"stream"}))
        if "stream" in named:
            yield replace(self, left_out=self.left_out | {"stream", "stream_options"})
        for concession in Concession:
            if re.search(concession.value, setback.clues, re.IGNORECASE):
                yield replace(self, concessions=self.concessions | {concession})
        if setback.status == 422 or (setback.status == 400 and _VAGUE.search(setback.reason)):
            # What costs least goes first, and what a server may need last.
            needless = optional & {"stream_options", "include"}
            yield replace(self, left_out=self.left_out | needless)
            yield replace(self, concessions=self.concessions | _HARMLESS)
            yield replace(self, not_sent_back=self.not_sent_back | attached)

    def _shorter(self, setback: Setback, prompt: Prompt) -> Iterator[Self]:
        if not self.is_ours:
            return
        messages = history.without_oldest_questions(prompt.messages, self.questions_forgotten)
        room = history.size_of_results(messages)
        room = min(room, self.room or room)
        questions = sum(message.role == "user" for message in messages)
        forgetting = replace(self, questions_forgotten=self.questions_forgotten + questions // 2)
        # Whichever takes more room gives way: what was said, or the results.
        said = sum(len(message.text) for message in messages if message.role != "tool")
        if said > room:
            yield forgetting
        others = said + len(prompt.system_text)
        fitting = round((room + others) * _share_that_fits(setback.reason)) - others
        while room > _LEAST_ROOM:
            room = max(min(room // 2, fitting), _LEAST_ROOM)
            yield replace(self, room=room)
        yield forgetting

    def _prompt(self, prompt: Prompt) -> Prompt:
        conceded = self.concessions
        messages = history.without_oldest_questions(prompt.messages, self.questions_forgotten)
        if self.room is not None:
            messages = history.within(messages, self.room)
        keep_ids = Concession.OUR_CALL_IDS not in conceded
        messages = history.with_valid_calls(messages, keep_ids=keep_ids)
        messages = history.without_attached(messages, self.not_sent_back)
        if Concession.REPLAYED_TURNS_RETOLD in conceded:
            messages = history.with_replayed_turns_retold(messages)
        if Concession.ONE_CALL_A_TURN in conceded:
            messages = history.one_call_a_turn(messages)
        instructions, tools = prompt.system_text, [self._tool(tool) for tool in prompt.tools]
        if Concession.SHORT_DESCRIPTIONS in conceded:
            instructions, tools = _with_long_descriptions_moved(instructions, tools)
        if Concession.NO_SYSTEM_MESSAGE in conceded and instructions:
            messages = history.with_user_messages_joined([Message("user", instructions), *messages])
            instructions = ""
        return Prompt(instructions, messages, tools)

    def _fill_in(self, chat_messages: list[JsonObject]) -> None:
        """What OpenAI's API lets a message leave out, and another server may want."""
        names: dict[str, str] = {}
        for message in chat_messages:
            names |= {c["id"]: c["function"]["name"] for c in message.get("tool_calls", ())}
            if Concession.NO_NULL_CONTENT in self.concessions:
                message["content"] = message["content"] or ""
            if Concession.NO_CONTENT_BESIDE_CALLS in self.concessions and "tool_calls" in message:
                del message["content"]
            if Concession.NAMED_RESULTS in self.concessions and message["role"] == "tool":
                message["name"] = names.get(message["tool_call_id"], "")

    def _tool(self, tool: ToolSpec) -> ToolSpec:
        parameters = tool.parameters
        if self.has_plain_schemas:
            open_objects = Concession.NO_OPEN_OBJECTS not in self.concessions
            shape = shape_of(parameters)
            if shape.properties:
                parameters = shape.schema(open_objects=open_objects)
            else:
                parameters = {"type": "object", "properties": {}} if open_objects else {}
        return ToolSpec(history.wire_name(tool.name), tool.description or tool.name, parameters)


def _share_that_fits(reason: str) -> float:
    """From the prompt's tokens and the limit, if a refusal has both. The answer needs room too."""
    counts = [int(count.replace(",", "")) for count in _TOKEN_COUNT.findall(reason)[:2]]
    return _SHARE_FOR_THE_PROMPT * min(counts) / max(counts) if len(counts) == 2 else 1


def _with_long_descriptions_moved(
    instructions: str, tools: list[ToolSpec]
) -> tuple[str, list[ToolSpec]]:
    """They go to the instructions, which have no such limit."""
    short = []
    for tool in tools:
        if len(tool.description) > _LONGEST_DESCRIPTION:
            instructions += f"\n\nAbout the tool {tool.name}:\n{tool.description}"
            tool = replace(tool, description=tool.description[: _LONGEST_DESCRIPTION - 1] + "…")
        short.append(tool)
    return instructions, short
