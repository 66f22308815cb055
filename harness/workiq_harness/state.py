"""The user's state folder, which holds what must never be in a project."""

import os
import sys
from pathlib import Path

import platformdirs

from workiq_mock.errors import BadInput


def state_root() -> Path:
    named = os.environ.get("WORKIQ_STATE_DIR")
    return Path(named or platformdirs.user_state_dir("workiq-harness", appauthor=False))


def state_folder(*parts: str) -> Path:
    """A folder that only the user can open, made if it is missing."""
    folder = state_root()
    try:
        for part in ("", *parts):
            folder /= part
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"Cannot use the state folder {folder}: {error.strerror}. "
            "WORKIQ_STATE_DIR names another."
        ) from None
    return folder


def create_private_file(path: Path) -> None:
    """An empty one that only the user can open, if there is none, whoever can open its folder."""
    if sys.platform == "win32":
        from workiq_harness.access_lists import create_for_user_only

        create_for_user_only(path)
    else:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


class PrivateLog:
    """An append-only file of lines that only the user can read.

    A line is handed to the operating system before `append` returns, so it outlives the process.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        create_private_file(path)
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))

    def append(self, line: bytes) -> None:
        # The newline comes first, so that a line torn by a full disk cannot spoil the next.
        rest = memoryview(b"\n" + line)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]

    def sync(self) -> None:
        os.fsync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)
