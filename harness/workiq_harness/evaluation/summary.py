"""A report in words, for a terminal or a CI log."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from workiq_harness.evaluation.report import Comparison, Report, Shift, TaskResult, percent
from workiq_mock.terminal import counted, duration, one_line

_FAULTS_SHOWN = 5
_NAMES_SHOWN = 8


def summary_of(report: Report) -> str:
    """What matters most comes last, where a terminal leaves it in view."""
    sections = [
        _why_tasks_failed(report),
        _why_trials_broke(report),
        _table(report),
        _against_baseline(report.comparison) if report.comparison else (),
        [headline(report)],
    ]
    return "\n\n".join(filter(None, ("\n".join(map(one_line, lines)) for lines in sections)))


def headline(report: Report) -> str:
    score, done = report.score, sum(len(task.trials) for task in report.tasks)
    each = f" all {report.trials} trials" if report.trials > 1 else ""
    sentences = [
        f"{score.passed:,} of {counted(score.tasks, 'task')} passed{each}.",
        f"{counted(done, 'trial')} took {duration(report.seconds * 1000)}, "
        f"and would have cost {score.credits}.",
    ]
    if score.broken_trials:
        sentences.append(f"{score.broken_trials:,} broke, and no rate counts those.")
    if not report.finished:
        sentences.append(f"The run ended with {score.tasks * report.trials - done:,} to go.")
    return " ".join(sentences)


def verdict(comparison: Comparison) -> str:
    if not comparison.compared:
        return "No task has a graded trial in both runs."
    if not comparison.regressed:
        return "No loss beyond the trials' own noise." if comparison.worse else "Nothing got worse."
    if comparison.noise == "seen":
        return "Worse than the baseline."
    return "Worse than the baseline. The trials showed no noise, so every loss counts."


def caveats(comparison: Comparison) -> Iterator[str]:
    if comparison.retries and comparison.noise == "seen":
        yield (
            "A lost task passed when it was tried again, so this agent varies. "
            "Single trials can then show only a large loss: give both runs --trials 5."
        )
    elif comparison.retries:
        yield f"The lost tasks were tried {comparison.retries} more times, and never passed."
    if comparison.only_before:
        yield f"Graded only in the baseline: {_some(comparison.only_before)}."
    if comparison.only_now:
        yield f"Graded only now: {_some(comparison.only_now)}."
    if comparison.edited:
        yield f"Compared, but edited since the baseline: {_some(comparison.edited)}."


def subject_of(shift: Shift) -> str:
    return "all tasks" if shift.scope == "all" else f"{shift.scope} {shift.name}"


def weight_of(shift: Shift) -> str:
    if shift.chance is None:
        return ""
    chance = "p < 0.001" if shift.chance < 0.001 else f"p = {shift.chance:.3f}"
    return f"beyond noise ({chance})" if shift.beyond_noise else "within noise"


def _why_tasks_failed(report: Report) -> Iterator[str]:
    for task in report.tasks:
        if task.status == "failed":
            passes = f", passed {task.tally}" if report.trials > 1 else ""
            yield f"FAILED {task.id} ({task.category}{passes})"
            yield from _faults(task)


def _faults(task: TaskResult) -> Iterator[str]:
    failed = [trial for trial in task.trials if trial.status == "failed"]
    faults = Counter(fault for trial in failed for fault in trial.failures)
    for fault, times in faults.most_common(_FAULTS_SHOWN):
        often = f" ({counted(times, 'trial')})" if len(failed) > 1 else ""
        yield f"  {shorten(str(fault), 400)}{often}"
    if len(faults) > _FAULTS_SHOWN:
        yield f"  and {len(faults) - _FAULTS_SHOWN} more"


def _why_trials_broke(report: Report) -> Iterator[str]:
    """One cause, such as a model that is down, tends to break them all."""
    tasks_by_cause: dict[str, list[str]] = {}
    for task in report.tasks:
        for trial in task.trials:
            if trial.status == "broken":
                cause = " ".join(fault.message for fault in trial.failures)
                tasks_by_cause.setdefault(cause, []).append(task.id)
    for cause, ids in tasks_by_cause.items():
        yield f"BROKEN {counted(len(ids), 'trial')} of {_some(list(dict.fromkeys(ids)))}"
        yield f"  {shorten(cause, 800)}"


def _table(report: Report) -> Iterator[str]:
    ks, any_broke = report.shown_ks, bool(report.score.broken_trials)
    rows = [["Category", "Tasks", "Passed", *(f"pass^{k}" for k in ks), "Broken trials"]]
    for name, score in [*report.categories.items(), ("all", report.score)]:
        rates = [percent(score.pass_k.get(k)) for k in ks]
        rows.append([name, str(score.tasks), str(score.passed), *rates, str(score.broken_trials)])
    if not any_broke:
        rows = [row[:-1] for row in rows]
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)])


def _against_baseline(comparison: Comparison) -> Iterator[str]:
    yield f"Against {comparison.baseline}, on {counted(comparison.compared, 'task')}:"
    width = max(map(len, map(subject_of, comparison.better + comparison.worse)), default=0)
    for direction, shifts in (("better", comparison.better), ("worse", comparison.worse)):
        for shift in shifts:
            rates = f"{percent(shift.before):>4} -> {percent(shift.after):>4}"
            cells = (direction.ljust(6), subject_of(shift).ljust(width), rates, weight_of(shift))
            yield "  " + "  ".join(cells).rstrip()
    yield from caveats(comparison)
    yield verdict(comparison)


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + rest
