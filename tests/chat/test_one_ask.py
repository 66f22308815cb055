"""What A2A and REST have in common with MCP: recordings, faults, credits and the host."""

import json
import sys
from pathlib import Path

import httpx
import pytest

from support.cassettes import recording, write_cassette
from support.chat import LAUNCH, SARAH, WHY, Chat, in_process, message, offline, text_of
from support.hosts import harness, serve_on, through_proxy
from support.recording import replay, tenant
from workiq_contract.chat import EVIDENCE
from workiq_contract.citations import Source
from workiq_contract.results.ask import build_ask
from workiq_contract.service import HOST, RESOURCE_APP_ID
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.programs.host import MockHost
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.http_app import http_app
from workiq_mock.transports.http_server import HttpServer


def test_one_recording_answers_each_way_at_one_price(chat):
    client, over_mcp = chat(LAUNCH), replay(LAUNCH)("ask", question=SARAH)
    texts = {text_of(client.task(SARAH, "Asia/Tokyo")), client.answer(SARAH)["text"]}
    assert texts == {over_mcp["structuredContent"]["answer"]}
    assert client.mock.log.summary().startswith("2 calls, ")
    assert client.mock.log.calls[0].recording.endswith("(recorded in UTC)")


@pytest.mark.parametrize(
    "question",
    [
        "What is on today?",
        "Mail since 9am",
        "When is the review?",
        "What time is the launch?",
        "Who wrote on 3 May?",
        "What is my next meeting?",
        "Was steht morgen an?",
    ],
)
def test_a_question_about_time_keeps_to_its_zone(chat, tmp_path, question):
    in_oslo = {"question": question, "timeZone": "Europe/Oslo"}
    calls = recording("ask", {"question": question}, "UTC"), recording("ask", in_oslo, "Oslo")
    write_cassette(path := tmp_path / "c.json", *calls)
    client = chat(path)
    assert [client.answer(question, z)["text"] for z in ("Europe/Oslo", "Etc/UTC")] == [
        "Oslo",
        "UTC",
    ]
    assert client.turn(question, "Asia/Tokyo").status_code == 501
    assert "timeZone" in client.problems


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("It is on 3 May 2027 at 3:00 PM.", 501),
        ("At 9am.", 501),
        ("Um 15 Uhr.", 501),
        ("À 14h30.", 501),
        ("15時からです。", 501),
        ("Jo wrote on 3 May 2026 at 8:45 AM: “We meet at 10:00.”", 200),
        ("It has 12 amendments, in a ratio of 3:1.", 200),
    ],
)
def test_an_answer_that_tells_a_time_keeps_to_its_zone(chat, tmp_path, answer, status):
    asked = {"question": "Tell me about the design review", "timeZone": "Europe/Oslo"}
    told = {"tool": "ask", "arguments": asked, "result": build_ask(answer, "c1")}
    client = chat(write_cassette(tmp_path / "c.json", told))
    assert client.turn(asked["question"], "Asia/Tokyo").status_code == status
    assert client.answer(asked["question"], "Europe/Oslo")["text"] == answer


def test_a_zone_that_an_mcp_caller_chose_always_counts():
    assert replay(LAUNCH)("ask", question=SARAH, timeZone="Asia/Tokyo")["code"] == 4040


def two_turns_over_a2a(client, zone):
    card = client.get("/a2a/.well-known/agent-card.json").json()
    assert card["url"] == f"{client.origin}/a2a"
    first = client.task(SARAH, zone)
    return [text_of(first), text_of(client.task(WHY, zone, contextId=first["contextId"]))]


def two_turns_over_rest(client, zone):
    within = client.conversation()
    return [client.answer(text, zone, within=within)["text"] for text in (SARAH, WHY)]


@pytest.mark.parametrize("converse", [two_turns_over_a2a, two_turns_over_rest])
def test_a_conversation_is_recorded_and_replayed_on_every_way(chat, tmp_path, converse):
    path, real_id = tmp_path / "c.json", "0f8fad5bd9cb469fa16570867728950e"
    source = Source(id="a1b2c3", url="https://realcorp.sharepoint.com/plan.docx")
    first = build_ask(f"It is late. [1]({source.url}#a1b2c3)", real_id, [source])
    real = tenant(first, build_ask("A test failed.", real_id))
    with (
        Upstream(MockTarget(real)) as upstream,
        Recorder(path, upstream, RecordOptions(), lambda said: None) as recorder,
        in_process(recorder.mock) as client,
    ):
        seen = converse(client, "Europe/Oslo")
        assert recorder.finish()
    sent = real.log.calls[1].call.arguments
    assert sent == {"question": WHY, "conversationId": real_id, "timeZone": "Europe/Oslo"}
    assert "realcorp" not in path.read_text()
    assert two_turns_over_a2a(chat(path), None) == seen
    assert two_turns_over_rest(chat(path), "America/Denver") == seen
    assert replay(path)("ask", question=SARAH)["structuredContent"]["answer"] == seen[0]


@pytest.mark.parametrize(
    ("fault", "status", "says"),
    [
        ("throttled", 429, "TooManyRequests"),
        ("http-429", 429, "TooManyRequests"),
        ("http-503", 503, "503"),
        ("not-entitled", 403, "Forbidden"),
        ("credits-spent", 403, '{"error":"QuotaExhausted"'),
    ],
)
def test_a_refusal_has_its_status_on_a_stream_too(chat, fault, status, says):
    client = chat(LAUNCH, faults=(fault,))
    for response in (
        client.send(SARAH),
        client.rpc("SendStreamingMessage", message=message(SARAH)),
        client.turn(SARAH),
        client.turn(SARAH, action="chatOverStream"),
    ):
        assert (response.status_code, says in response.text) == (status, True)
        assert ("retry-after" in response.headers) == (status != 403)


def test_an_internal_error_is_a_failed_task_or_a_500(chat):
    client = chat(LAUNCH, faults=("internal-error",))
    assert client.task(SARAH)["status"]["state"] == "TASK_STATE_FAILED"
    assert client.turn(SARAH).status_code == 500


def test_an_expired_token_gets_the_challenge(chat):
    client = chat(LAUNCH, faults=("token-expired",))
    client.sign_in()
    assert "Bearer" in client.send(SARAH).headers["www-authenticate"]
    client.sign_in()
    assert client.turn(SARAH).status_code == 200


def test_a_403_tells_missing_consent_from_missing_billing(chat):
    client = chat(LAUNCH, auth=True, faults=("not-entitled",))
    client.sign_in()
    unpaid = client.send(SARAH)
    assert "www-authenticate" not in unpaid.headers
    assert "Required scopes" not in unpaid.text
    token = client.mock.authority.tokens.sign({"aud": RESOURCE_APP_ID, "scp": "Other"})
    client.http.headers["authorization"] = f"Bearer {token}"
    assert "Required scopes = [WorkIQAgent.Ask]" in client.send(SARAH).text


def test_responses_carry_request_ids(chat):
    client = chat(LAUNCH)
    echoed = client.get("/mcp", headers={"client-request-id": "mine"}).headers
    assert echoed["client-request-id"] == "mine"
    assert echoed["request-id"] != client.send(SARAH).headers["request-id"]


def test_on_loopback_only_a_path_below_a_way_in_is_a_miss(chat):
    client = chat(LAUNCH)
    assert (client.get("/favicon.ico").status_code, client.problems) == (404, "")
    assert client.get("/rest/conversations").status_code == 404
    assert "GET /rest/conversations" in client.problems


@pytest.mark.slow
def test_a_dropped_connection_is_cut():
    mock = offline(LAUNCH, faults=("dropped-connection",))
    with HttpServer(http_app(mock)) as server, httpx.Client(trust_env=False) as http:
        client = Chat(http, server.origin, mock)
        for ask in (client.send, client.turn):
            with pytest.raises(httpx.RemoteProtocolError):
                ask(SARAH)


@pytest.mark.slow
def test_microsofts_host_has_both_ways_and_names_a_path_that_it_lacks():
    with MockHost() as host:
        mock = serve_on(host, LAUNCH)
        with through_proxy(host.environment({})) as http:
            client = Chat(http, f"https://{HOST}", mock)
            client.sign_in()
            assert two_turns_over_a2a(client, None) == two_turns_over_rest(client, "Europe/Oslo")
            client.get("/.well-known/oauth-authorization-server")
            assert client.problems == ""
            assert client.post("/v2/tools?key=1", {}).status_code == 404
            assert "POST /v2/tools." in client.problems


@pytest.mark.slow
def test_a_swallowed_404_fails_exec():
    program = f"import httpx; httpx.get({json.dumps(f'https://{HOST}/agents')})"
    done = harness("exec", "--", sys.executable, "-c", program)
    assert (done.returncode, "GET /agents" in done.stderr) == (1, True)
    assert "real Work IQ" not in done.stderr


def test_the_manual_gives_each_grade():
    page = (Path(__file__).parents[2] / "docs/routes.md").read_text(encoding="utf-8")
    assert page.endswith("".join(f"| {part} | {e.grade} |\n" for part, e in EVIDENCE.items()))
