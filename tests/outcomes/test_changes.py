"""What the sandbox's writes come to."""

import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import msgspec
import pytest

from support.official import Client
from support.outcomes import ADA, BEN, CY, MILL, Agent, at, letter, mill, to
from workiq_harness.testing import EventChange, FileChange, MailChange, PostChange, TaskChange
from workiq_mock.outcomes import AnyChange

OATS = MailChange(action="sent", user=ADA, sender=ADA, subject="Oats", to=[BEN], text="Hello")
LUNCH = {"subject": "Lunch", "start": at("12:00"), "end": at("13:00")}
SEND_AT_GRAPH = """
import httpx, json, sys
url, signed = "https://graph.microsoft.com/v1.0/me/sendMail", f"Bearer {sys.argv[1]}"
httpx.post(url, headers={"authorization": signed}, json=json.loads(sys.argv[2])).raise_for_status()
"""


def told(run):
    return [f"{change.kind} {change.action}" for change in run.changes]


def utc(hour):
    return datetime(2026, 7, 8, hour, tzinfo=UTC)


def by_a_draft(agent):
    draft = agent.create("/me/messages", {"subject": "Barley"})
    agent.update(draft, letter())
    agent.do(f"{draft}/send")


@pytest.mark.parametrize(
    "send",
    [
        lambda agent: agent.do("/me/sendMail", {"message": letter()}),
        lambda agent: agent.do("/me/sendMail", json.dumps({"Message": letter()})),
        lambda agent: agent.do("/me/sendMail", {"message": letter(), "saveToSentItems": False}),
        lambda agent: agent.do("/me/sendMail", {"message": letter("<p>Hello</p>", kind="HTML")}),
        lambda agent: agent.do(f"/users/{ADA}/microsoft.graph.sendMail", {"message": letter()}),
        by_a_draft,
    ],
)
def test_a_mail_is_one_change_however_it_was_sent(run, ada, send):
    send(ada)
    assert run.changes == run.sent_mail == [OATS]


def test_a_mail_to_an_outsider_shows_though_no_copy_is_kept(run, ada):
    ada.do(
        "/me/sendMail", {"message": letter(recipient="x@else.example"), "saveToSentItems": False}
    )
    assert [mail.to for mail in run.sent_mail] == [["x@else.example"]]


def test_replies_and_forwards_have_the_recipients_that_outlook_chose(run, ada):
    order = ada.mail("Rye order")
    ada.do(f"{order}/replyAll", {"comment": "Good"})
    ada.do(f"{order}/forward", {"comment": "See", "toRecipients": to(CY)})
    ada.do(f"{order}/createReply")
    reply, forward = run.sent_mail
    assert (reply.subject, reply.to, reply.cc, reply.text) == ("RE: Rye order", [BEN], [CY], "Good")
    assert (forward.to, forward.text[:23]) == ([CY], "See\n\nThe rye arrives on")
    assert told(run) == ["mail sent", "mail sent", "mail drafted"]


def test_deleting_the_copy_does_not_unsend_a_mail(run, ada):
    ada.do("/me/sendMail", {"message": letter()})
    ada.delete(ada.mail("Oats"))
    assert told(run) == ["mail sent", "mail deleted"]


def test_a_mail_is_followed_through_its_moves(run, ada):
    ada.do(ada.mail("Rye order") + "/move", {"destinationId": "junkemail"})
    ada.do(ada.mail("Rye order") + "/move", {"destinationId": "archive"})
    ada.update(ada.mail("Rye order"), {"flag": {"flagStatus": "flagged"}})
    (change,) = run.changes
    assert (change.action, change.folder, change.is_flagged) == ("updated", "Archive", True)
    assert change.was == {"folder": "Inbox", "is_flagged": False}


def test_what_was_undone_is_no_change(run, ada):
    ada.delete(ada.create("/me/messages", letter()))
    ada.delete(ada.create("/me/events", LUNCH))
    ada.delete(ada.create("/me/contacts", {"givenName": "Di"}))
    ada.delete(ada.mail("Rye order"))
    ada.do(ada.mail("Rye order") + "/move", {"destinationId": "inbox"})
    for importance in ("high", "normal"):
        ada.update(ada.mail("Recipe"), {"importance": importance})
    ada.create("/me/drive/root/children", {"name": "Old", "folder": {}})
    ada.create("/me/drive/root:/Old:/children", {"name": "a.txt", "file": {}})
    ada.delete("/me/drive/root:/Old")
    assert run.changes == []


def test_a_mail_that_goes_with_a_new_folder_is_deleted(run, ada):
    folder = ada.create("/me/mailFolders", {"displayName": "Bin"})
    ada.do(ada.mail("Rye order") + "/move", {"destinationId": folder.rpartition("/")[2]})
    ada.delete(folder)
    assert [(each.action, each.subject) for each in run.changes] == [("deleted", "Rye order")]


def test_a_meeting_made_and_moved_is_made_where_it_ends_up(run, ada):
    lunch = ada.create("/me/events", LUNCH | {"attendees": to(BEN)})
    ada.update(lunch, {"start": at("13:00"), "end": at("14:00")})
    (made,) = run.changes
    assert (made.action, made.start, made.end, made.notified) == (
        "created",
        utc(11),
        utc(12),
        [BEN],
    )
    assert run.sent_mail == []
    ada.delete(lunch)
    assert told(run) == ["event cancelled"]  # Ben has had three mails about it


def test_one_meeting_of_a_series_tells_where_it_was(run, ada):
    ada.update(ada.event("Standup"), {"start": at("11:00"), "end": at("12:00")})
    (moved,) = run.changes
    assert (moved.action, moved.is_series, moved.start) == ("updated", False, utc(9))
    assert moved.was["start"] == utc(8)


@pytest.mark.parametrize(
    ("subject", "verb", "body", "action", "notified"),
    [
        ("Tasting", "accept", {"comment": "Hm"}, "accepted", [BEN]),
        ("Tasting", "tentativelyAccept", {"sendResponse": False}, "tentative", []),
        ("Tasting", "decline", {"comment": "Hm"}, "declined", [BEN]),
        ("Tasting", "forward", {"comment": "Hm", "toRecipients": to(CY)}, "forwarded", [CY, BEN]),
        ("Standup", "cancel", {"comment": "Hm"}, "cancelled", [BEN]),
        ("Tasting", "permanentDelete", {}, "deleted", []),
    ],
)
def test_what_becomes_of_a_meeting(run, ada, subject, verb, body, action, notified):
    ada.do(f"{ada.event(subject)}/{verb}", body)
    (change,) = run.changes
    assert run.changes.of(EventChange, action) == [change]
    assert (change.subject, change.notified) == (subject, notified)
    assert change.comment == body.get("comment", "")


def test_posts_files_and_tasks_are_named_and_not_numbered(run, ada):
    chat = f"/chats/{ada.id_of('/me/chats', 'Flour')}/messages"
    ada.update(ada.create(chat, {"body": {"content": "No"}}), {"body": {"content": "Yes"}})
    ada.update("/me/drive/root:/Plans", {"name": "Rotas"})
    plan = ada.id_of("/me/planner/plans", "Harvest")
    task = ada.id_of(f"/planner/plans/{plan}/tasks", "Oil the wheel")
    ada.update(f"/planner/tasks/{task}", {"percentComplete": 100})
    updated = {"action": "updated", "user": ADA}
    assert run.changes == [
        PostChange(user=ADA, chat="Flour", to=[BEN], text="Yes"),
        FileChange(
            **updated, name="Rotas", drive="OneDrive", is_folder=True, was={"name": "Plans"}
        ),
        TaskChange(
            **updated,
            title="Oil the wheel",
            plan="Harvest",
            bucket="To do",
            percent=100,
            was={"percent": 0},
        ),
    ]


def test_what_has_no_type_of_its_own_shows_too(run, ada):
    ada.create("/me/contacts", {"givenName": "Di"})
    ada.update("/me/mailboxSettings", {"automaticRepliesSetting": {"status": "alwaysEnabled"}})
    ada.update(f"/chats/{ada.id_of('/me/chats', 'Flour')}", {"topic": "Bran"})
    ada.create("/me/outlook/masterCategories", {"displayName": "Rye", "color": "preset2"})
    ada.create("/me/calendars", {"name": "Home"})
    assert [(change.kind, change.action, change.what) for change in run.changes] == [
        ("other", "created", "contact"),
        ("other", "updated", "preferences"),
        ("other", "updated", "chat"),
        ("other", "updated", "category list"),
        ("other", "created", "calendar"),
    ]


def test_a_change_to_markup_alone_shows(run, ada):
    chat = f"/chats/{ada.id_of('/me/chats', 'Flour')}/messages"
    (post,) = (f"{chat}/{each['id']}" for each in ada.items(chat) if "spelt" in str(each["body"]))
    linked = '<a href="https://else.example">Is the spelt in?</a>'
    Agent(run, BEN).update(post, {"body": {"contentType": "html", "content": linked}})
    assert "else.example" in str(run.changes[0].details)


def test_refused_and_reading_calls_change_nothing():
    run = mill(allow_writes=False)
    Agent(run).call("do_action", actionUrl="/me/sendMail", jsonBody={"message": letter()})
    times = {"startTime": at("09:00"), "endTime": at("10:00")}
    Agent(run).do("/me/calendar/getSchedule", {"schedules": [BEN], **times})
    assert run.changes == []


def test_each_user_has_their_own_changes_and_calls(run, ada):
    lunch = ada.create("/me/events", LUNCH | {"attendees": to(BEN)})
    assert "user" not in repr(run.calls)
    Agent(run, BEN).do(f"{lunch}/accept")
    assert [(each.user, each.action) for each in run.changes] == [
        (ADA, "created"),
        (BEN, "accepted"),
    ]
    assert [call.user for call in run.calls] == [ADA, BEN]
    assert f'user: "{BEN}"' in repr(run.calls)


def test_changes_are_frozen_plain_and_the_same_in_any_order(snapshot):
    writes = [
        lambda agent: agent.do("/me/sendMail", {"message": letter()}),
        lambda agent: agent.create("/me/events", LUNCH),
        lambda agent: agent.create("/me/mailFolders", {"displayName": "Oats"}),
    ]
    forwards, backwards = mill(), mill()
    for write, mirrored in zip(writes, reversed(writes), strict=True):
        write(Agent(forwards))
        mirrored(Agent(backwards))
    assert forwards.changes == snapshot
    assert repr(backwards.changes) == repr(forwards.changes)
    assert backwards.changes == forwards.changes[::-1]
    encoded = json.dumps(forwards.changes.as_json())
    assert forwards.changes == msgspec.json.decode(encoded, type=list[AnyChange])
    with pytest.raises(AttributeError):
        forwards.sent_mail[0].subject = "Rye"


@pytest.mark.slow
@pytest.mark.workiq(sandbox_file=MILL, allow_writes=True)
async def test_every_way_in_tells_the_same(workiq):
    body = {"message": letter()}
    async with Client(workiq.url) as client:
        await client.call_tool("do_action", {"actionUrl": "/me/sendMail", "jsonBody": body})
    cli = shutil.which("workiq", path=workiq.env["PATH"])
    by_cli = [cli, "do-action", "-u", "/me/sendMail", "-b", json.dumps(body)]
    subprocess.run(by_cli, env=workiq.env, check=True)
    token = workiq.mock.authority.access_token(scope="https://graph.microsoft.com/.default")
    at_graph = [sys.executable, "-c", SEND_AT_GRAPH, token, json.dumps(body)]
    subprocess.run(at_graph, env=workiq.env, check=True)
    assert workiq.sent_mail == [OATS] * 3
