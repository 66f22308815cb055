"""An evaluation's progress on stderr: a bar at a terminal, and elsewhere a line for each trial."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from workiq_harness.cli.output import at_terminal
from workiq_harness.evaluation.evaluation import Evaluation, OnTrial
from workiq_harness.evaluation.report import Trial
from workiq_harness.grading import Task
from workiq_mock.terminal import counted, duration, notice, one_line


@contextmanager
def showing_progress(evaluation: Evaluation) -> Iterator[OnTrial]:
    """The cause of a broken trial is told at once, while the run can still be stopped."""
    to_go = counted(evaluation.planned - evaluation.done, "trial")
    notice(f"Running {to_go} of {evaluation.agent}, on the sandbox.")
    causes: set[str] = set()
    with (_bar if at_terminal(sys.stderr) else _lines)(evaluation) as show:

        def on_trial(task: Task, trial: Trial) -> None:
            show(task, trial)
            if trial.status == "broken" and (cause := trial.failures[0].message) not in causes:
                causes.add(cause)
                notice(one_line(f"A trial of {task.id} broke. {cause}"))

        yield on_trial


@contextmanager
def _lines(evaluation: Evaluation) -> Iterator[OnTrial]:
    def show(task: Task, trial: Trial) -> None:
        count = f"{evaluation.done}/{evaluation.planned}"
        took = duration(trial.seconds * 1000)
        notice(one_line(f"· {count} {task.id} #{trial.number} {trial.status}, {took}"))

    yield show


@contextmanager
def _bar(evaluation: Evaluation) -> Iterator[OnTrial]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    statuses: Counter[str] = Counter()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("", total=evaluation.planned, completed=evaluation.done)

        def show(task: Task, trial: Trial) -> None:
            statuses[trial.status] += 1
            so_far = ", ".join(f"{count} {status}" for status, count in statuses.items())
            progress.update(bar, completed=evaluation.done, description=so_far)

        yield show
