"""Keeps the files that a request names inside the server's working folder."""

import os
from pathlib import Path

from workiq_mock.errors import BadInput


def file_in_working_folder(name: str) -> str:
    """Its path from that folder, with no link in it.

    A file outside is refused in the same words whether or not it exists.
    """
    if "\0" in name:
        raise BadInput(f"{name!r} is not a file's name.")
    folder = Path.cwd().resolve()
    outside = BadInput(
        f"{name} is outside the server's working folder, and a run reads no file there. "
        "Start the server in a folder that holds it."
    )
    # On Windows, merely resolving \\host\share would connect to that host.
    if Path(os.path.abspath(name)).drive not in (folder.drive, Path.cwd().drive):
        raise outside
    path = os.path.realpath(name)
    if not Path(path).is_relative_to(folder):
        raise outside
    is_resolved = os.path.realpath(path) == path  # after a loop of links, it gives up halfway
    if not (is_resolved and os.path.isfile(path)):  # reading a pipe might never end
        raise BadInput(f"There is no file {name} in the server's working folder, {folder}.")
    return os.path.relpath(path, folder)
