"""Raw MCP clients that cost as little as they can. Replies are kept, and checked after timing."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httptools
import uvloop
import workload

CLIENT = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def message(method, params, request_id=None):
    identity = {} if request_id is None else {"id": request_id}
    return json.dumps({"jsonrpc": "2.0", **identity, "method": method, "params": params}).encode()


INITIALIZE = message("initialize", {"protocolVersion": "2025-11-25", **CLIENT}, 0)
INITIALIZED = message("notifications/initialized", {})


def calls_for(numbers):
    return [
        message("tools/call", {"name": "fetch", "arguments": workload.arguments(n)}, n + 1)
        for n in numbers
    ]


def result_in(reply):
    return json.loads(reply[reply.index(b"{") :])["result"]


def processor_seconds(pid="self"):
    """What a process and its living descendants have used. Other load adds little to it."""
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            children += map(int, (thread / "children").read_bytes().split())
    own_clock = time.CLOCK_PROCESS_CPUTIME_ID if pid == "self" else ~pid << 3 | 2  # as glibc does
    return sum(map(processor_seconds, children)) + time.clock_gettime(own_clock)


class Stdio:
    def __init__(self, argv):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(argv, **pipes)
        self.ask(INITIALIZE)
        self.process.stdin.write(INITIALIZED + b"\n")

    def ask(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        return self.process.stdout.readline()

    def memory_mb(self, field="VmHWM"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate(timeout=600)


@contextmanager
def listening(argv):
    """Starts a server, with a free port in place of the word PORT, and yields the port."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    argv = [str(port) if word == "PORT" else word for word in argv]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.02)
            yield port
        finally:
            process.send_signal(signal.SIGINT)


class _Http(asyncio.Protocol):
    session = b""

    def connection_made(self, transport):
        self.transport, self.parser = transport, httptools.HttpResponseParser(self)

    def post(self, body):
        self.body, self.reply = [], asyncio.get_running_loop().create_future()
        self.transport.write(
            b"POST /mcp HTTP/1.1\r\nhost: 127.0.0.1:%d\r\ncontent-type: application/json\r\n"
            b"accept: application/json, text/event-stream\r\n%bcontent-length: %d\r\n\r\n%b"
            % (self.transport.get_extra_info("peername")[1], self.session, len(body), body)
        )
        return self.reply

    def data_received(self, data):
        self.parser.feed_data(data)

    def connection_lost(self, error):
        self.reply.cancel()

    def on_header(self, name, value):
        if name.lower() == b"mcp-session-id":
            self.session = b"mcp-session-id: %b\r\n" % value

    def on_body(self, body):
        self.body.append(body)

    def on_message_complete(self):
        self.reply.set_result(b"".join(self.body))


def over_http(port, calls, connections, clock=time.perf_counter):
    """The seconds that the calls took, and their replies in order."""
    replies, waiting = [None] * len(calls), enumerate(calls)

    async def work(client):
        for index, call in waiting:
            replies[index] = await client.post(call)

    async def run():
        connect = asyncio.get_running_loop().create_connection
        clients = [(await connect(_Http, "127.0.0.1", port))[1] for _ in range(connections)]
        await clients[0].post(INITIALIZE)
        await clients[0].post(INITIALIZED)
        for client in clients:
            client.session = clients[0].session
        began = clock()
        await asyncio.gather(*map(work, clients))
        seconds = clock() - began
        for client in clients:
            client.transport.close()
        return seconds

    return uvloop.run(run()), replies
