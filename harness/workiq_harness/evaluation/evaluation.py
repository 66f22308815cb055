"""Many trials side by side, whose report can be taken at any moment."""

import asyncio
import hashlib
import time
from collections import deque
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import asdict, replace

from workiq_harness.evaluation.attempts import Candidate
from workiq_harness.evaluation.baseline import Baseline, compare, retries_for
from workiq_harness.evaluation.report import (
    MAX_TRIALS_IN_ALL,
    Report,
    TaskResult,
    Trial,
    failures_of,
    report_of,
    status_of,
    tally_of,
)
from workiq_harness.evaluation.trials import run_trial
from workiq_harness.grading import Task
from workiq_mock.errors import BadInput
from workiq_mock.runs.run import Run

OnTrial = Callable[[Task, Trial], object]

_ROOM_IN_ALL = 64 * 2**20
_ROOM_FOR_A_TRIAL = 256 * 2**10


class Evaluation:
    def __init__(
        self, candidate: Candidate, tasks: Sequence[Task], trials: int, baseline: Baseline | None
    ) -> None:
        self.planned = len(tasks) * trials
        if self.planned > MAX_TRIALS_IN_ALL:
            raise BadInput(
                f"{self.planned:,} trials are over the limit of {MAX_TRIALS_IN_ALL:,} for one run. "
                "--shard splits a run."
            )
        self.done = 0
        self.agent = candidate.name
        self._candidate = candidate
        self._tasks = tasks
        self._trials = trials
        self._baseline = baseline
        self._retries: list[Trial] = []
        self._digests = {task.id: _digest(task) for task in tasks}
        self._results: dict[str, dict[int, Trial]] = {task.id: {} for task in tasks}
        self._began = time.monotonic()

    def resume(self, earlier: Report, name: str) -> None:
        """Takes over its graded trials. Broken ones, and those of an edited task, run again."""
        if earlier.agent != self.agent:
            raise BadInput(f"Cannot resume {name}: it is of {earlier.agent}, not of {self.agent}.")
        if earlier.trials > self._trials or any(t.id not in self._results for t in earlier.tasks):
            raise BadInput(
                f"Cannot resume {name}: it has tasks or trials that this run would drop. "
                f"Select the same tasks, with --trials {earlier.trials} or more."
            )
        for task in earlier.tasks:
            if task.digest == self._digests[task.id]:
                graded = {each.number: each for each in task.trials if each.status != "broken"}
                self._results[task.id] = graded
                self.done += len(graded)
        self._began -= earlier.seconds

    async def run(self, jobs: int, on_trial: OnTrial) -> None:
        """Round by round, so that a run which is cut short has some of every task."""
        for task in self._tasks:  # a bad user or company should cost no trial, nor a trial's time
            Run(**task.options).start()
        waiting = deque(
            (task, number)
            for number in range(1, self._trials + 1)
            for task in self._tasks
            if number not in self._results[task.id]
        )

        def keep(task: Task, trial: Trial) -> None:
            self._results[task.id][trial.number] = trial
            self.done += 1
            on_trial(task, trial)

        await self._side_by_side(waiting, jobs, keep)

    async def look_for_noise(self, jobs: int, on_start: Callable[[], object]) -> None:
        """After `run`, and only if the comparison is in doubt. One pass is enough to show noise."""
        comparison = self.report().comparison
        tasks = {task.id: task for task in self._tasks}
        retries = retries_for(comparison) if comparison else []
        waiting = deque((tasks[task_id], number) for task_id, number in retries)

        def keep(task: Task, trial: Trial) -> None:
            self._retries.append(trial)
            if trial.status == "passed":
                waiting.clear()

        if waiting:
            on_start()
            await self._side_by_side(waiting, jobs, keep)

    def report(self) -> Report:
        tasks = [self._result_of(task) for task in self._tasks]
        seconds = round(time.monotonic() - self._began, 3)
        report = report_of(tasks, agent=self.agent, trials=self._trials, seconds=seconds)
        if self._baseline is None:
            return report
        return replace(report, comparison=compare(self._baseline, tasks, tally_of(self._retries)))

    async def _side_by_side(
        self, waiting: deque[tuple[Task, int]], jobs: int, on_trial: OnTrial
    ) -> None:
        room = min(_ROOM_FOR_A_TRIAL, _ROOM_IN_ALL // self.planned)

        async def work() -> None:
            while waiting:
                task, number = waiting.popleft()
                on_trial(task, await run_trial(self._candidate, task, number, room))

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(jobs):
                    group.create_task(work())
        except ExceptionGroup as errors:  # each job meets the same one
            raise errors.exceptions[0] from None

    def _result_of(self, task: Task) -> TaskResult:
        trials = [trial for _, trial in sorted(self._results[task.id].items())]
        status = status_of(trials, self._trials)
        return TaskResult(
            id=task.id,
            category=task.category,
            passed=status == "passed",
            status=status,
            failures=failures_of(trials, self._trials),
            prompt=task.prompt,
            digest=self._digests[task.id],
            trials=trials,
        )


def _digest(task: Task) -> str:
    """Of what is asked and checked. Where the company's file lies differs between machines."""
    fields = asdict(task) | {"solution": None, "options": task.options | {"sandbox_file": None}}
    given = {name: value for name, value in fields.items() if value}  # a release may add fields
    return hashlib.sha256(msgspec.json.encode(given, order="deterministic")).hexdigest()[:16]
