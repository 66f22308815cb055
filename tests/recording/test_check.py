import base64
import json
from urllib.parse import quote

import pytest

from support.cassettes import recording, write_cassette
from workiq_contract.profiles import OCTOBER
from workiq_contract.results.ask import build_ask
from workiq_contract.results.retrieve import PAYLOAD_KEY
from workiq_contract.results.retrieve_builder import Found, build_retrieval

PRIVATE = {
    "hidden.person@contoso.com": "an address",
    "https://hidden-my.sharepoint.com/x": "a tenant's host",
    "王@hidden例.jp": "an address",
    "/personal/hidden_contoso_com": "an address",
    "Server=db;Pwd=hidden12": "a secret",
    "Basic aGlkZGVuOmh1bnRlcjIy": "a secret",
    "hidden.onmicrosoft.com": "a tenant's host",
    "eyJhbGciOiJSUzI1.eyJhiddenAiOiJ4.c2ln": "a secret",
    "https://files.example/d?tempauth=hidden12": "a secret",
}
ENCODINGS = {
    "plain": str,
    "percent": lambda text: quote(quote(text, safe=""), safe=""),
    "base64": lambda text: "u!" + base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    "json": lambda text: "see " + json.dumps(text).replace("@", "\\u0040").replace(".", "\\u002e"),
    "stacked": lambda text: quote(base64.b64encode(quote(text).encode())),
}


@pytest.fixture
def check(harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*calls, options=(), **header):
        return harness(
            "check", write_cassette(tmp_path / "c.json", *calls, **header).name, *options
        )

    return check


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("value", PRIVATE)
def test_a_private_value_is_named_by_its_place_and_not_printed(check, value, encoding):
    spelled = ENCODINGS[encoding](value)
    outcome = check(recording("a", {}, "fine"), recording("b", {}, spelled), options=["--report"])
    assert outcome.status == 1
    assert f"c.json: call 2, result.content[0].text: {PRIVATE[value]}" in outcome.out
    assert spelled[:30] not in outcome.out + outcome.err


def test_every_part_of_the_file_is_searched(check, snapshot):
    address = "hidden@fabrikam.net"
    outcome = check(
        recording("a", {"to": [address]}, {"content": [], address: {"password": "hidden"}}),
        {"tool": "b", "error": {"code": 1, "message": address}},
        instructions=address,
        turns=[{"prompt": {}, "reply": {"text": address}}],
        tools=[{"name": "a", "description": f"{address}, or user@contoso.com", "inputSchema": {}}],
        privacy="kept-text",
    )
    assert outcome.out == snapshot
    assert "hidden" not in outcome.out


def test_stand_ins_and_ids_pass(check):
    harmless = (
        "ola@elm.example 19:a1@thread.v2 example-abcdef-my.sharepoint.com members@odata.count"
    )
    assert check(recording("a", {}, harmless)).out == "c.json: ok, 1 call\n"


def test_citations_must_resolve(check):
    retrieval = build_retrieval(OCTOBER, [Found(title="Plan", snippet="May.")])
    retrieval["structuredContent"][PAYLOAD_KEY]["markdown"] += " [^h9]"
    answer = build_ask("May. [2](https://a.example/#ffffff)", "c" * 32)
    outcome = check(recording("retrieve", {}, retrieval), recording("ask", {}, answer))
    assert outcome.out.splitlines() == [
        "c.json: call 1, result: the citation [^h9] resolves to nothing",
        "c.json: call 2, result: the citation [2] resolves to nothing",
    ]


def test_one_bad_file_does_not_hide_the_others(harness, tmp_path):
    (damaged := tmp_path / "damaged.json").write_text("{")
    outcome = harness("check", damaged, "builtin:errors")
    assert (outcome.status, "builtin:errors: ok" in outcome.out) == (2, True)


def test_the_report_lists_what_is_left(check, snapshot):
    result = {"content": [], "structuredContent": {"subject": "Calm reed rests", "size": 3}}
    call = recording("retrieve", {"query": "Is Falcon on?"}, result, digest="0" * 32)
    assert check(call, options=["--report"], privacy="scrubbed", salt="s").out == snapshot


NUMBERS = {
    "+47 22 33 44 55": "a phone number",
    "(425) 555-0109": "a phone number",
    "4111 1111 1111 1111": "a card number",
    "378282246310005": "a card number",
    "GB82 WEST 1234 5698 7654 32": "a bank account number",
    "078-05-1120": "an identity number",
}
SCRUBBED = {"format": 2, "privacy": "scrubbed"}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("number", NUMBERS)
def test_a_personal_number_is_found_and_not_printed(check, number, encoding):
    spelled = ENCODINGS[encoding](f"It is {number}.")
    for call in (recording("a", {"q": spelled}, "fine"), recording("a", {}, spelled)):
        outcome = check(call, options=["--report"], **SCRUBBED)
        assert (outcome.status, NUMBERS[number] in outcome.out) == (1, True)
        assert spelled not in outcome.out


@pytest.mark.parametrize(
    "arguments", [{"q": "account 12345678"}, {"mobilePhone": "22334455"}, {"n": 4111111111111111}]
)
def test_a_number_is_found_by_its_label_or_as_a_json_number(check, arguments):
    assert "number that is no stand-in" in check(recording("a", arguments, "fine")).out


def test_dates_counts_and_stand_in_numbers_pass(check):
    harmless = (
        "2026-10-05T09:30:00+09:00 $top=100 2023 2024 2025 2026 1759656600000 +00 01 23 45 67"
    )
    assert check(recording("a", {"q": harmless}, harmless), **SCRUBBED).status == 0


def test_the_unmarked_stand_in_phones_of_the_first_release_pass(check):
    person = {"content": [], "jobTitle": "Calm dune", "mobilePhone": "+83 19 27 46 50"}
    calls = recording("a", {}, person), recording("b", {"q": "+83 19 27 46 50"}, "fine")
    assert check(*calls, **SCRUBBED).status == 0


@pytest.mark.parametrize("body", [{"comment": "Moved."}, '{"x": "<p>Forty people go</p>"}'])
def test_unscrubbed_bodies_and_instructions_fail_a_scrubbed_cassette_of_format_2(check, body):
    call = recording("do_action", {"actionUrl": "/me/sendMail", "jsonBody": body}, "fine")
    assert check(call, instructions="You act for Jo Vik.", **SCRUBBED).out.splitlines() == [
        "c.json: header, instructions: the server's instructions are not scrubbed",
        "c.json: call 1, arguments.jsonBody: the body of a write is not scrubbed",
    ]
    assert check(call, instructions="You act for Jo Vik.", privacy="scrubbed").status == 0


def test_the_report_leaves_out_nothing_that_was_kept(check):
    arguments = {
        "role": "Chief",
        "tool": "Axe",
        "digest": "Weekly",
        "n": 1835,
        "by": {"Falcon": True},
    }
    subjects = [{"subject": f"{'So. ' * 30}Ending {n}"} for n in range(5)]
    result = {"content": [], "value": subjects, "Kestrel": {"isRead": True}}
    turn = {"prompt": {}, "reply": {"calls": [{"tool": "a", "arguments": {"role": "Boss"}}]}}
    header = {"instructions": "Act for Jo", "description": "Of Oslo", "server": {"title": "Acme"}}
    report = check(
        recording("a", arguments, result),
        options=["--report"],
        turns=[turn],
        privacy="kept-text",
        **header,
    ).out
    kept = [*"Chief Axe Weekly 1835 Falcon Kestrel Boss Jo Oslo Acme".split(), "Ending 4"]
    assert [word for word in kept if word not in report] == []


def test_a_sample_of_markdown_shows_what_the_hit_says(check):
    found = build_retrieval(OCTOBER, [Found(title="Walrus", snippet="May.")])
    report = check(recording("retrieve", {}, found), options=["--report"]).out
    assert "Walrus May." in next(line for line in report.splitlines() if "markdown (" in line)


def test_a_finding_among_many_clean_calls_is_named_by_its_own(check):
    calls = [recording("a", {"page": n}, f"line {n}\n" + "words " * 500) for n in range(120)]
    calls[76] = recording("a", {}, "words\nmail hidden@contoso.com\nline 3")
    calls[119] = recording("a", {"phone": "5551234567"}, "line 3")
    outcome = check(*calls, options=["--report"])
    assert [line.split(":")[1] for line in outcome.out.splitlines() if "c.json" in line] == [
        " call 77, result.content[0].text",
        " call 120, arguments.phone",
    ]
    assert "hidden@" not in outcome.out
    assert "5551234567" not in outcome.out


def test_a_card_number_is_found_as_a_json_number_too(check):
    result = {"content": [], "structuredContent": {"paid": 4111111111111111}}
    outcome = check(recording("a", {}, result), options=["--report"])
    assert "structuredContent.paid: a card number" in outcome.out
    assert "4111" not in outcome.out


def test_an_escape_that_spells_half_an_emoji_is_read_past(check):
    assert "an address" in check(recording("a", {}, r"\ud83d hidden@contoso.com")).out
