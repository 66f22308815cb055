"""The contracts of August and of CLI 0.2, and the hint that names them."""

import json

import pytest

from support.hosts import QUESTION, harness
from support.sandbox import Tenant
from workiq_contract.profiles import FEBRUARY, NOVEMBER, nearest_profile
from workiq_contract.results.retrieve import PAYLOAD_KEY, read_retrieval
from workiq_contract.results.retrieve_builder import Found
from workiq_mock.pipeline.calls import Cancellation, IncomingCall
from workiq_mock.runs.stubs import Stubs


def stubbed(tenant, tool, arguments):
    pending = tenant.mock.answer(IncomingCall(tool, arguments))
    return json.loads(pending.work(print, Cancellation()).result)


def test_august_searches_for_each_query_and_gives_bare_hits():
    august = Tenant(profile="2026-08")
    launch, budget = august.titles(["launch date"]), august.titles(["budget"])
    both = august.titles(["launch date", " ", "budget"])
    assert both[:2] == [launch[0], budget[0]]
    payload = august.call("retrieve", query=["budget"])["structuredContent"][PAYLOAD_KEY]
    keys = set().union(*payload["retrievalHits"])
    assert keys == {"id", "webUrl", "resourceMetadata", "sensitivityLabel"}


@pytest.mark.parametrize("query", [[], [" "], None])
def test_august_needs_one_query_that_is_not_blank(query):
    failure = Tenant(profile="2026-08").failure("retrieve", query=query)
    assert "at least one non-empty string" in failure.message


def test_august_leaves_out_what_it_could_not_mark_as_protected():
    august = Tenant(profile="2026-08")
    Stubs(august.mock).retrieve("Open.", Found(title="T", snippet="Secret.", protection="blocked"))
    result = stubbed(august, "retrieve", {"query": ["x"]})
    assert [hit.passage for hit in read_retrieval(result).hits] == ["Open."]
    assert "Secret" not in str(result)


def test_february_has_two_tools_and_answers_in_json():
    february = Tenant(profile="2026-02")
    identity = february.mock.identity
    assert [tool["name"] for tool in identity.tools] == ["accept_eula", "ask_work_iq"]
    assert identity.server_info["name"] == "WorkIQ"
    february.call("accept_eula", eulaUrl="u")
    assert february.mock.log.budget.spent.unpriced_calls == 0
    (block,) = february.call("ask_work_iq", **QUESTION, agentId="ignored")["content"]
    assert json.loads(block["text"])["response"] == Tenant().ask(**QUESTION).text
    Stubs(february.mock).ask("In May.")
    (block,) = stubbed(february, "ask_work_iq", QUESTION)["content"]
    assert json.loads(block["text"])["response"] == "In May."


def test_a_short_tool_list_is_not_taken_for_february():
    assert nearest_profile(NOVEMBER.tools[:1]) is not FEBRUARY


@pytest.mark.parametrize(
    ("profile", "tool", "arguments", "fitting"),
    [
        ("2026-11", "search_paths", {"filter": "mail"}, "2026-10 or 2026-08"),
        ("2026-11", "retrieve", {"query": ["launch"]}, "2026-08"),
        ("2026-11", "ask_work_iq", QUESTION, "2026-02"),
        ("2026-08", "retrieve", {"query": "launch"}, "2026-11 or 2026-10"),
        ("2026-10", "discover", {"intent": "mail"}, "2026-11"),
        ("2026-11", "retrieve", {"query": " "}, None),
        ("2026-11", "search_paths", {"query": 1, "filter": "mail"}, None),
        ("2026-11", "no_such_tool", {}, None),
    ],
)
def test_stderr_names_the_profiles_that_take_a_call_once(capsys, profile, tool, arguments, fitting):
    mock = Tenant(profile=profile).mock
    for _ in range(2):
        assert not mock.answer(IncomingCall(tool, arguments)).has_succeeded
    named = [line.partition("It fits profile ")[2] for line in capsys.readouterr().err.splitlines()]
    assert named == ([f"{fitting}."] if fitting else [])
    assert mock.log.problems == []


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["2026-02", "2026-08"])
def test_the_agent_answers_with_sources(profile):
    ended = harness("ask", QUESTION["question"], "--profile", profile, "--model", "offline")
    assert ended.returncode == 0, ended.stderr
    assert "https://" in ended.stdout
