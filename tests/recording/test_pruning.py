"""Only --prune drops a recording, and only after a run that made all its calls."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.cassettes import recording, tool_call, write_cassette
from support.processes import posix_only
from support.recording import stored_calls
from support.servers import HARNESS, MOCK, http_server, over_stdio

FIRST = {"entityUrls": ["/me"]}
PROGRAM = """
import json, os, signal, time, urllib.request

def call(timeout=30):
    headers = {"accept": "text/event-stream", "content-type": "application/json"}
    request = urllib.request.Request(os.environ["WORKIQ_MCP_URL"], %r, headers)
    try:
        urllib.request.urlopen(request, timeout=timeout).read()
    except OSError:
        pass

call()
""" % json.dumps(tool_call("fetch", FIRST)).encode()  # noqa: UP031


@pytest.fixture
def path(tmp_path):
    others = (recording("fetch", {"entityUrls": [f"/{number}"]}, "x") for number in range(19))
    return write_cassette(tmp_path / "c.json", recording("fetch", FIRST, "x"), *others)


@pytest.mark.parametrize(("options", "left"), [([], 20), (["--prune"], 1)])
def test_a_client_that_makes_one_call_of_twenty(path, options, left):
    done = over_stdio([*HARNESS, "record", path, *options], tool_call("fetch", FIRST))
    assert (done.returncode, len(stored_calls(path))) == (0, left)
    assert b": 1 call, beside 19 from before." in done.stderr
    # It may have given up, so nothing is lost.
    copies = re.findall(r"To undo that, copy (.+) over it", done.stderr.decode())
    assert [len(stored_calls(Path(copy))) for copy in copies] == [20] * len(options)


def test_a_client_that_is_killed_prunes_nothing(path):
    client = f"""
import os, subprocess, sys
recorder = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, stderr=2, bufsize=0)
recorder.stdin.write({json.dumps(tool_call("fetch", FIRST)).encode()!r} + b"\\n")
recorder.stdout.readline()
os.kill(os.getpid(), 9)
"""
    argv = [sys.executable, "-c", client, *HARNESS, "record", path, "--prune"]
    killed = subprocess.run(argv, capture_output=True, timeout=60)  # until the recorder has gone
    assert (abs(killed.returncode), len(stored_calls(path))) == (9, 20)
    assert b"since the run was interrupted" in killed.stderr


INTERRUPTED = "signal.signal(2, lambda *_: os._exit(0)); os.kill(os.getppid(), 2); time.sleep(30)"


@pytest.mark.parametrize(
    ("fault", "then", "reason"),
    [
        (None, "raise SystemExit(3)", "the run failed"),
        pytest.param(
            None,
            INTERRUPTED,
            "the run was interrupted",
            marks=posix_only("signals its parent alone"),
        ),
        ("timeout:after=1", "call(timeout=0.2)", "a call was cancelled or went unanswered"),
        ("throttled:after=1", "call()", "a call failed"),
    ],
)
def test_a_program_that_may_have_stopped_short_prunes_nothing(path, fault, then, reason):
    target = ["--fault", fault] if fault else []
    argv = [
        *HARNESS,
        "record",
        path,
        "--prune",
        *target,
        "--",
        sys.executable,
        "-c",
        PROGRAM + then,
    ]
    said = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60).stderr
    assert f"since {reason}" in said.decode()
    assert len(stored_calls(path)) == 20


def test_a_program_that_carries_on_after_http_429_prunes_nothing(path):
    with http_server([*MOCK, "--fault", "http-429:after=1"]) as upstream:
        record = [*HARNESS, "record", path, "--prune", "--url", upstream.url]
        done = subprocess.run([*record, "--", sys.executable, "-c", PROGRAM + "call()"], timeout=60)
    assert (done.returncode, len(stored_calls(path))) == (0, 20)


def test_a_server_that_only_ctrl_c_ends_cannot_prune(harness, path):
    refused = harness("record", path, "--prune", "--http", 0)
    assert (refused.status, "--prune needs" in refused.err) == (2, True)
