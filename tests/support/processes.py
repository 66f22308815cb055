"""Starts, interrupts and watches processes in the same way on every system."""

import os
import signal
import subprocess
import sys

import pytest

ON_WINDOWS = sys.platform == "win32"
if ON_WINDOWS:
    import ctypes
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")

windows_only = pytest.mark.skipif(not ON_WINDOWS, reason="tests what only Windows has")

INTERRUPTIBLE = (
    {"creationflags": subprocess.CREATE_NO_WINDOW} if ON_WINDOWS else {"start_new_session": True}
)
"""Options for `Popen`: a console or a session of its own, so that Ctrl-C spares the tests."""

_PRESS = """
import ctypes, signal, sys
for number in (signal.SIGINT, signal.SIGBREAK):
    signal.signal(number, lambda *_: None)
console = ctypes.windll.kernel32
console.FreeConsole()
assert console.AttachConsole(int(sys.argv[1]))
assert console.GenerateConsoleCtrlEvent(int(sys.argv[2]), 0)
"""


def posix_only(reason):
    return pytest.mark.skipif(ON_WINDOWS, reason=reason)


def not_under_wine(reason):
    return pytest.mark.skipif(UNDER_WINE, reason=f"Wine 8 {reason}")


def press_ctrl_c(process):
    """As a keyboard does, to an INTERRUPTIBLE process and its children at once."""
    if ON_WINDOWS:
        _press(process, signal.CTRL_C_EVENT)
    else:
        os.killpg(process.pid, signal.SIGINT)


def ask_to_stop(process):
    """As a supervisor does, to an INTERRUPTIBLE process: SIGTERM, or Windows' Ctrl-Break."""
    if ON_WINDOWS:  # Wine 8 cannot send Ctrl-Break
        _press(process, signal.CTRL_C_EVENT if UNDER_WINE else signal.CTRL_BREAK_EVENT)
    else:
        process.terminate()


def _press(process, event):
    if process.poll() is None:
        argv = [sys.executable, "-S", "-c", _PRESS, str(process.pid), str(int(event))]
        subprocess.run(argv, input=b"", capture_output=True, timeout=30, check=True)


def write_program(path, code):
    """A Python script that starts by its name: on Windows by a batch file, as npm installs them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if ON_WINDOWS:
        path.with_suffix(".py").write_text(code, "utf-8")
        path = path.with_suffix(".cmd")
        path.write_text(f'@"{sys.executable}" -S "%~dpn0.py" %*\n', "oem")
    else:
        path.write_text(f"#!{sys.executable} -S\n{code}", "utf-8")
        path.chmod(0o700)
    return path


def bare_environment(**variables):
    """Windows' Python cannot open a socket without SYSTEMROOT."""
    return {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ} | variables
