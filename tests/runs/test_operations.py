"""A run over HTTP does what the fixture does."""

import json
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx
import pytest

from support.cassettes import recording, text, write_cassette
from support.chat import LAUNCH, SARAH, V1
from support.hosts import ME, address_in, post_call, result_of
from support.official import Client, needs_oauth
from support.runs import RemoteRun, described, refusal
from support.servers import as_json
from workiq_harness.testing import Found, Label, Source, WorkIQ
from workiq_mock.runs.api.openapi import description

SARAHS = "sarah@larkspur.example"


def mail(subject, address="pat@example.com"):
    message = {
        "subject": subject,
        "body": {"contentType": "Text", "content": "See you there."},
        "toRecipients": [{"emailAddress": {"address": address}}],
    }
    return "do_action", {"actionUrl": "/me/sendMail", "jsonBody": {"message": message}}


async def test_the_official_client_reaches_a_run_and_its_report_tells_what_happened(client):
    run = RemoteRun(client, allow_writes=True, user="sarah")
    async with Client(run.url) as agent:
        profile = as_json(await agent.call_tool("fetch", ME))
        await agent.call_tool(*mail("Lunch"))

    report = run.report()
    assert address_in(profile) == SARAHS
    assert [(each["tool"], each["user"]) for each in report["calls"]] == [
        ("fetch", SARAHS),
        ("do_action", SARAHS),
    ]
    assert report["calls"][0]["arguments"] == ME
    assert (report["credits"]["high"], report["problems"]) == (0.2, [])
    (sent,) = report["changes"]
    assert (sent["kind"], sent["subject"], sent["to"]) == ("mail", "Lunch", ["pat@example.com"])
    assert report["sent_mail"] == [sent]
    assert run.close() == report


def test_a_closed_run_answers_nothing(client):
    run = RemoteRun(client)
    run.close()
    for response in (run.call(), client.get(run.path), client.delete(run.path), run.post("faults")):
        assert "It was closed" in refusal(response, 404)


def test_a_run_takes_nothing_from_the_server_and_gives_it_nothing(client):
    calls_before = client.log.call_count
    assert client.post("/mock/runs").status_code == 201
    run = RemoteRun(client)
    run.call()
    assert run.now == "2026-11-13T09:00:00Z"
    assert [each["answered_by"] for each in run.close()["calls"]] == ["sandbox"]
    assert client.log.call_count == calls_before


def test_stubs_and_faults_take_their_turns(client):
    run = RemoteRun(client, cassettes=[LAUNCH])
    run.add("faults", fault="throttled:tool=ask,times=1")
    run.add("stubs", tool="ask", result="other", when={"question": "Other?"})
    run.add("stubs", tool="ask", result=text("once") | {"unknown": [1.5]}, times=1)
    results = [result_of(run.call("ask", {"question": SARAH})) for _ in range(3)]
    assert results[1] == text("once") | {"unknown": [1.5]}
    assert result_of(run.call("ask", {"question": "Other?"})) == text("other")
    calls = run.close()["calls"]
    assert [each["answered_by"] for each in calls] == [
        "fault throttled",
        "stub",
        "cassette",
        "stub",
    ]
    assert [bool(each["error"]) for each in calls] == [True, False, False, False]


@pytest.mark.parametrize("profile", ["2026-10", "2026-11"])
def test_the_builders_give_what_the_fixtures_give(client, profile):
    link, label = "https://example.com/plan", {"displayName": "Secret"}
    calls = [("retrieve", {"query": "plan"}), ("ask", {"question": "When?"}), ("fetch", ME)]
    run = RemoteRun(client, profile=profile)
    run.add("stubs/retrieve", hits=["May", {"title": "Plan", "snippet": "June", "label": label}])
    run.add("stubs/ask", answer="May [1][2].", sources=[link, {"url": link, "title": "Plan"}])
    run.add("stubs/fetch", path="/me", data={"mail": "pat@example.com"})
    with WorkIQ(profile=profile) as workiq:
        hit = Found(title="Plan", snippet="June", label=Label(display_name="Secret"))
        workiq.stub.retrieve("May", hit)
        workiq.stub.ask("May [1][2].", [link, Source(id="", url=link, title="Plan")])
        workiq.stub.fetch("/me", {"mail": "pat@example.com"})
        for call in calls:
            assert result_of(run.call(*call)) == result_of(
                post_call(client, None, *call, workiq.url)
            )
    assert {each["answered_by"] for each in run.close()["calls"]} == {"stub"}


@pytest.mark.parametrize(
    ("options", "problems"),
    [
        ({}, ["No recorded call"]),
        ({"allow_misses": True}, []),
        ({"sandbox": True, "match": "similar"}, []),
        ({"allow_misses": True, "require_all_played": True}, ["c.json: call 1 was never played"]),
    ],
)
def test_problems_go_by_the_markers_options(client, tmp_path, monkeypatch, options, problems):
    monkeypatch.chdir(tmp_path)
    write_cassette(tmp_path / "c.json", recording("ask", {"question": "When?"}, "In May."))
    run = RemoteRun(client, cassettes=["c.json"], **options)
    run.call()
    for found, expected in zip(run.close()["problems"], problems, strict=True):
        assert found.startswith(expected)


def test_a_miss_gives_its_advice_in_json_and_not_in_python(client):
    run = RemoteRun(client, cassettes=[LAUNCH])
    run.call("ask", {"question": "Unrecorded?"})
    assert 'pass "sandbox": true' in run.close()["problems"][0]


def test_a_report_is_private_unless_it_is_asked_for_what_was_sent(client):
    run = RemoteRun(client, cassettes=[LAUNCH])
    run.call(*mail("Hello", "jo@realcorp.com"))
    assert "jo@realcorp.com" not in json.dumps(run.report())
    assert run.report(as_sent=True)["calls"][0]["arguments"] == mail("Hello", "jo@realcorp.com")[1]
    assert "true or false" in refusal(client.delete(run.path, params={"as_sent": "1"}), 400)
    run.close()


def test_an_answer_is_checked_against_what_its_own_run_returned(client):
    run, other = RemoteRun(client), RemoteRun(client)
    run.add("stubs/retrieve", hits=["It moves to May."])
    run.call("retrieve", {"query": "launch"})

    def unresolved(run):
        checked = run.post("check", answer="May [^h1], or June [^h2].")
        return described(checked, 200, "AnswerReport")["unresolved_citations"]

    assert (unresolved(run), unresolved(other)) == (["[^h2]"], ["[^h1]", "[^h2]"])


def test_a2a_and_rest_stand_beside_a_runs_mcp(client):
    run = RemoteRun(client, cassettes=[LAUNCH])
    card = client.get(f"{run.path}/a2a/.well-known/agent-card.json", headers=V1)
    assert run.url.removesuffix("/mcp") + "/a2a" in card.text
    conversation = client.post(f"{run.path}/rest/conversations", json={}).json()["id"]
    asked = {"message": {"text": SARAH}, "locationHint": {"timeZone": "UTC"}}
    client.post(f"{run.path}/rest/conversations/{conversation}/chat", json=asked)
    assert [(each["tool"], each["error"]) for each in run.close()["calls"]] == [("ask", None)]


@pytest.mark.slow
def test_a_run_with_auth_issues_tokens_and_names_their_users(client, harness):
    run = RemoteRun(client, auth=True)
    assert run.call().status_code == 401
    run.call(token=harness("token", run.url, "--user", "sarah").out.strip())
    assert [each["user"] for each in run.close()["calls"]] == [SARAHS]


@needs_oauth
@pytest.mark.slow
async def test_an_mcp_host_signs_in_to_a_run_by_discovery(client):
    from mcp.client.oauth import BrowserAuth

    async def browse(url):
        async with httpx.AsyncClient(follow_redirects=True) as browser:
            await browser.get(url)

    run = RemoteRun(client, auth=True, user="sarah")
    with anyio.fail_after(30):
        async with Client(run.url, auth=BrowserAuth("a host", open_url=browse)) as agent:
            assert address_in(as_json(await agent.call_tool("fetch", ME))) == SARAHS


@pytest.mark.slow
def test_a_hundred_runs_at_once_stay_apart(client):
    def opened(number):
        run = RemoteRun(client, allow_writes=True)
        run.add("stubs", tool="ask", result=f"answer {number}")
        run.add("faults", fault=f"throttled:tool=fetch,after={number % 2}")
        return run

    def work(number, run):
        run.call(*mail(f"mail {number}"))
        run.call()
        return result_of(run.call("ask", {"question": "Which?"}))

    with ThreadPoolExecutor(50) as pool:
        runs = list(pool.map(opened, range(100)))
        answers = list(pool.map(work, range(100), runs))
    for number, (run, answer) in enumerate(zip(runs, answers, strict=True)):
        report = run.close()
        assert answer == text(f"answer {number}")
        assert [each["subject"] for each in report["changes"]] == [f"mail {number}"]
        fetched_by = "sandbox" if number % 2 else "fault throttled"
        assert [each["answered_by"] for each in report["calls"]] == ["sandbox", fetched_by, "stub"]


def test_the_description_is_served(client):
    assert client.get("/mock/runs/openapi.json").json() == json.loads(json.dumps(description()))
