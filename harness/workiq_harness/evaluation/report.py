"""The report of an evaluation, as `--json` prints it and `--report` stores it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Annotated, Literal, Protocol, TypeVar

from msgspec import Meta, Struct

from workiq_contract import JsonObject
from workiq_contract.credits import Credits
from workiq_harness.evaluation.chances import Tally

MAX_TRIALS_OF_A_TASK = 100
MAX_TRIALS_IN_ALL = 10_000

Count = Annotated[int, Meta(ge=0, le=10**9)]
Seconds = Annotated[float, Meta(ge=0, le=10**12)]
Share = Annotated[float, Meta(ge=0, le=1)]
Status = Literal["passed", "failed", "broken", "unfinished"]


class Fault(Struct, frozen=True):
    """Why a trial did not pass. Any `reason` opens, since a later release may know more."""

    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class KeptCall(Struct, frozen=True, omit_defaults=True):
    tool: str
    arguments: JsonObject
    error: str | None = None
    result: JsonObject | None = None
    """Only in a trial that did not pass, and only while there is room."""


class Trial(Struct, frozen=True, kw_only=True):
    number: Annotated[int, Meta(ge=1, le=MAX_TRIALS_OF_A_TASK)]
    status: Literal["passed", "failed", "broken"]
    """A broken trial says nothing about the agent, and counts toward no rate."""
    failures: list[Fault] = []
    answer: str = ""
    seconds: Seconds = 0
    credits: Credits = Credits()
    call_count: Count = 0
    """`calls` holds those that there was room for."""
    calls: list[KeptCall] = []
    changes: list[JsonObject] = []
    stderr: str = ""
    """The end of a program's, in a trial that did not pass."""


class TaskResult(Struct, frozen=True, kw_only=True):
    id: str
    category: str
    passed: bool
    """Whether every trial that was asked for ran, and passed."""
    status: Status
    failures: list[Fault]
    """Those of all its trials, each once."""
    prompt: str
    digest: str
    """Of the task as it was written, to tell when it has been edited."""
    trials: Annotated[list[Trial], Meta(max_length=MAX_TRIALS_OF_A_TASK)]

    @property
    def tally(self) -> Tally:
        return tally_of(self.trials)


class Score(Struct, frozen=True, kw_only=True):
    tasks: Count
    passed: Count
    """The tasks that passed every trial."""
    broken_trials: Count
    pass_k: dict[int, Share]
    """The mean of pass^k over the graded tasks, for each k that all of them have the trials for."""
    credits: Credits


class Shift(Struct, frozen=True, kw_only=True):
    """A pass rate that differs from the baseline's."""

    scope: Literal["all", "category", "task"]
    name: str
    before: Share
    after: Share
    beyond_noise: bool
    chance: Share | None
    """How often an unchanged agent would show as much. None if the trials showed no noise."""


class Comparison(Struct, frozen=True, kw_only=True):
    baseline: str
    regressed: bool
    """Whether anything got worse beyond noise."""
    noise: Literal["seen", "none", "unknown"]
    """Whether any task's trials disagreed within a run. Single trials leave that unknown."""
    retries: Count
    """The further trials of lost tasks, by which a run of single trials looked for noise."""
    compared: Count
    """The tasks that have a graded trial in both runs."""
    worse: list[Shift]
    better: list[Shift]
    only_before: list[str]
    only_now: list[str]
    edited: list[str]


class Report(Struct, frozen=True, kw_only=True):
    report_format: Literal[1]
    """Named apart from a cassette's `format` and a flow's, so that none passes for another."""
    agent: str
    trials: Annotated[int, Meta(ge=1, le=MAX_TRIALS_OF_A_TASK)]
    """How many were asked for, of each task."""
    finished: bool
    seconds: Seconds
    score: Score
    categories: dict[str, Score]
    comparison: Comparison | None = None
    tasks: Annotated[list[TaskResult], Meta(min_length=1, max_length=MAX_TRIALS_IN_ALL)]

    @property
    def shown_ks(self) -> list[int]:
        """The ends of pass^k, which are what a table has room for."""
        return sorted({1, self.trials})


def tally_of(trials: Iterable[Trial]) -> Tally:
    statuses = Counter(trial.status for trial in trials)
    return Tally(statuses["passed"], statuses["passed"] + statuses["failed"])


def status_of(trials: Sequence[Trial], planned: int) -> Status:
    """One failed trial settles it, whatever became of the others."""
    statuses = {trial.status for trial in trials}
    if "failed" in statuses:
        return "failed"
    if "broken" in statuses:
        return "broken"
    return "passed" if len(trials) == planned else "unfinished"


def failures_of(trials: Sequence[Trial], planned: int) -> list[Fault]:
    failures = list(dict.fromkeys(fault for trial in trials for fault in trial.failures))
    if status_of(trials, planned) == "unfinished":
        return [Fault("unfinished", f"The run ended after {len(trials)} of {planned} trials.")]
    return failures


def report_of(tasks: list[TaskResult], *, agent: str, trials: int, seconds: float) -> Report:
    return Report(
        report_format=1,
        agent=agent,
        trials=trials,
        finished=all(len(task.trials) == trials for task in tasks),
        seconds=seconds,
        score=_score_of(tasks),
        categories={name: _score_of(members) for name, members in by_category(tasks).items()},
        tasks=tasks,
    )


def _score_of(tasks: Sequence[TaskResult]) -> Score:
    tallies = [task.tally for task in tasks if task.tally.trials]
    trials = [trial for task in tasks for trial in task.trials]
    return Score(
        tasks=len(tasks),
        passed=sum(task.passed for task in tasks),
        broken_trials=sum(trial.status == "broken" for trial in trials),
        pass_k={
            k: round(fmean(tally.pass_hat(k) for tally in tallies), 6)
            for k in range(1, min((tally.trials for tally in tallies), default=0) + 1)
        },
        credits=sum((trial.credits for trial in trials), Credits()),
    )


class _InCategory(Protocol):
    @property
    def category(self) -> str: ...


_Task = TypeVar("_Task", bound=_InCategory)


def by_category(tasks: Iterable[_Task]) -> Mapping[str, list[_Task]]:
    """In the order in which the categories first appear."""
    groups: dict[str, list[_Task]] = {}
    for task in tasks:
        groups.setdefault(task.category, []).append(task)
    return groups


def percent(share: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return "-"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
