"""One thing to ask of an agent, and what must be true afterwards."""

from typing import Any

from msgspec import Struct

from workiq_harness.grading.entries import Planted, Solution
from workiq_harness.grading.expected_changes import ExpectedChange


class Task(Struct, frozen=True, kw_only=True):
    """docs/eval-tasks.md describes each check."""

    id: str
    category: str
    prompt: str
    """All that the agent is told: the question, a blank line, and the file's instructions."""
    options: dict[str, Any]
    """The mock's, as in `WorkIQ(**task.options)`. They always name the time."""
    question: str
    facts: list[str]
    wrong: list[str]
    never: list[str]
    never_written: list[str]
    sources: list[str]
    unanswerable: bool
    changes: list[ExpectedChange]
    planted: Planted | None
    max_words: int
    max_credits: float | None
    solution: Solution | None

    def __repr__(self) -> str:
        return f"Task({self.id!r})"
