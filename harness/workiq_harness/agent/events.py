"""What happens while the agent answers. Times are milliseconds since the question was asked."""

import re

from msgspec import UNSET, Struct, UnsetType

from workiq_contract import JsonObject
from workiq_contract.citations import Label
from workiq_contract.credits import Credits
from workiq_harness.models.interface import Passage, Usage
from workiq_mock.stable_text import stable_text

SHORT_NUMBER = re.compile(r"\[\d\d?\]")
"""What looks like a citation in an answer, and is kept by scrubbing."""


class _Event(Struct, frozen=True, kw_only=True, tag_field="event"):
    at_ms: int = 0

    def __repr__(self) -> str:
        """Without timings, so that an event can be compared with a snapshot as it is."""
        return stable_text(self)


class Asked(_Event, frozen=True, tag="asked"):
    question: str
    model: str


class TextWritten(_Event, frozen=True, tag="text"):
    """A piece of the model's text, with its citations already numbered."""

    text: str


class StepFinished(_Event, frozen=True, tag="step"):
    step: int
    duration_ms: int
    usage: Usage
    text: str
    tools_called: list[str]


class CallStarted(_Event, frozen=True, tag="call-started"):
    number: int
    tool: str
    arguments: JsonObject


class CallRetried(_Event, frozen=True, tag="call-retried"):
    number: int
    tool: str
    delay_seconds: float
    status: int | None = None

    @property
    def reason(self) -> str:
        is_throttled = self.status in (None, 429)
        return "throttled" if is_throttled else f"answered with status {self.status}"


class CallFinished(_Event, frozen=True, tag="call"):
    number: int
    tool: str
    arguments: JsonObject
    duration_ms: int
    credits: Credits
    result: JsonObject | None = None
    """As the server sent it. None if there was none."""
    error: str | None = None
    advice: str | None = None
    """What a person can do about the error."""
    passages: list[Passage] = []


class PlanStep(Struct, frozen=True):
    step: str
    done: bool = False


class PlanUpdated(_Event, frozen=True, tag="plan"):
    plan: list[PlanStep]


class NumberedSource(Struct, frozen=True):
    """What `[number]` in an answer refers to. `id` is that of a passage of a `CallFinished`."""

    number: int
    id: str
    title: str
    url: str | None
    label: Label | None


class Answer(_Event, frozen=True, tag="answer"):
    """The last event of every question."""

    text: str
    citations: list[NumberedSource]
    unresolved: list[str]
    """Citations that point to nothing. Each stands in `text` as `[?]`."""
    label: Label | None
    """The most restrictive among the citations."""
    credits: Credits
    usage: Usage
    error: str | None = None
    """Why the run stopped early, or why its answer rests on nothing."""
    indexes: list[int] | UnsetType = UNSET
    """Which matches of SHORT_NUMBER in `text` are no citations, as in `items[2]`, if any."""


Event = (
    Asked
    | TextWritten
    | StepFinished
    | CallStarted
    | CallRetried
    | CallFinished
    | PlanUpdated
    | Answer
)
