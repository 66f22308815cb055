"""Private values, planted at random places and in random encodings, survive nowhere."""

import base64
import html
import json
import random
import re
import string
import uuid
from urllib.parse import quote, quote_plus, unquote

import pytest

from support.recording import everything_on_disk, record, replay, tenant
from workiq_contract.json_text import dotnet_json
from workiq_contract.results.ask import REFERENCES_KEY
from workiq_contract.results.retrieve import PAYLOAD_KEY
from workiq_contract.vocabulary import KNOWN_FIELDS, LISTED_FIELDS
from workiq_harness.scrubbing.stand_ins import StandIns
from workiq_harness.scrubbing.vault import Tables

# The listed names have rules of their own, and Graph's thousands would crowd them out.
FIELDS = sorted(LISTED_FIELDS) * 30 + sorted(KNOWN_FIELDS)
ENCODINGS = [
    str,
    str,
    lambda text: quote(text, safe=""),
    lambda text: re.sub("%..", lambda escape: escape[0].lower(), quote_plus(text)),
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: text.replace("_", "\\_"),
    lambda text: text.replace("@", "\\u0040").replace(".", "\\u002E"),
    lambda text: html.escape(text).replace("@", "&#64;"),
    lambda text: base64.b64encode(text.encode()).decode(),
    lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    lambda text: json.dumps({"note": f"Hi\n{text}"}),
    lambda text: dotnet_json([json.dumps({"value": text})]),
]
SETTINGS = [
    "{}",
    "{}",
    "See {} today.",
    "- **snippet:** ask {}, then\n## {}",
    "<p>{}</p>",
    "[1](https://teams.microsoft.com/l/message/{}?context={}#a1b2c3)",
    "https://graph.microsoft.com/v1.0/users('{}')/messages?x={}",
    "https://news.example/read?from={}",
]


class Planter:
    """Each private value holds a `core`: a run of letters and digits that must not be found."""

    def __init__(self, seed, *, prose):
        self.random = random.Random(seed)
        self.cores = []
        self._prose = prose

    def core(self, length=10, alphabet=string.ascii_lowercase):
        self.cores.append("".join(self.random.choices(alphabet, k=length)))
        return self.cores[-1]

    def private_value(self):
        mixed = string.ascii_letters + string.digits
        kinds = [
            lambda: f"{self.core()}_{self.core()}@{self.core()}.com",
            lambda: (
                f"https://{self.core()}-my.sharepoint.com/personal/{self.core()}_x/{self.core()}.docx"
            ),
            lambda: f"{self.core()}.onmicrosoft.com",
            lambda: (
                str(uuid.UUID(int=self.random.getrandbits(128)))[:24]
                + self.core(12, "0123456789abcdef")
            ),
            lambda: f"AAMk{self.core(40, mixed)}_{self.core(20, mixed)}=",
            lambda: f"19:meeting_{self.core(30, mixed)}@thread.v2",
            lambda: f"eyJ{self.core(12, mixed)}.{self.core(20, mixed)}.{self.core(20, mixed)}",
            lambda: f"https://files.svc.ms/get?tempauth={self.core(12, mixed)}",
        ]
        if self._prose:
            kinds += [
                lambda: f"{self.core().title()} {self.core().title()}",
                lambda: f"We dismiss {self.core()} for {self.core(9, string.digits)} kroner",
                self.core,
            ]
        return self.random.choice(kinds)()

    def text(self):
        spelled = self.random.choice(ENCODINGS)(self.private_value())
        setting = self.random.choice(SETTINGS)
        in_link = "://" in setting and not re.fullmatch(r"[\w%.=+-]*", spelled)
        return setting.replace("{}", quote(spelled, safe="") if in_link else spelled)

    def key(self):
        return self.text() if self.random.random() < 0.15 else self.random.choice(FIELDS)

    def value(self, depth=3):
        kind = self.random.random() if depth else 1
        if kind < 0.4:
            return {self.key(): self.value(depth - 1) for _ in range(3)}
        if kind < 0.5:
            return [self.value(depth - 1) for _ in range(2)]
        return self.text()

    def result(self):
        hit = {
            "id": "h1",
            "contentProtection": "allowed",
            "markdown": self.text(),
            "x": self.value(),
        }
        structured = self.random.choice(
            [
                {"results": [{"statusCode": 200, "data": self.value(4)}]},
                {PAYLOAD_KEY: {"results": [hit], "searchMetadata": self.value()}},
                {PAYLOAD_KEY: {"retrievalHits": [hit], "markdown": self.text()}},
                {"answer": self.text(), REFERENCES_KEY: {self.key(): self.value()}},
            ]
        )
        content = [{"type": "text", "text": self.text()}]
        return {"content": content, "structuredContent": structured, "_meta": {"x": self.value()}}


def revealed(text, depth=3):
    """The text, and all that undoing its encodings shows."""
    plain = html.unescape(unquote(unquote(unquote(text)))).replace("\\", "")
    runs = set(re.findall(r"[\w+/-]{12,}", plain, re.ASCII)) if depth else ()
    decoded = (
        base64.b64decode(run[skip:][: (len(run) - skip) // 4 * 4], b"-_").decode("latin-1")
        for run in (each.replace("+", "-").replace("/", "_") for each in runs)
        for skip in range(4)
    )
    readable = " ".join(re.findall(r"[ -~]{10,}", "\0".join(decoded)))
    return plain.lower() + (revealed(readable, depth - 1) if readable else "")


@pytest.mark.parametrize("keep_text", [False, True], ids=["default", "keep-text"])
@pytest.mark.parametrize("seed", range(6))
def test_nothing_planted_survives_and_replay_equals_the_recording(
    tmp_path, harness, seed, keep_text
):
    in_results = Planter(seed, prose=not keep_text)
    in_arguments = Planter(seed + 1000, prose=False)
    tools = in_results.random.choices(["fetch", "retrieve", "ask", "get_schema", "listen"], k=25)
    calls = [
        (tool, {"question": in_arguments.text(), "jsonBody": in_arguments.value(1)})
        for tool in tools
    ]
    upstream = tenant(*(in_results.result() for _ in calls))
    path = tmp_path / "c.json"
    options = {"keep_text": keep_text, "allow_writes": True, "max_credits": 10_000}
    with record(path, upstream, **options) as call:
        seen = [call(tool, **arguments) for tool, arguments in calls]
        while_recording = everything_on_disk(tmp_path)
    assert call.succeeded, call.said
    everything = revealed(while_recording + everything_on_disk(tmp_path) + str(seen) + call.said)
    cores = in_results.cores + in_arguments.cores
    assert [core for core in cores if core.lower() in everything] == []
    assert [entry.call.arguments for entry in upstream.log.calls] == [
        arguments for _, arguments in calls
    ]
    player = replay(path)
    assert [player(tool, **arguments) for tool, arguments in calls] == seen
    findings = harness("check", path, "--allow-text").out.splitlines()
    assert [line for line in findings if not re.search("resolves to nothing|: ok,", line)] == []


@pytest.mark.parametrize("keep_text", [False, True], ids=["default", "keep-text"])
def test_text_made_to_stall_a_pattern_is_scrubbed(tmp_path, keep_text):
    units = [
        "a",
        "a.",
        "a@",
        "a-",
        "%",
        "%25",
        "[",
        "(",
        "1",
        "=",
        "&",
        "\\",
        "a ",
        "https://",
        "**",
    ]
    items = [dict.fromkeys(("subject", "from"), unit * 20000) for unit in units]
    result = {"content": [], "structuredContent": {"value": items}}
    with record(tmp_path / "c.json", tenant(result), keep_text=keep_text) as call:
        assert len(call("fetch", entityUrls=["/me"])["structuredContent"]["value"]) == len(units)


def test_no_stand_in_for_an_id_spells_an_escaped_address_by_chance():
    stand_ins = StandIns(Tables(b"key"), "test")
    drawn = [stand_ins.identifier(f"someone{number}%40somewhere.com") for number in range(6000)]
    assert [each for each in drawn if "%40" in each] == []
