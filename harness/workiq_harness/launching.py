"""Turns a command that a user gave into one that can be started, or into a clear refusal."""

import os
import sys
from collections.abc import Mapping, Sequence

from workiq_harness.command_lines import find_program, shielded_from_cmd
from workiq_mock.errors import BadInput


def program_named(name: str, environment: Mapping[str, str]) -> str:
    here = [os.curdir] if sys.platform == "win32" else []  # as cmd.exe has it, but last
    program = find_program(name, [*os.get_exec_path(environment), *here])
    if program is None:
        raise BadInput(f"Cannot start {name!r}: no such program, or not executable.")
    return program


def ready_to_start(
    argv: Sequence[str], environment: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The arguments and variables to hand to the operating system."""
    try:
        return shielded_from_cmd([program_named(argv[0], environment), *argv[1:]], environment)
    except ValueError as error:
        raise BadInput(f"Cannot start {argv[0]!r}: {error}.") from None
