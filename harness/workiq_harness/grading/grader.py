"""Judges one trial of a task."""

from workiq_harness.agent.events import Answer
from workiq_harness.grading.failures import Failure
from workiq_harness.grading.task import Task
from workiq_mock.runs.run import Run


def grade(task: Task, answer: str | Answer, run: Run) -> list[Failure]:
    """Why the trial fails, the gravest reason first. It has passed if there is none."""
    text = answer if isinstance(answer, str) else answer.text
    if not text.strip():
        return [Failure("no_answer", "The agent said nothing.")]
    missing = [fact for fact in task.facts if fact.casefold() not in text.casefold()]
    return [Failure("missing_fact", f"The answer does not say {fact!r}.") for fact in missing]
