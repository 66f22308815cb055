"""Which failures of a server pass by themselves, and how long to wait for that."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from workiq_contract.errors import Failure
from workiq_harness.errors import CallFailed, ConnectionFailed
from workiq_mock.errors import INTERNAL_ERROR

MAX_RETRIES = 2
MAX_DELAY_SECONDS = 30
THROTTLING_STATUS = 429
OUTAGE_STATUSES = (500, 502, 503, 504)

_T = TypeVar("_T")


def as_failure(failed: ConnectionFailed | CallFailed) -> Failure:
    if isinstance(failed, ConnectionFailed):
        return Failure(str(failed), failed.status, failed.retry_after)
    details = failed.error.data if isinstance(failed.error.data, dict) else {}
    status, delay = details.get("statusCode"), details.get("retryAfterSeconds")
    return Failure(
        str(failed),
        status if isinstance(status, int) else None,
        delay if isinstance(delay, int | float) else None,
    )


def delay_after(attempt: int, failure: Failure, first_delay: float) -> float | None:
    """None once it is time to give up. The first attempt is number 0."""
    delay = first_delay * 2**attempt if failure.retry_after is None else failure.retry_after
    return None if attempt >= MAX_RETRIES or delay > MAX_DELAY_SECONDS else delay


async def with_retries(step: Callable[[], Awaitable[_T]]) -> _T:
    """For a step of the handshake, which costs nothing and changes nothing."""
    attempt = 0
    while True:
        try:
            return await step()
        except (ConnectionFailed, CallFailed) as failed:
            delay = delay_after(attempt, as_failure(failed), first_delay=0.5)
            if delay is None or not _may_pass(failed):
                raise
        await asyncio.sleep(delay)
        attempt += 1


def _may_pass(failed: ConnectionFailed | CallFailed) -> bool:
    if isinstance(failed, CallFailed):
        return failed.error.code == INTERNAL_ERROR
    return failed.was_dropped or failed.status in (THROTTLING_STATUS, *OUTAGE_STATUSES)
