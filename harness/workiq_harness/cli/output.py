"""JSON and tables on stdout."""

import os
import re
import sys
from collections.abc import Sequence
from io import FileIO
from typing import Any, TextIO

import msgspec

from workiq_mock.terminal import one_line

# JSON lets these stand raw in a string, but a terminal would obey them.
_OBEYED = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(value: Any) -> None:
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    print(_OBEYED.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def at_terminal(stream: TextIO | None = None) -> bool:
    """Whether stdout, or `stream`, is a terminal to draw on. Only then is rich imported."""
    stream = stream or sys.stdout
    if not stream.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
        return False
    # Windows takes NUL for a terminal too, but Python opens only a console as no plain file.
    return os.name != "nt" or not isinstance(getattr(stream.buffer, "raw", stream.buffer), FileIO)


def print_table(
    rows: Sequence[Sequence[str]], *, columns: Sequence[str] = (), title: str = ""
) -> None:
    """Cells are `Text`, in which rich looks for no markup."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    if title:
        console.print(Text(f"\n{one_line(title)}", style="bold"))
    if console.width < 80:  # more than two columns would leave room for one word in each
        columns, rows = (), [(first, " · ".join(rest)) for first, *rest in rows]
    table = Table(*columns, show_header=bool(columns), box=box.ROUNDED, border_style="dim")
    for row in rows:
        table.add_row(*(Text(one_line(cell), overflow="fold") for cell in row))
    table.columns[0].style = "cyan"
    table.columns[0].width = min(max(cell_len(row[0]) for row in rows), console.width * 3 // 5)
    console.print(table)
