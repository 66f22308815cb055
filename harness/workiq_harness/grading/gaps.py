"""What it means for a trial that the sandbox could not answer a call."""

from workiq_contract import JsonObject
from workiq_contract.reach import only_reads
from workiq_contract.tools import WRITE_TOOLS, current_name
from workiq_harness.grading.failures import Failure
from workiq_mock.pipeline.log import LoggedCall
from workiq_mock.runs.run import Run


def is_write(tool: str, arguments: JsonObject) -> bool:
    return current_name(tool) in WRITE_TOOLS and not only_reads(tool, arguments)


def has_looked(run: Run) -> bool:
    """A call that the sandbox lacks shows nothing about the company."""
    return not all(map(_is_unanswered, run.mock.log.calls))


def gap_failures(run: Run, *, has_failed: bool) -> list[Failure]:
    """A read that the sandbox lacks is not the agent's fault, and fails nothing by itself.

    It is named beside other failures, which it may have caused. Any other unanswered request
    fails, since nobody can say what it would have changed.
    """
    log = run.mock.log
    unanswered_reads = sum(
        _is_unanswered(each) and not is_write(each.tool, each.call.arguments) for each in log.calls
    )
    if log.problem_count == unanswered_reads and not has_failed:
        return []
    return [Failure("unanswered_call", _without_advice(str(each))) for each in log.problems]


def _is_unanswered(call: LoggedCall) -> bool:
    return bool(call.reply and (call.reply.lacking or call.reply.problem))


def _without_advice(problem: str) -> str:
    """It is meant for a test, which can add a stub."""
    return " ".join(problem.partition("\n  next ")[0].replace("\n  reason ", " Reason:").split())
