"""Plays a task's scripted solution."""

from workiq_harness.grading.task import Task
from workiq_mock.errors import BadInput
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.runs.run import Run


def solve(task: Task, run: Run) -> str:
    """Makes the solution's calls, and gives its answer."""
    if task.solution is None:
        raise BadInput(f"The task {task.id!r} has no `solution`.")
    for step in task.solution.calls:
        run.mock.answer(IncomingCall(step.tool, step.arguments))
    return task.solution.answer
