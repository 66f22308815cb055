"""The recorder as a real process, between real clients and real servers."""

import json
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import httpx
import pytest

from support.cassettes import text, tool_call
from support.recording import Client, replay, stored_calls, tenant
from support.servers import (
    ACCEPT,
    HARNESS,
    MOCK,
    as_json,
    connect,
    events_in,
    http_server,
    over_stdio,
    script,
)
from workiq_contract.results import text_of
from workiq_harness.connections.url import UrlTarget
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.http_app import http_app
from workiq_mock.pipeline.calls import HttpRefusal, Reply
from workiq_mock.transports.http_server import HttpServer

SDK_SERVER = shlex.join(script("sdk_server"))


async def exercise(client):
    progress = []

    async def note(*report):
        progress.append(report)

    results = [
        await client.call_tool("add", {"a": 1}),
        await client.call_tool("review"),
        await client.call_tool("fail"),
        await client.call_tool("slow", {"label": "done", "seconds": 0.05}, progress_callback=note),
    ]
    tools = [tool.model_dump() for tool in (await client.list_tools()).tools]
    return (
        list(map(as_json, results)),
        progress,
        tools,
        client.server_info.name,
        client.instructions,
    )


@pytest.mark.slow
async def test_an_sdk_server_is_recorded_over_one_transport_and_replayed_over_the_other(
    transport, tmp_path
):
    path = tmp_path / "c.json"
    with ExitStack() as stack:
        target = ["--command", SDK_SERVER]
        if transport == "http":
            target = ["--url", stack.enter_context(http_server(script("sdk_server"))).url]
        async with connect("stdio", command=script("sdk_server"), mode="legacy") as client:
            direct = await exercise(client)
        async with connect(
            transport, "record", path, "--keep-text", *target, command=HARNESS
        ) as client:
            assert await exercise(client) == direct
    async with connect("http" if transport == "stdio" else "stdio", path) as client:
        assert await exercise(client) == direct
        added = as_json(await client.call_tool("add", {"a": 1, "b": 2}))
        assert added["structuredContent"] == {"result": 3}
    assert direct[1] == [(1, 2, "halfway")]
    assert json.loads(path.read_bytes())["profile"] is None


@pytest.mark.slow
async def test_scrubbed_results_fit_their_schema_and_a_cancelled_call_is_not_stored(tmp_path):
    path = tmp_path / "c.json"
    async with connect("stdio", "record", path, "--command", SDK_SERVER, command=HARNESS) as client:
        with anyio.CancelScope() as scope:

            async def cancel(*progress):
                scope.cancel()

            await client.call_tool("slow", {"label": "x", "seconds": 400}, progress_callback=cancel)
        review = as_json(await client.call_tool("review"))["structuredContent"]  # it is validated
    assert (review["mood"], "merger" in review["remark"]) == ("cross", False)
    assert [call["tool"] for call in stored_calls(path)] == ["review"]


@pytest.mark.slow
def test_two_clients_with_one_request_id_each_get_their_own_result(tmp_path):
    path = tmp_path / "c.json"
    asked = [{"label": "tortoise", "seconds": 0.4}, {"label": "hare", "seconds": 0}]
    with http_server([*HARNESS, "record", path, "--keep-text", "--command", SDK_SERVER]) as server:

        def call(arguments):
            response = httpx.post(server.url, json=tool_call("slow", arguments), headers=ACCEPT)
            return text_of(events_in(response)[-1]["result"])

        with ThreadPoolExecutor() as clients:
            assert list(clients.map(call, asked)) == ["tortoise", "hare"]
    assert [text_of(replay(path)("slow", **each)) for each in asked] == ["tortoise", "hare"]


def record_odd(path, manner, *tools):
    command = [
        *HARNESS,
        "record",
        path,
        "--keep-text",
        "--command",
        shlex.join(script("odd_server", manner)),
    ]
    return over_stdio(command, *(tool_call(tool, {}) for tool in tools))


@pytest.mark.slow
def test_log_lines_on_stdout_are_survived_and_every_page_of_tools_is_stored(tmp_path):
    done = record_odd(path := tmp_path / "c.json", "noisy", "first")
    assert (done.returncode, done.replies[0]["result"]) == (0, text("fine"))
    assert "hidden" not in path.read_text()
    tools = json.loads(path.read_bytes())["tools"]
    assert [(tool["name"], tool["x"]) for tool in tools] == [("first", None), ("second", None)]


@pytest.mark.slow
def test_a_result_that_breaks_the_schema_is_recorded_as_it_came(tmp_path):
    done = record_odd(path := tmp_path / "c.json", "off-spec", "first")
    expected = {"content": [{"type": "hologram"}], "isError": None, "new": 2**70}
    assert done.replies[0]["result"] == replay(path)("first") == expected


def test_an_upstream_that_dies_fails_the_call_and_the_run(tmp_path):
    done = record_odd(path := tmp_path / "c.json", "dies", "first")
    assert done.replies[0]["error"]["message"].endswith("` exited")
    assert "out of memory" in done.said
    assert (done.returncode, path.exists()) == (1, False)


class StreamLeftOpen(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200 if "id" in asked else 202)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        if asked["method"] == "initialize":
            about = {"serverInfo": {"name": "open", "version": "1"}, "capabilities": {}}
            self.event(id=asked["id"], result={"protocolVersion": "2025-06-18", **about})
        elif asked["method"] == "tools/list":
            self.event(id=asked["id"], result={"tools": []})
        elif asked["method"] == "tools/call":
            token = asked["params"]["_meta"]["progressToken"]
            self.event(
                method="notifications/progress", params={"progressToken": token, "progress": 1}
            )
            assert self.server.progress_seen.wait(20)
            self.event(id=asked["id"], result=text("x" * 2_000_000))
            self.server.finished.wait(20)

    def event(self, **message):
        self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0', **message})}\n\n".encode())

    def log_message(self, *arguments):
        pass


@pytest.mark.slow
async def test_events_pass_on_as_they_come_and_a_call_ends_at_its_result(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StreamLeftOpen) as upstream:
        upstream.progress_seen, upstream.finished = threading.Event(), threading.Event()
        threading.Thread(target=upstream.serve_forever, args=(0.01,), daemon=True).start()

        async def note(*progress):
            upstream.progress_seen.set()

        target = ["--url", f"http://127.0.0.1:{upstream.server_port}/mcp", "--keep-text"]
        async with connect(
            "stdio", "record", tmp_path / "c.json", *target, command=HARNESS
        ) as client:
            with anyio.fail_after(15):
                assert (
                    len((await client.call_tool("t", progress_callback=note)).content[0].text)
                    == 2_000_000
                )
        upstream.finished.set()
        upstream.shutdown()


@pytest.mark.parametrize(
    ("options", "privacy"), [([], "invented"), (["--cassette", "builtin:launch"], "scrubbed")]
)
def test_only_the_bundled_sandbox_is_left_unscrubbed(harness, tmp_path, options, privacy):
    path = tmp_path / "c.json"
    assert harness("record", path, "--ask", "Who owns the launch follow-up?", *options).status == 0
    assert json.loads(path.read_bytes())["privacy"] == privacy
    assert ("Kestrel" in path.read_text(encoding="utf-8")) == (privacy == "invented")


@pytest.mark.slow
@pytest.mark.parametrize(("times", "status"), [(1, 0), (3, 1)])
def test_an_outage_fails_the_run_only_if_it_outlasts_the_retries(harness, tmp_path, times, status):
    path = tmp_path / "c.json"
    with http_server([*MOCK, "--fault", f"http-503:times={times}"]) as upstream:
        done = harness("record", path, "--url", upstream.url, "--ask", "Who owns the launch?")
    assert (done.status, path.exists()) == (status, not status), done.err


def test_a_read_that_a_program_does_not_try_again_after_an_outage_fails_the_run(tmp_path):
    outage = Reply(answered_by="tenant", result=b"{}", refusal=HttpRefusal(503, {}))
    with HttpServer(http_app(tenant(outage, text("Fine."), outage))) as server:
        for tries, succeeds in ((["/a", "/a"], True), (["/b"], False)):
            with (
                Upstream(UrlTarget(server.url)) as upstream,
                Recorder(tmp_path / "c.json", upstream, RecordOptions(), print) as recorder,
            ):
                first, *_ = [Client(recorder.mock)("fetch", entityUrls=[each]) for each in tries]
                assert first["data"]["statusCode"] == 503
                assert recorder.finish() == succeeds
