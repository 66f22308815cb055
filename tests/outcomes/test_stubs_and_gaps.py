"""Stubs of single paths, misspelt stubs, and calls that the sandbox lacks."""

import pytest

from support.cassettes import recording, write_cassette
from support.outcomes import WEEK, Agent, mill
from workiq_contract.errors import read_failure
from workiq_contract.profiles import NEWEST
from workiq_contract.results.fetch import build_fetch, found_entry, read_fetch
from workiq_harness import BadInput
from workiq_harness.testing import CassetteMiss, WorkIQ
from workiq_mock.runs.run import Run


def fetched(run, *paths):
    return [page.data for page in read_fetch(Agent(run).call("fetch", entityUrls=paths)).pages]


def test_a_stub_answers_its_path_among_others(run):
    run.stub.fetch("/me/messages", [])
    run.stub.fetch("/me/messages/1/mentions", [{"id": "1"}])  # which the sandbox lacks
    messages, me, lists = fetched(run, "/me/messages?$top=1", "/me", "/me/messages/1/mentions")
    assert (messages, me["givenName"], lists) == ({"value": []}, "Ada", {"value": [{"id": "1"}]})
    assert ([call.answered_by for call in run.calls], run.problems()) == (["stub"], [])
    assert run.credits.high == 0.1


@pytest.mark.parametrize("recorded", [["/me"], ["/me/messages", "/me"]])
def test_the_other_paths_may_be_recorded_alone_or_in_the_whole_call(tmp_path, recorded):
    result = build_fetch(NEWEST, [found_entry({"at": path}) for path in recorded])
    cassette = write_cassette(
        tmp_path / "c.json", recording("fetch", {"entityUrls": recorded}, result)
    )
    run = Run(cassette, require_all_played=True).start()
    run.stub.fetch("/me/messages", [])
    assert fetched(run, "/me/messages", "/me") == [{"value": []}, {"at": "/me"}]
    assert run.problems() == []
    Agent(run).call("fetch", entityUrls=["/me/messages", "/me/events"])
    (miss,) = run.problems()
    assert 'fetch(entityUrls=["/me/events"])' in miss


@pytest.mark.parametrize(
    ("stubbed", "asked"),
    [
        ("/me/calendarView", WEEK),
        ("/me/calendarView", "me/calendarview/"),
        (
            "/me/reminderView",
            "/me/reminderView(startDateTime='2026-07-07',endDateTime='2026-07-08')",
        ),
        ("/me/messages/delta()", "/me/messages/delta"),
        ("https://graph.microsoft.com/v1.0/users/Ben@mill.example", "/users('ben%40mill.example')"),
        ("/me/events?$top=1&$select=id", "/me/events?%24select=id&$top=1"),
    ],
)
def test_a_stub_answers_through_either_tool_in_any_spelling(run, ada, stubbed, asked):
    run.stub.fetch(stubbed, {"stubbed": True})
    through_function = ada.call("call_function", functionUrl=asked)["structuredContent"]
    assert [through_function["data"]] == fetched(run, asked) == [{"stubbed": True}]


def test_the_closest_stub_answers_and_an_id_keeps_its_case(run):
    run.stub.fetch("/me/messages/Ab1?$select=id", {"stub": "exact"})
    run.stub.fetch("/me/messages/Ab1", {"stub": "any"})
    paths = "/me/messages/Ab1?$select=id", "/me/messages/Ab1?$select=body", "/me/messages/ab1"
    assert fetched(run, *paths) == [{"stub": "exact"}, {"stub": "any"}, None]


def test_a_misspelt_stub_is_refused_with_the_nearest_name(run):
    with pytest.raises(BadInput, match=r"'retreive' to stub. The nearest is 'retrieve'"):
        run.stub("retreive", "Nothing")
    with pytest.raises(BadInput, match=r"no argument 'querry' to stub. The nearest is 'query'"):
        run.stub.retrieve(when={"querry": "rye"})
    with pytest.raises(BadInput, match="There are: accept_eula, ask"):
        run.stub("xyz", "Nothing")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("fetch", {"entityUrls": ["/me", "/me/messages/1/mentions"]}),
        ("call_function", {"functionUrl": "/me/messages/1/mentions"}),
        ("fetch_blob", {"path": "/me/messages/1/mentions"}),
        ("create_entity", {"parentUrl": "/me/messages/1/mentions", "jsonBody": {}}),
        ("get_schema", {"path": "/me/messages/1/mentions", "operationType": "fetch"}),
        ("ask", {"question": "What is on today?", "timeZone": "me/messages/1/mentions"}),
    ],
)
def test_what_the_sandbox_lacks_is_a_problem_unless_misses_are_allowed(tool, arguments):
    strict, lenient = mill(), mill(allow_misses=True)
    assert Agent(strict).call(tool, **arguments) == Agent(lenient).call(tool, **arguments)
    (problem,) = strict.problems()
    assert f"The sandbox cannot answer this call to `{tool}`" in problem
    assert "me/messages/1/mentions" in problem
    assert lenient.problems() == []


def test_the_agents_own_mistake_is_no_problem_of_the_mocks(run, ada):
    assert read_failure(ada.call("fetch", entityUrls=["/me/messages/none"])).status in (400, 404)
    assert read_failure(ada.call("do_action", actionUrl="/me/sendMail", jsonBody="[")).status == 400
    assert run.problems() == []


def test_it_fails_the_test_though_the_agent_goes_on():
    with pytest.raises(CassetteMiss, match="no path /me/messages/1/mentions"), WorkIQ() as workiq:
        Agent(workiq).call("fetch", entityUrls=["/me/messages/1/mentions"])


@pytest.mark.slow
def test_it_fails_a_program_that_asked_through_the_cli(harness):
    outcome = harness("exec", "--", "workiq", "fetch", "-u", "/me/onenote/notebooks")
    assert outcome.status == 1
    assert "The sandbox cannot answer this call to `fetch`" in outcome.err
