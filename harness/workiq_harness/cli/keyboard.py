"""Reading what a person types."""

import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

import anyio
import anyio.to_thread

from workiq_contract import JsonObject
from workiq_harness.agent.calling import Confirm
from workiq_mock.terminal import STOP_SIGNALS, notice, on_signals


def next_line() -> str | None:
    """None at the end of input. It blocks the event loop, which has nothing to do meanwhile."""
    with on_signals((signal.SIGINT, *STOP_SIGNALS), _interrupt), suppress(EOFError):
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            if sys.stdin.isatty():
                print("\n> ", end="", file=sys.stderr, flush=True)
            return sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace") or None
        with suppress(ImportError):
            import readline  # noqa: F401 - importing it gives `input` line editing and history
        return input("\n> ")
    return None


def _interrupt() -> None:
    raise KeyboardInterrupt


def confirmation(pause: Callable[[], AbstractContextManager[None]] = nullcontext) -> Confirm | None:
    """A way to ask the person, if one is at a terminal. Their stdin may still be a pipe."""

    async def confirm(tool: str, arguments: JsonObject) -> bool:
        with pause():
            return await _confirm(tool, arguments)

    return confirm if sys.stdin.isatty() or sys.stderr.isatty() else None


async def _confirm(tool: str, arguments: JsonObject) -> bool:
    shown = json.dumps(arguments, indent=2, ensure_ascii=False)
    notice(f"The model wants to run {tool} with:\n{shown}\nAllow it? [y/N]")
    terminal = "CON" if os.name == "nt" else "/dev/tty"
    source = sys.stdin.fileno() if sys.stdin.isatty() else terminal
    with suppress(OSError), open(source, "rb", buffering=0, closefd=source == terminal) as keys:
        if os.name != "nt":  # a thread that was left waiting would take the next line typed
            await anyio.wait_readable(keys)
        typed = await anyio.to_thread.run_sync(keys.readline, abandon_on_cancel=True)
        return typed.strip().lower() in (b"y", b"yes")
    return False
