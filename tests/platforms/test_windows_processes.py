"""Ctrl-C, exit codes and the end of a program's children, where there are no signals or groups."""

import socket
import subprocess
import sys

import pytest

from support.hosts import harness
from support.processes import INTERRUPTIBLE, press_ctrl_c, windows_only
from support.servers import HARNESS

pytestmark = windows_only

PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
GRANDCHILD = """
import socket, sys, time
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
print(flush=True)
time.sleep(300)
"""
PARENT = f"""
import subprocess, sys, time
argv = [sys.executable, "-c", {GRANDCHILD!r}, sys.argv[1]]
subprocess.Popen(argv, stdout=-1, creationflags=subprocess.DETACHED_PROCESS).stdout.readline()
print("ready", flush=True)
if sys.argv[2] != "returns":
    time.sleep(300)
"""


def has_ended(connection):
    with connection:
        connection.settimeout(30)
        try:
            return connection.recv(1) == b""
        except ConnectionError:
            return True


@pytest.mark.parametrize("ending", ["returns", "is interrupted", "loses the harness"])
def test_a_detached_grandchild_ends_when_the_program(ending):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = [sys.executable, "-c", PARENT, str(listener.getsockname()[1]), ending]
        argv = [*HARNESS, "exec", "builtin:launch", "--", *program]
        with subprocess.Popen(argv, **PIPES, **INTERRUPTIBLE) as process:
            assert process.stdout.readline().strip() == b"ready"
            connection, _ = listener.accept()
            if ending == "is interrupted":
                press_ctrl_c(process)
                assert process.wait(30) == 130
            elif ending == "loses the harness":
                process.kill()
            assert has_ended(connection)


def test_the_code_of_a_crash_passes_through():
    crash = "import ctypes; ctypes.windll.kernel32.ExitProcess(0xC0000005)"
    ended = harness("exec", "builtin:launch", "--", sys.executable, "-c", crash)
    assert ended.returncode == 0xC0000005
