"""Files as the release that brought cassette format 2 stored them. They are never made anew."""

import json
import os
import shutil
from pathlib import Path

import msgspec
import pytest

from support.cassettes import text
from support.chat import in_process, offline
from support.recording import Client, record, replay, stored_calls, tenant
from workiq_contract.json_walk import leaves, walk
from workiq_contract.results.fetch import read_fetch
from workiq_harness import Agent, Connection, OfflineTarget
from workiq_harness.agent.flow import load_flow
from workiq_harness.evaluation.report_files import load_report
from workiq_harness.grading import grade, load_tasks, solve
from workiq_harness.models.turns import ReplayedModel, Tape
from workiq_harness.recording.journal import stem_of
from workiq_harness.testing import WorkIQ
from workiq_mock.cassette.files import load_cassette

STORED = Path(__file__).with_name("format-2")
CASSETTE = STORED / "cassette.json"
MAIL = {"entityUrls": ["/me/messages"]}


def first_item(result):
    return read_fetch(result).pages[0].items[0]


@pytest.fixture
def cassette(tmp_path):
    return Path(shutil.copy(CASSETTE, tmp_path))


@pytest.fixture
def state():
    folder = os.environ["WORKIQ_STATE_DIR"]
    return Path(shutil.copytree(STORED / "state", folder, dirs_exist_ok=True))


@pytest.mark.parametrize(
    ("name", "load"),
    [("cassette.json", load_cassette), ("flow.json", load_flow), ("report.json", load_report)],
)
def test_a_file_opens_with_every_value_and_as_a_page(harness, tmp_path, name, load):
    opened = dict(walk(json.loads(msgspec.json.encode(load(STORED / name))), into_text=True))
    stored = dict(leaves(json.loads((STORED / name).read_bytes())))
    assert {path: opened.get(path) for path in stored} == stored
    assert harness("view", STORED / name, "-o", tmp_path / "page.html").status == 0


def test_reads_follow_the_write_with_no_key(harness):
    call = replay(CASSETTE)
    before = first_item(call("fetch", **MAIL))
    call("update_entity", entityUrl=f"/me/messages/{before['id']}", jsonBody={"isRead": True})
    assert (before["isRead"], first_item(call("fetch", **MAIL))["isRead"]) == (False, True)
    assert harness("check", CASSETTE).status == 0


def test_rules_digests_and_a_hinted_zone_still_match():
    mock = offline(CASSETTE, match=("relative-dates",), now="2026-11-10T09:00Z")
    since = "/me/messages?$filter=receivedDateTime ge 2026-11-10T00:00:00Z"
    Client(mock)("fetch", entityUrls=[since])
    Client(mock)("retrieve", query="Please find messages that Sarah Chen sent")
    with in_process(mock) as client:
        client.answer("Who owns it?", "Asia/Tokyo")
    assert [logged.recording.rpartition(", call ")[2] for logged in mock.log.calls] == [
        "4 (relative-dates)",
        "5 (similar, relative-dates)",
        "6 (relative-dates) (recorded in Europe/Oslo)",
    ]


async def test_turns_with_commentary_a_write_and_an_unlinked_source_match():
    model = ReplayedModel([Tape(CASSETTE.name, load_cassette(CASSETTE))], "")
    async with Connection(OfflineTarget(CASSETTE)) as connection:
        answer = await Agent(connection, model, allow_writes=True).ask("Answer Sarah Chen.")
    assert (answer.text[:10], len(answer.citations)) == ("I answered", 1)


def test_the_key_and_the_vault_turn_names_and_ids_back(cassette, state):
    with record(cassette, upstream := tenant(text("Fine.")), mode="missing") as call:
        mail = first_item(call("fetch", **MAIL))
        name, address = mail["from"]["emailAddress"].values()
        call("ask", question=f"{name}, {name.split()[0]}, {address}, {mail['id']}")
    (sent,) = (logged.call.arguments["question"] for logged in upstream.log.calls)
    assert sent == "Sarah Chen, Sarah, schen@contoso.com, AAMkADdkMWYzYzUy"


def test_a_journal_is_recovered(harness, cassette, state):
    (state / "journals").mkdir()
    shutil.copy(STORED / "journal.jsonl", state / "journals" / f"{stem_of(cassette)}-1-1.jsonl")
    assert "Recovered 1 call" in harness("record", cassette, "--recover").err
    assert [call["arguments"] for call in stored_calls(cassette)] == [
        *(call["arguments"] for call in stored_calls(CASSETTE)),
        {"entityUrls": ["/me/chats"]},
    ]


def test_a_sandbox_file_serves_all_that_it_holds():
    call = Client(offline(sandbox_file=str(STORED / "sandbox.toml"), scale=0))

    def only(path):
        (item,) = read_fetch(call("fetch", entityUrls=[path])).pages[0].items
        return item

    task = only("/me/planner/tasks")
    assert (task["percentComplete"], task["checklistItemCount"]) == (50, 2)
    assert only("/me/contacts")["companyName"] == "Lee Pumps"
    assert only("/me/mailFolders/inbox/childFolders")["displayName"] == "Suppliers"
    assert only("/me/messages?$filter=hasAttachments eq true")["subject"] == "RE: Delivery"
    assert only("/me/events?$filter=type eq 'seriesMaster'")["sensitivity"] == "private"
    assert only("/me/events?$filter=isAllDay eq true")["subject"] == "Stocktaking"
    for words in ("the gate sticks", "The hose leaks", "Hail cracked"):
        assert words in str(call("retrieve", query=words, strategy="copilot"))


def test_a_task_files_solutions_pass():
    tasks = load_tasks(STORED / "tasks.toml")
    assert [task.id for task in tasks] == ["delivery-date", "tell-ben", "giraffes"]
    for task in tasks:
        with WorkIQ(**task.options) as workiq:
            assert grade(task, solve(task, workiq), workiq) == []


def test_a_report_is_the_baseline_of_its_unedited_tasks(harness):
    done = harness("eval", STORED / "tasks.toml", "--baseline", STORED / "report.json", "--json")
    comparison = json.loads(done.out)["comparison"]
    assert (comparison["compared"], comparison["edited"]) == (3, [])
