"""An upstream that stops answering, and does not go when it is asked to."""

import json
import os
import re
import shlex
import subprocess
import time

import httpx
import pytest

from support.cassettes import request, tool_call
from support.odd_http_server import odd_http_server
from support.processes import posix_only
from support.servers import ACCEPT, HARNESS, events_in, http_server, over_stdio, script
from workiq_harness import Connection, ConnectionFailed, UrlTarget

needs_signals = posix_only("looks for a process with signal 0")

PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
CALL = tool_call("first", {}, request_id=2)
STEPS = {"initialize": "the handshake", "tools/list": "tools/list", "tools/call": "`first`"}
SOON_SECONDS = 20


def hanging_at(method):
    return shlex.join(script("odd_server", f"hangs-at-{method}"))


def has_gone(said):
    """Whether the process has ended that said it hangs."""
    try:
        os.kill(int(re.search(r"process (\d+) hangs", said)[1]), 0)
    except ProcessLookupError:
        return True
    return False


async def test_a_server_that_hangs_holds_up_neither_the_next_call_nor_the_end():
    began = time.monotonic()
    with odd_http_server(hangs_at="tools/call") as server:
        async with Connection(UrlTarget(server.url)) as connection:
            with pytest.raises(ConnectionFailed, match="timed out"):
                await connection.call("first", {}, timeout=0.1)
    assert time.monotonic() - began < 4


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("method", STEPS)
def test_a_stdio_client_is_told_of_the_time_out(transport, method, tmp_path):
    with odd_http_server(hangs_at=method) as server:
        target = ["--url", server.url] if transport == "http" else ["--command", hanging_at(method)]
        command = [*HARNESS, "record", tmp_path / "c.json", "--timeout", 4, *target]
        began = time.monotonic()
        done = over_stdio(command, request("initialize"), CALL)
    assert time.monotonic() - began < SOON_SECONDS
    greeting, answer = done.replies
    assert f"timed out: no answer to {STEPS[method]} in 4 s." in answer["error"]["message"]
    assert ("error" in greeting) == (method != "tools/call")
    assert (done.returncode, (tmp_path / "c.json").exists()) == (1, False)
    assert transport == "http" or has_gone(done.said)


@pytest.mark.slow
def test_a_recorder_that_cannot_connect_does_not_wait_for_its_client_to_go(tmp_path):
    command = [*HARNESS, "record", tmp_path / "c.json", "--timeout", "0.5"]
    with subprocess.Popen([*command, "--command", hanging_at("initialize")], **PIPES) as recorder:
        assert recorder.wait(SOON_SECONDS) == 1
        assert recorder.stderr.read().decode().endswith("the handshake in 0.5 s.\n")


@pytest.mark.slow
@needs_signals
def test_an_http_client_is_told_of_the_time_out(tmp_path):
    command = [*HARNESS, "record", tmp_path / "c.json", "--timeout", 4]
    with http_server([*command, "--command", hanging_at("tools/call")]) as recorder:
        response = httpx.post(recorder.url, json=CALL, headers=ACCEPT, timeout=SOON_SECONDS)
    assert "timed out" in events_in(response)[-1]["error"]["message"]
    assert has_gone(recorder.said)


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("method", ["initialize", "tools/call"])
def test_no_number_of_signals_leaves_the_server_running(method, tmp_path):
    command = [*HARNESS, "record", tmp_path / "c.json", "--command", hanging_at(method)]
    with subprocess.Popen(command, text=True, **PIPES) as recorder:
        print(json.dumps(CALL), file=recorder.stdin, flush=True)
        said = next(line for line in recorder.stderr if "hangs" in line)
        for _ in range(3):
            recorder.terminate()
            time.sleep(0.5)
        recorder.wait(SOON_SECONDS)
    assert has_gone(said)


@pytest.mark.slow
@needs_signals
@pytest.mark.parametrize("method", ["initialize", "tools/call"])
def test_recording_from_pytest_times_out(method, pytester, monkeypatch):
    monkeypatch.setenv("WORKIQ_TIMEOUT", "4")
    pytester.makepyfile(f"""
        import httpx

        def test_swallows_the_error(workiq):
            httpx.post(workiq.url, json={CALL}, timeout=30)
    """)
    recording = ["--workiq-record=all", "--workiq-target", hanging_at(method)]
    result = pytester.runpytest_subprocess("-s", *recording, timeout=2 * SOON_SECONDS)
    result.assert_outcomes(failed=1)
    assert f"timed out: no answer to {STEPS[method]} in 4 s." in result.stdout.str()
    assert has_gone(result.stderr.str())
