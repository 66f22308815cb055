"""Nothing private is stored by way of arguments, a write's body, model turns or instructions."""

import json
import random
import re
import shutil
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote_plus

import pytest

from support.cassettes import text
from support.recording import everything_on_disk, record, replay, stored_calls, tenant
from workiq_contract.private_shapes import PERSONAL_NUMBER
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.fetch import build_fetch, found_entry, read_fetch
from workiq_contract.service import SERVER_INFO
from workiq_harness.recording.journal import cassette_of, journals_of, read_journal
from workiq_harness.scrubbing.scrubber import Scrubber
from workiq_harness.scrubbing.vault import Tables, Vault
from workiq_mock.mock import Mock, Origin
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import Identity, result_reply
from workiq_mock.pipeline.log import CallLog

NAMES = ["Sarah Chen", "Sean O'Brien", "Will Baker", "May Mark", "Åse Løken", "李伟", "Sales Team"]
NUMBERS = [
    "+47 22 33 44 55",
    "+14255550109",
    "(425) 555-0109",
    "425.555.0109",
    "020 7946 0958",
    "4111 1111 1111 1111",
    "4111111111111111",
    "3782 822463 10005",
    "GB82 WEST 1234 5698 7654 32",
    "DE89370400440532013000",
    "NO9386011117947",
    "078-05-1120",
    "AB 12 34 56 C",
    "811228-9874",
    "123456789012",
]
LABELLED = ["account 12345678", "phone: 22 33 44 55", "passport no. X1234567", "sort code 12-34-56"]
NOT_PERSONAL = [
    "2026-10-05",
    "2026-10-05T09:30:00.1234567+09:00",
    "05.10.2026 09:30",
    "call on 05/10/2026",
    "call 2026-10-05",
    "10/05/2026 0900-1000",
    "2023 2024 2025 2026",
    "FY26 2026-2027",
    "$top=100&$skip=250000",
    "size gt 104857600",
    "1,250,000 or 3.14159265358 or 2000000000",
    "/chats/x/messages/1759656600000",
    "20261005093000",
    "version 1.0.165.0 at 192.168.100.200",
]
MAIL = {
    "message": {
        "subject": "Layoffs in Oslo",
        "body": {"contentType": "html", "content": "<p>Forty go. Card 4111 1111 1111 1111</p>"},
        "toRecipients": [{"emailAddress": {"name": "Jo Vik", "address": "jo@realcorp.com"}}],
        "importance": "high",
    },
    "saveToSentItems": True,
}


def people(*names, **more):
    users = [{"displayName": name, "mail": f"u{n}@contoso.com"} for n, name in enumerate(names)]
    return build_fetch(NOVEMBER, [found_entry({"value": users, **more})])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.json"


@pytest.fixture
def scrubber():
    scrubber = Scrubber(Tables(b"key"), "test", NOVEMBER.tools)
    scrubber.exchange("fetch", {"entityUrls": ["/users"]}).result(people(*NAMES))
    return scrubber


def sent_for(scrubber, arguments):
    return scrubber.exchange("fetch", arguments).real_arguments


@pytest.mark.parametrize(
    "said",
    [
        "What did Sarah Chen say?",
        "sarah chen's mail",
        "CHEN, SARAH",
        "Chen Sarah wrote",
        "mailNickname eq 'sarah.chen'",
        "ask sarah, or Mr Chen",
        "displayName eq 'Sean O''Brien'",
        "O'Brien and Åse",
        "Did Will send it to May?",
        "Will's notes, from:mark",
        "请问李伟的邮件",
    ],
)
def test_a_name_that_was_seen_is_replaced_and_turned_back(scrubber, said):
    stored = scrubber.own_words({"query": said})
    assert not re.search("(?i)sarah|chen|sean|brien|åse|will|may|mark|李伟", stored["query"])
    assert scrubber.own_words(stored) == stored
    assert sent_for(scrubber, stored)["query"].lower() == said.lower()


@pytest.mark.parametrize(
    "said",
    [
        "Will you mark it as read? I may be late, and the baker will wait.",
        "Mark the sales figures for May 2026 and the team's plan in May.",
        "May I see it?",
        *NOT_PERSONAL,
    ],
)
def test_ordinary_words_dates_and_counts_stay(scrubber, said):
    assert scrubber.own_words(said) == said
    assert not PERSONAL_NUMBER.search(said)


@pytest.mark.parametrize("encode", [str, quote, quote_plus])
@pytest.mark.parametrize("number", NUMBERS + LABELLED)
def test_a_personal_number_is_replaced_and_turned_back(scrubber, number, encode):
    said = {"entityUrls": ["/users?$filter=" + encode(f"x eq '{number}'")]}
    stored = scrubber.own_words(said)
    digits = re.sub(r"\D", "", number)
    assert digits[-6:] not in re.sub(r"\D", "", unquote_plus(stored["entityUrls"][0]))
    assert scrubber.own_words(stored) == stored
    assert unquote_plus(sent_for(scrubber, stored)["entityUrls"][0]) == unquote_plus(
        said["entityUrls"][0]
    )


def test_a_number_is_known_by_its_field_and_keeps_its_type(scrubber):
    said = {"phone": "22334455", "card": 4111111111111111, "top": 22334455}
    stored = scrubber.own_words(said)
    assert [stored[name] == said[name] for name in said] == [False, False, True]
    assert (scrubber.own_words(stored), sent_for(scrubber, stored)) == (stored, said)


def test_a_name_in_a_filter_is_stored_as_its_stand_in_also_in_the_next_link(path, harness):
    option = "$filter=displayName eq 'Sarah Chen' or mobilePhone eq '%2B47 22 33 44 55'"
    link = "https://graph.microsoft.com/v1.0/users?" + quote(option, "=%") + "&$skiptoken=a1b2c3d4"
    asked = {"entityUrls": [f"/users?{option}"]}
    upstream = tenant(people("Sarah Chen", **{"@odata.nextLink": link}))
    with record(path, upstream) as call:
        seen = call("fetch", **asked)
        first = read_fetch(seen).pages[0]
        call("fetch", entityUrls=[first.next_path])
    assert first.items[0]["displayName"] in stored_calls(path)[0]["arguments"]["entityUrls"][0]
    assert not re.search("Sarah|Chen|33.{1,3}44.{1,3}55", everything_on_disk(path.parent))
    assert option.replace("%2B", "+") in unquote_plus(
        upstream.log.calls[1].call.arguments["entityUrls"][0]
    )
    assert replay(path)("fetch", **asked) == seen
    assert harness("check", path).status == 0
    before = path.read_bytes()
    with record(path, upstream) as call:
        call("fetch", entityUrls=[read_fetch(call("fetch", **asked)).pages[0].next_path])
    assert path.read_bytes() == before


def test_a_name_from_an_earlier_run_is_replaced_but_not_beside_kept_text(tmp_path):
    with record(tmp_path / "a.json", tenant(people("Sarah Chen"))) as call:
        call("fetch", entityUrls=["/users"])
    for keep_text in (False, True):
        path = tmp_path / f"{keep_text}.json"
        with record(path, tenant(text("No.")), keep_text=keep_text) as call:
            call("ask", question="Is Sarah Chen in?")
        assert ("Sarah" in path.read_text("utf-8")) == keep_text


@pytest.mark.parametrize("body", [MAIL, json.dumps(MAIL)], ids=["object", "string"])
@pytest.mark.parametrize("keep_text", [False, True])
def test_a_writes_body_is_stored_like_a_result_and_matched_by_its_digest(
    path, harness, body, keep_text
):
    asked = {"actionUrl": "/me/sendMail", "jsonBody": body}
    upstream = tenant(text("Sent."))
    with record(path, upstream, allow_writes=True, keep_text=keep_text) as call:
        seen = call("do_action", **asked)
    on_disk = everything_on_disk(path.parent)
    assert upstream.log.calls[0].call.arguments == asked
    assert [word in on_disk for word in ("Layoffs", "Forty", "4111", "Jo Vik")] == [keep_text] * 4
    assert ("realcorp" in on_disk, "saveToSentItems" in on_disk) == (False, True)
    assert replay(path)("do_action", **asked) == seen
    other = json.dumps(MAIL).replace("Forty", "Fifty")
    assert "No recorded" in replay(path)("do_action", **asked | {"jsonBody": other})["message"]
    assert harness("check", path, "--allow-text").status == 0


def test_what_a_body_holds_of_ours_stays_and_storing_it_again_changes_nothing(scrubber):
    filler, name = scrubber.stand_ins.prose("The plan is off"), scrubber.people.name("Sarah Chen")
    asked = {"entityUrl": "/x", "jsonBody": {"subject": filler, "comment": f"{name}: Moved."}}
    tally = scrubber.tally.copy()
    stored = scrubber.stored_form("update_entity", asked)
    assert stored["jsonBody"]["subject"] == filler
    assert re.fullmatch(rf"{name}(?!.*Moved).+", stored["jsonBody"]["comment"])
    assert (scrubber.stored_form("update_entity", asked), scrubber.tally) == (stored, tally)


def test_a_query_by_post_is_the_programs_own_words(scrubber):
    asked = {"actionUrl": "/search/query", "jsonBody": {"queryString": "launch plan"}}
    assert scrubber.stored_form("do_action", asked) == asked


def test_all_arguments_of_another_servers_writing_tool_are_scrubbed(path, harness):
    schema = {"type": "object", "properties": {"memo": {}, "urgency": {"enum": ["at once"]}}}
    tools = [{"name": "post", "inputSchema": schema, "annotations": {"readOnlyHint": False}}]
    upstream = tenant(text("Done."), tools=tools, server={"name": "notes", "version": "1"})
    with record(path, upstream, allow_writes=True) as call:
        seen = call("post", memo="Forty people go", urgency="at once")
    stored = stored_calls(path)[0]["arguments"]
    assert ("Forty" in stored["memo"], stored["urgency"]) == (False, "at once")
    assert replay(path)("post", memo="Forty people go", urgency="at once") == seen
    assert harness("check", path).status == 0


@pytest.mark.parametrize("keep_text", [False, True])
def test_the_servers_instructions_are_scrubbed(path, harness, keep_text):
    identity = Identity(SERVER_INFO, list(NOVEMBER.tools), "You act for Jo Vik of Realcorp.")
    origin = Origin(stages=[lambda call: result_reply("tenant", text("No."))], identity=identity)
    with record(path, Mock(MockOptions(), CallLog(), origin), keep_text=keep_text) as call:
        call("ask", question="On?")
    assert bool(re.search("Jo Vik|Realcorp", everything_on_disk(path.parent))) == keep_text
    assert harness("check", path, "--allow-text").status == 0


def test_the_order_of_a_names_words_tells_people_apart(scrubber):
    name, address = scrubber.people.name, scrubber.people.address
    assert name("Li Wei") != name("Wei Li")
    assert scrubber.own_words("Wei Li and Li Wei") == f"{name('Wei Li')} and {name('Li Wei')}"
    assert name("Ruiz, Ana") == name("Ana Ruiz")
    assert address("ana.ruiz@contoso.com").startswith(name("Ana Ruiz").lower().replace(" ", "."))


def test_names_that_share_a_notifiers_address_stay_apart(scrubber):
    for name in ("Ana Ruiz", "Jo Vik"):
        scrubber.people.link(name, "notifications@contoso.com")
        scrubber.people.name(name)
        scrubber.people.address("notifications@contoso.com")
    assert scrubber.people.name("Ana Ruiz") != scrubber.people.name("Jo Vik")


def test_a_person_in_a_vault_of_the_first_release_keeps_their_stand_in(tmp_path, monkeypatch):
    stored = Path(__file__).parents[1] / "compatibility" / "format-1" / "state"
    monkeypatch.setenv("WORKIQ_STATE_DIR", str(shutil.copytree(stored, tmp_path / "state")))
    with Vault() as vault:
        scrubber = Scrubber(vault, "test")
        real = sent_for(scrubber, {"query": "Yevgenia Pembury"})["query"]
        assert scrubber.own_words(f"Ask {real}") == "Ask Yevgenia Pembury"
        assert scrubber.people.name(" ".join(reversed(real.split()))) != "Yevgenia Pembury"
        given = scrubber.own_words({"query": real.split()[0]})
        assert given != sent_for(scrubber, given) == {"query": real.split()[0]}


@pytest.mark.parametrize("seed", range(5))
def test_any_mixture_loses_what_is_private_and_comes_back(scrubber, seed):
    rng = random.Random(seed)
    private = [*NAMES, *NUMBERS, *LABELLED, "jo@realcorp.com"]
    for _ in range(40):
        hidden, kept = rng.sample(private, 3), rng.sample(NOT_PERSONAL, 3)
        said = {"query": "; then ".join(rng.sample(hidden + kept, 6))}
        stored = scrubber.own_words(said)
        assert [each for each in hidden + kept if each in stored["query"]] == kept
        assert (scrubber.own_words(stored), sent_for(scrubber, stored)) == (stored, said)


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "0-", "Sarah ", "phone ", "+", "%25", "Baqz", "<a ", "'"]
)
def test_text_made_to_stall_a_pattern_is_stored_and_sent(scrubber, unit):
    asked = {"entityUrls": [f"x{unit * 5000}"]}
    assert sent_for(scrubber, asked) == asked


@pytest.mark.parametrize(
    "asked",
    [
        '/me/messages?$search="from:Sarah Chen" OR "sarah"',
        "/me/messages?$filter=contains(subject,'Sean O''Brien')",
        "/users?$filter=startswith(displayName,'åse løken') or surname eq '李伟'",
        "/me/drive/root/search(q='sarah chen')?$top=5",
        "/me/drive/root:/Sarah Chen/Reviews:/children?$top=5",
        "/me/drive/root:/HR/sarah_chen (old)/2026:/children?$top=5",
        "/me/drive/root:/Reviews/Sarah Chen:/children?$top=5",
        "/me/mailFolders/Sarah Chen/messages?$top=5",
        "/me/mailFolders('Sarah Chen')/messages?$top=5",
        "/sites/root/lists/Chen/items?$top=5",
    ],
)
def test_a_next_link_holds_no_name_that_only_a_later_result_shows(
    path, asked, monkeypatch, tmp_path
):
    link = f"https://graph.microsoft.com/v1.0{quote(asked, '/?=$(),')}&$skip=10"
    upstream = tenant(people(**{"@odata.nextLink": link}), people(*NAMES))
    with record(path, upstream) as call:
        seen = call("fetch", entityUrls=[asked])
        following = read_fetch(seen).pages[0].next_path
        second = call("fetch", entityUrls=[following])
    sent = upstream.log.calls[1].call.arguments["entityUrls"][0]
    assert unquote_plus(sent) == f"{asked}&$skip=10"
    on_disk = unquote_plus(everything_on_disk(path.parent))
    assert not re.search(r"(?i)\b(sarah|chen|brien|løken|李伟)(\b|_)", on_disk)
    replayed = replay(path)
    assert replayed("fetch", entityUrls=[asked]) == seen
    assert replayed("fetch", entityUrls=[following]) == second

    monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "colleague"))
    untouched = tenant(people())
    with record(path, untouched) as call:
        call("fetch", entityUrls=[following])
    assert not untouched.log.calls


def test_the_journal_loses_a_name_as_soon_as_a_result_shows_it(path):
    with record(path, tenant(text("No."), people("Sarah Chen"), people())) as call:
        call("ask", question="Is Sarah Chen in?")
        call("fetch", entityUrls=["/users"])
        call("fetch", entityUrls=["/groups"])
        (journal,) = journals_of(path)
        assert "Sarah" not in journal.read_text("utf-8")
        assert len(cassette_of(read_journal(journal)).calls) == 3
    assert not list(journal.parent.iterdir())


@pytest.mark.parametrize(
    "asked",
    [
        "/me/mailFolders/sentitems/messages/delta()",
        "/me/mailFolders('inbox')/messages/microsoft.graph.delta",
        "/me/drive/special/documents/children",
        "/me/calendarView",
    ],
)
def test_a_next_link_keeps_graphs_own_names(scrubber, asked):
    link = f"https://graph.microsoft.com/v1.0{asked}?$skip=10"
    exchange = scrubber.exchange("fetch", {"entityUrls": [asked]})
    (page,) = read_fetch(exchange.result(people(**{"@odata.nextLink": link}))).pages
    assert page.next_path == f"{asked}?$skip=10"
