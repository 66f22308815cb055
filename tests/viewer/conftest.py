import json
import shutil
import subprocess

import pytest

from support.cassettes import recording, write_cassette
from support.servers import HARNESS
from workiq_contract.citations import Label
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_harness.cli import main

HOSTILE = (
    "</script><!--<script>document.title='owned'</script>"
    "<img src=x onerror=\"document.title='owned'\"> '\"><iframe src=x></iframe> {{ 7 * 7 }} \u202e"
)
HOSTILE_MARKDOWN = (
    f"{HOSTILE} [a](javascript:alert(1)) [b](JaVaScRiPt:alert(1)) [c](data:text/html,x) "
    "[d](file:///x) [e](//a.example) ![pixel](https://a.example/p.png) [fine](https://a.example/)"
)


@pytest.fixture
def view(tmp_path):
    """Writes the page of a file, and gives its path."""

    def write(source):
        page = tmp_path / "page.html"
        assert main(["view", str(source), "-o", str(page)]) == 0
        return page

    return write


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, view):
    """Opens a file's page. The test fails on any request, error or breach of the policy."""
    page, troubles = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.route("http*://**", lambda route: route.abort())
    page.on("request", lambda sent: sent.url.endswith("page.html") or troubles.append(sent.url))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))

    def open_page(source):
        page.goto(view(source).as_uri())
        return page

    yield open_page
    page.close()
    assert troubles == []


@pytest.fixture
def flow_of(tmp_path):
    """Asks a question with these options. Playwright holds this process's event loop."""

    def ask(*options):
        path = tmp_path / "flow.json"
        argv = [*HARNESS, "ask", "Who owns it?", *options, "--flow", path]
        subprocess.run(argv, check=False, capture_output=True)
        return path

    return ask


@pytest.fixture
def write_flow(tmp_path):
    def write(*events):
        flow = {"flow_format": 1, "target": "a server", "privacy": "scrubbed", "events": events}
        path = tmp_path / "flow.json"
        path.write_text(json.dumps(flow), encoding="utf-8")
        return path

    return write


@pytest.fixture(params=["cassette", "flow"])
def hostile_file(request, tmp_path):
    """A file with markup in every field that somebody else can write."""
    label = Label(display_name=HOSTILE, tooltip=HOSTILE, color="red;background:url(x)")
    url = "javascript:alert(1)"
    hit = Found(title=HOSTILE, snippet=HOSTILE_MARKDOWN, web_url=url, label=label)
    result = build_retrieval(NOVEMBER, [hit])
    body = {"contentType": "html", "content": f'{HOSTILE}<a href="{url}" style="color:red">a</a>'}
    mail = {"subject": HOSTILE, "from": HOSTILE, "webLink": url, "body": body}
    fetched = build_fetch(NOVEMBER, [found_entry(mail), failed_entry(404, HOSTILE)])
    path = tmp_path / "hostile.json"
    if request.param == "cassette":
        return write_cassette(
            path,
            recording("retrieve", {"query": HOSTILE, HOSTILE: HOSTILE}, result),
            recording(HOSTILE, {}, HOSTILE_MARKDOWN),
            recording("fetch", {"entityUrls": [HOSTILE, HOSTILE]}, fetched),
            {"tool": "ask", "error": {"code": 1, "message": HOSTILE}},
            description=HOSTILE,
            evidence={"grade": "UNCONFIRMED", "note": HOSTILE},
            turns=[{"prompt": {"text": HOSTILE}, "reply": {"text": HOSTILE}}],
        )
    source = {"id": "h1", "title": HOSTILE, "url": url, "label": {"displayName": HOSTILE}}
    call = {"event": "call", "number": 1, "arguments": {"query": HOSTILE}, "duration_ms": 1}
    call |= {"credits": {}, "passages": [source | {"text": HOSTILE_MARKDOWN}]}
    events = [
        {"event": "asked", "question": HOSTILE, "model": HOSTILE},
        call | {"tool": "retrieve", "result": result},
        call | {"tool": "fetch", "result": fetched},
        call | {"tool": HOSTILE, "error": HOSTILE, "advice": HOSTILE},
        {"event": "plan", "plan": [{"step": HOSTILE_MARKDOWN}]},
        {"event": "answer", "text": HOSTILE_MARKDOWN, "citations": [source | {"number": 1}]}
        | {"unresolved": [HOSTILE], "label": source["label"], "error": HOSTILE}
        | {"credits": {}, "usage": {}},
    ]
    flow = {"flow_format": 1, "target": HOSTILE, "privacy": None, "events": events}
    path.write_text(json.dumps(flow), encoding="utf-8")
    return path
