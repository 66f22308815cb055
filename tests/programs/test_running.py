"""What happens around the program: its status, signals and environment, and what is left."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.hosts import harness
from support.loopback import guarded
from support.processes import INTERRUPTIBLE, posix_only, press_ctrl_c
from support.servers import HARNESS
from workiq_harness.programs.running import run_program
from workiq_mock.assembly import OfflineMock
from workiq_mock.errors import BadInput
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

needs_signals = posix_only("Windows has no SIGTERM or SIGKILL")

EXEC = [*HARNESS, "exec", "builtin:launch", "--"]
SHOW_ENVIRONMENT = "import json, os; print(json.dumps(dict(os.environ)))"
LEAVE_A_CHILD = """
import subprocess, sys
subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"], stdout=sys.stdout)
print("started")
"""
COUNT_SIGNALS = """
import signal, sys, time
got = []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, frame: got.append(number))
print("ready", flush=True)
deadline = time.monotonic() + 60
while not got and time.monotonic() < deadline:
    time.sleep(0.01)
time.sleep(0.2)  # for a second one to arrive in
sys.exit(sum(got))
"""


def python(code):
    return [sys.executable, "-S", "-c", code]


def run(program, *cassettes, faults=(), user=None, **options):
    mock = OfflineMock(MockOptions(cassettes=cassettes, faults=faults, user=user), CallLog())
    return run_program(mock, program, **options).status


def test_the_status_passes_through_and_silence_is_loud(capfd):
    assert run(python("raise SystemExit(7)")) == 7
    said = capfd.readouterr()
    assert "WARNING: no call reached the mock" in said.err
    assert said.out == ""


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("exit(0)", 1),
        ("exit(3)", 3),
        pytest.param("os.kill(os.getpid(), 9)", 137, marks=needs_signals),
    ],
)
def test_a_swallowed_miss_fails_a_run_that_would_have_passed(capfd, ending, status):
    asking = "subprocess.run(['workiq', 'ask', '-q', 'unrecorded'])"
    program = python(f"import os, subprocess; from sys import exit; {asking}; {ending}")
    assert run(program, "builtin:launch") == status
    assert "Failed: 1 call (1 unanswered)" in capfd.readouterr().err


def test_a_call_that_was_still_hanging_is_logged_as_cancelled(tmp_path):
    line = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_agents"}}\n'
    program = python(f"import subprocess; subprocess.run(['workiq', 'mcp'], input={line})")
    assert run(program, faults=("timeout",), calls_file=tmp_path / "calls.json") == 0
    assert json.loads((tmp_path / "calls.json").read_bytes()) == [
        {
            "tool": "list_agents",
            "arguments": {},
            "answered_by": "fault timeout",
            "user": "alex@larkspur.example",
            "cancelled": True,
        }
    ]


def test_nothing_is_left_behind_or_changed_here(capfd):
    before, handler = dict(os.environ), signal.getsignal(signal.SIGINT)
    run(python(SHOW_ENVIRONMENT), temp_home=True)
    inside = json.loads(capfd.readouterr().out)
    assert (dict(os.environ), signal.getsignal(signal.SIGINT)) == (before, handler)
    assert inside["WORKIQ_STATE_DIR"] == before["WORKIQ_STATE_DIR"]
    assert inside["WORKIQ_MCP_URL"].startswith("http://127.0.0.1:")
    for name in ("HOME", "WORKIQ_TOKEN_CACHE_DIR", "SSL_CERT_FILE", "BROWSER"):
        assert not Path(inside[name]).parent.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's folders")
def test_a_temporary_home_leaves_the_state_folder_where_it_was(capfd, monkeypatch, tmp_path):
    monkeypatch.delenv("WORKIQ_STATE_DIR")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    run(python(SHOW_ENVIRONMENT), temp_home=True)
    inside = json.loads(capfd.readouterr().out)
    assert inside["WORKIQ_STATE_DIR"] == str(tmp_path / "workiq-harness")
    assert Path(inside["XDG_STATE_HOME"]).is_relative_to(inside["HOME"])


@pytest.mark.parametrize(
    ("program", "options", "cause"),
    [
        ([], {}, "Name the program"),
        (["no-such-program"], {}, "Cannot start 'no-such-program'"),
        (python("print('ran')"), {"calls_file": "."}, "it is a folder"),
        (python("print('ran')"), {"user": "nobody"}, "no user 'nobody'"),
    ],
)
def test_bad_input_runs_nothing(capfd, program, options, cause):
    with pytest.raises(BadInput, match=cause):
        run(program, **options)
    assert capfd.readouterr().out == ""


def test_a_forgotten_double_dash_is_named():
    ended = harness("exec", "python", "agent.py")
    assert (ended.returncode, "-- PROGRAM" in ended.stderr) == (2, True)


def test_an_inner_exec_comes_first(capfd):
    inner = [*HARNESS, "exec", "--user", "sarah", "--", "npx", "@microsoft/workiq", "auth", "login"]
    assert run(inner) == 0
    assert capfd.readouterr().out == "Signed in as sarah@larkspur.example.\n"


@pytest.mark.parametrize("name", ["SIGINT", pytest.param("SIGTERM", marks=needs_signals)])
def test_a_signal_reaches_the_program_once(tmp_path, name):
    environment = guarded() | {"TMPDIR": str(tmp_path)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    argv = [*EXEC, *python(COUNT_SIGNALS)]
    with subprocess.Popen(argv, env=environment, **INTERRUPTIBLE, **pipes) as process:
        assert process.stdout.readline().strip() == b"ready"
        if name == "SIGINT":
            press_ctrl_c(process)
        else:
            os.killpg(process.pid, signal.SIGTERM)
        assert process.wait(30) == signal.Signals[name]
    assert list(tmp_path.iterdir()) == []


@posix_only("needs a pseudo-terminal")
def test_ctrl_c_at_a_terminal_reaches_the_program_once():
    keyboard, terminal = os.openpty()
    take_terminal = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    argv = [*python(take_terminal), *EXEC, *python(COUNT_SIGNALS)]
    with (
        open(keyboard, "r+b", buffering=0) as screen,
        subprocess.Popen(argv, stdin=terminal) as ran,
    ):
        os.close(terminal)
        assert screen.readline().strip() == b"ready"
        screen.write(b"\x03")
        assert ran.wait(30) == signal.SIGINT


def test_what_the_program_left_running_is_ended():
    # The pipe stays open, and this call with it, for as long as the straggler lives.
    ended = harness("exec", "builtin:launch", "--", *python(LEAVE_A_CHILD))
    assert (ended.returncode, ended.stdout) == (0, "started\n")


@posix_only("Windows does not say whether two processes share a pipe")
def test_a_shims_failure_is_shown_once_and_reaches_a_program_that_captures_it():
    program = """
import subprocess
for words in (["fetch", "-u", "/absent"], ["ask", "-q", "Absent?"], ["share"]):
    subprocess.run(["workiq", *words])
print(subprocess.run(["workiq", "fetch", "-u", "/captured"], capture_output=True).stderr)
"""
    ended = harness("exec", "builtin:launch", "--", *python(program))
    for failure in ('["/absent"]', '"Absent?"', "no command 'share'", '["/captured"]'):
        assert ended.stderr.count(failure) == 1
    assert '["/captured"]' in ended.stdout
