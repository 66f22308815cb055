"""A read shows the writes that this run has made, and no others."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cassettes import recording, text, write_cassette
from support.recording import Client, record, replay, stored_calls, tenant
from workiq_contract import errors
from workiq_contract.reach import may_show
from workiq_contract.results import text_of
from workiq_mock.assembly import OfflineMock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import Pending, result_reply
from workiq_mock.pipeline.log import CallLog

READ = {"entityUrls": ["/me/events/1"]}
MOVE = {"entityUrl": "/me/events/1", "jsonBody": {"showAs": "free"}}
MOVE_BACK = {"entityUrl": "/me/events/1", "jsonBody": {"showAs": "busy"}}
SEND = {"actionUrl": "/me/sendMail", "jsonBody": {}}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.json"


def writing(path, upstream, **options):
    return record(path, upstream, allow_writes=True, keep_text=True, **options)


def read(call):
    reply = call("fetch", **READ)
    return text_of(reply) or reply["message"]


@pytest.fixture(params=["recorded", "written by hand"])
def read_write_read(request, path):
    if request.param == "recorded":
        with writing(path, tenant(text("before"), text("done"), text("after"))) as call:
            read(call), call("update_entity", **MOVE), read(call)
        return path
    calls = [("fetch", READ, "before"), ("update_entity", MOVE, "done"), ("fetch", READ, "after")]
    return write_cassette(path, *(recording(*call) for call in calls))


def test_a_program_that_forgets_the_write_does_not_see_it(read_write_read):
    call = replay(read_write_read)
    assert [read(call), read(call)] == ["before", "before"]


def test_a_program_that_writes_first_sees_the_state_after(read_write_read):
    call = replay(read_write_read)
    call("update_entity", **MOVE)
    assert [read(call), read(call)] == ["after", "after"]


def test_a_read_in_a_state_that_was_never_recorded_is_a_miss(path):
    write_cassette(
        path, recording("update_entity", MOVE, "done"), recording("fetch", READ, "after")
    )
    assert "after a write that this run has not made: update_entity(" in read(replay(path))
    write_cassette(
        path, recording("fetch", READ, "before"), recording("update_entity", MOVE, "done")
    )
    call = replay(path)
    call("update_entity", **MOVE)
    assert "without a write that this run has made" in read(call)


def test_a_write_that_failed_changes_nothing(path):
    refused = errors.structured_error(403, "No.")
    write_cassette(
        path, recording("update_entity", MOVE, refused), recording("fetch", READ, "same")
    )
    assert read(replay(path)) == "same"


def test_a_write_that_a_read_cannot_show_may_come_at_any_time(path):
    write_cassette(path, recording("do_action", SEND, "sent"), recording("fetch", READ, "event"))
    assert read(replay(path)) == "event"


def test_order_counts_between_updates_of_one_item_only(path):
    writes = [("update_entity", MOVE), ("update_entity", MOVE_BACK), ("do_action", SEND)]
    searched = recording("retrieve", {"query": "x"}, "found")
    write_cassette(path, *(recording(*write, "done") for write in writes), searched)
    for order, is_answered in (((2, 0, 1), True), ((1, 0, 2), False)):
        call = replay(path)
        for number in order:
            call(writes[number][0], **writes[number][1])
        assert ("content" in call("retrieve", query="x")) == is_answered


def test_after_a_write_to_the_sandbox_it_answers_in_the_cassettes_place(path):
    write_cassette(path, recording("fetch", {"entityUrls": ["/me/messages"]}, "recorded"))
    options = MockOptions(cassettes=(str(path),), sandbox=True, allow_writes=True)
    call = Client(mock := OfflineMock(options, CallLog()))
    call("fetch", entityUrls=["/me/messages"])
    call("create_entity", parentUrl="/me/messages", jsonBody={"subject": "New"})
    call("fetch", entityUrls=["/me/messages"])
    assert [each.answered_by for each in mock.log.calls] == ["cassette", "sandbox", "sandbox"]
    assert [each.tool for each in mock.writes] == ["create_entity"]


@pytest.mark.parametrize("write", [("update_entity", MOVE), ("do_action", SEND)])
def test_mode_missing_asks_the_tenant_after_a_write(path, write):
    with writing(path, tenant(text("before"))) as call:
        read(call)
    with writing(path, tenant(text("done"), text("after")), mode="missing") as call:
        seen = [read(call), text_of(call(write[0], **write[1])), read(call)]
    again = replay(path)
    replayed = [read(again), text_of(again(write[0], **write[1])), read(again)]
    assert seen == replayed == ["before", "done", "after"]


def test_a_later_run_with_no_write_says_so_in_the_file(path):
    with writing(path, tenant(text("done"), text("after"))) as call:
        call("update_entity", **MOVE), read(call)
    with writing(path, tenant(text("before"))) as call:
        read(call)
    assert [call.get("after") for call in stored_calls(path)] == [None, None, []]
    assert read(replay(path)) == "before"


def test_a_read_waits_for_the_write_that_arrived_before_it(path):
    has_begun, read_was_sent, order = threading.Event(), threading.Event(), []

    def slow_write(notify, cancellation):
        has_begun.set()
        read_was_sent.wait(0.3)
        order.append("write")
        return result_reply("tenant", text("done"))

    def quick_read(notify, cancellation):
        order.append("read")
        read_was_sent.set()
        return result_reply("tenant", text("after"))

    upstream = tenant(Pending("tenant", slow_write), Pending("tenant", quick_read))
    with writing(path, upstream) as call, ThreadPoolExecutor() as pool:
        pool.submit(call, "update_entity", **MOVE)
        assert has_begun.wait(30)
        read(call)
    assert order == ["write", "read"]


@pytest.mark.parametrize(
    ("written", "asked", "can_show"),
    [
        ("/me/events/A1", "/me/calendarView?startDateTime=x", True),
        ("/me/events/A1", "/me/events('A1')", True),
        ("/me/events/A1", "/me/events/B2", False),
        ("/me/events", "/me/messages", True),
        ("/me/messages/A1", "/me/messages/delta", True),
        ("/me/mailFolders/inbox/messages/A1/move", "/me/mailFolders/archive/messages", True),
        ("/me/sendMail", "/me/events", False),
        ("/me/sendMail", "/me", False),
        ("/chats/19:a/messages", "/me/messages", False),
        ("/chats/19:a/messages", "/chats/19:b/messages", False),
        ("/chats/19:a/messages", "/me/chats", True),
        ("/something/new", "/me/events", True),
    ],
)
def test_which_reads_can_show_a_write(written, asked, can_show):
    assert may_show({"entityUrl": written}, "fetch", {"entityUrls": [asked]}) == can_show
