"""`serve --calls FILE` saves the log however the server is stopped."""

import json
import subprocess

import httpx
import pytest

from support.cassettes import recording, tool_call, write_cassette
from support.hosts import ME, post_call
from support.processes import INTERRUPTIBLE, ask_to_stop, press_ctrl_c
from support.servers import HARNESS, MOCK, http_server, over_stdio

ASK = tool_call("ask", {"question": "When?"})


@pytest.fixture
def cassette(tmp_path):
    return write_cassette(tmp_path / "c.json", recording("ask", {"question": "When?"}, "In May."))


def saved(path):
    return [(call["tool"], call["answered_by"]) for call in json.loads(path.read_bytes())]


@pytest.mark.parametrize(
    "command", [MOCK, pytest.param([*HARNESS, "serve"], marks=pytest.mark.slow)], ids=lambda c: c[2]
)
def test_the_end_of_stdin_saves_every_call_even_after_a_miss(command, cassette, tmp_path):
    path = tmp_path / "new folder" / "calls.json"
    done = over_stdio([*command, cassette, "--calls", path], ASK, tool_call("fetch", ME, 2))
    assert (done.returncode, saved(path)) == (1, [("ask", "cassette"), ("fetch", "miss")])


@pytest.mark.parametrize("stop", [press_ctrl_c, ask_to_stop])
def test_a_signal_saves_them(stop, cassette, tmp_path):
    argv = [*MOCK, cassette, "--calls", tmp_path / "calls.json"]
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **INTERRUPTIBLE
    ) as server:
        server.stdin.write(json.dumps(ASK).encode() + b"\n")
        server.stdin.flush()
        assert b"In May." in server.stdout.readline()
        stop(server)
        assert server.wait(30) == 0
    assert saved(tmp_path / "calls.json") == [("ask", "cassette")]


@pytest.mark.slow
def test_an_http_server_saves_them_too(tmp_path):
    with (
        http_server([*MOCK, "--calls", tmp_path / "calls.json"]) as server,
        httpx.Client() as client,
    ):
        post_call(client, None, url=server.url)
    assert saved(tmp_path / "calls.json") == [("fetch", "sandbox")]


@pytest.mark.parametrize("command", ["serve", "exec"])
@pytest.mark.parametrize(("name", "reason"), [("", "it is a folder"), ("c.json", "overwrite")])
def test_a_bad_path_is_refused_before_serving(harness, cassette, command, name, reason):
    before, program = cassette.read_bytes(), ["--", "unrun"] if command == "exec" else []
    outcome = harness(command, cassette, "--calls", cassette.parent / name, *program)
    assert (outcome.status, cassette.read_bytes()) == (2, before)
    assert reason in outcome.err
