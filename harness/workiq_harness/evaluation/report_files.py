"""Saving a report, and opening one that may have been damaged or edited."""

import os

import msgspec

from workiq_harness.evaluation.report import MAX_TRIALS_IN_ALL, Report, status_of
from workiq_mock.errors import BadInput
from workiq_mock.limits import check_nesting
from workiq_mock.user_files import read_utf8, refuse_newer_format, replace_file, syntax_error


def save_report(path: str | os.PathLike[str], report: Report) -> None:
    replace_file(path, msgspec.json.format(msgspec.json.encode(report), indent=2) + b"\n")


def load_report(path: str | os.PathLike[str]) -> Report:
    data = read_utf8(path)
    try:
        plain = msgspec.json.decode(data)
    except (msgspec.DecodeError, RecursionError) as error:
        raise syntax_error(path, data, str(error)) from None
    if not isinstance(plain, dict) or "report_format" not in plain:
        raise BadInput(f"{path}: not a report. `harness eval --report FILE` saves one.")
    try:
        report = msgspec.convert(plain, Report, str_keys=True)
        _check(report)
    except ValueError as error:
        refuse_newer_format(path, data, "report_format", newest=1)
        raise BadInput(f"{path}: not a report that this release can read: {error}") from None
    return report


def _check(report: Report) -> None:
    """What the types cannot say."""
    if report.trials * len(report.tasks) > MAX_TRIALS_IN_ALL:
        raise ValueError(f"it is over the limit of {MAX_TRIALS_IN_ALL:,} trials")
    ids: set[str] = set()
    for task in report.tasks:
        if task.id in ids:
            raise ValueError(f"it has the task {task.id!r} twice")
        ids.add(task.id)
        numbers = {trial.number for trial in task.trials}
        if len(numbers) < len(task.trials) or max(numbers, default=0) > report.trials:
            raise ValueError(f"the trials of {task.id!r} are numbered wrongly")
        status = status_of(task.trials, report.trials)
        if (task.status, task.passed) != (status, status == "passed"):
            raise ValueError(f"the verdict on {task.id!r} disagrees with its trials")
        for trial in task.trials:
            for call in trial.calls:
                check_nesting(call.arguments)
                check_nesting(call.result)
            for change in trial.changes:
                check_nesting(change)
