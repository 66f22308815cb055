"""Plays a task's scripted solution, which shows that the task can be passed."""

import re
from typing import Any

from workiq_contract.json_walk import rewrite, walk
from workiq_harness.grading.catalog import folded, holds
from workiq_harness.grading.language.statements import wordings
from workiq_harness.grading.scene import Scene
from workiq_harness.grading.task import Task
from workiq_mock.errors import BadInput
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.runs.run import Run

_REFERENCE = re.compile(r"\{(?P<field>[\w@.]+) of (?P<name>[^{}]+)\}")


def solve(task: Task, run: Run) -> str:
    """Makes the solution's calls, and gives its answer with a link to each source.

    Raises BadInput if a call fails, or if the results do not hold the sources.
    """
    try:
        if task.solution is None:
            raise ValueError("there is none")
        for step in task.solution.calls:
            _call(run, step.tool, rewrite(step.arguments, lambda _, value: _filled(value, run)))
        scene = Scene(run)
        return " ".join([task.solution.answer, *(_citation(each, scene) for each in task.sources)])
    except ValueError as error:
        raise BadInput(f"The solution of the task {task.id!r}: {error}") from None


def _call(run: Run, tool: str, arguments: dict[str, Any]) -> None:
    run.mock.answer(IncomingCall(tool, arguments))
    if error := run.calls[-1].error:
        raise ValueError(f"call {len(run.calls)}, to {tool}, failed: {error}")


def _filled(value: Any, run: Run) -> Any:
    """`{id of Kestrel launch}` is the `id` of the first object returned that has that name."""

    def look_up(reference: re.Match[str]) -> str:
        field, name = reference["field"], reference["name"]
        for _, found in walk([call.result for call in run.calls], into_text=True):
            if isinstance(found, dict) and field in found and name in found.values():
                return str(found[field])
        raise ValueError(f"no earlier call returned {reference[0]}")

    return _REFERENCE.sub(look_up, value) if isinstance(value, str) else value


def _citation(source: str, scene: Scene) -> str:
    returned = folded(scene.returned_text)
    if not any(folded(quotation) in returned for quotation in wordings(source)):
        raise ValueError(f"no call returned the words {source!r}")
    for link, items in scene.returned_links.items():
        if any(holds(item, source) for item in items):
            return f"<{link}>"
    titles = (item.cited_title for item in scene.catalog.items if holds(item, source))
    return f'"{next((title for title in titles if folded(title) in returned), "")}"'
