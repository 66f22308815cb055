"""Draws the README's terminal picture from a real run. It needs a POSIX pseudo-terminal."""

import io
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

PICTURE = Path(__file__).parents[1] / "images/ask.svg"
ARGUMENTS = ["ask", "What did Sarah say about the launch date?", "--cassette", "builtin:launch"]
COLUMNS = 100

ERASE_LINE, LINE_UP = "\x1b[2K", "\x1b[1A"


def run_at_a_terminal(arguments):
    """Everything that `harness` writes when a person is watching."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "workiq_harness", *arguments]
    environment = {"TERM": "xterm-256color", "COLUMNS": str(COLUMNS), "LINES": "50"}
    process = subprocess.Popen(
        command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    )
    os.close(terminal)
    written = b""
    with open(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends with EIO
        while chunk := reader.read(4096):
            written += chunk
    if process.wait():
        sys.exit(written.decode("utf-8"))
    return written.decode("utf-8")


def lines_left_on_screen(written):
    """The progress display erases its own lines, and only what outlasts it is drawn."""
    lines = [""]
    for piece in re.split(f"(\n|{re.escape(ERASE_LINE)}|{re.escape(LINE_UP)})", written):
        if piece == "\n":
            lines.append("")
        elif piece == LINE_UP:
            lines.pop()
        elif piece == ERASE_LINE:
            lines[-1] = ""
        else:
            lines[-1] += piece.replace("\r", "")
    return "\n".join(lines).rstrip()


def render():
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    typed = subprocess.list2cmdline(["harness", *ARGUMENTS])
    console.print(Text.assemble(("$ ", "green"), (typed, "bold"), "\n"))
    console.print(Text.from_ansi(lines_left_on_screen(run_at_a_terminal(ARGUMENTS))))
    console.print()  # the frame would cut off the foot of the last line
    picture = console.export_svg(title="workiq-harness", theme=MONOKAI, unique_id="ask")
    # Rich would load its font from the network. The reader's own monospace font will do.
    return re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.S)


if __name__ == "__main__":
    PICTURE.write_text(render(), encoding="utf-8")
