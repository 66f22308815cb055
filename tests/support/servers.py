"""Starts the product's servers as real processes, and connects the official client to them."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, contextmanager

import httpx
from mcp import StdioServerParameters
from mcp.client.stdio import stdio_client

from support.official import Client
from support.processes import INTERRUPTIBLE, ask_to_stop

MOCK = [sys.executable, "-m", "workiq_mock"]
HARNESS = [sys.executable, "-m", "workiq_harness"]
ACCEPT = {"accept": "application/json, text/event-stream"}


@contextmanager
def http_server(command):
    """Runs a command with `--http 0`. The process has a `.url`, and `.said` once it has ended."""
    argv = [*map(str, command), "--http", "0"]
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, encoding="utf-8", **INTERRUPTIBLE
    ) as process:
        said = ""
        try:
            while not (url := re.search(r"http://127\.0\.0\.1:\d+\S*/mcp", said)):
                line = process.stderr.readline()
                assert line, f"the server did not start: {said}"
                said += line
            process.url = url[0]
            yield process
        finally:
            try:
                ask_to_stop(process)
                process.said = said + process.stderr.read()
            except BaseException:
                process.kill()  # or the wait for it would hang, and hide the cause
                raise


@asynccontextmanager
async def connect(transport, *arguments, command=MOCK, **client_options):
    argv = [*command, *map(str, arguments)]
    with ExitStack() as stack:
        if transport == "stdio":
            launch = StdioServerParameters(command=argv[0], args=argv[1:], env=dict(os.environ))
            server = stdio_client(launch, errlog=sys.stderr)
        else:
            server = stack.enter_context(http_server(argv)).url
        async with Client(server, **{"read_timeout_seconds": 30, **client_options}) as client:
            yield client


def as_json(result):
    """A typed result of the official client, without the field that only one revision has."""
    return result.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude={"result_type"}
    )


def script(name, *arguments):
    """The argv that runs one of the servers in this folder."""
    return [sys.executable, os.path.join(os.path.dirname(__file__), f"{name}.py"), *arguments]


def over_stdio(command, *messages):
    """Sends lines, closes stdin, and gives the finished process with its parsed `.replies`."""
    lines = (m if isinstance(m, bytes) else json.dumps(m).encode() for m in messages)
    argv = list(map(str, command))
    done = subprocess.run(argv, input=b"\n".join(lines) + b"\n", capture_output=True, timeout=60)
    done.replies = [json.loads(line) for line in done.stdout.splitlines()]
    done.said = done.stderr.decode()
    assert "Traceback" not in done.said
    return done


def events_in(response):
    """The JSON-RPC messages of an SSE response."""
    return [json.loads(line[6:]) for line in response.text.split("\n") if line.startswith("data: ")]


def exchange(transport, command, *messages):
    """The replies to raw messages, on either transport."""
    if transport == "stdio":
        return over_stdio(command, *messages).replies
    replies = []
    with http_server(command) as server, httpx.Client(headers=ACCEPT) as client:
        for message in messages:
            body = message if isinstance(message, bytes) else json.dumps(message)
            response = client.post(server.url, content=body)
            is_json = response.headers.get("content-type") == "application/json"
            replies += [response.json()] if is_json else events_in(response)
    return replies
