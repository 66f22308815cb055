"""Reads a program's command line for ways past the mock, and closes them or refuses it."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from workiq_harness.command_lines import find_program
from workiq_harness.programs import hooks
from workiq_mock.errors import BadInput

_SCRIPT_BYTES = 2**18
_SHELL = re.compile(r"(ba|da|z|k)?sh|pwsh|powershell|cmd")
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_IGNORES_PYTHONPATH = re.compile(r"-[bBdOPqsuv]*[IES][A-Za-z]*")
_CLEARS_VARIABLES = re.compile(r"-|-[0v]*i\w*|--ignore-environment")
_UNSETS_RUN_VARIABLE = re.compile(
    rf"(?i)(-u|--unset=)?(https_proxy|path|pythonpath|node_options|{hooks.SETTINGS_VARIABLE})"
)
_REPLACES_RUN_VARIABLE = re.compile(r"(?i)(https|no)_proxy=.*")
_CONTAINER_COMMANDS = {"run", "exec", "up"}


def kept_in_run(program: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    """The command to start in its place. BadInput, with the remedy, for one that would escape."""
    command, *arguments = program
    name = Path(command).name.lower().removesuffix(".exe")
    path = find_program(command, os.get_exec_path(environment))
    if hooks.is_cli(path or command):
        return ["workiq", *arguments]
    if name == "env":
        arguments = _env_arguments(arguments, environment)
    elif name in ("sudo", "doas"):
        _refuse(f"{name} drops the run's variables. Put it first: {name} harness exec -- PROGRAM")
    elif name in ("docker", "podman") and _CONTAINER_COMMANDS.intersection(arguments[:2]):
        _refuse("A container gets none of the run's variables. Run `harness exec` inside it.")
    elif _PYTHON.fullmatch(name):
        _check_python(arguments)
    elif _SHELL.fullmatch(name):
        arguments = _shell_arguments(arguments)
    else:
        script = _script(path or "")
        if re.match(rf"#!.*\b({_SHELL.pattern})\b", script):
            _check_shell_script(script)
    return [command, *arguments]


def _refuse(reason: str) -> NoReturn:
    raise BadInput(f"The program was not started, since it could reach the real Work IQ. {reason}")


def _env_arguments(arguments: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    own: list[str] = []
    for index, word in enumerate(arguments):
        name, is_assignment, value = word.partition("=")
        is_value = index > 0 and arguments[index - 1] in ("-u", "--unset", "-C", "--chdir")
        if not (word.startswith("-") or is_assignment or is_value):
            return [*own, *kept_in_run(arguments[index:], environment)]
        undoings = (_CLEARS_VARIABLES, _UNSETS_RUN_VARIABLE, _REPLACES_RUN_VARIABLE)
        if any(undoing.fullmatch(word) for undoing in undoings):
            _refuse("env undoes the run's variables. Put it first: env ... harness exec -- PROGRAM")
        if name == "PATH" and is_assignment:
            shims = os.get_exec_path(environment)[0]
            value = os.pathsep.join([shims, value])
        own.append(f"{name}={hooks.with_hook(name, value)}" if is_assignment else word)
    return own


def _shell_arguments(arguments: Sequence[str]) -> list[str]:
    for index, word in enumerate(arguments[:-1]):
        if re.fullmatch("-[a-z]*c|/c", word):
            command = hooks.shell_command_in_run(arguments[index + 1])
            return [*arguments[: index + 1], command, *arguments[index + 2 :]]
    _check_shell_script(_code_in(arguments))
    return list(arguments)


def _check_shell_script(code: str) -> None:
    commands = re.sub(r"(?m)^\s*#.*", "", code)
    if found := re.search(hooks.NATIVE_CLI_WORD, commands):
        _refuse(f"A shell would start {found[0]} itself. Write `workiq` in its place.")


def _check_python(arguments: Sequence[str]) -> None:
    options = takewhile(lambda word: word.startswith("-"), arguments)
    flag = next(filter(_IGNORES_PYTHONPATH.fullmatch, options), None)
    needs_hook = rf"\b(import|from) aiohttp\b|{hooks.NATIVE_CLI_WORD}"
    if flag and re.search(needs_hook, _code_in(arguments)):
        _refuse(
            f"With {flag}, Python loads no hook, and this program needs one for aiohttp "
            f"or for the CLI that it starts by path. Leave out {flag}."
        )


def _code_in(arguments: Sequence[str]) -> str:
    """An interpreter's arguments, and the script that the first plain one names."""
    script = next((word for word in arguments if not word.startswith("-")), "")
    return "\n".join([*arguments, _script(script)])


def _script(name: str) -> str:
    try:
        if not Path(name).is_file():  # reading a pipe would take the program's input
            return ""
        with open(name, "rb") as file:
            return file.read(_SCRIPT_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return ""
