"""What a model is shown and what it says, whichever API carries it."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import astuple

from workiq_contract import JsonObject
from workiq_contract.citations import Source

Api = Literal["chat", "responses"]

LONGEST_NAME = 64
COMMENTARY = "commentary"
"""The `phase` with which the Responses API marks a message that is not the answer."""


def plain_name(name: str) -> str:
    """A tool's name, in the characters and the length that the model APIs allow."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:LONGEST_NAME]


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    parameters: JsonObject


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    attached: JsonObject = {}
    """What its server added, such as a signature, and wants back."""


class Passage(Source, frozen=True, kw_only=True):
    """A source with its text. Its id is distinct across the conversation."""

    text: str = ""


class Message(Struct, frozen=True):
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    """The call that a tool message answers."""
    passages: Sequence[Passage] = ()
    """What a tool message's text quotes, for a model that cannot read."""
    commentary: str = ""
    """What a model said before `text`, and is no part of its answer."""
    attached: JsonObject | None = None
    """What its server added, such as reasoning, and wants back. None if no server wrote it."""
    failed: bool = False
    """Whether a tool message tells of a failure."""


class Prompt(Struct, frozen=True):
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    today: str = ""
    """Kept apart from the instructions, so that a new day is no change to a recorded prompt."""

    @property
    def system_text(self) -> str:
        return f"{self.instructions}\n\n{self.today}".strip()


class Usage(Struct, frozen=True):
    """Token counts. None is a count that the server did not report."""

    input_tokens: int | None = 0
    output_tokens: int | None = 0
    reasoning_tokens: int | None = 0

    @classmethod
    def from_counts(cls, counts: JsonObject, input_key: str, output_key: str) -> "Usage":
        details = counts.get(f"{output_key}_details") or {}
        found = (counts.get(input_key), counts.get(output_key), details.get("reasoning_tokens"))
        return cls(*(count if type(count) is int else None for count in found))

    def __add__(self, other: "Usage") -> "Usage":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(None if None in pair else sum(pair) for pair in pairs))

    def __str__(self) -> str:
        if self.input_tokens is None or self.output_tokens is None:
            return "tokens not reported"
        reasoning = (
            "" if self.reasoning_tokens is None else f", {self.reasoning_tokens:,} reasoning"
        )
        return f"tokens: {self.input_tokens:,} in, {self.output_tokens:,} out{reasoning}"


UNREPORTED = Usage(None, None, None)


class ModelReply(Struct, frozen=True):
    message: Message
    usage: Usage = Usage()


OnText = Callable[[str], object]


class Model(Protocol):
    @property
    def name(self) -> str: ...

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        """Hands over its text as it comes, though the reply's is final. Raises ModelFailed."""
        ...
