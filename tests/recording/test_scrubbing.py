"""What each level of scrubbing keeps, and that stand-ins work."""

import base64
import io
import json
import os
import re
import zipfile
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote
from xml.etree import ElementTree

import pytest

from support.cassettes import text
from support.permissions import is_private
from support.recording import everything_on_disk, record, replay, stored_calls, tenant
from workiq_contract import errors
from workiq_contract.citations import Label, Source
from workiq_contract.errors import Cause, read_failure
from workiq_contract.profiles import NOVEMBER, OCTOBER
from workiq_contract.results import data_result, text_of
from workiq_contract.results.ask import build_ask, cite, read_ask
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry, read_fetch
from workiq_contract.results.retrieve import read_retrieval
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_contract.results.sources import dangling_citations
from workiq_contract.vocabulary import DOCX
from workiq_mock.cassette.format import Notification, RpcError
from workiq_mock.pipeline.calls import Reply

ADDRESS = "schen@contoso.com"
GUID = "7d1f3c52-9b4e-4a61-8c0d-2f5e6a7b8c9d"
MESSAGE_ID = "AAMkADdkMWYzYzUyLTliNGUt_NGE2MS04YzBk-LTJmNWU2YTdiOGM5ZABGAAAAAAB="
PLAN_URL = (
    f"https://contoso.sharepoint.com/sites/Falcon/Shared%20Documents/Layoffs.docx?d=%7B{GUID}%7D"
)
NEXT = "https://graph.microsoft.com/v1.0/me/messages?%24top=1&%24skiptoken=RFNwdAIAAQ%2bAAB86%2fc2NoZW4%3d"
MAIL = {
    "id": MESSAGE_ID,
    "subject": "Layoffs in Oslo",
    "receivedDateTime": "2026-10-05T09:30:00Z",
    "importance": "high",
    "isRead": False,
    "from": {"emailAddress": {"name": "Sarah Chen", "address": ADDRESS}},
    "webLink": f"https://outlook.office365.com/owa/?ItemID={quote(MESSAGE_ID)}&exvsurl=1",
    "body": {"contentType": "html", "content": f"<p>Write to {ADDRESS}. Forty people go.</p>"},
}
both_levels = pytest.mark.parametrize("keep_text", [False, True], ids=["default", "keep-text"])


def page(*items, **more):
    return build_fetch(NOVEMBER, [found_entry({"value": list(items), **more})])


def items_of(result):
    return read_fetch(result).pages[0].items


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.json"


@pytest.fixture
def scrub(path):
    def scrub(result, tool="fetch", arguments=None, **options):
        path.unlink(missing_ok=True)
        with record(path, tenant(result), **options) as call:
            seen = call(tool, **(arguments or {"entityUrls": ["/me/messages"]}))
        assert replay(path)(tool, **(arguments or {"entityUrls": ["/me/messages"]})) == seen
        return seen

    return scrub


def test_a_mail_keeps_its_structure_and_nothing_else(scrub, harness, path):
    (mail,) = items_of(scrub(page(MAIL)))
    assert list(mail) == list(MAIL)
    for kept in ("receivedDateTime", "importance", "isRead"):
        assert mail[kept] == MAIL[kept]
    sender = mail["from"]["emailAddress"]
    assert re.fullmatch(
        rf"{sender['name'].lower().replace(' ', '.')}@[\w-]+\.example", sender["address"]
    )
    assert re.sub("[A-Za-z0-9]", "x", mail["id"]) == re.sub("[A-Za-z0-9]", "x", MESSAGE_ID)
    assert mail["id"].startswith("AAMk")
    assert mail["webLink"] == MAIL["webLink"].replace(quote(MESSAGE_ID), quote(mail["id"]))
    assert abs(len(mail["subject"]) - len(MAIL["subject"])) < 10
    assert not re.search(
        "(?i)sarah|chen\\b|contoso|layoff|forty|ADdkMWYz", everything_on_disk(path.parent)
    )
    assert harness("check", path).status == 0


def test_whole_strings_are_replaced_and_not_word_for_word(scrub):
    start = "The board has decided that the Oslo office will "
    one, other = items_of(scrub(page({"subject": start + "close"}, {"subject": start + "grow"})))
    assert one["subject"].split()[:4] != other["subject"].split()[:4]


def test_unknown_fields_and_keys_that_are_data_are_replaced(scrub):
    item = {
        "size": 2048,
        "salary": 183500,
        "futureField": {"size": 7654321, "status": "accepted", "createdDateTime": "2026-02-03"},
        "fields": {"Falcon": 12.75, ADDRESS: True},
        "birthday": "1984-03-09T00:00:00Z",
        "importance": "Fire Bob",
    }
    (seen,) = items_of(scrub(page(item)))
    assert (seen["size"], len(seen), len(seen["fields"])) == (2048, 6, 2)
    assert list(seen["futureField"]) == list(item["futureField"])
    assert not re.search(
        r"salary|183500|7654321|accepted|2026-02|Falcon|12\.75|contoso|1984|Bob", str(seen)
    )


def test_a_field_that_the_program_selected_keeps_its_name(scrub):
    asked = {"entityUrls": ["/me?$select=aboutMe,hireDate"]}
    (me,) = items_of(
        scrub(build_fetch(NOVEMBER, [found_entry({"aboutMe": "I keep bees"})]), arguments=asked)
    )
    assert "bees" not in me["aboutMe"]


def test_an_unknown_tools_result_keeps_only_the_envelope(scrub, path):
    result = text('{"statusCode": 40417, "note": "Falcon"}') | {
        "structuredContent": {"size": 40417}
    }
    tools = [*NOVEMBER.tools, {"name": "listen", "inputSchema": {"type": "object"}}]
    with record(path, tenant(result, tools=tools), allow_writes=True) as call:
        seen = call("listen")
    assert seen["content"][0]["type"] == "text"
    assert list(json.loads(text_of(seen))) == ["statusCode", "note"]
    assert not re.search("40417|Falcon", str(seen))
    assert json.loads(path.read_bytes())["tools"] == tools


@both_levels
def test_json_inside_a_string_stays_valid(scrub, keep_text):
    seen = scrub(text(json.dumps({"body": "Hi\nbob@contoso.example"})), keep_text=keep_text)
    assert "bob@contoso" not in json.loads(text_of(seen))["body"]
    assert json.loads(text_of(seen))["body"].startswith("Hi\n") == keep_text


@both_levels
def test_one_value_has_one_stand_in_in_every_encoding(scrub, keep_text):
    spelled = [
        ADDRESS,
        quote(ADDRESS),
        base64.b64encode(ADDRESS.encode()).decode(),
        ADDRESS.upper(),
    ]
    raw, percent, encoded, upper = items_of(scrub(page(*spelled), keep_text=keep_text))
    assert raw.endswith(".example")
    assert (unquote(percent), base64.b64decode(encoded).decode(), upper) == (raw, raw, raw)


def test_different_people_never_share_a_stand_in(scrub):
    people = [{"displayName": f"Person {n}", "mail": f"p{n}@contoso.com"} for n in range(1500)]
    twins = [{"displayName": "Sarah Chen", "mail": f"schen{n}@contoso.com"} for n in (1, 2)]
    seen = items_of(scrub(page(*people, *twins)))
    assert len({person["mail"] for person in seen}) == 1502
    assert len({person["displayName"] for person in seen}) == 1501


@both_levels
def test_secrets_and_pre_authenticated_links_never_survive(scrub, path, keep_text):
    item = {
        "@microsoft.graph.downloadUrl": "https://contoso.sharepoint.com/d.aspx?tempauth=v1.hunter2a",
        "thumbnails": [{"url": "https://media.svc.ms/t?sig=hunter2b&width=9"}],
        "bodyPreview": "password: hunter2c and Bearer eyJhbGciOi.eyJzdWIiOiJo.hunter2d",
        "apiKey": "hunter2e",
    }
    (seen,) = items_of(scrub(page(item), keep_text=keep_text))
    assert "hunter2" not in str(seen) + everything_on_disk(path.parent)
    with record(path, upstream := tenant(page()), mode="missing") as call:
        refusal = call("ask", question=seen["@microsoft.graph.downloadUrl"])
    assert (refusal["code"], list(upstream.log.calls)) == (4030, [])


@both_levels
def test_ids_next_links_and_conversations_reach_the_upstream_as_they_were(path, keep_text):
    source = Source(id="a1b2c3", url=PLAN_URL)
    answer = build_ask(f"It is off. {cite(1, source)}", "ab12" * 8, [source])
    upstream = tenant(page(MAIL, **{"@odata.nextLink": NEXT}), answer)

    def program(call):
        first = read_fetch(call("fetch", entityUrls=["/me/messages?$top=1"])).pages[0]
        mail, said = first.items[0], read_ask(call("ask", question="Is it on?"))
        link = said.sources[0].url
        share = base64.urlsafe_b64encode(link.encode()).decode().rstrip("=")
        sender = mail["from"]["emailAddress"]["address"]
        paths = [first.next_path, f"/me/messages/{quote(mail['id'])}", f"/users/{sender}"]
        return [
            call("fetch", entityUrls=paths),
            call("ask", question="Why?", conversationId=said.conversation_id, fileUrls=[link]),
            call("fetch_blob", path=f"/shares/u!{share}/driveItem/content"),
        ]

    with record(path, upstream, keep_text=keep_text) as call:
        seen = program(call)
    fetch, follow_up, blob = [entry.call.arguments for entry in upstream.log.calls][2:]
    assert list(map(unquote, fetch["entityUrls"])) == [
        unquote(NEXT.partition("v1.0")[2]),
        f"/me/messages/{MESSAGE_ID}",
        f"/users/{ADDRESS}",
    ]
    assert "+" not in fetch["entityUrls"][0]
    assert follow_up == {"question": "Why?", "conversationId": "ab12" * 8, "fileUrls": [PLAN_URL]}
    assert base64.urlsafe_b64encode(PLAN_URL.encode()).decode().rstrip("=") in blob["path"]
    assert program(replay(path)) == seen
    assert not any("digest" in call for call in stored_calls(path))


def test_stand_ins_still_work_when_calls_are_added_later(path):
    answer = build_ask("Yes.", "ab12" * 8)
    with record(path, tenant(page(MAIL), answer)) as call:
        (mail,) = items_of(call("fetch", entityUrls=["/me/messages"]))
        conversation = read_ask(call("ask", question="On?")).conversation_id
    with record(path, upstream := tenant(page(MAIL), answer), mode="missing") as call:
        call("fetch", entityUrls=["/me/messages"])
        assert items_of(call("fetch", entityUrls=[f"/me/messages/{mail['id']}"])) == [mail]
        follow_up = call("ask", question="Sure?", conversationId=conversation)
    assert read_ask(follow_up).conversation_id == conversation
    assert [entry.call.arguments for entry in upstream.log.calls] == [
        {"entityUrls": [f"/me/messages/{MESSAGE_ID}"]},
        {"question": "Sure?", "conversationId": "ab12" * 8},
    ]
    assert len(stored_calls(path)) == 4


def test_a_next_link_repeats_the_programs_own_filter(scrub):
    option = f"$filter=subject eq 'Q3 plan' and from/emailAddress/address eq '{ADDRESS}'"
    link = f"https://graph.microsoft.com/v1.0/me/messages?{quote_plus(option, '=')}&%24skip=10"
    seen = scrub(
        page(**{"@odata.nextLink": link}), arguments={"entityUrls": [f"/me/messages?{option}"]}
    )
    following = unquote(read_fetch(seen).pages[0].next_path).replace("+", " ")
    assert re.fullmatch(
        r"/me/messages\?\$filter=subject eq 'Q3 plan' .* '\S+\.example'&\$skip=10", following
    )


def test_real_values_in_arguments_match_on_a_machine_with_no_key(path, monkeypatch, tmp_path):
    asked = {"question": f"What did {ADDRESS} put in {PLAN_URL} for {GUID}? password=hunter2"}
    with record(path, upstream := tenant(text("Nothing."))) as call:
        seen = call("ask", **asked)
    assert upstream.log.calls[0].call.arguments == asked
    assert stored_calls(path)[0]["arguments"]["question"].startswith("What did ")
    assert not re.search(f"(?i)contoso|falcon|{GUID}|hunter2", everything_on_disk(path.parent))
    assert "the program's own words" in call.said
    monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "elsewhere"))
    assert replay(path)("ask", **asked) == seen
    other = {"question": asked["question"].replace("schen", "tlee")}
    assert "No recorded call" in replay(path)("ask", **other)["message"]
    with record(path, upstream, mode="missing") as call:
        assert call("ask", **asked) == seen


def test_the_key_is_private_and_decides_the_stand_ins(scrub, monkeypatch, tmp_path):
    first = scrub(page(MAIL))
    assert scrub(page(MAIL)) == first
    assert is_private(Path(os.environ["WORKIQ_STATE_DIR"], "key"))
    monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "elsewhere"))
    assert items_of(scrub(page(MAIL)))[0]["id"] != items_of(first)[0]["id"]


@pytest.mark.parametrize("profile", [OCTOBER, NOVEMBER], ids=lambda p: p.name)
class TestRetrieval:
    def found(self, profile):
        def hit(word, **fields):
            author = {"author": "Sarah Chen", "authorEmail": ADDRESS, "fileType": "docx"}
            return Found(
                title=f"On {word}s", snippet=f"A {word}.", web_url=PLAN_URL, fields=author, **fields
            )

        return build_retrieval(
            profile,
            [
                hit("walrus", label=Label(display_name="General", priority=1)),
                hit(
                    "narwhal",
                    label=Label(display_name="Falcon Eyes Only"),
                    entity_url="/me/messages/m1234567",
                ),
                hit("beluga", label=Label(display_name="General", is_encrypted=True)),
                hit("dugong", protection="blocked"),
                hit("manatee"),
            ],
        )

    def test_layout_and_citations_stay(self, scrub, profile):
        seen = scrub(self.found(profile), "retrieve", {"query": "sea life"})
        hits = read_retrieval(seen).hits
        assert [hit.id for hit in hits] == ["h1", "h2", "h3", "h4", "h5"]
        assert dangling_citations("retrieve", seen) == []
        assert (hits[0].label.display_name, hits[3].withheld) == ("General", True)
        assert f"- **{hits[0].title}**" in hits[0].markdown
        assert "- **fileType:** docx" in hits[0].markdown
        name, address = re.findall(r"\*\*author\w*:\*\* (.+)", hits[0].markdown)
        assert address.startswith(name.lower().replace(" ", "."))
        assert not re.search("(?i)walrus|narwhal|beluga|dugong|manatee|falcon|sarah", str(seen))

    def test_kept_text_leaves_out_what_is_restricted(self, scrub, profile, harness, path):
        seen = str(scrub(self.found(profile), "retrieve", {"query": "sea life"}, keep_text=True))
        assert all(kept in seen for kept in ("A walrus.", "A manatee.", "Sarah Chen"))
        assert not re.search("narwhal|beluga|dugong|Falcon|contoso", seen)
        assert harness("check", path).status == 1
        assert harness("check", path, "--allow-text").status == 0

    def test_more_labels_can_be_kept(self, scrub, profile):
        labels = {"keep_text": True, "kept_labels": ("falcon eyes only",)}
        seen = str(scrub(self.found(profile), "retrieve", {"query": "sea life"}, **labels))
        assert ("A narwhal." in seen, "walrus" in seen) == (True, False)

    def test_a_restricted_item_stays_so_when_it_is_fetched(self, path, profile):
        with record(
            path, tenant(self.found(profile), page({"subject": "narwhal"})), keep_text=True
        ) as call:
            restricted = read_retrieval(call("retrieve", query="sea life")).hits[1]
            assert "narwhal" not in str(call("fetch", entityUrls=[restricted.entity_url]))


@both_levels
def test_an_answer_from_a_restricted_source_keeps_only_its_citations(scrub, keep_text):
    source = Source(id="a1b2c3", url=PLAN_URL, label=Label(display_name="Confidential"))
    person = (
        f"[Sarah Chen](https://www.office.com/search?q=Sarah+Chen&EntityRepresentationId={GUID})"
    )
    written = f"## Merger\n\n1. {person} said **no**. {cite(1, source)}"
    seen = scrub(
        build_ask(written, "c" * 32, [source]), "ask", {"question": "Well?"}, keep_text=keep_text
    )
    answer = read_ask(seen)
    assert text_of(seen) == answer.text
    assert answer.text.endswith(cite(1, answer.sources[0]))
    assert re.match(
        r"## \w+.*\n\n1\. \[(\w+) (\w+)\]\(\S+q=\1\+\2&\S+\) .* \*\*\w+\*\*\.", answer.text
    )
    assert not re.search("Merger|Sarah|said", answer.text)


def test_a_file_becomes_a_small_valid_one(scrub):
    content = base64.b64encode(b"PK\x03\x04\xff the merger terms").decode()
    blob = {
        "contentType": DOCX,
        "blobName": "Merger.docx",
        "sizeBytes": 9,
        "base64Content": content,
    }
    seen = scrub(data_result(NOVEMBER, blob), "fetch_blob", {"path": "/x"})["structuredContent"]
    data = base64.b64decode(seen["base64Content"])
    assert (seen["sizeBytes"], seen["contentType"]) == (len(data), DOCX)
    assert re.fullmatch(r"(?!Merger).*\.docx", seen["blobName"])
    document = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml"))
    assert "Placeholder" in "".join(document.itertext())


def test_errors_keep_their_cause(scrub):
    assert scrub(errors.plain_error(errors.NOT_ENTITLED)) == errors.plain_error(errors.NOT_ENTITLED)
    denied = errors.structured_error(400, errors.READ_DENIED.format(f"/users/{ADDRESS}/contacts"))
    failure = read_failure(scrub(denied))
    assert failure.cause is Cause.POLICY
    assert re.search(r"path: /users/\S+\.example/contacts$", failure.message)
    graph = failed_entry(404, errors.graph_error("ErrorItemNotFound", "Falcon was not found"))
    assert re.fullmatch(
        "ErrorItemNotFound: (?!.*Falcon).+",
        read_failure(scrub(build_fetch(NOVEMBER, [graph]))).message,
    )


def test_protocol_errors_and_notifications_are_scrubbed(scrub, path):
    progress = Notification("notifications/progress", {"progress": 1, "message": "Reading Falcon"})
    logged = Notification("notifications/message", {"level": "info", "data": {"who": ADDRESS}})
    error = RpcError(-32603, f"Falcon failed for {ADDRESS}", {"trace": "Falcon"})
    seen = scrub(Reply(answered_by="tenant", error=error, notifications=(progress, logged)))
    assert seen["code"] == -32603
    first, second = stored_calls(path)[0]["notifications"]
    assert (first["params"]["progress"], second["params"]["level"]) == (1, "info")
    assert not re.search("Falcon|contoso", everything_on_disk(path.parent))


def test_discovery_results_stay_usable(scrub):
    paths = {"paths": [{"path": "/me/messages/{message-id}", "operations": ["fetch", "update"]}]}
    assert scrub(data_result(NOVEMBER, paths), "search_paths", {"query": "mail"}) == data_result(
        NOVEMBER, paths
    )
    schema = text("message = {\n  subject: tstr,\n  falconBudget: int,\n}")
    assert (
        text_of(scrub(schema, "get_schema", {"path": "/x"})) == "message = {\n  subject: tstr,\n}"
    )


def test_figures_that_only_look_like_structure_are_replaced(scrub):
    typed = 'Hi\n{"size": 987654, "endDate": "2027-03-01"}\n- **time:** 2027-03-01'
    item = {"bodyPreview": typed, "total": 987654, "text": [['{"size": 987654}']]}
    quota = {"quota": {"total": 1024, "used": 24}}
    result = page(item, quota) | {"size": 987654, "_meta": {"startDate": "2027-03-01"}}
    seen = scrub(result)
    assert not re.search("987654|2027-03", str(seen))
    assert items_of(seen)[1] == quota
    answer = scrub(build_ask('{"size": 987654}', "c" * 32), "ask", {"question": "How big?"})
    assert "987654" not in text_of(answer) == read_ask(answer).text


def test_kept_text_knows_a_restricted_item_in_any_copy_and_in_a_later_answer(path):
    label = Label(display_name="Highly Confidential")
    found = build_retrieval(
        OCTOBER, [Found(title="Plan", snippet="narwhal", web_url=PLAN_URL, label=label)]
    )
    found["content"][0]["text"] += "\n"
    private = page({"isPrivate": True, "subject": "narwhal"})
    upstream = tenant(found, text(f"A narwhal. [1]({PLAN_URL}#a1b2c3)"), private)
    with record(path, upstream, keep_text=True) as call:
        seen = [
            call("retrieve", query="q"),
            call("ask", question="q"),
            call("fetch", entityUrls=["/x"]),
        ]
    assert "narwhal" not in str(seen)


@pytest.mark.parametrize(
    "private",
    [
        "<b>Passcode: </b><span>hidden</span>",
        "Passcode:&nbsp;hidden",
        "token=hidden",
        "https://hidden.webhook.office.com/webhookb2/a",
        "https://1drv.ms/w/s!hidden",
        "/o=ExchangeLabs/cn=Recipients/cn=4f-hidden",
        "/personal/hidden_contoso_com",
        "endswith(mail,'@hidden.com')",
        "/me/messages/AAMkADdk%2Fhidden%2BMWYz%2FYzUy%3D/attachments",
    ],
)
def test_kept_words_lose_accounts_and_secrets_in_their_rarer_forms(scrub, path, private):
    scrub(page({"subject": f"See {private}"}), "ask", {"question": private}, keep_text=True)
    assert "hidden" not in path.read_text(encoding="utf-8")


def test_kept_text_does_not_depend_on_what_was_recorded_before(scrub):
    item = {"subject": "Q4-budget-2027", "note": "Basic onboarding-2026 cid:a.png@01DA12.ABCD56"}
    scrub(page(item))
    assert items_of(scrub(page(item), keep_text=True)) == [item]


def test_a_drives_names_and_delta_link_work_in_later_calls(path):
    delta = "https://graph.microsoft.com/v1.0/me/drive/root/delta?token=aTE09NjM4"
    item = {"name": "R&D plan.docx", "parentReference": {"path": "/drive/root:/Private"}}
    owner = {"displayName": "Sean O'Brien", "mail": "sean@contoso.com"}
    upstream = tenant(page(item, owner, **{"@odata.deltaLink": delta}))
    with record(path, upstream) as call:
        data = read_fetch(call("fetch", entityUrls=["/me/drive/root/delta"])).pages[0].data
        file, person = data["value"]
        folder = file["parentReference"]["path"]
        assert re.fullmatch(r"/drive/root:/(?!Private)\w+", folder)
        named = quote(f"displayName eq '{person['displayName']}'")
        paths = [data["@odata.deltaLink"], f"/me{folder}/{file['name']}", f"/users?$filter={named}"]
        call("fetch", entityUrls=paths)
    assert upstream.log.calls[1].call.arguments["entityUrls"] == [
        delta,
        "/me/drive/root:/Private/R%26D plan.docx",
        "/users?$filter=" + quote("displayName eq 'Sean O''Brien'"),
    ]


def test_graphs_own_words_stay(scrub):
    item = {
        "@odata.type": "#microsoft.graph.teamworkUserIdentity",
        "availabilityView": "000220130",
        "importance": "urgent",
        "locale": "en-us",
        "workingHours": {"timeZone": {"name": "Pacific Standard Time"}},
        "proposedNewTime": {
            "start": {"dateTime": "2026-10-05T09:30:00.123456789", "timeZone": "UTC"}
        },
        "error": {"code": "MailboxNotEnabledForRESTAPI"},
        "mentions": [{"id": 0}],
    }
    mention = {"body": {"content": '<p><at id="0">Sarah Chen</at>, look</p>'}}
    kept, message = items_of(scrub(page(item, mention)))
    assert kept == item
    assert re.match(r'<p><at id="0">(?!Sarah)\w+ \w+</at>', message["body"]["content"])
