"""Writing to a person's terminal, and turning the end of a command into an exit status."""

import errno
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from workiq_mock.errors import HarnessError

INTERRUPTED = 130
# Ctrl-Break is the one request to stop that Windows lets a program send to a child of its own.
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]

# Control characters other than tab and newline, and the overrides that reorder text on screen.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    """`text` with anything that a terminal would obey spelled out instead."""
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """A title with a line break in it could otherwise forge a line of ours."""
    return printable(" ".join(text.splitlines()))


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def notice(text: str) -> None:
    """Progress, notices and summaries go to stderr, so that stdout holds only results."""
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()


def counted(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:,.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


@contextmanager
def on_signals(signals: Iterable[int], action: Callable[[], object]) -> Iterator[None]:
    """A signal that is being ignored, as under nohup, stays so."""
    heeded = [each for each in signals if signal.getsignal(each) != signal.SIG_IGN]
    before = [signal.signal(each, lambda *_: action()) for each in heeded]
    try:
        yield
    finally:
        for each, handler in zip(heeded, before, strict=True):
            signal.signal(each, handler)


def is_broken_pipe(error: OSError) -> bool:
    """Windows reports a write that nobody reads as an invalid argument, with no file's name."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def run_command(command: Callable[[], int]) -> int:
    """Runs a command so that an expected failure ends as one message and an exit status."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # MCP clients stop their servers with SIGTERM, which deserves the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.default_int_handler)
    try:
        status = command()
        sys.stdout.flush()
    except HarnessError as error:
        notice(f"error: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        notice("Interrupted.")
        return INTERRUPTED
    except OSError as error:
        if not is_broken_pipe(error):
            with suppress(OSError):  # the terminal may be what has gone
                notice(f"error: {error}")
        _discard_unwritten_output()
        return 1
    return status


def _discard_unwritten_output() -> None:
    """Or Python would try to write it again at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
