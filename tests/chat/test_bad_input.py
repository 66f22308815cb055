"""A2A, REST and Graph's host read what people send, and refuse the rest with the reason."""

import gzip
import json
import random

import httpx
import pytest

from support.bad_input import DEEP, spoilt
from support.chat import V1, InProcess, message
from workiq_mock.errors import CassetteMiss
from workiq_mock.graph_app import GraphApp
from workiq_mock.limits import MAX_MESSAGE_BYTES, MAX_NESTING

WORDS = "Blåbær"
LINK = "https://a.example/plan.docx"
SENT = message(WORDS, contextId="c", metadata={"Location": {"timeZoneOffset": 330}})
DRAFT = {
    "subject": WORDS,
    "body": {"contentType": "html", "content": "<p>Hi</p>"},
    "toRecipients": [{"emailAddress": {"address": "tom@larkspur.example"}}],
}
STEP = {"id": "1", "method": "POST", "url": "/me/messages", "body": DRAFT}
BODIES = {
    "a2a": {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": SENT}},
    "rest": {
        "message": {"text": WORDS},
        "locationHint": {"timeZone": "Europe/Oslo"},
        "contextualResources": {"files": [{"uri": LINK}]},
    },
    "graph": DRAFT,
    "batch": {
        "requests": [
            STEP | {"headers": {"Content-Type": "application/json"}},
            {"id": "2", "method": "GET", "url": "/me", "dependsOn": ["1"]},
        ]
    },
}


class Way:
    def __init__(self, name, chat):
        self.body, self.log = BODIES[name], chat.mock.log
        self.text = json.dumps(self.body, ensure_ascii=False)
        self._http, self._headers = chat.http, V1
        self._path = "/a2a" if name == "a2a" else f"{chat.conversation()}/chat"
        if name in ("graph", "batch"):
            token = chat.mock.authority.access_token(scope="https://graph.microsoft.com/.default")
            transport = InProcess(GraphApp(chat.mock))
            self._http = httpx.Client(transport=transport, base_url="http://localhost/v1.0")
            self._headers = {"authorization": f"Bearer {token}"}
            self._path = "/me/messages" if name == "graph" else "/$batch"

    def post(self, content, headers=()):
        return self._http.post(self._path, content=content, headers=self._headers | dict(headers))

    def refusal(self, content, headers=()):
        reason = self.post(content, headers).json()["error"]["message"]
        assert not self.log.call_count
        return reason


@pytest.fixture(params=BODIES)
def way(request, chat):
    return Way(request.param, chat(allow_writes=True, scale=0))


def test_a_body_is_read_as_windows_saves_it(way):
    for encoding in ("utf-8-sig", "utf-16"):
        assert "error" not in way.post(f"{way.text}\r\n".encode(encoding)).json()
    assert str([each.call.arguments for each in way.log.calls]).count(WORDS) == 2


def test_a_body_that_cannot_be_read_is_refused_with_the_reason(way):
    nested = "[" * MAX_NESTING + "]" * MAX_NESTING
    assert "128 levels" in way.refusal(f'{way.text[:-1]}, "more": {nested}}}')
    assert "128 levels" in way.refusal(DEEP)
    assert "UTF-8" in way.refusal(way.text.encode("cp1252"))
    assert "truncated" in way.refusal(way.text[:-1])
    assert "compressed" in way.refusal(gzip.compress(b"{}"), {"content-encoding": "gzip"})
    assert "64 MiB" in way.refusal(b"{}", {"content-length": str(MAX_MESSAGE_BYTES + 1)})


def test_batches_have_their_limits(chat):
    client = chat()
    assert "no batch" in Way("a2a", client).refusal(json.dumps([BODIES["a2a"]]))
    steps = [{"id": str(number), "method": "GET", "url": "/me"} for number in range(21)]
    assert "1 to 20" in Way("batch", client).refusal(json.dumps({"requests": steps}))


@pytest.mark.parametrize("count", [20, pytest.param(400, marks=pytest.mark.slow)])
def test_a_spoilt_body_is_answered_or_refused_and_never_breaks_the_mock(way, count):
    chance = random.Random(count)
    for _ in range(count):
        body = spoilt(chance, way.body)
        response = way.post(body)
        assert response.status_code in (200, 201, 400, 404, 501), body
        assert response.is_success or response.json()["error"]["message"], body
    assert all(isinstance(problem, CassetteMiss) for problem in way.log.problems)
    assert "error" not in way.post(way.text).json()
