"""A model server on loopback that sends whatever a function makes of each request."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Sent(NamedTuple):
    body: str
    status: int = 200
    type: str = "text/event-stream"


def events(*chunks, end="data: [DONE]\n\n", line="data: {}\n\n"):
    return Sent("".join(line.format(json.dumps(chunk)) for chunk in chunks) + end)


def plain(body, status=200):
    return Sent(json.dumps(body, indent=2), status, "application/json")


def error(message, status=400, **fields):
    return plain({"error": {"message": message, **fields}}, status)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def piece(name=None, arguments=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def turns(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def calls_in(request):
    return [call for turn in turns(request) for call in turn.get("tool_calls", ())]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        sent = self.server.answer(request)
        self.send_response(sent.status)
        self.send_header("content-type", sent.type)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(sent.body.encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def quirky_model(answer=None):
    """The server has `.url`, `.options` and `.requests`. Its `.answer` may be replaced."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.options = ["--model", "quirky", "--model-url", server.url]
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
