"""Runs a program beside others: text in, text out, and nothing that it started left running."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from workiq_harness.programs.child import CREATE_SUSPENDED, STRAGGLER_SECONDS, kept_in_job, starting

MAX_OUTPUT_BYTES = 2**20
_STDERR_BYTES_KEPT = 2**16
_STDOUT = 1
_OWN_GROUP_ON_WINDOWS = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_LEFT_TO_READ_SECONDS = 1.0


class CapturedProgram(asyncio.SubprocessProtocol):
    """For one `run`, after which it holds what the program printed."""

    def __init__(self) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        """Only its end."""
        self._should_end = asyncio.Event()
        self._has_exited = asyncio.Event()
        self._is_read_out = asyncio.Event()

    @property
    def overflowed(self) -> bool:
        """Whether it printed more than the limit, and was ended for that."""
        return len(self.stdout) > MAX_OUTPUT_BYTES

    async def run(
        self, argv: Sequence[str], environment: Mapping[str, str], stdin: bytes, seconds: float
    ) -> int | None:
        """Its exit status, which is negative for death by a signal. None if it had to be ended."""
        loop = asyncio.get_running_loop()
        with starting(argv, environment) as command:
            # In a session of its own, Ctrl-C does not reach it, and all of it can be ended at once.
            process, _ = await loop.subprocess_exec(
                lambda: self,
                *command,
                env=environment,
                start_new_session=True,
                creationflags=_OWN_GROUP_ON_WINDOWS | CREATE_SUSPENDED,
            )
        try:
            with kept_in_job(process.get_pid()):
                pipe = process.get_pipe_transport(0)
                assert isinstance(pipe, asyncio.WriteTransport)
                pipe.write(stdin)
                pipe.write_eof()
                await _wait(self._should_end, seconds)
                return process.get_returncode()
        finally:
            await self._end(process)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != _STDOUT:
            self.stderr += data
            del self.stderr[:-_STDERR_BYTES_KEPT]
        elif not self.overflowed:
            self.stdout += data
        if self.overflowed:
            self._should_end.set()

    def process_exited(self) -> None:
        self._has_exited.set()
        self._should_end.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_read_out.set()

    async def _end(self, process: asyncio.SubprocessTransport) -> None:
        try:
            if sys.platform != "win32":
                _signal_group(process, signal.SIGTERM)
                await _wait(self._is_read_out, STRAGGLER_SECONDS)
        finally:
            if sys.platform != "win32":
                _signal_group(process, signal.SIGKILL)
            try:
                await self._has_exited.wait()
                # A child that has left the session may hold the pipes open for ever.
                await _wait(self._is_read_out, _LEFT_TO_READ_SECONDS)
            finally:
                process.close()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _signal_group(process: asyncio.SubprocessTransport, number: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.get_pid(), number)
