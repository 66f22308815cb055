"""How soon the sandbox first answers, and how its calls scale. Each figure is a ratio in one run.

Times are processor times, to which other load adds little. Linux only.
Run it with `python tests/benchmarks/sandbox_speed.py`.
"""

import json
import subprocess
import sys
import time
import tomllib
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from clients import processor_seconds

from workiq_mock.assembly import OfflineMock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.pipeline.log import CallLog

STARTS = 7
ROUNDS = 30
NOW = "2026-07-07T08:00Z"
MOCK = [sys.executable, "-m", "workiq_mock", "--now", NOW]
LARGE = [*MOCK, "--scale", "10"]
FIRST = {"name": "retrieve", "arguments": {"query": "Who owns the launch follow-up?"}}
SDK_SERVER = [sys.executable, "-c", "from mcp.server import MCPServer; MCPServer('empty').run()"]
QUESTIONS = Path(__file__).parents[1] / "sandbox" / "questions.toml"
INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
PATHS = {
    "fetch a page of mail": "/me/messages",
    "fetch, $filter eq": "/me/messages?$filter=from/emailAddress/address eq 'wei@larkspur.example'",
    "fetch, $filter and $orderby": "/me/messages?$filter=receivedDateTime ge 2026-07-01T00:00:00Z"
    " and isRead eq false&$orderby=receivedDateTime desc",
    "fetch, $search": '/me/messages?$search="load test"',
    "fetch calendarView": "/me/calendarView?startDateTime=2026-07-06&endDateTime=2026-07-13",
    "fetch chats": "/me/chats",
    "fetch, contains()": "/me/messages?$filter=contains(subject,'countdown')",
    "fetch, or": "/me/messages?$filter=contains(subject,'countdown') or subject eq 'Holiday cover'",
    "fetch, any() with few matches": "/me/messages?$filter=ccRecipients/any()",
    "fetch, any(eq) with no match": "/me/messages?$filter="
    "toRecipients/any(r: r/emailAddress/address eq 'nobody@elsewhere.example')",
    "fetch, not() with few matches": "/me/messages?$filter=not(importance eq 'normal')",
    "fetch, ne with few matches": "/me/messages?$filter=importance ne 'normal'",
    "fetch, not(contains())": "/me/messages?$filter=not(contains(subject,'e'))",
}


@contextmanager
def server(command):
    """A function that sends one request over stdio and returns its result."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def request(method, params):
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
            result = json.loads(process.stdout.readline())["result"]
            assert not result.get("isError"), result
            return result

        request("initialize", INITIALIZE)
        request.seconds_used = partial(processor_seconds, process.pid)
        yield request


def seconds_to_answer(command, call=None):
    with server(command) as request:
        if call:
            request("tools/call", call)
        return request.seconds_used()


def workloads():
    questions = [q["ask"] for q in tomllib.loads(QUESTIONS.read_text(encoding="utf-8"))["question"]]
    yield "retrieve", [{"name": "retrieve", "arguments": {"query": q}} for q in questions]
    yield "ask", [{"name": "ask", "arguments": {"question": q}} for q in questions]
    for name, path in PATHS.items():
        yield name, [{"name": "fetch", "arguments": {"entityUrls": [path]}}] * ROUNDS


def timed(request, call):
    start = request.seconds_used()
    request("tools/call", call)
    return (request.seconds_used() - start) * 1000


def fresh_sandbox_seconds(scale):
    """To make one and search it, once another has loaded."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        mock = OfflineMock(MockOptions(now=NOW, scale=scale), CallLog())
        mock.answer(IncomingCall(FIRST["name"], FIRST["arguments"], None))
        times.append(time.process_time() - start)
    return median(times[1:])


def print_starts():
    launches = [(SDK_SERVER, None), (MOCK, FIRST), (LARGE, FIRST)]
    rounds = [[seconds_to_answer(*launch) for launch in launches] for _ in range(STARTS)]
    sdk, usual, large = map(median, zip(*rounds, strict=True))
    print(f"{'against the start of an SDK server':40}{sdk * 1000:8.1f} ms")
    for name, seconds, goal in (
        ("launch to first retrieve", usual, "0.4x"),
        ("launch to first retrieve, scale 10", large, "1.0x"),
        ("fresh sandbox and retrieve", fresh_sandbox_seconds(1), "10 ms"),
        ("fresh sandbox and retrieve, scale 10", fresh_sandbox_seconds(10), "10 ms"),
    ):
        print(f"{name:40}{seconds * 1000:8.1f} ms{seconds / sdk:8.4f}x  (goal: {goal})")


def print_calls():
    with server(LARGE) as large, server(MOCK) as small:
        print(f"\n{'median ms':34}{'scale 1':>9}{'scale 10':>9}{'ratio':>8}{'1st at 10':>11}")
        for name, calls in workloads():
            times = [(timed(small, call), timed(large, call)) for call in calls]
            few, many = map(median, zip(*times, strict=True))
            print(f"{name:34}{few:9.2f}{many:9.2f}{many / few:7.1f}x{times[0][1]:11.0f}")


if __name__ == "__main__":
    print_starts()
    print_calls()
