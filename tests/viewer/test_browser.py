"""The page in headless Chromium. These need `chromium` on PATH and the `browser` extra."""

import subprocess

import pytest

from support.cassettes import recording, write_cassette
from support.servers import HARNESS
from workiq_contract.errors import plain_error
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.retrieve_builder import Found, build_retrieval

pytestmark = pytest.mark.slow

SHOWN_CALLS = "#calls .row:not([hidden])"


@pytest.fixture
def chat(tmp_path):
    """In a process of its own, since Playwright holds this thread's event loop."""
    questions = "Who owns the launch follow-up?\nWhat did Sarah say about the launch date?\n"
    command = [*HARNESS, "chat", "--flow", tmp_path / "flow.json"]
    subprocess.run(command, input=questions, text=True, check=True, capture_output=True)
    return tmp_path / "flow.json"


def open_everything(page):
    while page.locator("details:not([open])").count():
        page.locator("details:not([open]) > summary").first.click()
        page.evaluate("new Promise(requestAnimationFrame)")


def test_hostile_text_stays_text(show, hostile_file):
    page = show(hostile_file)
    open_everything(page)
    assert page.title() == "hostile.json · workiq-harness"
    assert page.locator("main :is(img, iframe, script)").count() == 0
    links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    outward = {link for link in links if not link.startswith("#")}
    assert outward == {"https://a.example/", "https://a.example/p.png"}
    text = page.locator(".card").first.inner_text()
    assert "<img src=x onerror=" in text
    assert "[a](javascript:alert(1))" in text
    assert "[image: pixel]" in page.locator("main").inner_text()
    assert "\u202e" not in page.locator("main").inner_text()


def test_a_citation_leads_to_its_hit_and_on_to_its_call_by_keyboard(show, chat):
    page = show(chat)
    assert page.locator(".question").count() == 2
    page.locator("#q2 .answer a.citation").first.press("Enter")
    card = page.locator("#q2 .card:target:focus")
    assert "Kestrel launch date" in card.inner_text()
    assert card.locator(".label").inner_text() == "Confidential"

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    row = page.locator("#q2 .row[open]")
    assert row.locator("summary:focus .name").inner_text() == "retrieve"
    row.get_by_text("Result", exact=True).press("Enter")
    assert '"stoppedReason": "completed"' in row.locator("pre").inner_text()


def test_an_answer_of_ask_cites_its_references(show):
    page = show("builtin:launch")
    page.click("#call-8 > summary")
    page.locator("#call-8 a.citation").first.click()
    assert "decision log.docx" in page.locator(".card:target").inner_text()


def test_markdown_is_rendered(show, tmp_path, snapshot):
    text = (
        "# Plan\n**Bold *and* more**, `a*b`, snake_case_name, \\*plain\\*, https://a.example/x.\n\n"
        "- one\n  - inner\n- two\n\n3. third\n\n> quoted\n\n---\n"
        "| a | b |\n|---|---|\n| 1 | [^h9] |\n\n```\n<b>*raw*</b>\n```"
    )
    page = show(write_cassette(tmp_path / "c.json", recording("note", {}, text)))
    page.click("#call-1 > summary")
    assert page.locator(".markdown").inner_html().replace("><", ">\n<") == snapshot


def test_markdown_that_is_built_to_be_slow_is_shown(show, tmp_path):
    pieces = ["[", "[a](", "**a", "> ", "- ", "_a ", "|-", "http://"]
    calls = [recording("note", {}, "x\n" + piece * 20_000) for piece in pieces]
    page = show(write_cassette(tmp_path / "c.json", *calls))
    for number in range(1, len(calls) + 1):
        page.click(f"#call-{number} > summary")
        assert len(page.locator(f"#call-{number} .markdown").text_content()) > 5_000


def test_withheld_text_is_not_shown_as_a_hit(show, tmp_path):
    result = build_retrieval(NOVEMBER, [Found(title="Pay", snippet="Osprey", protection="blocked")])
    page = show(write_cassette(tmp_path / "c.json", recording("retrieve", {}, result)))
    page.click("#call-1 > summary")
    text = page.locator(".card").inner_text()
    assert "withheld" in text
    assert "Osprey" not in text


def test_a_payload_keeps_every_digit(show, tmp_path):
    result = {"content": [], "structuredContent": {"id": 2**63 - 1}}
    page = show(write_cassette(tmp_path / "c.json", recording("look", {}, result)))
    page.click("#call-1 > summary")
    assert str(2**63 - 1) in page.locator("pre").inner_text()


def test_ten_thousand_calls_are_paged_searched_and_linked(show, tmp_path):
    calls = [recording("ask", {"question": f"q{n}"}, f"Answer {n}.") for n in range(1, 9_999)]
    calls.append(recording("fetch", {}, plain_error('No <b>"Ünï"</b> (here)')))
    calls.append(recording("ask", {}, "Write to sam@fabrikam.com"))
    page = show(write_cassette(tmp_path / "c.json", *calls))
    assert (page.locator(SHOWN_CALLS).count(), page.locator(".body").count()) == (100, 0)

    page.get_by_text("Show more").press("Enter")
    assert page.locator(SHOWN_CALLS).count() == 200
    assert page.locator("#call-101 > summary:focus").count() == 1

    page.click(".findings a")
    assert "sam@fabrikam.com" in page.locator("#call-10000 .body").inner_text()

    page.keyboard.press("/")
    page.keyboard.insert_text('<B>"ünï" (here')
    assert page.locator(SHOWN_CALLS).get_attribute("id") == "call-9999"
    page.fill("#words", "answer 777.")
    assert page.inner_text("#count") == "10 of 10,000 calls"
    page.fill("#words", "")
    page.check("#failed")
    assert page.inner_text("#count") == "1 of 10,000 calls"
    page.select_option("#tool", "ask")
    assert page.is_visible("#none")


def test_both_kinds_of_page_fit_a_phone_and_follow_the_colour_scheme(show, chat):
    for source in (chat, "builtin:launch"):
        page = show(source)
        page.set_viewport_size({"width": 360, "height": 700})
        page.locator(".row.call > summary").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
