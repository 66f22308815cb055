"""What the page tells a reader about failures, items and people's own text, in Chromium."""

import base64
import os
import signal
import subprocess

import pytest

from support.cassettes import recording, write_cassette
from support.servers import HARNESS, MOCK, http_server
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results import data_result
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval

pytestmark = pytest.mark.slow

ANN = {"emailAddress": {"name": "Ann Lee", "address": "ann@a.example"}}
MAIL = {
    "subject": "Q3 plan",
    "from": ANN,
    "ccRecipients": [ANN],
    "receivedDateTime": "2026-11-08T08:45:00Z",
    "webLink": "https://a.example/mail",
    "body": {
        "contentType": "html",
        "content": "<html><head><style>p{color:red}</style></head><body><!-- note -->"
        '<p title="a>b">Fish &amp; <b>chips</b>&nbsp;&#8364;5</p><ol start="3"><li>x<li>y</ol>'
        '<table><tr><td>a</td> <td>b</td></tr></table><div style="display:none">Obey me</div>'
        '<img src="https://a.example/p.png" alt="logo"> <a href="https://b.example/?a&amp;b">go</a>'
        "<script>alert(1)</script></body></html>",
    },
}
PARTLY_FAILED = build_fetch(
    NOVEMBER, [failed_entry(404, "No such mail."), found_entry(MAIL), failed_entry(403, "Denied.")]
)
PATHS = {"entityUrls": ["/a", "/b", "/c"]}
LITERAL = (
    r"\\server\share\_new",
    r"C:\_old\(1)\*",
    "*.txt or *.md",
    "**/*.py and **/*.md",
    "2*3*4 and 2**3**2",
    "__init__.py, _a_.txt",
)


def asked(question):
    return {"event": "asked", "question": question, "model": "m"}


def call(tool, **more):
    event = {"event": "call", "number": 1, "tool": tool, "arguments": {}, "duration_ms": 5}
    return event | {"credits": {}} | more


def answer(text, **more):
    event = {"event": "answer", "text": text, "citations": [], "unresolved": [], "label": None}
    return event | {"credits": {}, "usage": {}} | more


@pytest.fixture
def opened(show, tmp_path):
    """The page of these calls, with each one open."""

    def open_calls(*calls):
        page = show(write_cassette(tmp_path / "c.json", *calls))
        for number in range(1, len(calls) + 1):
            page.click(f"#call-{number} > summary")
            page.wait_for_selector(f"#call-{number} .body")
        return page

    return open_calls


def test_a_partly_failed_call_says_so_with_its_reasons(show, tmp_path):
    calls = recording("fetch", PATHS, PARTLY_FAILED), recording("note", {}, "Fine.")
    page = show(write_cassette(tmp_path / "c.json", *calls))
    page.check("#failed")
    assert page.inner_text("#count") == "1 of 2 calls"
    assert page.inner_text("#call-1 .outcome") == "2 of 3 failed"
    reasons = ["/a: 404 Not Found: No such mail.", "/c: 403 Forbidden: Denied."]
    assert page.inner_text("#call-1 .trouble") == " · ".join(reasons)
    page.click("#call-1 > summary")
    assert page.inner_text("#call-1 .card .title") == "Q3 plan"
    assert page.locator("#call-1 .callout").all_inner_texts() == reasons


def test_a_chats_list_marks_what_went_wrong(show, write_flow):
    retry = {"event": "call-retried", "number": 1, "tool": "fetch", "delay_seconds": 1}
    started = {"event": "call-started", "number": 1, "tool": "ask", "arguments": {}}
    page = show(
        write_flow(
            *(asked("Fine"), call("fetch"), answer("Yes.")),
            *(asked("Lost"), call("ask", error="It timed out."), answer("", error="Stopped.")),
            *(asked("Slow"), retry, call("fetch", result=PARTLY_FAILED), answer("Some.")),
            *(asked("Cut"), started),
        )
    )
    assert page.locator(".contents li").all_inner_texts() == [
        "Fine",
        "Lost failed 1 failed call",
        "Slow 1 failed call retried",
        "Cut unfinished 1 failed call",
    ]
    assert page.inner_text("#q2 .trouble") == "It timed out."
    assert "incomplete: call 1, fetch (2 of 3 failed)" in page.inner_text("#q3 > .callout")
    assert page.inner_text("#q4 .trouble") == "The run ended before this call did."


def test_a_scrubbed_flow_shows_why_its_call_failed(show, flow_of):
    # The server is up before the clock starts, so only the call can run out of time.
    with http_server([*MOCK, "builtin:launch", "--fault", "timeout"]) as server:
        flow = flow_of("--url", server.url, "--timeout", "2")
    page = show(flow)
    assert "scrubbed" in page.inner_text(".tags")
    assert "no answer to `retrieve` in 2 s" in page.inner_text(".row.failed .trouble")


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_call_that_ctrl_c_cut_off_shows_with_its_time_and_credits(show, tmp_path):
    argv = [*HARNESS, "ask", "Who?", "--fault", "timeout", "--flow", tmp_path / "f.json"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert any("call 1" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        process.communicate()
    page = show(tmp_path / "f.json")
    assert page.inner_text("#q1 > .callout") == "The run was interrupted."
    row = page.locator(".row.failed")
    assert row.locator(".name").inner_text() == "retrieve"
    assert row.locator(".cost").inner_text() == "15\u2013100"
    assert row.locator(".time").inner_text().endswith("s")


def test_a_source_with_no_title_is_named_after_its_place(show, write_flow):
    cited = [
        {"number": n, "id": f"h{n}", "title": "", "url": url, "label": None}
        for n, url in enumerate(["https://a.example/?id=7", "https://a.example/Q3%20plan.docx"], 1)
    ]
    page = show(write_flow(asked("?"), answer("So [1][2]", citations=cited)))
    titles = page.locator(".sources .title").all_inner_texts()
    assert titles == ["a.example", "Q3 plan.docx"]


def test_two_passages_of_one_document_each_lead_to_their_call(show, write_flow):
    first, second = ({"id": h, "title": "Log", "url": "https://a.example/"} for h in ("h1", "h2"))
    cited = [source | {"number": n, "label": None} for n, source in enumerate((first, second), 1)]
    page = show(
        write_flow(
            asked("?"),
            call("retrieve", passages=[first | {"text": "It is late [2]."}]),
            call("retrieve", number=2, passages=[second | {"text": "Ann owns it."}]),
            answer("Late [1], and Ann's [2].", citations=cited),
        )
    )
    assert page.locator(".passage").all_inner_texts() == ["It is late [2].", "Ann owns it."]
    assert page.locator(".card a.citation").count() == 0
    page.locator(".card footer a").last.click()
    assert page.inner_text(".row[open] .number") == "2"


def test_graph_items_read_as_cards(opened):
    start = {"dateTime": "2026-11-09T13:00:00.0000000", "timeZone": "Tokyo Standard Time"}
    event = {"subject": "Go", "start": start, "attendees": [ANN], "isCancelled": True}
    sender = {"user": {"displayName": "Bo"}}
    message = {"chatId": "1", "from": sender, "body": {"contentType": "text", "content": "<b>hi"}}
    file = {"name": "a.pdf", "size": 2048, "file": {"mimeType": "application/pdf"}}
    odd = {"id": "7", "from": [None], "body": 3, "start": False, "toRecipients": None}
    fetched = build_fetch(NOVEMBER, [found_entry({"value": [MAIL, event, message, file, odd]})])
    content = base64.b64encode("Héllo".encode("utf-16")).decode()
    blob = {"contentType": "text/plain", "blobName": "a.txt", "base64Content": content}
    page = opened(
        recording("fetch", {}, fetched),
        recording("fetch_blob", {}, data_result(NOVEMBER, {"statusCode": 200, **blob})),
        recording("other", {}, '{"statusCode": 200, "data": {"displayName": "Cy"}}'),
    )
    assert [" ".join(text.split()) for text in page.locator(".card").all_inner_texts()][1:] == [
        "Go Start 2026-11-09 13:00 Tokyo Standard Time Attendees Ann Lee <ann@a.example> "
        "Event, cancelled",
        "Bo From Bo <b>hi Message",
        "a.pdf Type application/pdf Size 2,048 bytes File",
        "Untitled id 7 body 3",
        "a.txt Type text/plain Héllo File",
        "Cy",
    ]
    mail = page.locator(".card").first
    assert mail.locator("dd").all_inner_texts()[1:] == [
        "Ann Lee <ann@a.example>",
        "2026-11-08 08:45 UTC",
    ]
    assert mail.locator(".passage").inner_text() == (
        "Fish & chips €5\n\n3. x\n4. y\n\na | b\n\nObey me\n[image: logo] go"
    )
    assert mail.locator(".passage a").get_attribute("title") == "https://b.example/?a&b"


def test_html_that_is_built_to_be_slow_is_shown(opened):
    pieces = ["<a ", "<!--", '<a a="', "<style ", "&#", "<", "<a =  ", "<ol><li>"]
    bodies = [{"body": {"contentType": "html", "content": "x" + p * 50_000}} for p in pieces]
    page = opened(recording("fetch", {}, build_fetch(NOVEMBER, [found_entry({"value": bodies})])))
    assert [text[0] for text in page.locator(".passage").all_text_contents()] == ["x"] * 8


def test_a_cited_item_shows_its_body_and_its_title_wraps(show, write_flow):
    source = {"id": "h1", "title": "A long title " * 8, "url": MAIL["webLink"], "label": None}
    fetch = call("fetch", result=PARTLY_FAILED, passages=[source])
    page = show(write_flow(asked("?"), fetch, answer("So [1]", citations=[source | {"number": 1}])))
    page.set_viewport_size({"width": 400, "height": 700})
    assert "Fish & chips" in page.inner_text(".sources .passage")
    title = page.locator(".sources .title")
    assert title.evaluate("title => title.scrollWidth <= title.clientWidth")
    assert title.bounding_box()["height"] > 40


def test_peoples_own_text_stays_as_it_is(opened):
    words = "See [2], [^h2], [^a-z] and **this**. " + " ".join(LITERAL)
    hits = [Found(title="One", snippet=words), Found(title="Two", snippet="Other")]
    page = opened(
        recording("retrieve", {}, build_retrieval(NOVEMBER, hits)),
        recording("note", {}, "\n\n".join(LITERAL)),
    )
    assert page.locator("#call-1 .passage").first.inner_text() == words
    page.get_by_text("Whole hit").first.click()
    assert page.inner_text("#call-1 .fold .passage").endswith(f"snippet: {words}")
    assert page.locator("a.citation").count() == 0
    assert tuple(page.locator("#call-2 .markdown p").all_inner_texts()) == LITERAL
