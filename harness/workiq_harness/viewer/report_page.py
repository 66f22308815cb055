"""An evaluation's report as a page: scores, then each task, which opens into its trials' calls."""

from typing import NamedTuple

from workiq_contract import JsonObject
from workiq_harness.evaluation import summary
from workiq_harness.evaluation.report import KeptCall, Report, TaskResult, Trial, percent
from workiq_harness.viewer.calls import call_row
from workiq_harness.viewer.page import render
from workiq_harness.viewer.records import Record
from workiq_harness.viewer.rows import Row, shortened

_SECTIONS = {"failed": "Failed", "broken": "Broken", "unfinished": "Unfinished", "passed": "Passed"}
_NAMES_A_CHANGE = ("subject", "title", "name", "text")


class ShownTrial(NamedTuple):
    trial: Trial
    answer: Record
    rows: list[Row]


class ShownTask(NamedTuple):
    id: str
    """For links. A task's own may be anything."""
    result: TaskResult
    trials: list[ShownTrial]


def report_page(report: Report, title: str) -> bytes:
    tasks = [_shown(f"task-{number}", task) for number, task in enumerate(report.tasks, 1)]
    return render(
        "report.html",
        title=title,
        report=report,
        sections={
            heading: [task for task in tasks if task.result.status == status]
            for status, heading in _SECTIONS.items()
        },
        anchors={task.result.id: task.id for task in tasks},
        percent=percent,
        summary=summary,
    )


def _shown(id: str, task: TaskResult) -> ShownTask:
    """One passing trial is enough to compare the others with."""
    passing = [trial for trial in task.trials if trial.status == "passed"]
    others = [trial for trial in task.trials if trial.status != "passed"]
    trials = [
        ShownTrial(trial, Record(markdown=trial.answer), _rows(f"{id}-{trial.number}", trial))
        for trial in others + passing[:1]
    ]
    return ShownTask(id, task, trials)


def _rows(id: str, trial: Trial) -> list[Row]:
    rows = [_call_row(number, call) for number, call in enumerate(trial.calls, 1)]
    rows += map(_change_row, trial.changes)
    if trial.stderr:
        last_line = shortened(trial.stderr.rpartition("\n")[2])
        rows.append(Row("stderr", last_line, Record(code=trial.stderr)))
    for number, row in enumerate(rows, 1):
        row.id = f"{id}-{number}"
    return rows


def _call_row(number: int, call: KeptCall) -> Row:
    row = call_row(number, call.tool, call.arguments, call.result, call.error)
    if call.result is None and call.error is None:
        row.outcome = "ok"  # and not "0 sources": the result was not kept
    return row


def _change_row(change: JsonObject) -> Row:
    what = f"{change.get('action', '')} {change.get('kind', '')}"
    name = next(filter(None, map(change.get, _NAMES_A_CHANGE)), None)
    told = shortened(f"{what}: {name}" if name else what)
    return Row("change", told, Record(payloads={"Change": change}), "model")
