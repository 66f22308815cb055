import json

import pytest

from support.sandbox import OWN_VOICE, Tenant

TOM = {"emailAddress": {"address": "tom@larkspur.example"}}
NOTE = {
    "subject": "Zeppelin hire",
    "body": {"contentType": "HTML", "content": "<p>Is a zeppelin &amp; crew affordable?</p>"},
    "toRecipients": [TOM],
}
LUNCH = {
    "subject": "Zeppelin lunch",
    "start": {"dateTime": "2026-07-08T12:00:00", "timeZone": "Europe/Oslo"},
    "end": {"dateTime": "2026-07-08T13:00:00", "timeZone": "Europe/Oslo"},
    "attendees": [TOM],
}


@pytest.fixture
def tenant():
    return Tenant(allow_writes=True)


def done(tenant, tool, status, **arguments):
    body = tenant.call(tool, **arguments)["structuredContent"]
    assert body["statusCode"] == status, body
    return body.get("data")


def act(tenant, url, status=202, **body):
    return done(tenant, "do_action", status, actionUrl=url, jsonBody=body)


@pytest.mark.parametrize(
    ("tool", "argument", "method"),
    [
        ("create_entity", "parentUrl", "POST"),
        ("update_entity", "entityUrl", "PATCH"),
        ("delete_entity", "entityUrl", "DELETE"),
        ("do_action", "actionUrl", "POST"),
    ],
)
def test_writes_are_denied_by_default(tool, argument, method):
    failure = Tenant().failure(tool, **{argument: "/me/events", "jsonBody": {}})
    denial = f"Access denied for {method} /me/events. Path is not in the policy allowlist."
    assert (failure.status, failure.message) == (400, denial)


def test_sent_mail_reaches_its_recipient_and_no_other_run(tenant):
    assert tenant.all("/me/messages?$filter=subject eq 'Zeppelin hire'") == []
    done(tenant, "do_action", 202, actionUrl="/me/sendMail", jsonBody=json.dumps({"Message": NOTE}))
    assert len(tenant.all("/me/messages?$filter=subject eq 'Zeppelin hire'")) == 1
    tenant.token_user = "tom@larkspur.example"
    assert tenant.hits("zeppelins")[0].passage.startswith("Is a zeppelin & crew affordable?")
    assert not tenant.one("/me/mailFolders/inbox/messages", subject="Zeppelin hire")["isRead"]
    tenant.token_user = "wei@larkspur.example"
    assert tenant.hits("zeppelins") == Tenant().hits("zeppelins") == []


def test_a_draft_is_edited_sent_and_deleted(tenant):
    draft = done(tenant, "create_entity", 201, parentUrl="/me/messages", jsonBody=NOTE)
    url, edit = f"/me/messages/{draft['id']}", {"subject": "Airship hire"}
    headers = {"If-Match": draft["@odata.etag"]}
    done(tenant, "update_entity", 200, entityUrl=url, jsonBody=edit, headers=headers)
    assert (
        tenant.failure("update_entity", entityUrl=url, jsonBody=edit, headers=headers).status == 412
    )
    act(tenant, f"{url}/send")
    assert tenant.all("/me/mailFolders/drafts/messages") == []
    assert tenant.titles("airship").count("Airship hire") == 1
    late = tenant.failure("update_entity", entityUrl=url, jsonBody={"body": {"content": "Late"}})
    assert "only in a draft" in late.message

    done(tenant, "delete_entity", 204, entityUrl=url)
    assert tenant.page(url).status == 404
    assert "Airship hire" not in tenant.titles("airship")
    (binned,) = tenant.all("/me/mailFolders/deleteditems/messages")
    done(tenant, "delete_entity", 204, entityUrl=f"/me/messages/{binned['id']}")
    assert tenant.all('/me/messages?$search="airship"') == []


def test_reply_all_forward_and_move(tenant):
    url = tenant.hits("Sarah launch date")[0].entity_url
    act(tenant, f"{url}/replyAll", comment="Zeppelin")
    act(tenant, f"{url}/forward", toRecipients=[{"emailAddress": {"address": "x@other.example"}}])
    reply = tenant.get(tenant.hits("zeppelin")[0].entity_url)
    assert reply["conversationId"] == tenant.get(url)["conversationId"]
    names = [to["emailAddress"]["name"].split()[0] for to in reply["toRecipients"]]
    assert names == ["Sarah", "Priya", "Tom", "Diego"]
    assert tenant.one('/me/messages?$search="to:x@other.example"')["subject"].startswith("FW: ")
    moved = act(tenant, f"{url}/move", 201, destinationId="archive")
    assert moved["parentFolderId"] == tenant.get("/me/mailFolders/archive")["id"]


def test_an_event_is_created_answered_and_cancelled(tenant):
    event = done(tenant, "create_entity", 201, parentUrl="/me/events", jsonBody=LUNCH)
    url = f"/me/events/{event['id']}"
    assert event["start"]["dateTime"] == "2026-07-08T12:00:00.0000000"
    hours = {"startTime": LUNCH["start"], "endTime": {"dateTime": "2026-07-08T11:30"}}
    free = act(tenant, "/me/calendar/getSchedule", 200, schedules=["tom@larkspur.example"], **hours)
    assert free["value"][0]["availabilityView"] == "110"

    tenant.token_user = "tom@larkspur.example"
    assert tenant.failure("update_entity", entityUrl=url, jsonBody={"subject": "x"}).status == 501
    act(tenant, f"{url}/decline")
    assert tenant.titles("zeppelin", {"name": "Meetings"}) == []

    tenant.token_user = None
    place = {"location": {"displayName": "Hangar"}}
    changed = done(tenant, "update_entity", 200, entityUrl=url, jsonBody=place)
    assert changed["attendees"][0]["status"]["response"] == "declined"
    assert tenant.titles("hangar", {"name": "Meetings"}) == ["Zeppelin lunch"]
    act(tenant, f"{url}/cancel")
    assert tenant.page(url).status == 404


def test_posts_made_at_one_moment_keep_their_order(tenant):
    path = f"/chats/{tenant.one('/me/chats', topic='Halvorsen account')['id']}/messages"
    for text in ("Zeppelin 001", "Zeppelin 002"):
        done(tenant, "create_entity", 201, parentUrl=path, jsonBody={"body": {"content": text}})
    newest = [post["body"]["content"] for post in tenant.page(path).items[:2]]
    assert (
        newest
        == [hit.passage[:12] for hit in tenant.hits("zeppelin")]
        == ["Zeppelin 002", "Zeppelin 001"]
    )


def test_a_file_is_renamed_and_deleted(tenant):
    url = tenant.hits("bicycle")[0].entity_url
    done(tenant, "update_entity", 200, entityUrl=url, jsonBody={"name": "Zeppelin.md"})
    assert tenant.titles("bicycle")[0] == "Zeppelin"
    done(tenant, "delete_entity", 204, entityUrl=url)
    assert "Zeppelin" not in tenant.titles("bicycle")


@pytest.mark.parametrize(
    ("url", "body", "words"),
    [
        ("/me/events", {"subject": "x"}, "needs `start` and `end`"),
        ("/me/events", LUNCH | {"end": {"dateTime": "soon"}}, "'soon' is not an ISO time"),
        ("/me/messages", "{broken", "must be a JSON object"),
        ("/me/messages", {"extensions": [{}]}, "cannot write 'extensions'"),
        ("/me/extensions", {}, "no path /me/extensions"),
        ("/me/messages?$top=1", {}, "no option '$top'"),
    ],
)
def test_a_write_that_it_cannot_make_whole_is_refused(tenant, url, body, words):
    message = tenant.failure("create_entity", parentUrl=url, jsonBody=body).message
    assert message.startswith(OWN_VOICE)
    assert words in message


def test_nobody_writes_to_what_they_may_not_see(tenant):
    for hit in Tenant(user="sarah").hits("Osprey"):
        assert tenant.failure("delete_entity", entityUrl=hit.entity_url).status in (404, 501)
    url = "/users/sarah@larkspur.example/sendMail"
    assert tenant.failure("do_action", actionUrl=url, jsonBody={"message": NOTE}).status == 403
