"""The tenant never sees what we invented: it gets the real value, or the call is refused."""

import base64
import html
import json
import random
import re
import shutil
import string
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from support.cassettes import text
from support.recording import everything_on_disk, record, replay, stored_calls, tenant
from workiq_contract.graph_paths import split_path
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.ask import build_ask, read_ask
from workiq_contract.results.fetch import build_fetch, found_entry, read_fetch
from workiq_harness.scrubbing.filler import holds_filler
from workiq_harness.scrubbing.scrubber import Scrubber
from workiq_harness.scrubbing.vault import Tables, Vault
from workiq_mock.errors import Refused

SUBJECT = "R&D's plan for Oslo: 50% <less> #1 + more?"
HTML = (
    '<html><head><style>p {color: red}</style></head><body dir="ltr">'
    '<p style="margin:0">Forty people go &amp; ten stay.</p><p>Ask <b>Legal</b> first.</p>'
    '<a href="https://contoso.sharepoint.com/sites/Falcon">The plan</a></body></html>'
)
EVENT = {
    "id": "AAMkADdkMWYzYzUyLTliNGUt",
    "subject": SUBJECT,
    "bodyPreview": "Forty people go.\n\n- Ask Legal first!\n- Then tell them all",
    "body": {"contentType": "html", "content": HTML},
    "organizer": {"emailAddress": {"name": "Sarah O'Chen", "address": "schen@contoso.com"}},
    "webLink": "https://contoso.sharepoint.com/sites/Falcon/Plan.aspx",
    "mobilePhone": "+47 22 33 44 55",
    "birthday": "1984-03-09T00:00:00Z",
    "fields": {"value": 1835007, "count": 4821, "score": 3},
    "attachments": [{"name": "Merger.docx", "contentBytes": "UEsDBP8gdGhlIHRlcm1z"}],
}
NEXT = "https://graph.microsoft.com/v1.0/me/events?%24skiptoken=RFNwdAIAAQAAB86c2NoZW4"
READ = {"entityUrls": ["/me/events"]}


def page(*items, **more):
    return build_fetch(NOVEMBER, [found_entry({"value": list(items), **more})])


def first_item(result):
    return read_fetch(result).pages[0].items[0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.json"


@pytest.fixture
def scrubber():
    return Scrubber(Tables(b"key"), "test", NOVEMBER.tools)


@pytest.fixture
def event(scrubber):
    return first_item(scrubber.exchange("fetch", READ).result(page(EVENT)))


@pytest.fixture
def written(scrubber):
    def written(body):
        arguments = {"entityUrl": "/me/events/1", "jsonBody": body}
        return scrubber.exchange("update_entity", arguments).real_arguments["jsonBody"]

    return written


def option_sent(scrubber, option):
    sent = scrubber.exchange("fetch", {"entityUrls": [f"/me/events?{option}&$top=5"]})
    (_, value), top = split_path(sent.real_arguments["entityUrls"][0]).options
    assert top == ("$top", "5")
    return value


@pytest.mark.parametrize("encode", [str, quote, quote_plus, lambda x: quote(x.upper(), safe="")])
def test_a_subject_just_read_is_searched_for(scrubber, event, encode):
    phrase = option_sent(scrubber, "$search=" + encode(f'"{event["subject"]}"'))
    assert phrase == f'"{SUBJECT}"'
    literal = option_sent(scrubber, "$filter=" + encode(f"x eq '{event['subject']}'"))
    assert literal[5:] == "'{}'".format(SUBJECT.replace("'", "''"))


def test_a_quote_in_a_searched_subject_is_escaped(scrubber):
    filler = scrubber.stand_ins.prose('The "Falcon" deal')
    assert option_sent(scrubber, f'$search="subject:{filler}"') == r'"subject:The \"Falcon\" deal"'


@pytest.mark.parametrize(
    "edit",
    [
        str,
        lambda body: body + "Moved.",
        lambda body: body + "\n<p>Moved.</p>",
        lambda body: "<p>Moved.</p>" + body,
        lambda body: body.replace("</body>", "<p>Moved.</p></body>"),
        lambda body: re.sub("(<body[^>]*>)", r"\1Moved.", body),
    ],
)
@pytest.mark.parametrize("as_string", [False, True])
def test_a_body_that_was_added_to_reaches_the_tenant_real(path, edit, as_string):
    def program(call):
        event = first_item(call("fetch", **READ))
        body = {"body": {"contentType": "html", "content": edit(event["body"]["content"])}}
        body = json.dumps(body) if as_string else body
        return call("update_entity", entityUrl=f"/me/events/{event['id']}", jsonBody=body)

    with record(path, upstream := tenant(page(EVENT), text("Done.")), allow_writes=True) as call:
        seen = program(call)
    sent = upstream.log.calls[1].call.arguments["jsonBody"]
    assert (json.loads(sent) if as_string else sent)["body"]["content"] == edit(HTML)
    assert program(replay(path)) == seen
    assert not re.search("Forty|Moved|Falcon", everything_on_disk(path.parent))


def test_a_body_with_no_text_keeps_its_picture_and_a_cut_one_is_refused(scrubber, written):
    picture = '<html><body><p><img src="data:image/png;base64,AAAA"></p></body></html>'
    captioned = picture.replace("<p>", "<p>The site</p><p>")
    items = [{"body": {"contentType": "html", "content": each}} for each in (picture, captioned)]
    seen = read_fetch(scrubber.exchange("fetch", READ).result(page(*items))).pages[0].items
    bare, with_text = (item["body"]["content"] for item in seen)
    assert written(bare.replace("</body>", "Hi</body>")) == picture.replace("</body>", "Hi</body>")
    with pytest.raises(Refused, match="scrubbed HTML"):
        written(with_text.replace("</p><p>", "</p>Hi<p>"))


@pytest.mark.parametrize("frame", ["{}", "<html><body>{}</body></html>"])
def test_an_edit_inside_html_is_refused_only_if_a_style_would_be_lost(scrubber, written, frame):
    def edited(html):
        return html.replace("</div>", "Moved.</div>")

    plain, styled = (frame.format(f"<div{each}>Agenda</div>") for each in ("", ' title="Mine"'))
    for real in (plain, styled.replace("Agenda", "Minutes")):
        item = {"body": {"contentType": "html", "content": real}}
        seen = first_item(scrubber.exchange("fetch", READ).result(page(item)))["body"]["content"]
        if real == plain:
            assert written(edited(seen)) == edited(real)
        else:
            with pytest.raises(Refused, match="scrubbed HTML"):
                written(edited(seen))


def test_a_text_body_is_added_to(event, written):
    assert written({"comment": event["bodyPreview"] + " Moved."}) == {
        "comment": EVENT["bodyPreview"] + " Moved."
    }


def test_a_text_that_is_put_into_html_or_escaped_stays_valid(event, written):
    assert written(f"<p>{event['subject']}</p>") == f"<p>{html.escape(SUBJECT, quote=False)}</p>"
    assert html.unescape(written(html.escape(event["body"]["content"]))) == HTML


def test_an_item_that_is_copied_whole_is_the_real_item(event, written):
    def copied(item):
        fields = {name: item["fields"][name] for name in ("value", "count")}
        return {name: item[name] for name in item if name != "attachments"} | {"fields": fields}

    assert written(copied(event)) == copied(EVENT)


def test_parts_of_a_name_and_numbers_are_turned_back_inside_a_text(event, written):
    given, surname = event["organizer"]["emailAddress"]["name"].split()
    phone, day = event["mobilePhone"], event["birthday"][:10]
    compact, amount = phone.replace(" ", ""), event["fields"]["value"]
    said = f"Hi {given}, {surname}'s {phone} ({compact}) {day}, {amount}."
    assert written(said) == "Hi Sarah, O'Chen's +47 22 33 44 55 (+4722334455) 1984-03-09, 1835007."


def test_filler_inside_an_attachment_is_turned_back(event, written):
    def file(content):
        return {"contentBytes": base64.b64encode(f"On {content}".encode()).decode()}

    assert written(file(event["subject"])) == file(SUBJECT)


@pytest.mark.parametrize(
    "piece",
    [
        lambda event: event["subject"][:20],
        lambda event: event["subject"][:4],
        lambda event: event["subject"].split()[1],
        lambda event: quote(event["subject"].replace(" ", " and ", 1)),
        lambda event: {event["subject"].split()[0]: 1},
        lambda event: {"score": event["fields"]["score"]},
        lambda event: {"attachments": event["attachments"]},
        lambda event: base64.b64decode(event["attachments"][0]["contentBytes"]).decode(),
    ],
)
def test_what_cannot_be_turned_back_is_refused_without_being_quoted(event, written, piece):
    with pytest.raises(Refused, match=r"was not sent: .* holds .*\. [A-Z]") as refusal:
        written(piece(event))
    assert not holds_filler(str(refusal.value))
    assert not re.search("Oslo|Merger", str(refusal.value))


FOLLOW_UPS = {
    "id": lambda event, data, answer: f"/me/events/{event['id']}",
    "address": lambda event, data, answer: event["organizer"]["emailAddress"]["address"],
    "name": lambda event, data, answer: event["organizer"]["emailAddress"]["name"],
    "given name": lambda event, data, answer: (
        "Hi " + event["organizer"]["emailAddress"]["name"].split()[0]
    ),
    "link": lambda event, data, answer: event["webLink"],
    "host": lambda event, data, answer: event["webLink"].split("/")[2],
    "file name": lambda event, data, answer: quote(event["attachments"][0]["name"]),
    "next link": lambda event, data, answer: data["@odata.nextLink"],
    "conversation": lambda event, data, answer: answer.conversation_id,
    "phone": lambda event, data, answer: event["mobilePhone"],
    "number": lambda event, data, answer: f"Is it {event['fields']['value']}?",
    "date": lambda event, data, answer: event["birthday"],
    "filler": lambda event, data, answer: event["subject"],
}
IN_MEMORY_ONLY = ("phone", "number", "date", "filler")


@pytest.mark.parametrize("has_the_key", [True, False])
@pytest.mark.parametrize("kind", FOLLOW_UPS)
def test_a_call_added_later_follows_a_stand_in_or_is_refused(
    path, monkeypatch, tmp_path, kind, has_the_key
):
    def read(call):
        data = read_fetch(call("fetch", **READ)).pages[0].data
        return data["value"][0], data, read_ask(call("ask", question="On?"))

    answers = page(EVENT, **{"@odata.nextLink": NEXT}), build_ask("Yes.", "ab12" * 8)
    with record(path, tenant(*answers)) as call:
        read(call)
    if not has_the_key:
        monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "colleague"))
    with record(path, upstream := tenant(text("Fine.")), mode="missing") as call:
        reply = call("ask", question=FOLLOW_UPS[kind](*read(call)))
    sent = [entry.call.arguments["question"] for entry in upstream.log.calls]
    if has_the_key and kind not in IN_MEMORY_ONLY:
        real = EVENT, {"@odata.nextLink": NEXT}, read_ask(answers[1])
        assert sent == [FOLLOW_UPS[kind](*real)]
    else:
        assert (reply["code"], sent, call.succeeded, len(stored_calls(path))) == (
            4030,
            [],
            False,
            2,
        )
        assert "--mode all" in reply["message"]


@pytest.mark.parametrize(
    ("question", "is_sent"),
    [
        ('subject:"Brisk"', False),
        ("Re: Calm", False),
        ("about faint quarry turns", False),
        ("Hi Yevgenia,", False),
        ("/me/messages/AAMk0hDsqbXIGX4q", False),
        ("A brisk walk to a calm garden", True),
        ("Calm down about the early meeting", True),
    ],
)
def test_the_english_filler_of_the_first_release_is_known_by_its_cassette(path, question, is_sent):
    shutil.copy(Path(__file__).parents[1] / "compatibility" / "format-1" / "cassette.json", path)
    with record(path, upstream := tenant(text("Fine.")), mode="missing") as call:
        call("ask", question=question)
    assert len(upstream.log.calls) == is_sent


def test_a_secret_is_turned_back_only_in_the_run_that_saw_it():
    with Vault() as vault:
        first = Scrubber(vault, "test")
        said = first.own_words({"question": "Is password=hunter2 weak?"})
        assert first.exchange("ask", said).real_arguments["question"] == "Is password=hunter2 weak?"
        first.save()
    with Vault() as vault, pytest.raises(Refused):
        Scrubber(vault, "test").exchange("ask", said)


def test_twenty_short_names_get_twenty_fillers_and_the_same_on_every_run():
    names = [first + second for first in "ABCDE" for second in "wxyz"]
    one, other = (Scrubber(Tables(b"key"), "test").stand_ins for _ in range(2))
    fillers = [one.prose(name) for name in names]
    assert len(set(fillers)) == 20
    assert [other.prose(name) for name in reversed(names)] == fillers[::-1]


def test_no_word_of_the_manual_is_taken_for_ours(scrubber, event):
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    # What is set as code may be real output, with names that we did invent.
    prose = (re.sub(r"(?s)```.*?```|`.*?`", " ", each.read_text("utf-8")) for each in pages)
    words = {word for text in prose for word in re.findall(r"\w+", text)}
    asked = {"question": " ".join(sorted(word for word in words if "qz" not in word))}
    assert scrubber.exchange("ask", asked).real_arguments == asked


@pytest.mark.parametrize("seed", range(5))
def test_any_filler_comes_back_whole_or_is_refused(scrubber, seed):
    rng = random.Random(seed)

    def words(most):
        letters = string.ascii_letters + "æ王&'%+,"
        drawn = ("".join(rng.choices(letters, k=rng.randint(1, 9))) for _ in range(most))
        return " ".join(list(drawn)[: rng.randint(1, most)]).replace("qz", "")

    for real in [words(40) for _ in range(60)]:
        filler = scrubber.stand_ins.prose(real)
        respelled = rng.choice([str, str.upper, str.lower])(filler)
        respelled = respelled.replace(" ", rng.choice([" ", "  ", "\n", "\t "]))
        asked = {"question": json.dumps({"q": f"Find {respelled}; thanks"})}
        sent = scrubber.exchange("ask", asked).real_arguments["question"]
        assert json.loads(sent) == {"q": f"Find {real}; thanks"}
        with pytest.raises(Refused):
            scrubber.exchange("ask", {"question": filler[: rng.randrange(4, len(filler))]})


def test_a_long_lived_vault_takes_in_what_another_worker_saved():
    with Vault() as ours, Vault() as theirs:
        Scrubber(ours, "test").exchange("fetch", READ)
        other = Scrubber(theirs, "test")
        event = first_item(other.exchange("fetch", READ).result(page(EVENT)))
        other.save()
        sent = Scrubber(ours, "test").exchange("fetch", {"entityUrls": [f"/x/{event['id']}"]})
    assert sent.real_arguments == {"entityUrls": [f"/x/{EVENT['id']}"]}


def test_a_later_recorder_of_the_run_never_goes_through_the_vaults_tables():
    class Watched(dict):
        passes = 0

        def __iter__(self):
            Watched.passes += 1
            return super().__iter__()

        items = values = keys = __iter__

    vault, asked = Tables(b"key"), {"question": "What did Sarah say of item 12345678?"}
    Scrubber(vault, "first").exchange("ask", asked).result(page(EVENT))
    for name in ("real", "ids", "names", "persons", "people", "addresses"):
        vault._tables[name] = Watched(vault.table(name))
    Scrubber(vault, "second").exchange("ask", asked).result(page(EVENT))
    assert Watched.passes == 0


@pytest.mark.parametrize(
    ("field", "real", "shorten"),
    [
        ("id", "AAMkADdkMWYzYzUyLTliNGUtAAA=", lambda value: value.rstrip("=")),
        ("id", "6e7b768e-07e2-4810-8459-485f84f8f204", lambda value: value.replace("-", "")),
        ("mobilePhone", "+1 425 555 0109", lambda value: value[3:]),
    ],
    ids=["padding", "hyphens", "country code"],
)
def test_a_stand_in_in_a_shorter_form_is_turned_back(scrubber, field, real, shorten):
    seen = first_item(scrubber.exchange("fetch", READ).result(page({field: real})))[field]
    sent = scrubber.exchange("ask", {"question": f"Whose is {shorten(seen)}?"}).real_arguments
    assert sent == {"question": f"Whose is {shorten(real)}?"}


@pytest.mark.parametrize("letters", [1, None], ids=["initial", "given name"])
def test_an_alias_made_from_an_invented_name_is_refused(scrubber, event, letters):
    given, surname = event["organizer"]["emailAddress"]["name"].lower().split()
    with pytest.raises(Refused):
        scrubber.exchange("ask", {"question": f"Who is {given[:letters]}{surname}?"})


IDS = [
    "AAMkADdkMWYzYzUyLTliNGUtNGQ3Yi1hMzJlLTZmMTQ4ZDk3YjJjMQBGAAAAAAD0x7Qp1c8RTq=",
    "01BYE5RZ6QN3ZWBTUFOFD3GSPGOHDJD36K",
    "19:meeting_ZDk3YjJjMQBGAAAAAAD0x7Qp1c8RTqLTliNGUt@thread.v2",
    "0f8fad5b-d9cb-469f-a165-70867728950e",
]
SLIPS = [
    lambda whole: whole[:-12],
    lambda whole: whole[:20] + "...",
    lambda whole: whole[3:],
    lambda whole: whole[:15] + "0" + whole[15:],
]


@pytest.mark.parametrize("real", IDS)
@pytest.mark.parametrize("slip", SLIPS)
def test_an_id_that_is_cut_or_miscopied_is_refused(scrubber, real, slip):
    whole = first_item(scrubber.exchange("fetch", READ).result(page({"id": real})))["id"]
    asked = {"entityUrls": [f"/me/events/{quote(slip(whole))}"]}
    for arguments in (asked, scrubber.own_words(asked)):  # by a program, and by a recorded model
        with pytest.raises(Refused, match="a stand-in id that has been cut or changed"):
            scrubber.exchange("fetch", arguments)


def test_a_piece_of_a_colleagues_stand_in_is_refused(path, monkeypatch, tmp_path):
    with record(path, tenant(page({"id": IDS[0]}))) as call:
        whole = first_item(call("fetch", **READ))["id"]
    monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "colleague"))
    with record(path, upstream := tenant(page())) as call:
        assert call("fetch", entityUrls=[f"/me/events/{whole[:40]}"])["code"] == 4030
    assert not upstream.log.calls


def test_real_ids_of_the_same_shapes_are_sent(scrubber):
    scrubber.exchange("fetch", READ).result(page(*({"id": real} for real in IDS)))
    typed = {"entityUrls": [f"/me/events/{real[:-2]}" for real in IDS]}
    assert scrubber.exchange("fetch", typed).real_arguments == typed
