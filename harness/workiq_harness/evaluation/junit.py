"""A report as JUnit XML: a suite for each category, and a case for each task."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workiq_harness.evaluation.report import Report, TaskResult, by_category
from workiq_mock.terminal import one_line, printable

_ELEMENTS = {"failed": "failure", "broken": "error", "unfinished": "skipped"}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # `printable` spells out the others


def as_junit(report: Report) -> bytes:
    root = Element("testsuites", name="harness eval")
    for category, tasks in by_category(report.tasks).items():
        suite = SubElement(root, "testsuite", _totals(tasks), name=one_line(category))
        suite.extend(map(_case, tasks))
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _totals(tasks: Sequence[TaskResult]) -> dict[str, str]:
    statuses = Counter(task.status for task in tasks)
    return {
        "tests": str(len(tasks)),
        "failures": str(statuses["failed"]),
        "errors": str(statuses["broken"]),
        "skipped": str(statuses["unfinished"]),
        "time": _time(tasks),
    }


def _time(tasks: Sequence[TaskResult]) -> str:
    return f"{sum(trial.seconds for task in tasks for trial in task.trials):.3f}"


def _case(task: TaskResult) -> Element:
    names = {"classname": one_line(task.category), "name": one_line(task.id)}
    case = Element("testcase", names, time=_time([task]))
    if not task.passed:
        first = task.failures[0]
        outcome = SubElement(case, _ELEMENTS[task.status], type=first.reason)
        outcome.set("message", one_line(first.message))
        outcome.text = printable(_account(task))  # some readers show this, and not the message
    return case


def _account(task: TaskResult) -> str:
    lines = [f"Prompt: {task.prompt}"]
    for trial in task.trials:
        lines += ["", f"Trial {trial.number}: {trial.status}", *map(str, trial.failures)]
        if trial.status != "passed":
            lines.append(f"Answer: {trial.answer}")
    return "\n".join(lines)
