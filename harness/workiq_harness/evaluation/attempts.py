"""What a trial asks of an agent, whichever kind it is."""

from typing import Protocol

from msgspec import Struct

from workiq_harness.agent.events import Answer
from workiq_harness.evaluation.report import Fault
from workiq_harness.grading import Task
from workiq_mock.runs.run import Run


class Attempt(Struct, frozen=True, kw_only=True):
    """What an agent made of a task, before it is graded."""

    answer: str | Answer = ""
    stop: Fault | None = None
    """The limit that cut it short, which fails the trial."""
    breakdown: str | None = None
    """Why there is nothing to grade, such as a model that is down."""
    stderr: str = ""


class Candidate(Protocol):
    """The agent that is being evaluated."""

    @property
    def name(self) -> str:
        """For the report, which is passed around: it holds no key and no folder."""
        ...

    async def attempt(self, task: Task, run: Run, number: int) -> Attempt:
        """Raises BadInput if no other trial could do better."""
        ...


def timed_out(seconds: float) -> Fault:
    return Fault("timeout", f"It timed out after {seconds:g} s. --max-seconds sets the limit.")
