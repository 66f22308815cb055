"""Tasks on the sandbox, and grading by code what an agent made of one."""

from workiq_harness.grading.failures import Failure, Reason
from workiq_harness.grading.grader import grade
from workiq_harness.grading.loading import load_tasks
from workiq_harness.grading.solving import solve
from workiq_harness.grading.task import Task

__all__ = ["Failure", "Reason", "Task", "grade", "load_tasks", "solve"]
