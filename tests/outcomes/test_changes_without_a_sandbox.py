"""Changes read from the arguments of writes that a cassette or a stub answered."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cassettes import recording, text, write_cassette
from support.outcomes import ADA, BEN, Agent, at, letter, mill, to
from support.recording import record, tenant
from workiq_contract.tools import WRITE_TOOLS
from workiq_harness.testing import MailChange
from workiq_mock.runs.run import Run

MADE = {"content": [], "structuredContent": {"statusCode": 201, "data": {"id": "A1"}}}


def stubbed():
    run = mill()
    for tool in WRITE_TOOLS:
        run.stub(tool, MADE)
    return Agent(run)


def test_a_draft_that_is_edited_and_sent_is_one_mail():
    agent = stubbed()
    draft = agent.create("/me/messages", {"subject": "Barley", "ccRecipients": to("Cy@x.example")})
    agent.update(draft, letter("<p>Hello</p>", kind="html"))
    agent.create(f"{draft}/attachments", {"name": "a.txt"})
    agent.do(f"{draft}/send")
    fields = {"subject": "Oats", "to": [BEN], "cc": ["cy@x.example"], "attachments": ["a.txt"]}
    assert agent.run.changes == [
        MailChange(action="sent", user=ADA, path="/me/messages", text="Hello", **fields)
    ]


def test_a_meeting_is_made_where_it_ends_up_or_not_at_all():
    agent = stubbed()
    lunch = agent.create("/me/events", {"subject": "Lunch", "start": at("12:00")})
    agent.update(lunch, {"start": at("13:00")})
    (made,) = agent.run.changes
    assert (made.action, made.start) == ("created", datetime(2026, 7, 8, 11, tzinfo=UTC))
    agent.delete(lunch)
    assert agent.run.changes == []


@pytest.mark.parametrize(
    ("tool", "path", "body", "expected"),
    [
        ("do_action", "/me/sendMail", {"Message": letter()}, {"action": "sent", "to": [BEN]}),
        ("do_action", "/me/messages/M1/reply", {"comment": "Hi"}, {"action": "sent", "text": "Hi"}),
        ("do_action", "/me/messages/M1/createReply", {}, {"kind": "mail", "action": "drafted"}),
        ("do_action", "/me/messages/M1/move", {"destinationId": "archive"}, {"folder": "archive"}),
        ("update_entity", "/me/messages/M1", {"isRead": False}, {"is_read": False}),
        ("do_action", "/me/events/E1/decline", {"comment": "No"}, {"action": "declined"}),
        ("do_action", "/me/events/E1/forward", {"toRecipients": to(BEN)}, {"notified": [BEN]}),
        ("create_entity", "/chats/19:a/messages", {"body": {"content": "Hi"}}, {"kind": "post"}),
        ("create_entity", "/teams/t/channels/c/messages/1/replies", {}, {"action": "created"}),
        ("create_entity", "/me/drive/root/children", {"name": "a"}, {"kind": "file", "name": "a"}),
        ("delete_entity", "/drives/d/items/01A", None, {"kind": "file", "action": "deleted"}),
        ("create_entity", "/planner/tasks", {"title": "Oil"}, {"kind": "task", "title": "Oil"}),
        ("create_entity", "/me/contacts", {"surname": "Li"}, {"details": {"surname": "Li"}}),
    ],
)
def test_each_kind_is_read_from_its_path(tool, path, body, expected):
    agent = stubbed()
    agent.write(tool, path, body)
    (change,) = agent.run.changes.as_json()
    assert change.items() >= (expected | {"path": path}).items()


def test_failed_writes_do_not_count_and_the_order_spans_all_stages(tmp_path):
    sending = {"actionUrl": "/me/sendMail", "jsonBody": {"message": letter("First")}}
    deleting = {"entityUrl": "/me/events/E1"}
    cassette = write_cassette(
        tmp_path / "c.json",
        recording("delete_entity", deleting, text("No") | {"isError": True}),
        recording("do_action", sending, "Sent"),
    )
    agent = Agent(mill(cassette))
    agent.do("/me/sendMail", {"message": letter("Sandbox")})
    agent.call("delete_entity", **deleting)
    agent.call("do_action", **sending)
    agent.do("/me/sendMail", {"message": letter("Last")})
    assert [change.text for change in agent.run.changes] == ["Sandbox", "First", "Last"]


@pytest.mark.parametrize("reworded", [False, True])
def test_beside_a_recording_only_the_attributes_hold_the_agents_words(tmp_path, reworded):
    def sending(words):
        message = letter(words, "jo@realcorp.com")
        return {"actionUrl": "/me/sendMail", "jsonBody": {"message": message}}

    with record(tmp_path / "c.json", tenant(MADE), allow_writes=True) as client:
        client("do_action", **sending("Zebra prices double"))
    run = Run(tmp_path / "c.json", sandbox=True, allow_writes=True).start()
    words = "Zebra prices halve" if reworded else "Zebra prices double"
    Agent(run).call("do_action", **sending(words))
    (mail,) = run.sent_mail
    assert run.calls[0].answered_by == ("sandbox" if reworded else "cassette")
    assert (mail.to, mail.text) == (["jo@realcorp.com"], words)
    shown = f"{run.changes} {mail} {[mail]} {run.changes.as_json()}"
    assert "Zebra" not in shown
    assert "realcorp" not in shown


NAMES = st.sampled_from(
    "message body content toRecipients emailAddress address start dateTime timeZone flag comment "
    "attachments assignments dueDateTime name folder percentComplete replyMessage".split()
)
LEAVES = (
    st.none()
    | st.booleans()
    | st.integers(0, 9)
    | st.sampled_from(["", "</", "0001-01-01T00:00+09"])
)
JSON = st.dictionaries(
    NAMES, LEAVES | st.lists(LEAVES) | st.dictionaries(NAMES, LEAVES), max_size=4
)
SEGMENTS = st.sampled_from("me messages events chats tasks drive items root A1 send copy".split())


@pytest.mark.slow
@given(st.sampled_from(sorted(WRITE_TOOLS)), st.lists(SEGMENTS, max_size=4), JSON)
def test_any_write_that_succeeded_is_one_change(tool, segments, body):
    agent = stubbed()
    agent.write(tool, "/" + "/".join(segments), body)
    (change,) = agent.run.changes
    assert change.as_json()["kind"] in repr(change)
