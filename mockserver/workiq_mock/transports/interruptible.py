"""On Windows, Python heeds Ctrl-C only once a read from a pipe has returned."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_PYTHON_NOTICES_SECONDS = 0.1


@contextmanager
def interruptible(descriptor: int) -> Iterator[None]:
    """Inside, Ctrl-C and Ctrl-Break end a wait for input from `descriptor`, as signals do."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        system = ctypes.WinDLL("kernel32")
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))

        def cancel_soon(event: int) -> bool:
            threading.Timer(_PYTHON_NOTICES_SECONDS, system.CancelIoEx, (handle, None)).start()
            return False  # so that Python's own handler is called next

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(cancel_soon)
        system.SetConsoleCtrlHandler(handler, True)
        try:
            yield
        finally:
            system.SetConsoleCtrlHandler(handler, False)
    else:
        yield
