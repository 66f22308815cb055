"""Runs a program so that signals reach it once, and nothing that it started outlives it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from workiq_harness.launching import program_named
from workiq_mock.errors import BadInput
from workiq_mock.terminal import INTERRUPTED

_RELAYED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")
STRAGGLER_SECONDS = 1.0
CREATE_SUSPENDED = 0x4 if sys.platform == "win32" else 0
"""For a process that `kept_in_job` then takes over."""
_ENDED_BY_CTRL_C = 0xC000013A


@contextmanager
def starting(argv: Sequence[str], environment: Mapping[str, str]) -> Iterator[list[str]]:
    """The command to start inside. A failure to start it is bad input."""
    try:
        yield [program_named(argv[0], environment), *argv[1:]]
    except OSError as error:
        raise BadInput(f"Cannot start {argv[0]!r}: {error.strerror}.") from None


@contextmanager
def kept_in_job(suspended_pid: int) -> Iterator[None]:
    """On Windows the process runs inside, and then it and all that it started are ended."""
    if sys.platform == "win32":
        from workiq_harness.programs.job import Job

        with closing(Job(suspended_pid)):
            yield
    else:
        yield


class Child:
    """At a terminal the program stays in our process group, for job control and the keyboard.

    Anywhere else it leads a group of its own, which is signalled and ended as a whole.
    On Windows it shares our console, which gives it Ctrl-C, and is ended as a whole in either case.
    """

    def __init__(self) -> None:
        self.was_signalled = False
        self._process: subprocess.Popen[bytes] | None = None
        self._early_signals: list[int] = []
        self._leads_group = sys.platform != "win32" and not any(map(os.isatty, (0, 1, 2)))

    @contextmanager
    def taking_signals(self) -> Iterator[None]:
        """Inside, a signal is the program's, and cannot interrupt our own cleaning up."""
        is_main = threading.current_thread() is threading.main_thread()
        numbers = [getattr(signal, name) for name in _RELAYED if is_main and hasattr(signal, name)]
        before = {
            number: signal.signal(number, lambda received, frame: self._relay(received))
            for number in numbers
            if signal.getsignal(number) not in (signal.SIG_IGN, None)  # nohup stays in force
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def run(self, argv: Sequence[str], environment: Mapping[str, str]) -> int:
        """The exit status as a shell gives it: 128 and the number, for death by a signal."""
        with starting(argv, environment) as command:
            self._process = subprocess.Popen(
                command,
                env=environment,
                close_fds=False,  # what our caller left open, such as a shell's <(...), is its
                process_group=0 if self._leads_group else None,
                creationflags=CREATE_SUSPENDED,
            )
        with kept_in_job(self._process.pid):
            for number in self._early_signals:
                self._send(number)
            status = self._process.wait()
        if self._leads_group:
            self._end_stragglers()
        self._process = None
        return _shell_status(status)

    def _relay(self, number: int) -> None:
        self.was_signalled = True
        if self._process is None:
            self._early_signals.append(number)
        elif self._leads_group or not _keyboard_sent(number):
            self._send(number)

    def _send(self, number: int) -> bool:
        """Whether anybody was there to get it."""
        if self._process is None:
            return False
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":  # where no signal can be sent to one process
                self._process.terminate()
            elif self._leads_group:
                os.killpg(self._process.pid, number)
            else:
                self._process.send_signal(number)
            return True
        return False

    def _end_stragglers(self) -> None:
        """With the shims gone, one that ran on could find the real CLI."""
        if sys.platform != "win32" and self._send(signal.SIGTERM):
            deadline = time.monotonic() + STRAGGLER_SECONDS
            while self._send(0) and time.monotonic() < deadline:
                time.sleep(0.01)
            self._send(signal.SIGKILL)


def _shell_status(status: int) -> int:
    if status == _ENDED_BY_CTRL_C:
        return INTERRUPTED
    if status >= 2**31:  # a crash on Windows, whose code `sys.exit` takes only as a signed number
        return status - 2**32
    return status if status >= 0 else 128 - status


def _keyboard_sent(number: int) -> bool:
    """Then the program has it already, and a second one could cut its own cleaning up short."""
    if signal.Signals(number).name not in _FROM_THE_KEYBOARD:
        return False
    if sys.platform == "win32":
        return True
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
