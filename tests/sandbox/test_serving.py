"""The sandbox in the mock: through the official client, behind cassettes, and run after run."""

import json
import os
import runpy
import subprocess
import sys
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import pytest

from support.cassettes import recording, tool_call, write_cassette
from support.official import MCPError
from support.sandbox import NOW, Tenant, people_in
from support.servers import MOCK, as_json
from workiq_contract.profiles import PROFILES
from workiq_contract.results.ask import read_ask
from workiq_contract.results.fetch import read_fetch
from workiq_contract.results.retrieve import read_retrieval
from workiq_mock.errors import BadInput
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.sandbox import describe_sandbox

ROOT = Path(__file__).parents[2]
QUESTION = "What did Sarah say about the launch date?"


async def test_a_client_searches_reads_asks_and_writes(connect):
    async with connect("--now", NOW, "--user", "priya", "--allow-writes") as client:

        async def call(tool, **arguments):
            return as_json(await client.call_tool(tool, arguments))

        tools = [tool.name for tool in (await client.list_tools()).tools]
        assert tools == [tool["name"] for tool in PROFILES["2026-11"].tools]

        hit = read_retrieval(await call("retrieve", query=QUESTION)).hits[0]
        assert "to 6 August 2026" in hit.passage
        paths = [hit.entity_url, "/me"]
        mail, me = read_fetch(await call("fetch", entityUrls=paths, agentId=None)).pages
        assert mail.data["from"]["emailAddress"]["name"] == "Sarah Lindqvist"
        assert me.data["displayName"] == "Priya Raman"

        await call(
            "do_action", actionUrl=f"{hit.entity_url}/reply", jsonBody={"comment": "Zeppelins"}
        )
        assert "“Zeppelins”" in read_ask(await call("ask", question="Any zeppelins?")).text

        with pytest.raises(MCPError, match="Unknown tool: upload_blob") as unknown:
            await client.call_tool("upload_blob", {})
        assert unknown.value.error.code == -32602


def test_the_log_says_whether_cassette_rules_or_sandbox_answered(tmp_path):
    path = write_cassette(
        tmp_path / "c.json", recording("retrieve", {"query": "a"}, "mine"), tools=[]
    )
    tenant = Tenant(cassettes=(str(path),), sandbox=True)
    for query in ("a", " ", "launch"):
        tenant.call("retrieve", query=query)
    answered = [call.answered_by for call in tenant.mock.log.calls]
    assert answered == ["cassette", "argument rules", "sandbox"]
    assert tenant.mock.log.problem_count == 0
    assert "fetch" in [tool["name"] for tool in tenant.mock.identity.tools]


def test_replay_alone_imports_nothing_of_the_sandbox():
    program = (
        "import sys; from workiq_mock.cli import main; main(['builtin:launch']);"
        "print({'workiq_mock.sandbox', 'pydantic', 'sqlite3', 'asyncio'} & set(sys.modules))"
    )
    ran = subprocess.run(
        [sys.executable, "-c", program], input=b"", capture_output=True, check=True
    )
    assert ran.stderr.strip() == b"set()"  # the server keeps stdout for the protocol


def test_equal_input_and_clock_give_equal_output_in_another_process():
    tenant = Tenant(scale=1)
    calls = [
        ("retrieve", {"query": "Kestrel launch customers"}),
        ("retrieve", {"query": "messages and meetings this week"}),
        ("ask", {"question": QUESTION}),
        ("fetch", {"entityUrls": ["/me/chats?$expand=members", "/me/events"]}),
    ]
    lines = "".join(json.dumps(tool_call(*call, n)) + "\n" for n, call in enumerate(calls))
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    ran = subprocess.run(
        [*MOCK, "--now", NOW],
        input=lines.encode(),
        capture_output=True,
        env=environment,
        check=True,
    )
    theirs = [json.loads(line)["result"] for line in ran.stdout.splitlines()]
    assert theirs == [tenant.call(tool, **arguments) for tool, arguments in calls]


def test_dates_follow_the_clock():
    later = Tenant(now="2027-03-01T23:30-05:00")
    assert later.mock.sandbox.now == datetime(2027, 3, 2, 4, 30, tzinfo=UTC)
    assert "to 1 April 2027" in later.hits(QUESTION)[0].passage


def test_the_clock_is_the_real_one_by_default():
    before = datetime.now(UTC).replace(microsecond=0)
    assert before <= Tenant(now=None).mock.sandbox.now <= datetime.now(UTC)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"now": "next week"}, "--now takes an ISO date or time"),
        ({"now": "0001-01-01"}, "the year must be"),
        ({"user": "zed"}, "no user 'zed'. The users are alex@larkspur.example"),
        ({"user": "support"}, "no user 'support'"),
        ({"sandbox_file": "absent.toml"}, "absent.toml: No such file"),
    ],
)
def test_bad_options_stop_the_start(options, words):
    with pytest.raises(BadInput, match=words):
        Tenant(**options)


def test_a_tokens_user_overrides_the_option():
    tenant = Tenant(user="tom")
    sarah = people_in(None)[1]
    tenant.token_user = sarah.address
    assert tenant.get("/me")["id"] == sarah.id
    stranger = tenant.mock.answer(
        IncomingCall("fetch", {"entityUrls": ["/me"]}, "who@else.example")
    )
    assert "no user 'who@else.example'" in str(stranger.problem)


def test_the_listing_shows_what_its_user_may_see():
    alex, sarah = describe_sandbox(now=NOW), describe_sandbox(user="sarah", now=NOW)
    assert "2026-06-30 08:45  Sarah Lindqvist: Kestrel launch date  [Confidential]" in alex
    assert "Kestrel war room  (23 messages)" in alex
    assert "Osprey" in sarah
    assert "Osprey" not in alex


def test_a_large_company_is_counted_unless_all_is_asked_for(harness):
    brief, whole = harness("sandbox", "--now", NOW), harness("sandbox", "--now", NOW, "--all")
    assert len(brief.out.splitlines()) < 40
    assert "Sarah Lindqvist <sarah@larkspur.example>" in brief.out
    assert "  4  Mail of support@larkspur.example" in brief.out
    assert "--all" in brief.err
    assert (whole.out, whole.err) == (describe_sandbox(now=NOW) + "\n", "")


def test_a_small_company_is_listed_whole(harness, tmp_path):
    (company := tmp_path / "company.toml").write_text(
        'format = 1\nperson = [{ name = "Ada" }]\nfile = [{ name = "Pumps.txt", author = "ada" }]',
        encoding="utf-8",
    )
    outcome = harness("sandbox", "--sandbox-file", company)
    assert "Pumps.txt" in outcome.out
    assert outcome.err == ""


def test_the_bundled_cassettes_never_change():
    """Users' tests rest on them. What the sandbox gives today belongs in a new cassette."""
    paths = [path for path in ROOT.glob("cassettes/*.json") if ".schema" not in path.name]
    assert {path.name: sha256(path.read_bytes()).hexdigest()[:16] for path in paths} == {
        "errors.json": "8b29b09fb6728afc",
        "launch-2026-11.json": "e3700ccf66180666",
        "launch.json": "3b4b4e6de2668e37",
    }


@pytest.mark.parametrize("name", ["builtin:launch", "builtin:launch-2026-11"])
def test_the_launch_cassettes_take_reworded_queries(name):
    replay = Tenant(cassettes=(name,))
    found = read_retrieval(replay.call("retrieve", query="launch date according to Sarah"))
    assert found.hits[0].title == "Kestrel launch date"
    assert replay.mock.sandbox is None


def test_the_coverage_page_is_fresh():
    script = runpy.run_path(str(ROOT / "docs/generate/sandbox_coverage.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["render"](), "run docs/generate/sandbox_coverage.py"
