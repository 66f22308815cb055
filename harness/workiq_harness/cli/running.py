"""Runs a command's coroutine, so that a signal ends it in good order."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

from workiq_mock.terminal import STOP_SIGNALS, on_signals

T = TypeVar("T")


async def cancelled_by(signals: Iterable[int], work: Coroutine[Any, Any, T]) -> T:
    task = asyncio.create_task(work)
    with on_signals(signals, lambda: task.get_loop().call_soon_threadsafe(task.cancel)):
        return await task


def run_async(command: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(cancelled_by(STOP_SIGNALS, command))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
