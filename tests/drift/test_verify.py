import json
import shlex
import sys
from pathlib import Path

import pytest

from support.cassettes import recording
from support.sandbox import NOW, Tenant
from support.servers import MOCK
from workiq_contract import errors
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry, read_fetch

LAUNCH = "builtin:launch-2026-11"
NO_ID = "it needs an id that no fresh reply has given"


def fetched(path, data):
    return recording("fetch", {"entityUrls": [path]}, build_fetch(NOVEMBER, [found_entry(data)]))


@pytest.fixture
def fresh(launch):
    """A bundled cassette's calls, as the sandbox answers them now."""

    def answered(name=LAUNCH):
        cassette = launch(name)
        tenant = Tenant(profile=cassette["profile"])
        for call in cassette["calls"]:
            call["result"] = tenant.call(call["tool"], **call["arguments"])
        return cassette

    return answered


def sent(run):
    return [line.split()[-1] for line in run.err.splitlines() if line.startswith("· call")]


@pytest.mark.parametrize("user", ["alex", "sarah"])
def test_ids_are_followed_with_no_key_and_in_another_mailbox(harness, fresh, scrubbed, user):
    run = harness("verify", scrubbed(fresh()), "--user", user, "--json")
    assert (run.status, run.changes, run.skipped) == (0, [], {})
    assert run.report["compared"] == 16


def test_paths_that_a_program_built_from_ids_and_tokens_are_followed(harness, scrubbed):
    tenant, calls = Tenant(), []

    def get(path):
        calls.append(fetched(path, tenant.get(path)))
        return tenant.get(path)

    chats = get("/me/chats?$top=1")
    get(f"/chats/{chats['value'][0]['id']}/messages?$top=2")
    get(f"/users/{get('/me/manager')['mail']}/directReports")
    cassette = scrubbed({"calls": calls})
    token = read_fetch(cassette["calls"][0]["result"]).pages[0].next_path.rpartition("=")[2]
    next_page = f"/me/chats?$select=id&$top=1&$skiptoken={token}"
    cassette["calls"].append(fetched(next_page, {"value": []}))

    run = harness("verify", cassette, "--now", NOW, "--json")
    assert (run.status, run.changes, run.skipped) == (0, [], {})


def test_nothing_invented_is_sent(harness):
    name, subject = "Beladwael Ashaberbury", "Deqzefegehej"
    calls = [
        recording("ask", {"question": f"What did {name} say?"}, "Nothing."),
        fetched(f"/users?$filter=displayName eq '{name}'", {"value": []}),
        fetched(f'/me/messages?$search="{subject}"', {"value": []}),
    ]
    server = {"calls": [recording("ask", {"question": "What did say?"}, "Nothing.")]}
    run = harness("verify", {"calls": calls}, "--cassette", server, "--json")
    assert (run.status, sent(run), list(run.skipped)) == (0, ["ask"], [2, 3])


def test_an_id_that_cannot_be_followed_is_skipped_and_not_sent(harness):
    calls = [
        fetched('/me/messages?$search="zzzz"', {"value": [{"id": "onlyletters"}]}),
        fetched("/me/messages/onlyletters", {"id": "onlyletters"}),
        fetched("/me/messages/AAMk123", {"id": "AAMk123"}),
        fetched("/me/chats?$skiptoken=abc", {"value": []}),
        recording("ask", {"question": "Why?", "conversationId": "0123abcd"}, "Because."),
    ]
    run = harness("verify", {"calls": calls}, "--json")
    assert run.skipped == dict.fromkeys([2, 3, 4, 5], NO_ID)
    assert (run.status, sent(run)) == (0, ["fetch"])


def test_an_id_that_leads_to_no_item_is_no_drift(harness):
    def mailbox(mail_id, entry):
        one = {"entityUrls": [f"/me/messages/{mail_id}"]}
        listed = fetched("/me/messages", {"value": [{"id": mail_id}]})
        return {"calls": [listed, recording("fetch", one, build_fetch(NOVEMBER, [entry]))]}

    old, new = mailbox("A1", found_entry({"id": "A1"})), mailbox("B2", failed_entry(404, "gone"))
    run = harness("verify", old, "--cassette", new, "--json")
    assert (run.status, run.changes) == (0, [])
    assert run.skipped == {2: "the id that was followed leads to no item"}


def test_a_changed_service_is_reported_as_diff_reports_it(harness, fresh):
    october = fresh("builtin:launch")
    run = harness("verify", october, "--json")
    between_cassettes = harness("diff", october, fresh(), "--json")
    assert (run.status, run.skipped) == (1, {})
    assert set(run.changes) - set(between_cassettes.changes) == {"breaking search_paths now fails"}
    assert "breaking retrieve result retrievalHits is gone" in run.changes


def test_tools_only_sends_no_call(harness):
    run = harness("verify", "builtin:launch", "--tools-only", "--fault", "timeout", "--json")
    assert (run.status, run.report["compared"], sent(run)) == (1, 0, [])
    assert "breaking search_paths argument filter is gone" in run.changes
    assert harness("verify", LAUNCH, "--tools-only").status == 0


def test_the_cost_comes_first_and_a_live_run_stops_at_500_credits(harness):
    run = harness("verify", LAUNCH, "--command", shlex.join(MOCK))
    estimate = "Up to 16 calls: an estimated 135.7-900.7 credits. The limit is 500."
    assert run.err.splitlines()[0] == estimate
    assert (run.status, sent(run)) == (1, ["retrieve"] * 5)
    assert "Incomplete" in run.out
    assert "No drift" not in run.out


def test_a_low_limit_still_lets_the_cheap_calls_through(harness, fresh):
    run = harness("verify", fresh(), "--max-credits", "1", "--json")
    assert sent(run) == ["fetch"] * 3 + ["list_agents", "search_paths", "get_schema"]
    assert (run.status, run.report["passed"], run.report["breaking"]) == (1, False, False)


def test_repeats_of_a_call_are_paid_for_once(harness, launch):
    run = harness("verify", {"calls": launch()["calls"][:1] * 3}, "--json")
    assert (sent(run), run.report["compared"]) == (["retrieve"], 3)


def test_no_flag_lets_a_write_or_a_doubtful_tool_through(harness):
    def tool(name, **annotations):
        return {"name": name, "inputSchema": {"type": "object"}, "annotations": annotations}

    tools = [tool("do_action", readOnlyHint=True), tool("wipe"), tool("ask")]
    tools.insert(0, tool("look", readOnlyHint=True))
    calls = [recording(each["name"], {}, "ok") for each in tools]
    cassette = {"profile": None, "server": {"name": "other", "version": "1"}}
    cassette |= {"tools": tools, "calls": calls}
    run = harness("verify", cassette, "--cassette", cassette, "--allow-writes", "--json")
    assert (run.status, sent(run), list(run.skipped)) == (0, ["look"], [2, 3, 4])


def test_a_run_that_verified_nothing_does_not_pass(harness):
    write = recording("delete_entity", {"entityUrl": "/me/events/one"}, "ok")
    run = harness("verify", {"calls": [write]}, "--allow-writes")
    assert (run.status, sent(run)) == (1, [])
    assert "no call could be verified" in run.out


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("not-entitled", "billing"), ("throttled", "throttled"), ("dropped-connection", "connection")],
)
def test_a_service_that_cannot_answer_stops_the_run_and_is_no_drift(harness, fault, cause):
    run = harness("verify", LAUNCH, "--fault", f"{fault}:after=2", "--json")
    assert (run.status, run.changes, run.report["compared"], len(sent(run))) == (1, [], 2, 3)
    assert cause in run.report["incomplete"]


def test_a_miss_is_no_drift_and_no_pass(harness, launch):
    run = harness("verify", LAUNCH, "--cassette", {"calls": launch()["calls"][:1]}, "--json")
    assert (run.status, run.changes, run.report["compared"]) == (1, [], 1)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_nothing_of_the_tenant_is_printed(harness, form):
    paths = ["/me", "/me/manager", "/me/events", "/me/chats"]
    old = {"calls": [fetched(path, {"id": "1", "osprey": "x"}) for path in paths]}
    new = [fetched(path, {"id": "osprey", "osprey": 1, "ospreyDeal": "Osprey"}) for path in paths]
    new[1]["result"] = errors.plain_error("Osprey cannot be read")
    new[2] = {**new[2], "error": {"code": -32603, "message": "Osprey broke"}}
    del new[2]["result"]
    Path("tenant.json").write_text(json.dumps({"format": 1, "calls": new}), encoding="utf-8")
    chatty = 'import sys, workiq_mock.cli as c; print("Osprey", file=sys.stderr); c.main()'
    command = shlex.join([sys.executable, "-c", chatty, "tenant.json"])

    run = harness("verify", old, "--command", command, *form)
    assert run.status == 1
    assert "data.<key> " in run.out.replace('"', " ")
    assert "now fails (JSON-RPC error -32603)" in run.out
    assert "osprey" not in (run.out + run.err).lower()


def test_an_unreadable_cassette_is_refused_before_connecting(harness):
    run = harness("verify", "absent.json", "--command", "no-such-program")
    assert run.status == 2
    assert "absent.json" in run.err
