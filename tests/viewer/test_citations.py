"""From a real chat to its page: each citation leads to its own passage and call."""

import subprocess

import pytest

from support.cassettes import recording, write_cassette
from support.model import scripted_model
from support.servers import HARNESS
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.fetch import build_fetch, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval

pytestmark = pytest.mark.slow


def test_two_passages_of_one_document_each_lead_to_their_own_call(show, tmp_path):
    calls = []
    for query, snippet in [("date", "It ships in May."), ("owner", "Ola owns it.")]:
        found = Found(title="Plan", snippet=snippet, web_url="https://a.example/plan")
        calls.append(recording("retrieve", {"query": query}, build_retrieval(NOVEMBER, [found])))
    cassette, flow = write_cassette(tmp_path / "c.json", *calls), tmp_path / "f.json"
    date, owner = ([("retrieve", call["arguments"])] for call in calls)
    with scripted_model(date, "May [^h1].", owner, "Ola [^h2], for May [^h1].") as model:
        argv = [*HARNESS, "chat", "--cassette", cassette, "--flow", flow, *model.options]
        subprocess.run(argv, input=b"When?\nWho?\n", capture_output=True, check=True)
    page = show(flow)
    sources = page.locator("#q2 .sources")
    assert sources.locator(".passage").all_inner_texts() == ["Ola owns it.", "It ships in May."]
    origins = sources.locator("footer a").all()
    assert [(link.inner_text(), link.get_attribute("href")) for link in origins] == [
        ("call 1, retrieve", "#q2-2"),
        ("question 1, call 1, retrieve", "#q1-2"),
    ]


def test_an_index_in_an_answer_is_no_link(show, flow_of):
    search = [("retrieve", {"query": "What did Sarah say about the launch date?"})]
    with scripted_model(search, "May[^h1], `b[1]`, items[2], a[1][2], June[^h2]") as model:
        flow = flow_of("--cassette", "builtin:launch", *model.options)
    answer = show(flow).locator(".answer .markdown")
    assert answer.inner_text() == "May1, b[1], items[2], a[1][2], June2"
    assert answer.locator("a.citation").all_inner_texts() == ["1", "2"]


def test_a_mail_that_came_with_no_link_is_cited_as_its_card(show, flow_of, tmp_path):
    mails = [{"subject": "Go", "from": name, "bodyPreview": "In May."} for name in ("Ann", "Bo")]
    paths, result = {"entityUrls": ["/a"]}, build_fetch(NOVEMBER, [found_entry({"value": mails})])
    cassette = write_cassette(tmp_path / "c.json", recording("fetch", paths, result))
    with scripted_model([("fetch", paths)], "May [^i2].") as model:
        flow = flow_of("--cassette", cassette, *model.options)
    card = show(flow).inner_text(".sources .card")
    assert " ".join(card.split()) == "1 Go From Bo In May. call 1, fetch"
