import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.sandbox import people_in
from workiq_mock import sandbox
from workiq_mock.errors import BadInput
from workiq_mock.sandbox.company.kinds.mail import Mail

MANUAL = (Path(__file__).parents[2] / "docs/sandbox.md").read_text(encoding="utf-8")
OWN, EXTENSION = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
ADA = 'format = 1\n[[person]]\nname = "Ada Okafor"\n'
MAIL = ADA + '[[mail]]\nfrom = "ada"\nto = "ada"\nsubject = "Hello"\n'
CREW = f"{ADA}[[team]]\nname = 'Crew'\n[[site]]\nname = 'Ops'\n"
TASK = f"{CREW}[[plan]]\ntitle = 'P'\nteam = 'crew'\n[[plan.tasks]]\ntitle = 'T'\n"
ROW = f"{CREW}[[list]]\nname = 'L'\nsite = 'ops'\n[[list.items]]\ntitle = 'T'\n"
POST = f"{CREW}[[chat]]\nteam = 'crew'\ntopic = 'T'\n[[chat.messages]]\nfrom = 'ada'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_manuals_ten_lines_are_a_company(company, encoding, line_end):
    assert len(OWN.splitlines()) <= 10
    tenant = company(OWN.replace("\n", line_end).encode(encoding))
    assert tenant.get("/me")["mail"] == "ada@company.example"
    assert "arrive on 12 July 2026" in tenant.ask("When do the pumps arrive?").text
    assert tenant.hits("Kestrel") == tenant.hits("What did Sam say about giraffes?") == []


@pytest.mark.parametrize(
    ("pasted", "reason"),
    [
        (f"```toml\n{ADA}```\n", "line 1.*Remove the Markdown fence"),
        (ADA.replace("name =", "name\u00a0="), "line 3.*U.00A0, no-break space"),
        (ADA.replace('"Ada', "\u201cAda"), "line 3.*left double quotation mark"),
    ],
)
def test_what_pasting_has_spoilt_is_named(company, pasted, reason):
    with pytest.raises(BadInput, match=reason):
        company(pasted)


def test_a_file_extends_the_bundled_company(company, tenant):
    extended = company(EXTENSION)
    assert extended.titles("Who signs off the translations?")[0] == "Kestrel war room"
    chat = extended.one("/me/chats", topic="Kestrel war room")
    assert len(extended.all(f"/chats/{chat['id']}/messages")) == 25
    assert extended.all("/me/messages") == tenant.all("/me/messages")


def test_a_name_matches_however_its_accent_is_stored(company):
    text = MAIL.replace("Ada", "Zoe\u0308").replace('"ada"', '"zo\u00eb"')
    assert company(text).all("/me/messages")[0]["from"]["emailAddress"]["name"] == "Zo\u00eb Okafor"


def test_an_edited_file_is_read_again(company, tmp_path):
    company(ADA)
    assert company(ADA.replace("Ada", "Bea")).get("/me")["givenName"] == "Bea"
    assert [person.name for person in people_in(str(tmp_path / "company.toml"))] == ["Bea Okafor"]


@pytest.mark.parametrize(
    ("at", "received"),
    [
        ('"-3d 7:05"', "2026-07-04T07:05:00Z"),
        ('"today"', "2026-07-07T00:00:00Z"),
        ("2025-01-31", "2025-01-31T00:00:00Z"),
        ("2025-01-31T09:00:00+02:00", "2025-01-31T07:00:00Z"),
    ],
)
def test_times_are_relative_or_absolute(company, at, received):
    assert company(f"{MAIL}at = {at}").all("/me/messages")[0]["receivedDateTime"] == received


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "company.toml: the file is empty"),
        (MAIL[:-4], "company.toml, line 7, column 15: the file ends early"),
        (f"{ADA}<<<<<<< HEAD\n", "line 4, column 1: an unresolved merge conflict"),
        (
            f'{MAIL}text = """\n<<<<<<< a\n=======\n>>>>>>> b\n"""',
            "line 9, column 1: an unresolved",
        ),
        (f"{ADA}title = Boss\n", "(at line 4, column 9)"),
        (ADA.replace("1", "2") + "novel = 1", "version 2 is newer than this release"),
        ('name = "x"', "starts with `format = 1`"),
        ("format = 1", "needs a [[person]]"),
        (f"{MAIL}subjct = 'x'", "mail 1 ('Hello'), `subjct`: no such field"),
        (f"{MAIL}unread = 'no'", "mail 1 ('Hello'), `unread`: Input should be a valid boolean"),
        (f"{MAIL}at = '01/02/2026'", "`at`: '01/02/2026' is not a time like"),
        (f"{MAIL}at = '-1d 25:00'", "`at`: '-1d 25:00' is not a time like"),
        (
            f"{MAIL}cc = ['adda']",
            "mail 1 ('Hello'), `cc`: there is no person 'adda'. Did you mean 'ada'?",
        ),
        (f"{MAIL}label = 'secret'", "`label`: there is no label 'secret'"),
        (f"{MAIL}reply_to = 'x'", "`reply_to`: there is no earlier mail"),
        (f"{ADA}[[person]]\nname = 'Ada Byron'", "person 2 ('Ada Byron'), `key`: 'ada' is taken"),
        (f"{ADA}[[chat]]\ntopic = 'T'", "chat 1 ('T'): needs either `members`"),
        (
            f"{ADA}[[chat]]\nmembers = 'ada'\nmessages = [{{}}]",
            "chat 1, messages 1, `from`: this field is required",
        ),
        (
            ADA + "[[file]]\nname = 'a'\nauthor = 'ada'\n" * 2,
            "file 2 ('a'), `name`: there is already",
        ),
        (f"{MAIL}at = '+2w 10:00'", """'+2w 10:00' is not a time like "-3d 14:30", "+2wd"""),
        (f"{ADA}[[plans]]", "`plans`: no such field. Did you mean 'plan'?"),
        (f"{ADA}[plan]", "`plan`: Input should be a list of tables. A heading takes [["),
        (f"{TASK}assignee = 'ada'", "`assignee`: no such field. Did you mean 'assigned'?"),
        (f"{TASK}assigned = 'cy'", "plan 1 ('P'), tasks 1 ('T'), `assigned`: there is no person"),
        (f"{ROW}from = 'cy'", "list 1 ('L'), items 1 ('T'), `from`: there is no person"),
        (f"{ROW}fields.Tags = ['a']", "`fields`: 'Tags': Input should be a valid string"),
        (f"{ROW}fields.Cost = nan", "`fields`: 'Cost': nan is not a number"),
        (f"{ROW}fields.'' = 1", "`fields`: a name in it is empty"),
        (f"{POST}replies = [{{from = 'cy'}}]", "messages 1, replies 1, `from`: there is no person"),
        ("format = 1\nperson = ['Ada']", "person 1: Input should be"),
    ],
)
def test_a_bad_file_is_refused_with_its_entry_and_field(company, text, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        company(text)


def test_the_bundled_company_is_large_and_on_reserved_domains():
    files = Path(sandbox.__file__).parent.glob("company/bundled/*.toml")
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    assert len(people_in(None)) == 12
    assert len(re.findall(r"\bat = ", text)) >= 150
    assert {domain.rpartition(".")[2] for domain in re.findall(r"\w@([\w.-]*\w)", text)} == {
        "example"
    }


@pytest.mark.parametrize(
    ("now", "at", "day"),
    [
        ("2026-07-07", "0wd", "07"),  # a Tuesday
        ("2026-07-07", "-2wd", "03"),
        ("2026-07-07", "+4wd", "13"),
        ("2026-07-12", "0wd", "10"),  # a Sunday
        ("2026-07-12", "+1wd", "13"),
        ("2026-07-12", "-1wd", "09"),
    ],
)
def test_working_days_skip_weekends(company, now, at, day):
    tenant = company(f"{MAIL}at = '{at} 14:30'\ntext = 'By {{{at}}}'", now=now)
    mail = tenant.all("/me/messages?$select=receivedDateTime,bodyPreview")[0]
    assert mail["receivedDateTime"] == f"2026-07-{day}T14:30:00Z"
    assert mail["bodyPreview"] == f"By {int(day)} July 2026"


def test_several_problems_are_listed(company):
    with pytest.raises(BadInput) as refusal:
        company(f"{MAIL}cc = [1]\nkey = 'a b'\n" + "[[meeting]]\nminutes = 0\n" * 4)
    lines = [line.partition("company.toml, ")[2] or line for line in str(refusal.value).split("\n")]
    assert lines[:4] == [
        "mail 1 ('Hello'), `cc`: Input should be a valid string",
        "mail 1 ('Hello'), `key`: 'a b' is not one word of letters, digits, dots and hyphens",
        "meeting 1, `minutes`: 0 is not from 1 to 527040",
        "meeting 1, `subject`: this field is required",
    ]
    assert lines[10:] == ["and 4 more"]


@pytest.mark.parametrize(
    ("top", "scale", "has_mail"),
    [
        ("", None, False),
        ("background = true\n", None, True),
        ("background = true\n", 0, False),
        ("", 3, True),
    ],
)
def test_a_file_has_a_background_only_if_asked(company, top, scale, has_mail):
    assert bool(company(top + ADA, scale=scale).get("/me/messages")["value"]) is has_mail


@pytest.mark.parametrize("scale", [-1, 101])
def test_a_scale_out_of_range_is_refused(company, scale):
    with pytest.raises(BadInput, match=f"from 0 to 100, not {scale}"):
        company(ADA, scale=scale)


def test_sign_in_shares_the_sandboxs_people(tenant):
    assert tenant.mock.users.named(None) is tenant.mock.sandbox.view.user


def test_a_search_loads_neither_pydantic_nor_graph():
    script = """
import sys
from workiq_contract.profiles import NEWEST
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.sandbox import Sandbox
Sandbox(NEWEST).answer(IncomingCall("retrieve", {"query": "launch"}))
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pydantic", "workiq_mock.sandbox.graph"}.intersection(loaded)


def test_a_runs_changes_are_its_own(company):
    text = f"{MAIL}text = 'Walrus'"
    writer, other = company(text), company(text)
    view = writer.mock.sandbox.view
    kept, removed = view.items(Mail, ("kind", "Mail"))
    for word in ("Narwhal", "Puffin"):
        kept = view.run.change(kept, text=word)
        assert len(writer.hits(word)) == 1
    view.run.remove(removed)
    assert view.items(Mail, ("kind", "Mail")) == [kept]
    assert writer.hits("Walrus") == writer.hits("Narwhal") == other.hits("Puffin") == []
    assert len(other.hits("Walrus")) == len(other.all("/me/messages")) == 2


def test_braces_that_hold_no_day_stay_as_written(company):
    mails = company(f"{MAIL}text = 'By {{+2w}}'").get("/me/messages?$select=bodyPreview")["value"]
    assert mails[0]["bodyPreview"].startswith("By {+2w}")
