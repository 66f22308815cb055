"""The wire, with raw clients: revisions, HTTP's rules and malformed messages."""

import json
import socket
import subprocess
import sys

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cassettes import recording, request, tool_call, write_cassette
from support.servers import ACCEPT, MOCK, events_in, exchange, http_server, over_stdio
from workiq_mock.assembly import OfflineMock
from workiq_mock.limits import MAX_MESSAGE_BYTES
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog
from workiq_mock.protocol.dispatcher import Dispatcher

LAUNCH = [*MOCK, "builtin:launch"]
PING = request("ping", request_id="last")
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
MIRROR = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "list_agents",
}


@pytest.fixture(scope="module")
def http():
    with http_server(LAUNCH) as server, httpx.Client(headers=ACCEPT) as client:
        client.mcp = lambda **options: client.post(server.url, **options)
        client.url = server.url
        yield client


def test_each_handshake_revision_is_echoed(transport):
    asked = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2031-01-01"]
    replies = exchange(
        transport, LAUNCH, *(request("initialize", {"protocolVersion": v}) for v in asked)
    )
    assert [reply["result"]["protocolVersion"] for reply in replies] == [*asked[:4], "2025-11-25"]


def test_a_result_comes_back_as_stored(transport, tmp_path):
    result = {"z": None, "content": [{"type": "hologram", "x": 1.5}], "big": 2**70, "é": "\u2028😀"}
    path = write_cassette(tmp_path / "c.json", recording("odd", {}, result))
    (reply,) = exchange(transport, [*MOCK, path], tool_call("odd", {}, "a"))
    assert json.dumps(reply) == json.dumps({"result": result, "id": "a", "jsonrpc": "2.0"})


def test_malformed_messages_get_errors_and_the_server_carries_on(transport):
    malformed = {
        b'{"jsonrpc": "2.0", "id": 1, "meth': -32700,
        b'{"jsonrpc": "2.0", "id": 1, "method": "\xff"}': -32700,
        b"[]": -32600,
        b'{"id": 1, "method": "ping"}': -32600,
        b'{"jsonrpc": "2.0", "id": true, "method": "ping"}': -32600,
        b'{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": [1]}': -32600,
        b"[" * 200 + b"]" * 200: -32600,
        b"[" * 200_000: -32600,
        json.dumps(request("tools/call", {"name": "ask", "arguments": "x"})).encode(): -32602,
        json.dumps(request("resources/list")).encode(): -32601,
    }
    *errors, last = exchange(transport, LAUNCH, *malformed, PING)
    assert [reply["error"]["code"] for reply in errors] == list(malformed.values())
    assert last == {"result": {}, "id": "last", "jsonrpc": "2.0"}


def test_a_batch_gets_one_array(transport):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    (replies,) = exchange(transport, LAUNCH, [PING, notification, tool_call("list_agents", {}, 2)])
    assert [reply["id"] for reply in replies] == ["last", 2]


def test_an_oversized_line_is_refused_and_skipped():
    too_large, last = over_stdio(LAUNCH, b"x" * (MAX_MESSAGE_BYTES + 10), PING).replies
    assert "limit of 64 MiB" in too_large["error"]["message"]
    assert last["id"] == "last"


def test_an_oversized_body_is_refused_before_it_is_sent(http):
    head = (
        b"POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: */*\r\ncontent-length: 99999999\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", httpx.URL(http.url).port), 10) as connection:
        connection.sendall(head)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_vanishes_harms_nobody(http):
    with socket.create_connection(("127.0.0.1", httpx.URL(http.url).port), 10) as connection:
        connection.sendall(b"POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: */*\r\n")
        connection.sendall(b"content-length: 50\r\n\r\n{")
    assert events_in(http.mcp(json=PING))[0]["result"] == {}


def test_http_answers_a_bare_call_with_one_event(http):
    response = http.mcp(json=tool_call("list_agents", {}))
    assert response.headers["content-type"] == "text/event-stream"
    assert "mcp-session-id" not in response.headers
    assert response.text.startswith('event: message\ndata: {"result":')


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"accept": "application/json"}, 406),
        ({"accept": ""}, 406),
        ({"accept": "*/*"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"origin": "https://page.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:6274"}, 200),
        ({"mcp-protocol-version": "1999-01-01"}, 400),
    ],
)
def test_http_headers(http, headers, status):
    assert http.mcp(json=PING, headers=headers).status_code == status


def test_http_has_no_standing_stream_and_accepts_notifications(http):
    assert (http.get(http.url).status_code, http.delete(http.url).status_code) == (405, 405)
    accepted = http.mcp(json={"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (accepted.status_code, accepted.content) == (202, b"")


@pytest.mark.parametrize(
    ("method", "meta", "headers", "status", "code"),
    [
        ("tools/call", {}, {}, 400, -32602),
        ("tools/call", ENVELOPE, {"mcp-name": "ask"}, 400, -32020),
        ("tools/call", ENVELOPE, {"mcp-method": "ping"}, 400, -32020),
        ("ping", ENVELOPE, {"mcp-method": "ping"}, 404, -32601),
        (
            "tools/call",
            ENVELOPE | {"io.modelcontextprotocol/protocolVersion": "2030-01-01"},
            {"mcp-protocol-version": "2030-01-01"},
            400,
            -32022,
        ),
    ],
)
def test_stateless_requests_are_checked(http, method, meta, headers, status, code):
    message = request(method, {"name": "list_agents", "_meta": meta})
    response = http.mcp(json=message, headers=MIRROR | headers)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)


def test_a_stateless_result_gains_only_its_type(http):
    (plain,) = events_in(http.mcp(json=tool_call("list_agents", {})))
    message = request("tools/call", {"name": "list_agents", "_meta": ENVELOPE})
    encoded = MIRROR | {"mcp-name": "=?base64?bGlzdF9hZ2VudHM=?="}
    (stateless,) = events_in(http.mcp(json=message, headers=encoded))
    assert stateless["result"] == {"resultType": "complete", **plain["result"]}


def test_a_swallowed_miss_fails_the_server(transport):
    unrecorded = tool_call("ask", {"question": "Who keeps bees?"})
    if transport == "stdio":
        server = over_stdio(LAUNCH, unrecorded)
    else:
        with http_server(LAUNCH) as server:
            httpx.post(server.url, json=unrecorded, headers=ACCEPT)
    assert server.returncode == 1
    assert "No recorded call matches" in server.said


def test_a_port_in_use_is_named(http):
    port = httpx.URL(http.url).port
    done = over_stdio([*LAUNCH, "--http", port])
    assert (done.returncode, f"Cannot listen on port {port}" in done.said) == (2, True)


def test_a_closed_stdout_ends_the_server_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(LAUNCH, bufsize=0, **pipes) as server:
        server.stdout.close()
        server.stdin.write(json.dumps(PING).encode() + b"\n")
        assert (server.wait(20), server.stderr.read()) == (0, b"")


def test_pipes_are_utf8_in_any_locale(tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    path = write_cassette(tmp_path / "c.json", recording("ask", {"question": "北京?"}, "Zoë"))
    asked = (tool_call("ask", {"question": question}) for question in ("北京?", "東京?"))
    done = over_stdio([*MOCK, path], *(json.dumps(m, ensure_ascii=False).encode() for m in asked))
    assert done.replies[0]["result"]["content"][0]["text"] == "Zoë"
    assert "東京" in done.said


def test_replay_imports_nothing_heavy():
    argv = [sys.executable, "-X", "importtime", *LAUNCH[1:]]
    done = over_stdio(argv, tool_call("list_agents", {}))
    imported = {line.rpartition("|")[2].strip() for line in done.said.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"mcp", "openai", "msal", "pydantic", "typer", "starlette", "asyncio"}
    assert not imported & {"workiq_mock.faults.forms", "workiq_mock.replay.misses"}


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
arguments = st.dictionaries(
    st.sampled_from(["query", "entityUrls", "capabilities", "strategy", "jsonBody"]), values
)
near_requests = st.fixed_dictionaries(
    {
        "jsonrpc": st.just("2.0"),
        "id": st.just(1) | values,
        "method": st.sampled_from(
            ["tools/call", "initialize", "logging/setLevel", "server/discover"]
        ),
        "params": st.fixed_dictionaries(
            {"name": st.sampled_from(["retrieve", "fetch", "do_action"]), "arguments": arguments},
            optional=dict.fromkeys(["_meta", "level", "protocolVersion"], values),
        ),
    }
)
DISPATCHER = Dispatcher(OfflineMock(MockOptions(cassettes=("builtin:launch",)), CallLog(keep=0)))


@given(st.binary() | near_requests.map(lambda message: json.dumps(message).encode()))
def test_any_bytes_get_a_reply_that_is_no_internal_error(data):
    (line,) = DISPATCHER.handle(data).messages
    reply = json.loads(line)
    assert b"\n" not in line
    assert "result" in reply or reply["error"]["code"] != -32603
