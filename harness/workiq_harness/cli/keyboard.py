"""Reading what a person types."""

import codecs
import itertools
import json
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import BinaryIO

import anyio
import anyio.to_thread

from workiq_contract import JsonObject
from workiq_harness.agent.calling import Confirm
from workiq_harness.cli.history import HistoryFile
from workiq_harness.cli.output import at_terminal
from workiq_mock.terminal import STOP_SIGNALS, notice, on_signals

PROMPT = "> "

NextLine = Callable[[], Awaitable[str | None]]
"""Gives None at the end of input, and raises KeyboardInterrupt for Ctrl-C."""


def line_reader(commands: Sequence[str], history: HistoryFile | None) -> NextLine:
    """An editor, where there is a keyboard and a screen to draw on."""
    screen = next(filter(at_terminal, (sys.stdout, sys.stderr)), None)
    if not (at_terminal(sys.stdin) and screen):
        return partial(_next_plain_line, _decoded_lines(sys.stdin.buffer))
    from workiq_harness.cli.line_editor import LineEditor

    return LineEditor(PROMPT, screen, commands, history).next_line


async def _next_plain_line(lines: Iterator[str]) -> str | None:
    """It blocks the event loop, which has nothing to do meanwhile."""
    with on_signals((signal.SIGINT, *STOP_SIGNALS), _interrupt):
        if sys.stdin.isatty():
            print(f"\n{PROMPT}", end="", file=sys.stderr, flush=True)
        return next(lines, None)


def _decoded_lines(stream: BinaryIO) -> Iterator[str]:
    """In whichever Unicode encoding: Windows PowerShell saves a file of questions as UTF-16."""
    first = stream.readline()
    pieces = itertools.chain([first], stream) if first else ()
    unfinished = ""
    for text in codecs.iterdecode(pieces, json.detect_encoding(first), errors="replace"):
        *lines, unfinished = (unfinished + text).split("\n")
        yield from lines
    if unfinished:
        yield unfinished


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
