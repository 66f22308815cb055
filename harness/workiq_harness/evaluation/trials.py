"""One trial: a fresh mock, an attempt, its grade, and as much of it as the report has room for."""

import time
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from workiq_contract.citations import name_in_link
from workiq_harness.agent.events import Answer
from workiq_harness.evaluation.attempts import Attempt, Candidate
from workiq_harness.evaluation.report import Fault, KeptCall, Trial
from workiq_harness.grading import Task, grade
from workiq_mock.limits import nests_too_deep
from workiq_mock.outcomes import changes_of
from workiq_mock.runs.run import Run
from workiq_mock.terminal import clipped

_FAULTS_KEPT = 20
_LONGEST_FAULT = 1_000
_LONGEST_STDERR = 4_000

_Kept = TypeVar("_Kept")


async def run_trial(candidate: Candidate, task: Task, number: int, room: int) -> Trial:
    """`room` is how many bytes its answer, changes and calls may take."""
    run = Run(**task.options).start()
    began = time.monotonic()
    attempt = await candidate.attempt(task, run, number)
    seconds = round(time.monotonic() - began, 3)
    faults = _faults(task, attempt, run)
    left = _Room(room)
    answer = left.take_text(_with_sources(attempt.answer))
    stderr = left.take_text(attempt.stderr[-_LONGEST_STDERR:]) if faults else ""
    changes = left.take_each([change.summary() for change in changes_of(run.mock)])
    return Trial(
        number=number,
        status="broken" if attempt.breakdown else "failed" if faults else "passed",
        failures=[
            Fault(fault.reason, clipped(fault.message, _LONGEST_FAULT))
            for fault in faults[:_FAULTS_KEPT]
        ],
        answer=answer,
        seconds=seconds,
        credits=run.credits,
        call_count=len(run.calls),
        calls=_kept_calls(run, left, with_results=bool(faults)),
        changes=changes,
        stderr=stderr,
    )


def _faults(task: Task, attempt: Attempt, run: Run) -> list[Fault]:
    if attempt.breakdown:
        return [Fault("broken", attempt.breakdown)]
    return [
        *([attempt.stop] if attempt.stop else []),
        *(Fault(each.reason, each.message) for each in grade(task, attempt.answer, run)),
    ]


def _with_sources(answer: str | Answer) -> str:
    if isinstance(answer, str):
        return answer
    sources = [
        f"[{each.number}] {each.title or name_in_link(each.url or '')}" for each in answer.citations
    ]
    return "\n\n".join([answer.text, *sources])


class _Room:
    """What is left of one trial's share of the report."""

    def __init__(self, size: int) -> None:
        self._left = size

    def takes(self, value: object) -> bool:
        plain = msgspec.to_builtins(value)
        if nests_too_deep(plain):
            return False
        size = len(msgspec.json.format(msgspec.json.encode(plain), indent=2))
        fits = size <= self._left
        if fits:
            self._left -= size
        return fits

    def take_text(self, text: str) -> str:
        """At most a quarter of the room, so that a flood of words leaves some for the calls."""
        kept = clipped(text, self._left // 4)
        self._left -= len(msgspec.json.encode(kept))
        return kept

    def take_each(self, values: list[_Kept]) -> list[_Kept]:
        return [value for value in values if self.takes(value)]


def _kept_calls(run: Run, room: _Room, *, with_results: bool) -> list[KeptCall]:
    """Every call comes before any result."""
    bare = ((KeptCall(call.tool, call.arguments, call.error), call) for call in run.calls)
    fitting = [(kept, call) for kept, call in bare if room.takes(kept)]
    return [
        replace(kept, result=call.result) if with_results and room.takes(call.result) else kept
        for kept, call in fitting
    ]
