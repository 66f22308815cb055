"""Findings, search and the review's lists, in Chromium."""

import pytest

from support.cassettes import recording, write_cassette
from workiq_contract.errors import json_text_error
from workiq_contract.profiles import NOVEMBER, OCTOBER
from workiq_contract.results.fetch import build_fetch, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval

pytestmark = pytest.mark.slow


def structured(**members):
    return {"content": [], "structuredContent": members, "isError": False}


def test_each_finding_leads_to_its_value(show, tmp_path):
    hit = Found(title="Plan", snippet="Fine.", fields={"cc": "Ann, sam@fabrikam.com, Bo"})
    long_text = "word " * 999 + "ring +44 113 496 0101 now " + "word " * 1000
    causes = ["sam@fabrikam.com", "+44 113 496 0101", "hunter2", "c2FtQGZhYnJpa2FtLmNvbQ=="]
    page = show(
        write_cassette(
            tmp_path / "c.json",
            recording("retrieve", {}, build_retrieval(NOVEMBER, [hit])),
            recording("note", {}, structured(a=long_text, password="hunter2", b=causes[3])),
            recording("note", {"to": {"kim@fabrikam.com": 1}}, "Sent."),
            turns=[{"prompt": {"text": "Ask lee@fabrikam.com"}, "reply": {}}],
        )
    )
    marked = []
    for link in page.locator(".findings a").all():
        link.click()
        mark = page.locator(".finding:focus mark")
        assert 0 < mark.bounding_box()["y"] < page.viewport_size["height"]
        marked.append(mark.inner_text())
    assert marked == [*causes, "kim@fabrikam.com", "lee@fabrikam.com"]
    assert page.inner_text("#call-1 .card .fold[open] mark") == "sam@fabrikam.com"


def test_a_reviewer_can_read_all_that_the_file_kept(show, tmp_path):
    arguments = {"role": "Osprey", "tool": "Heron", "digest": "Wren", "top": 4217}
    calls = [recording("note", {"n": n}, structured(city=f"City {n}")) for n in range(5)]
    calls.append(recording("note", arguments, "Ok", digest="ab12", salt="pepper"))
    page = show(write_cassette(tmp_path / "c.json", *calls, instructions="Be brief."))
    for heading in ("Texts in the header", "The program's own words, ", "Fields of results"):
        page.locator(".review summary", has_text=heading).click()
    words = set(page.locator(".words li").all_inner_texts())
    assert words >= {"instructions: Be brief.", "Osprey", "Heron", "Wren", "4217"}
    page.get_by_text("Show all").click()
    cities = page.locator("tr", has_text="city").locator("li").all_inner_texts()
    assert cities == [f"City {n}" for n in range(5)]
    page.click("#call-6 > summary")
    page.get_by_text("The rest of the recording").click()
    assert '"salt": "pepper"' in page.inner_text("#call-6 pre")


def test_the_samples_of_markdown_show_what_the_hits_say(show, tmp_path):
    found = build_retrieval(OCTOBER, [Found(title="Walrus", snippet="It ships in May.")])
    page = show(write_cassette(tmp_path / "c.json", recording("retrieve", {}, found)))
    page.locator(".review summary", has_text="Fields of results").click()
    row = page.locator("tr", has=page.get_by_text("markdown", exact=True))
    sample = row.locator("li").first.inner_text()
    assert sample.startswith(("Walrus", "- **Walrus"))
    assert "It ships in May." in sample


def test_search_finds_values_and_phrases_and_marks_them(show, tmp_path):
    mail = {"body": {"contentType": "html", "content": "<p>The load <b>test</b> &amp; more</p>"}}
    page = show(
        write_cassette(
            tmp_path / "c.json",
            recording("note", {}, structured(error=None, deep={"x": "An ERROR in the load\ntest"})),
            recording("note", {}, json_text_error("It's a test of load")),
            recording("fetch", {}, build_fetch(NOVEMBER, [found_entry(mail)])),
        )
    )

    def found(words):
        page.fill("#words", words)
        return page.locator("#calls .row:not([hidden]) .number").all_inner_texts()

    assert found("load test") == ["1", "2", "3"]
    assert found('"load test"') == found("“load test") == ["1", "3"]
    assert found('"test & more"') == ["3"]
    assert found("it's") == ["2"]
    assert found("structuredContent") == found("(") == []
    assert found("error") == ["1"]
    assert page.inner_text("#call-1 .excerpt mark") == "ERROR"
    page.click("#call-1 > summary")
    assert page.inner_text("#call-1 pre mark") == "ERROR"
    assert found("") == ["1", "2", "3"]
    assert page.locator("mark, .excerpt").count() == 0
