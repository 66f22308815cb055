"""Tells a client that was killed from one that finished. Both close our input."""

import os
import sys
from collections.abc import Callable


def watch_client() -> Callable[[], bool]:
    """Gives a function that says whether the process behind our input has died since."""
    if sys.platform == "win32":
        return _watch_pipes_maker()
    parent = os.getppid()
    return lambda: os.getppid() != parent


if sys.platform == "win32":

    def _watch_pipes_maker() -> Callable[[], bool]:
        """A parent's id outlives it on Windows, and our parent may be a mere launcher."""
        import pywintypes
        import win32api
        import win32con
        import win32event
        import win32pipe

        try:
            pipe = win32api.GetStdHandle(win32api.STD_INPUT_HANDLE)
            maker = win32pipe.GetNamedPipeServerProcessId(pipe)
        except pywintypes.error:  # a file or a console
            return lambda: False
        try:
            client = win32api.OpenProcess(win32con.SYNCHRONIZE, False, maker)
        except pywintypes.error:  # it has gone already
            return lambda: True
        return lambda: bool(win32event.WaitForSingleObject(client, 0) == win32event.WAIT_OBJECT_0)
