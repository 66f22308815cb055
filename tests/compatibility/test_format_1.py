"""Files as the first release stored them. They are never made anew: users have their like."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from support.cassettes import text
from support.recording import record, replay, stored_calls, tenant
from workiq_contract.results.fetch import read_fetch

STORED = Path(__file__).with_name("format-1")
MAIL = {"entityUrls": ["/users/ola@contoso.com/messages?$select=id&$top=1"]}


@pytest.fixture
def cassette(tmp_path):
    return Path(shutil.copy(STORED / "cassette.json", tmp_path))


@pytest.fixture
def state():
    return Path(
        shutil.copytree(STORED / "state", os.environ["WORKIQ_STATE_DIR"], dirs_exist_ok=True)
    )


def test_a_cassettes_digests_and_model_turns_match_with_no_key(harness, cassette):
    assert read_fetch(replay(cassette)("fetch", **MAIL)).pages[0].status == 200
    assert harness("ask", "When, ola@contoso.com?", "--cassette", cassette).out.startswith(
        "It moves [1]."
    )
    assert harness("check", cassette).status == 0


def test_turns_that_saw_an_outage_and_a_large_result_match(harness):
    outcome = harness("ask", "Late?", "--cassette", STORED / "large-result.json")
    assert (outcome.status, outcome.out[:9]) == (0, "Late [1]."), outcome.err


def test_the_key_and_the_vault_turn_stand_ins_back(cassette, state):
    with record(cassette, upstream := tenant(text("Fine.")), mode="missing") as call:
        (mail,) = read_fetch(call("fetch", **MAIL)).pages[0].items
        call(
            "fetch",
            entityUrls=[f"/users/{mail['from']['emailAddress']['address']}/messages/{mail['id']}"],
        )
    real = "/users/ola@contoso.com/messages/AAMkADdkMWYzYzUy"
    assert [entry.call.arguments for entry in upstream.log.calls] == [{"entityUrls": [real]}]


def test_a_journal_is_recovered(harness, cassette, state):
    (state / "journals").mkdir()
    stem = hashlib.sha256(os.fsencode(os.path.normcase(cassette.resolve()))).hexdigest()[:20]
    shutil.copy(STORED / "journal.jsonl", state / "journals" / f"{stem}-1-1.jsonl")
    assert "Recovered 1 call" in harness("record", cassette, "--recover").err
    assert stored_calls(cassette)[-1]["arguments"] == {"entityUrls": ["/me/messages"]}


def test_a_flow_opens(harness, tmp_path):
    assert harness("view", STORED / "flow.json", "-o", tmp_path / "page.html").status == 0
    assert "It moves" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_sandbox_file_opens(harness):
    options = ["--sandbox-file", STORED / "sandbox.toml", "--user", "ada", "--now", "2026-10-05"]
    assert "10 October 2026" in harness("ask", "When do the pumps arrive?", *options).out
