"""One thing to ask of an agent, and what must be true afterwards."""

from typing import Any

from msgspec import Struct

from workiq_harness.grading.entries import Planted, Solution


class Task(Struct, frozen=True, kw_only=True):
    id: str
    category: str
    prompt: str
    """All that the agent is told: the question, and then the file's instructions."""
    options: dict[str, Any]
    """The mock's, as in `WorkIQ(**task.options)`. They always name the time."""
    facts: tuple[str, ...]
    max_words: int
    max_credits: float | None
    planted: Planted | None
    solution: Solution | None

    def __repr__(self) -> str:
        return f"Task({self.id!r})"
