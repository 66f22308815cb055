"""A flow of a replayed run holds nothing that its scrubbed cassette leaves out."""

import shutil
from pathlib import Path

import pytest

from support.recording import record, stored_calls, tenant
from workiq_contract.profiles import NEWEST
from workiq_contract.results.fetch import build_fetch, found_entry
from workiq_contract.results.retrieve_builder import build_retrieval
from workiq_harness.agent.flow import load_flow

QUESTION = "What did Sarah Chen tell ola@contoso.com?"
WITH_TURNS = Path(__file__).parents[1] / "compatibility" / "format-1" / "cassette.json"


@pytest.fixture
def cassette(tmp_path):
    sarah = {"from": {"emailAddress": {"name": "Sarah Chen", "address": "schen@contoso.com"}}}
    real = tenant(build_fetch(NEWEST, [found_entry(sarah)]), build_retrieval(NEWEST, []))
    with record(path := tmp_path / "c.json", real) as call:
        call("fetch", entityUrls=["/me/messages/1"])
        call("retrieve", query=QUESTION)
    return path


@pytest.fixture
def flow_of(harness, tmp_path):
    def flow_of(question, cassette):
        harness("ask", question, "--cassette", cassette, "--flow", path := tmp_path / "flow.json")
        return load_flow(path).events[0].question, path.read_text(encoding="utf-8")

    return flow_of


def test_a_recorded_question_has_its_stored_form(flow_of, cassette):
    question, whole = flow_of(QUESTION, cassette)
    assert question == stored_calls(cassette)[1]["arguments"]["query"]
    assert "Sarah" not in whole
    assert "contoso" not in whole


def test_a_question_that_misses_is_masked(flow_of, cassette):
    question, whole = flow_of("Who is kari@contoso.com?", cassette)
    assert (question, "contoso" in whole) == ("Who is <address>?", False)


def test_a_question_that_only_a_turn_holds_has_its_stored_form(flow_of, tmp_path):
    question, whole = flow_of("When, ola@contoso.com?", shutil.copy(WITH_TURNS, tmp_path))
    assert (question.endswith(".example?"), "contoso" in whole) == (True, False)
