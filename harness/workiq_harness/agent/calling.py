"""Runs one tool call for the model: the filter, the confirmation, the budget and retries."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Mapping

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.credits import Credits
from workiq_contract.errors import Cause, Failure, read_failure
from workiq_contract.json_text import embedded_json
from workiq_harness.agent.events import CallRetried, CallStarted, Event
from workiq_harness.agent.tools import Tool
from workiq_harness.connections.retrying import (
    OUTAGE_STATUSES,
    THROTTLING_STATUS,
    as_failure,
    delay_after,
)
from workiq_harness.errors import CallFailed, ConnectionFailed
from workiq_harness.models.interface import ToolCall
from workiq_mock.errors import HarnessError
from workiq_mock.pipeline.budget import Budget
from workiq_mock.replay.keys import encode_sorted

Confirm = Callable[[str, JsonObject], Awaitable[bool]]
"""Asks a person whether a write may go ahead."""


class Outcome(Struct, kw_only=True):
    """What came of one call that the model asked for."""

    number: int
    call: ToolCall
    arguments: JsonObject = {}
    result: JsonObject | None = None
    failure: Failure | None = Failure("The run ended before this call did.")
    fatal: HarnessError | None = None
    """Set where going on could only mislead: a miss, a lost connection, a spent budget."""
    credits: Credits = Credits()
    ended: float = 0
    duration_ms: int = 0


class Caller:
    def __init__(
        self, offered: Mapping[str, Tool], budget: Budget, confirm: Confirm | None, timeout: float
    ) -> None:
        self._function_timeout = timeout
        self.offered = offered
        self.budget = budget
        self._confirm = confirm
        self._one_question_at_a_time = asyncio.Lock()
        self._denied: dict[bytes, Failure] = {}

    async def run(self, outcome: Outcome, emit: Callable[[Event], None]) -> None:
        """Fills in `outcome`, as far as it gets."""
        began, call = time.monotonic(), outcome.call
        arguments = embedded_json(call.arguments.strip() or "{}")
        try:
            if not isinstance(arguments, dict):
                outcome.failure = Failure("The arguments are not a JSON object.")
                return
            outcome.arguments = arguments
            emit(CallStarted(number=outcome.number, tool=call.name, arguments=arguments))
            if objection := await self._objection(call.name, arguments):
                outcome.failure = objection
            else:
                await self._send_with_retries(outcome, emit)
        except HarnessError as error:
            outcome.fatal, outcome.failure = error, Failure(str(error))
        finally:
            outcome.ended = time.monotonic()
            outcome.duration_ms = round((outcome.ended - began) * 1000)

    async def _objection(self, name: str, arguments: JsonObject) -> Failure | None:
        """A model can name a tool that it was never offered, so the filter is applied again."""
        if name not in self.offered:
            return Failure(f"`{name}` is not among the tools that you were offered.")
        if denial := self._denied.get(encode_sorted((name, arguments))):
            return denial
        if self.offered[name].writes and self._confirm:
            async with self._one_question_at_a_time:
                if not await self._confirm(name, arguments):
                    return Failure("The user declined this change. Nothing was sent.")
        return None

    async def _send_with_retries(self, outcome: Outcome, emit: Callable[[Event], None]) -> None:
        name = outcome.call.name
        tool = self.offered[name]
        for attempt in itertools.count():
            if tool.billed:
                self.budget.spend(name)
                outcome.credits += self.budget.rates.of(name)
            outcome.result, failure = await _send(tool, outcome.arguments, self._function_timeout)
            outcome.failure = failure
            if failure and failure.cause is Cause.POLICY:
                self._denied[encode_sorted((name, outcome.arguments))] = failure
            if failure is None or not _may_pass(failure, tool):
                return
            if (delay := delay_after(attempt, failure, first_delay=1)) is None:
                return
            emit(
                CallRetried(
                    number=outcome.number, tool=name, delay_seconds=delay, status=failure.status
                )
            )
            await asyncio.sleep(delay)


async def _send(
    tool: Tool, arguments: JsonObject, function_timeout: float
) -> tuple[JsonObject | None, Failure | None]:
    try:
        # A server's connection has a time-out of its own, which knows the likely cause.
        async with asyncio.timeout(function_timeout if tool.server is None else None):
            result = await tool.run(arguments)
    except TimeoutError:
        return None, Failure(f"The function timed out after {function_timeout:g} s.")
    except ConnectionFailed as failed:
        # After any other failure a write may have run, and the model could well send it again.
        is_harmless_outage = failed.status in OUTAGE_STATUSES and tool.repeatable
        if failed.status != THROTTLING_STATUS and not is_harmless_outage:
            raise
        return None, as_failure(failed)
    except CallFailed as failed:
        if problem := failed.problem:
            raise problem from None
        return None, as_failure(failed)
    return result, read_failure(result)


def _may_pass(failure: Failure, tool: Tool) -> bool:
    """A throttled call has not run. One that met an outage may have."""
    if failure.status in OUTAGE_STATUSES:
        return tool.repeatable
    return failure.cause is Cause.THROTTLED and not tool.writes
