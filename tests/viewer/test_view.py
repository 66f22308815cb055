"""The page as a file. What its script does is tested in test_browser.py."""

import hashlib
import os
import shlex
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

from support.cassettes import recording, write_cassette
from support.servers import HARNESS
from workiq_harness.cli import main


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self._pieces = Counter(), [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes += attributes

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self._pieces.append(data)


def test_hostile_text_adds_no_markup(view, hostile_file):
    page = Page(view(hostile_file))
    assert (page.tags["script"], page.tags["img"], page.tags["iframe"]) == (2, 0, 0)
    assert not [name for name, _ in page.attributes if name.startswith(("on", "src", "style"))]
    assert all(value.startswith("#") for name, value in page.attributes if name == "href")
    assert "<iframe src=x></iframe> {{ 7 * 7 }} \\u202e" in page.text


def test_the_policy_allows_nothing_but_the_pages_own_code(view):
    values = [value or "" for _, value in Page(view("builtin:launch")).attributes]
    (policy,) = [value for value in values if value.startswith("default-src 'none';")]
    assert "unsafe" not in policy
    assert "require-trusted-types-for 'script'" in policy


def test_a_reviewer_sees_findings_own_words_and_the_files_checksum(view, tmp_path):
    call = recording("ask", {"question": "Is Osprey late?"}, "Ask sam@fabrikam.com")
    path = write_cassette(tmp_path / "c.json", call, privacy="kept-text")
    text = Page(view(path)).text
    assert "has 2 findings" in text
    assert "call 1 , result.content[0].text : an address that is no stand-in" in text
    assert "which scrubbing keeps (1) Is Osprey late?" in text
    assert "Evidence UNCONFIRMED" in text
    assert hashlib.sha256(path.read_bytes()).hexdigest() in text


def test_the_page_does_not_name_the_files_folder(view, tmp_path):
    page = view(write_cassette(tmp_path / "empty.json")).read_text(encoding="utf-8")
    assert "empty.json" in page
    assert tmp_path.name not in page


def test_a_real_flow_shows_its_steps_and_cost(view, tmp_path):
    flow = tmp_path / "flow.json"
    assert main(["ask", "Who owns the launch follow-up?", "--flow", str(flow)]) == 0
    text = Page(view(flow)).text
    assert "Credits, estimated 15–100" in text
    assert "model Calls retrieve" in text
    assert "Priya Raman owns the launch follow-up" in text


def test_an_unfinished_run_says_so_and_unknown_is_not_zero(view, write_flow):
    step = {"event": "step", "step": 1, "duration_ms": 1500, "text": "", "tools_called": ["x"]}
    call = {"event": "call", "number": 1, "tool": "x", "arguments": {}, "duration_ms": 5}
    flow = write_flow(
        {"event": "asked", "question": "Why?", "model": "m"},
        step | {"usage": {"input_tokens": 1200, "output_tokens": 34}},
        step | {"usage": {"input_tokens": None}},
        {"event": "call-retried", "number": 1, "tool": "x", "delay_seconds": 2},
        call | {"credits": {"unpriced_calls": 1}, "error": "No."},
    )
    text = Page(view(flow)).text
    assert "The run ended before it had an answer." in text
    assert "1.5 s 1,200 in, 34 out model Calls x 1.5 s not reported" in text
    assert "Call 1 was throttled; again in 2 s" in text
    assert "5 ms failed unknown" in text


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither BROWSER commands nor file modes")
def test_with_no_output_a_private_file_is_opened(tmp_path):
    opener = "import sys; open('opened', 'w').write(sys.argv[1])"
    browser = shlex.join([sys.executable, "-c", opener]) + " %s"
    environment = os.environ | {"BROWSER": browser, "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output(
        [*HARNESS, "view", "builtin:launch"], env=environment, cwd=tmp_path, text=True
    )
    page = Path(printed.strip())
    assert (tmp_path / "opened").read_text() == page.as_uri()
    assert page.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("content", "output", "cause"),
    [
        ('{"format": 1, "calls": []}', "in.json", "it is the file to be shown"),
        ('{"format": 1, "calls": []}', ".", "it is a folder"),
        ('{"flow_format": 2}', "out.html", "reads up to 1. Upgrade workiq-harness"),
        ('{"flow_format": 1}', "out.html", "not a flow that this release can read"),
        ('{"flow_format": 1,', "out.html", "the file ends early"),
        ("[]", "out.html", "neither a cassette nor a flow"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, monkeypatch, capsys, content, output, cause):
    monkeypatch.chdir(tmp_path)
    Path("in.json").write_text(content)
    assert main(["view", "in.json", "-o", output]) == 2
    assert cause in capsys.readouterr().err
    assert (os.listdir(), Path("in.json").read_text()) == (["in.json"], content)
