"""Reads a command, finds its program, and gets its arguments there unchanged, also on Windows.

The shims' client imports this without site-packages, so it uses the standard library only.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence

_BATCH_SUFFIXES = (".bat", ".cmd")
_PROGRAM_SUFFIXES = (".com", ".exe", *_BATCH_SUFFIXES)
_BATCH_VARIABLE = "WORKIQ_BATCH_COMMAND"
_PLAIN_TO_CMD = re.compile(r"[\w#$*+\-./:?@\\]+")
_BACKSLASHES_AND_QUOTE = re.compile(r'\\*"')


def split_words(command: str) -> list[str]:
    """As this system would split it, with no shell. ValueError for a quote that is not closed."""
    return split_windows_words(command) if sys.platform == "win32" else shlex.split(command)


def split_windows_words(command: str) -> list[str]:
    """By the rules of Windows' C runtime, where a backslash escapes only a double quote.

    A whole word may also stand in single quotes, as in PowerShell: those are the only inner quotes
    that Windows PowerShell hands to a program intact.
    """
    words = []
    while command := command.lstrip():
        if literal := re.match(r"'([^']*)'(?!\S)", command):
            word, command = literal[1], command[literal.end() :]
        else:
            word, command = _first_windows_word(command)
        words.append(word)
    return words


def _first_windows_word(command: str) -> tuple[str, str]:
    word, is_quoted, at = "", False, 0
    while at < len(command) and (is_quoted or not command[at].isspace()):
        if is_quoted and command.startswith('""', at):
            word, at = word + '"', at + 2
        elif quote := _BACKSLASHES_AND_QUOTE.match(command, at):
            pairs, is_escaped = divmod(len(quote[0]) - 1, 2)
            word, at = word + "\\" * pairs + '"' * is_escaped, quote.end()
            is_quoted ^= not is_escaped
        else:
            word, at = word + command[at], at + 1
    if is_quoted:
        raise ValueError("No closing quotation")
    return word, command[at:]


def find_program(name: str, folders: Sequence[str]) -> str | None:
    """On Windows `shutil.which` would try the current folder first, where a shim must win."""
    if sys.platform != "win32":
        return shutil.which(name, path=os.pathsep.join(folders))
    suffixes = [""] if name.lower().endswith(_PROGRAM_SUFFIXES) else _PROGRAM_SUFFIXES
    places = [""] if os.path.dirname(name) else [folder.strip('"') for folder in folders if folder]
    paths = (os.path.join(place, name + suffix) for place in places for suffix in suffixes)
    return next(filter(os.path.isfile, paths), None)


def shielded_from_cmd(
    argv: Sequence[str], environment: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """What to start, and with which variables, so that a batch file gets its arguments as text.

    Windows hands a batch file, such as npx.cmd, to cmd.exe, which obeys an & outside quotes and a
    %NAME% anywhere. It does not expand what a variable holds, so the command travels in one.
    ValueError for a line break, which nothing gets past it.
    """
    if sys.platform != "win32" or not argv[0].lower().endswith(_BATCH_SUFFIXES):
        return list(argv), dict(environment)
    if any("\n" in word or "\r" in word for word in argv):
        raise ValueError("a batch file cannot be given an argument with a line break")
    cmd = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    command = " ".join(map(_quoted_for_cmd, [os.path.abspath(argv[0]), *argv[1:]]))
    shell = [cmd, "/d", "/v:off", "/c", f"%{_BATCH_VARIABLE}%"]
    return shell, {**environment, _BATCH_VARIABLE: command}


def _quoted_for_cmd(word: str) -> str:
    """A quote is doubled, since cmd.exe would take \\" for the end of the quoted text."""
    if _PLAIN_TO_CMD.fullmatch(word):
        return word
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
