"""The `harness` command. `commands` declares what it can do, and `app` hands that to typer."""

import gc
import sys
from collections.abc import Sequence

from workiq_mock.terminal import run_command

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Imports, a company and a cassette each make many objects and no garbage. At Python's own
threshold, looking for some takes a tenth of a short command's time."""


def main(argv: Sequence[str] | None = None) -> int:
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from workiq_harness.cli.app import parse

        return run_command(lambda: parse(sys.argv[1:] if argv is None else argv)())
    finally:
        if argv is None:  # the process ends now, and need not search all that for garbage first
            gc.freeze()
        gc.set_threshold(*usual)
