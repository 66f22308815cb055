"""Plain clients for A2A and REST."""

import asyncio
import json
from contextlib import contextmanager

import httpx

from support.sandbox import NOW
from workiq_mock.assembly import OfflineMock
from workiq_mock.http_app import http_app
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

LAUNCH = "builtin:launch"
SARAH = "What did Sarah say about the launch date?"
WHY = "Why did it move?"
V1 = {"A2A-Version": "1.0"}


def offline(*cassettes, **options):
    options = MockOptions(cassettes=tuple(map(str, cassettes)), **{"now": NOW, **options})
    return OfflineMock(options, CallLog())


class InProcess(httpx.BaseTransport):
    def __init__(self, app):
        self._transport = httpx.ASGITransport(app)

    def handle_request(self, request):
        async def exchange():
            response = await self._transport.handle_async_request(request)
            body = await response.aread()
            return httpx.Response(response.status_code, headers=response.headers, content=body)

        return asyncio.run(exchange())


@contextmanager
def in_process(mock):
    with httpx.Client(transport=InProcess(http_app(mock)), base_url="http://localhost") as http:
        yield Chat(http, f"http://localhost/{mock.secret or ''}".rstrip("/"), mock)


def events(response):
    assert response.headers["content-type"] == "text/event-stream"
    return [json.loads(line[6:]) for line in response.text.splitlines() if line[:6] == "data: "]


def message(text, zone=None, **fields):
    located = {"metadata": {"Location": {"timeZone": zone}}} if zone else {}
    return {"role": "ROLE_USER", "messageId": "m-1", "parts": [{"text": text}], **located, **fields}


def text_of(task):
    return task["artifacts"][0]["parts"][0]["text"]


class Chat:
    def __init__(self, http, origin, mock):
        self.http, self.origin, self.mock = http, origin, mock

    def get(self, path, **options):
        return self.http.get(self.origin + path, **options)

    def post(self, path, body, **options):
        return self.http.post(self.origin + path, json=body, **options)

    def rpc(self, method, *, path="/a2a/", headers=V1, **params):
        body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        return self.post(path, body, headers=headers)

    def send(self, text, zone=None, **fields):
        return self.rpc("SendMessage", message=message(text, zone, **fields))

    def task(self, text, zone=None, **fields):
        return self.send(text, zone, **fields).json()["result"]["task"]

    def conversation(self, base="/rest"):
        created = self.post(f"{base}/conversations", {})
        assert created.status_code == 201
        return f"{base}/conversations/{created.json()['id']}"

    def turn(self, text, zone="Europe/Oslo", *, within=None, action="chat", **fields):
        body = {"message": {"text": text}, "locationHint": {"timeZone": zone}, **fields}
        return self.post(f"{within or self.conversation()}/{action}", body)

    def answer(self, *arguments, **options):
        return self.turn(*arguments, **options).json()["messages"][-1]

    def sign_in(self, user=None):
        self.http.headers["authorization"] = f"Bearer {self.mock.authority.access_token(user)}"

    @property
    def asked(self):
        return [logged.call.arguments for logged in self.mock.log.calls]

    @property
    def problems(self):
        return "\n".join(map(str, self.mock.log.problems))
