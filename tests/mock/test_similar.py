"""The rule `similar`, and what the log and a miss say of either rule."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cassettes import recording, write_cassette
from support.matching import MISS, Replay, scrubbed
from support.recording import Client
from workiq_harness.testing.fixture import WorkIQ
from workiq_mock.errors import BadInput
from workiq_mock.replay.agreement import distance
from workiq_mock.replay.meaning import meaning_of

LINES = Path(__file__).with_name("rewordings.txt").read_text(encoding="utf-8").splitlines()
REWORDED = "Who is the owner of the launch followup?"


@pytest.fixture
def cassette(tmp_path):
    return lambda *calls, **header: write_cassette(tmp_path / "c.json", *calls, **header)


def similar(path, **options):
    return Replay(path, match=("similar",), **options)


def found(query, answer, **more):
    return recording("retrieve", {"query": query}, answer, **more)


def ask_the_same(*texts):
    one, other = map(meaning_of, texts)
    return one.key == other.key and distance(one, other) is not None


@pytest.mark.parametrize(("mark", "are_alike"), [(" = ", True), (" ! ", False)])
def test_the_labelled_pairs(mark, are_alike):
    pairs = [line.split(mark) for line in LINES if mark in line]
    assert len(pairs) >= 80
    assert [
        (a, b) for a, b in pairs if {ask_the_same(a, b), ask_the_same(b, a)} != {are_alike}
    ] == []


@given(st.lists(st.sampled_from(" ".join(LINES).split() + list("'\"-\0é"))).map(" ".join))
def test_any_text_with_a_term_asks_what_it_asks(text):
    assert ask_the_same(text, text) == bool(meaning_of(text).terms)


def test_other_arguments_must_match_unless_a_rule_says_otherwise(cassette):
    call = recording("ask", {"question": "Who owns it?", "timeZone": "Asia/Tokyo"}, "Jo")
    assert MISS in similar(cassette(call))("ask", question="Who is its owner?")
    replay = Replay(cassette(call, match={"similar": True, "ignore": ["timeZone"]}))
    assert replay("ask", question="Who is its owner?") == "Jo"
    assert MISS in replay("retrieve", query="Who is its owner?")


def test_an_unclear_case_is_a_miss(cassette):
    queries = ["launch risks", "risks of the launch", "mail from Sarah", "mail to Sarah"]
    replay = similar(cassette(*(found(query, query) for query in queries)))
    assert "calls 1 and 2 are about as close" in replay("retrieve", query="risks for the launch")
    assert MISS in replay("retrieve", query="Sarah mail")
    assert replay("retrieve", query="messages sent to Sarah") == "mail to Sarah"


def test_rewordings_share_the_order_of_repeats_and_follow_writes(cassette):
    write = recording("delete_entity", {"entityUrl": "/me/messages/1"}, "gone")
    calls = [found("budget mail", "1"), found("budget mail", "2"), write, found("budget mail", "3")]
    replay = similar(cassette(*calls))
    wordings = ["emails about the budget", "budget mail", "budget messages"]
    assert [replay("retrieve", query=query) for query in wordings] == ["1", "2", "2"]
    replay("delete_entity", entityUrl="/me/messages/1")
    assert replay("retrieve", query="budget emails") == "3"


def test_a_real_name_is_checked_against_the_digest_and_never_logged(cassette):
    stored = "What did Arlo Ashby send to Tove Radley about the budget?"
    real = "What did Sarah Chen send to Tom O'Neil about the budget?"
    replay = similar(cassette(scrubbed(found(stored, "it"), {"query": real}), privacy="scrubbed"))
    reworded = "Show me what {} sent to {} regarding the budget"
    assert replay("retrieve", query=reworded.format("Sarah Chen", "Tom O'Neil")) == "it"
    assert replay.last.arguments == {"query": stored}
    assert replay("retrieve", query=reworded.format("Arlo Ashby", "Tove Radley")) == "it"
    assert MISS in replay("retrieve", query=reworded.format("Tom O'Neil", "Sarah Chen"))
    assert MISS in replay("retrieve", query=reworded.format("Sarah Cohen", "Tom O'Neil"))


def test_the_sandbox_takes_the_rest():
    replay = similar("builtin:launch", sandbox=True)
    replay("retrieve", query=REWORDED), replay("retrieve", query="Who owns the budget?")
    assert [(each.answered_by, each.recording) for each in replay.mock.log.calls] == [
        ("cassette", "builtin:launch, call 2 (similar)"),
        ("sandbox", None),
    ]


def test_a_miss_recommends_only_the_rules_that_would_answer(cassette):
    path = cassette(found("meetings on July 6", "2026-07-06"), recorded_at="2026-07-06T08:00:00Z")
    replay, both = Replay(path, now="2026-07-08"), ("similar", "relative-dates")
    assert "add --match relative-dates, to" in replay("retrieve", query="meetings on July 8")
    assert "add --match similar, to" in replay("retrieve", query="calls on 6 July")
    assert "--match similar --match relative-dates" in replay("retrieve", query="calls on 8 July")
    assert "--match" not in replay("retrieve", query="calls on 9 July")
    replay = Replay(path, now="2026-07-08", match=both)
    assert replay("retrieve", query="calls on 8 July") == "2026-07-08"
    assert replay.last.recording.endswith("call 1 (similar, relative-dates)")


def test_a_miss_tells_what_differs_in_a_scrubbed_body(cassette):
    def change(subject, show_as):
        return {"entityUrl": "/me/events/1", "jsonBody": {"subject": subject, "showAs": show_as}}

    call = recording("update_entity", change("Amber acorn", "free"), "done")
    replay = Replay(cassette(scrubbed(call, change("Lunch", "free")), privacy="scrubbed"))
    assert 'differs in jsonBody.showAs: "free"' in replay(
        "update_entity", **change("Lunch", "busy")
    )
    missed = replay("update_entity", **change("Dinner", "free"))
    assert "stored scrubbed" in missed
    assert "one or more of: jsonBody.subject\n" in missed
    assert "Dinner" not in missed


def test_the_fixture_takes_rules_and_spells_its_own_advice():
    def ask(workiq):
        return Client(workiq.mock)("ask", question=REWORDED)

    with WorkIQ("builtin:launch", match="similar") as workiq:
        ask(workiq)
        assert workiq.calls[0].recording == "builtin:launch, call 8 (similar)"
        assert "builtin" not in repr(workiq.calls)
    with WorkIQ("builtin:launch", match=["relative-dates"], allow_misses=True) as workiq:
        assert 'pass match=["relative-dates", "similar"]' in ask(workiq)["message"]
        assert abs(workiq.now - datetime.now(UTC)) < timedelta(minutes=1)
    with pytest.raises(BadInput, match="no match rule 'alike'"), WorkIQ(match="alike"):
        pass


def test_exec_says_once_which_recording_answered(harness, tmp_path):
    ask = f"subprocess.run([shutil.which('workiq'), 'ask', '-q', {REWORDED!r}], check=True)"
    program = [sys.executable, "-c", f"import shutil, subprocess; {ask}; {ask}"]
    options = ["builtin:launch", "--match", "similar", "--calls", tmp_path / "calls.json"]
    outcome = harness("exec", *options, "--", *program)
    name = "builtin:launch, call 8 (similar)"
    assert (outcome.status, outcome.err.count(f"ask was answered by {name}.")) == (0, 1)
    assert [c["recording"] for c in json.loads((tmp_path / "calls.json").read_bytes())] == [
        name
    ] * 2
