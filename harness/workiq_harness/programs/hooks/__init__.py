"""Has each Node and Python process of a run load a hook, for what variables alone cannot do.

The two hooks keep the same four rules:

1. A connection to port 443 of another host goes through the run's proxy.
2. A child process gets back the run's variables that its parent left out.
3. The Work IQ CLI is the shim, by whatever path it is started.
4. A web page goes to BROWSER, also from a library that would ask the system to open it.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from workiq_contract.service import CLI_PACKAGE
from workiq_harness.programs.shims.launchers import BROWSER, Launchers
from workiq_mock.user_files import move_over

SETTINGS_VARIABLE = "WORKIQ_RUN_SETTINGS"

# Both Python and JavaScript read these patterns.
_SLASH = r"[/\\]"
_PROGRAMS_FOLDER = _SLASH.join([*CLI_PACKAGE.split("/"), "bin", ""])
CLI_FILE = rf"(^|{_SLASH})workiq(\.exe|\.cmd)?$|{_PROGRAMS_FOLDER}workiq\.js$"
"""The path of the CLI's launcher or of its native program."""
_IN_WORD = r"""[^\s"'`=;&|(]"""
_NATIVE_CLI = rf"{_PROGRAMS_FOLDER}[\w-]+{_SLASH}workiq(\.exe)?"
NATIVE_CLI_WORD = rf"(?<!{_IN_WORD}){_IN_WORD}*{_NATIVE_CLI}(?![\w.-])"
"""The native program, which loads no hook, in a shell's command."""

_HERE = Path(__file__).parent
_PRELOAD = json.dumps(str(_HERE / "preload.cjs"), ensure_ascii=False)
_LOADERS = {  # the entry that loads a hook, and what separates it from the user's own
    "PYTHONPATH": (str(_HERE / "python"), os.pathsep),
    "NODE_OPTIONS": (f"--require={_PRELOAD}", " "),
}
_BEFORE_ASSIGNMENT = r"(?:^|&&|;)\s*(?:(?:export|env|cross-env)\s+)?(?:\w+=\S*\s+)*"


def hook_variables(
    variables: Mapping[str, str], base: Mapping[str, str], launchers: Launchers
) -> dict[str, str]:
    """What loads the hooks ahead of the user's own. `variables` are the run's other ones."""
    lists = {"PATH": (str(launchers.folder), os.pathsep), **_LOADERS}
    file = launchers.folder.with_name("hooks.json")
    settings = {
        "variables": {name: value for name, value in variables.items() if name not in lists}
        | {SETTINGS_VARIABLE: str(file)},
        "lists": lists,
        "shim": launchers.argv("workiq"),
        "cliFile": CLI_FILE,
        "shellRewrites": _shell_rewrites(),
    }
    _write_if_changed(file, json.dumps(settings))
    loaders = {name: with_hook(name, base.get(name, "")) for name in _LOADERS}
    return {SETTINGS_VARIABLE: str(file), **loaders}


def with_hook(name: str, value: str) -> str:
    """A variable's value, led by the hook's entry if it is one that loads a hook."""
    if name not in _LOADERS:
        return value
    entry, separator = _LOADERS[name]
    if not value:
        return entry
    is_first = f"{value}{separator}".startswith(f"{entry}{separator}")
    return value if is_first else f"{entry}{separator}{value}"


def shell_command_in_run(command: str) -> str:
    """As the hooks rewrite a command that their process hands to a shell."""
    for pattern, text in _shell_rewrites():
        command = re.sub(pattern, r"\g<1>" + text.replace("\\", r"\\"), command)
    return command


def is_cli(path: str) -> bool:
    return any(re.search(CLI_FILE, name, re.I) for name in (path, os.path.realpath(path)))


def _shell_rewrites() -> list[tuple[str, str]]:
    """Each match becomes its first group and then the text."""
    rewrites = [(f"(){NATIVE_CLI_WORD}", "workiq")]
    if sys.platform == "win32":
        in_quotes = rf'(")[A-Za-z]:[^":]*{_NATIVE_CLI}(?=")'  # where a path may hold spaces
        start_page = r'^("?)[Ss]tart +(?:"" +)?(?="?https?://)'
        rewrites = [(in_quotes, "workiq"), *rewrites, (start_page, f"{BROWSER} ")]
    else:  # as in the npm script `NODE_OPTIONS=--inspect jest`
        for name, (entry, separator) in _LOADERS.items():
            text = shlex.quote(entry) + shlex.quote(separator)
            rewrites.append((f"({_BEFORE_ASSIGNMENT}{name}=)", text))
    return rewrites


def _write_if_changed(file: Path, text: str) -> None:
    """A process that is starting may be reading it."""
    if not file.exists() or file.read_text("ascii") != text:
        successor = file.with_suffix(".new")
        successor.write_text(text, "ascii")
        move_over(successor, file)
