"""Writes the shims. Their settings are in them, since MCP clients strip a child's environment."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workiq_harness.programs.shims import client

BROWSER = "workiq-mock-browser"
NAMES = ("workiq", "npx", "az", BROWSER)

_PYTHON_OPTIONS = ("-I", "-S")
_SCRIPT = """\
#!python {options}
import runpy, sys
sys.argv[:1] = {argv!a}
runpy.run_path(sys.argv[0], run_name="__main__")
"""
# For a program that asks for npx.cmd by that name, and would otherwise find the real one.
# It holds no path, which cmd.exe would read in the console's code page.
# Outside a subroutine, %~dp0 is the current folder if the name was given in quotes.
_BATCH_FILE = """\
@setlocal
@call :find_program
@"%WORKIQ_SHIM%" %*
@exit /b %errorlevel%
:find_program
@set "WORKIQ_SHIM=%~dpn0.exe"
"""


class Launchers:
    """`folder` must be private: the secret is in a file there, where `ps` cannot show it."""

    def __init__(self, folder: Path, port: int, secret: str) -> None:
        self.folder = folder
        self._settings = folder / "settings"
        folder.mkdir()
        self._settings.write_text(f"{port} {secret}", encoding="ascii")
        for name in NAMES:
            if sys.platform == "win32":
                self._write_for_windows(name)
            else:
                script = folder / name
                script.write_text(f'#!/bin/sh\nexec {shlex.join(self.argv(name))} "$@"\n', "utf-8")
                script.chmod(0o700)

    def argv(self, name: str) -> list[str]:
        return [sys.executable, *_PYTHON_OPTIONS, client.__file__, str(self._settings), name]

    @property
    def browser(self) -> str:
        return str(self.folder / (f"{BROWSER}.exe" if sys.platform == "win32" else BROWSER))

    @contextmanager
    def first_on_own_path(self) -> Iterator[None]:
        entry = f"{self.folder}{os.pathsep}"
        os.environ["PATH"] = entry + os.environ.get("PATH", "")
        try:
            yield
        finally:
            os.environ["PATH"] = os.environ.get("PATH", "").replace(entry, "", 1)

    def _write_for_windows(self, name: str) -> None:
        """An .exe of the kind that pip makes for a command, which starts without cmd.exe."""
        from distlib.scripts import ScriptMaker

        script = self.folder / name
        code = _SCRIPT.format(
            options=" ".join(_PYTHON_OPTIONS), argv=[client.__file__, str(self._settings), name]
        )
        script.write_text(code, "ascii")
        maker = ScriptMaker(str(self.folder), str(self.folder))
        maker.executable, maker.force = f'"{sys.executable}"', True
        maker.make(name)
        script.unlink()
        script.with_suffix(".cmd").write_text(_BATCH_FILE, "ascii")
