"""Passing failures of an MCP server, and tool lists that are not as they should be."""

import itertools
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.cassettes import text
from support.recording import tenant
from workiq_contract.errors import structured_error
from workiq_harness import Agent, CallRetried, Connection, OfflineTarget, UrlTarget
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.errors import ConnectionFailed
from workiq_harness.testing.scripted_model import ScriptedModel

HINTS = {"read": {"readOnlyHint": True}, "write": {"readOnlyHint": False}, "unmarked": {}}
ABOUT = {"serverInfo": {"name": "s", "version": "1"}, "capabilities": {}}


def tool(name, hints=HINTS["read"]):
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": hints}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.heard.append(method := asked["method"])
        statuses = self.server.failures.get(method)
        status = statuses.pop(0) if statuses else 200 if "id" in asked else 202
        if status == "hang up":
            return
        result = {
            "initialize": {"protocolVersion": "2025-06-18", **ABOUT},
            "tools/list": self.server.page(),
        }.get(method, text("fine"))
        reply = {"jsonrpc": "2.0", "id": asked.get("id"), "result": result}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else {"error": "Upgrading."}).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def mcp_server(failures, page=lambda: {"tools": [tool(*each) for each in HINTS.items()]}):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.failures, server.page = [], failures, page
        server.target = UrlTarget(f"http://127.0.0.1:{server.server_port}/mcp")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "statuses", "sent", "outcome"),
    [
        ("read", [500, 503], 3, "fine"),
        ("read", [429, 502, 504], 3, "HTTP 504 Gateway Timeout. It said: Upgrading."),
        ("read", [403], 1, "HTTP 403"),
        ("write", [503], 1, "HTTP 503"),
        ("write", [429], 1, "HTTP 429"),
        ("unmarked", [503], 1, "HTTP 503"),
        ("unmarked", [429], 2, "fine"),
    ],
)
async def test_only_a_call_that_is_safe_to_repeat_is_tried_again(name, statuses, sent, outcome):
    model = ScriptedModel([(name, {}), lambda prompt: prompt.messages[-1].text])
    with mcp_server({"tools/call": list(statuses)}) as server:
        async with Connection(OfflineTarget()) as own, Connection(server.target) as other:
            agent = Agent(own, model, servers={"other": other}, allow_writes=True)
            *events, answer = [event async for event in agent.run("Go")]
    assert server.heard.count("tools/call") == sent
    assert [e.status for e in events if isinstance(e, CallRetried)] == statuses[: sent - 1]
    assert outcome in (answer.error or answer.text)


async def test_an_outage_that_comes_as_a_result_is_tried_again():
    model = ScriptedModel([("fetch", {"entityUrls": ["/me"]}), "Done."])
    upstream = tenant(structured_error(503, "Down.", retryAfterSeconds=0), text("fine"))
    async with Connection(MockTarget(upstream)) as connection:
        await Agent(connection, model).ask("Who am I?")
    assert len(upstream.log.calls) == 2


@pytest.mark.slow
async def test_the_handshake_outlasts_a_dropped_connection_and_an_outage():
    with mcp_server({"initialize": ["hang up", 503], "tools/list": [429]}) as server:
        async with Connection(server.target) as connection:
            assert len(connection.tools) == len(HINTS)


async def test_the_servers_reason_is_told_but_kept_out_of_the_summary():
    with mcp_server({"initialize": [402]}) as server, pytest.raises(ConnectionFailed) as raised:
        await Connection(server.target).__aenter__()
    assert str(raised.value).endswith("It said: Upgrading.")
    assert "Upgrading" not in raised.value.summary


@pytest.mark.parametrize("cursors", [itertools.repeat("same"), map(str, itertools.count())])
async def test_each_tool_is_listed_once_whatever_the_cursor_does(cursors):
    with mcp_server({}, lambda: {"tools": [tool("a")], "nextCursor": next(cursors)}) as server:
        async with Connection(server.target) as connection:
            assert [each["name"] for each in connection.tools] == ["a"]


async def test_long_names_that_start_alike_stay_distinct():
    names = ["x" * 64 + ending for ending in "abc"]
    with mcp_server({}, lambda: {"tools": list(map(tool, names))}) as server:
        async with Connection(server.target) as connection:
            offered = list(Agent(connection).offered)[:3]
    assert offered == ["x" * 64, "x" * 62 + "_2", "x" * 62 + "_3"]
