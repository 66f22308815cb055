"""Trials of tasks, for the grader's tests."""

from pathlib import Path

from workiq_harness.grading import grade, load_tasks, solve
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.runs.run import Run

ANSWERS = Path(__file__).parents[1] / "grading" / "answers.txt"


def started(task):
    return Run(**task.options).start()


def call(run, tool, **arguments):
    run.mock.answer(IncomingCall(tool, arguments))
    return run.calls[-1].result


def solved(task):
    """A run in which the solution's calls were made, and the citations of its answer."""
    run = started(task)
    return run, solve(task, run).removeprefix(task.solution.answer)


def reasons(task, answer, run):
    return [failure.reason for failure in grade(task, answer, run)]


def verdicts(path):
    """For each answer in a file: its task's id, its label, its text, and why it fails."""
    tasks = {task.id: task for task in load_tasks()}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line in tasks:
            task = tasks[line]
            run, citations = solved(task)
        elif line and not line.startswith("#"):
            answer = line[2:].replace("\\n", "\n")
            is_right = {"+": True, "-": False}[line[0]]
            yield task.id, is_right, answer, grade(task, f"{answer}\n\n{citations}", run)
