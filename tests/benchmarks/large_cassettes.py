"""Three cassettes of 10,000 calls, which `harness check` passes."""

import json
import re
import tomllib
from itertools import count, cycle, islice
from pathlib import Path

import workload

from workiq_mock.assembly import OfflineMock
from workiq_mock.cassette.files import load_cassette
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.pipeline.log import CallLog

CALLS = 10_000
MAIL_FIELDS = "subject,from,toRecipients,ccRecipients,body,conversationId,webLink"
PHONE_NUMBER = re.compile(rb"\+\d[\d ]{8,}")
QUESTIONS = Path(__file__).resolve().parents[1] / "sandbox" / "questions.toml"


def mail():
    """Each has six new ids and new prose."""
    text = json.dumps(workload.cassette(CALLS)["calls"])
    return json.loads(text.replace("contoso.com", "contoso.example"))


def searches():
    """One result, in which one word changes."""
    result = json.dumps(load_cassette("builtin:launch-2026-11").calls[0].read_result())
    return [
        {
            "tool": "retrieve",
            "arguments": {"query": f"question {number}"},
            "result": json.loads(result.replace("Kestrel", f"Kestrel{number}x")),
        }
        for number in range(CALLS)
    ]


def mixed():
    """The sandbox's mail with its HTML, its events and its searches, as eight people read them.

    Their mailboxes end early, so most results are empty pages, and some have 50 KB.
    """
    mock = OfflineMock(MockOptions(now="2026-07-07T08:00Z", scale=10), CallLog(keep=0))
    questions = tomllib.loads(QUESTIONS.read_text(encoding="utf-8"))["question"]
    people = [person.address for person in mock.sandbox.view.directory.people[:8]]

    def calls():
        for number, question in zip(count(), cycle(questions)):
            if number % 5 == 0:
                yield "retrieve", {"query": question["ask"]}, None
            for user in people:
                for path in (f"/me/messages?$select={MAIL_FIELDS}&", "/me/events?"):
                    yield "fetch", {"entityUrls": [f"{path}$top=1&$skip={number}"]}, user

    def recording(tool, arguments, user):
        answer = mock.answer(IncomingCall(tool, arguments, user)).result
        result = json.loads(PHONE_NUMBER.sub(b"the front desk", answer))
        return {"tool": tool, "arguments": arguments, "result": result}

    return [recording(*call) for call in islice(calls(), CALLS)]


KINDS = {"mail": mail, "searches": searches, "mixed": mixed}


def saved(calls):
    path = Path(f"{calls.__name__}.json")
    path.write_text(json.dumps({"format": 1, "calls": calls()}, indent=2), encoding="utf-8")
    return str(path)
