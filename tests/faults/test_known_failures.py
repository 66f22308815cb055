"""Failures that people have reported with Work IQ, each played through the mock."""

import json

import anyio
import pytest

from support.cassettes import recording, text, tool_call, write_cassette
from support.hosts import ME, QUESTION, address_in, post_call, result_of
from support.official import Client, needs_cancellation
from support.servers import ACCEPT, as_json
from workiq_contract.errors import ASK_FAILED, Cause, ask_error, read_failure
from workiq_contract.results.fetch import read_fetch
from workiq_contract.service import LOGIN_ORIGIN, MCP_URL, PUBLIC_CLIENT_ID, SCOPE


@pytest.fixture
def call(host, hosted):
    return lambda tool, arguments: result_of(post_call(hosted, host.token(), tool, arguments))


def test_ask_hangs_until_the_eula_is_accepted_in_any_process(serve, shim):
    serve(faults=("eula-hang",))
    line = json.dumps(tool_call("ask", QUESTION))
    assert shim("workiq", "mcp", stdin=line).stdout == ""
    assert shim("workiq", "accept-eula").returncode == 0
    assert "launch date" in shim("workiq", "mcp", stdin=line).stdout


def test_a_listed_tool_takes_a_null_agent_id_unless_it_is_struck(host, serve, hosted, call):
    serve(faults=("unknown-tool:after=1",))
    arguments = ME | {"agentId": None}
    assert address_in(call("fetch", arguments))
    assert '"code":-32602' in post_call(hosted, host.token(), "fetch", arguments).text


def test_one_question_fails_then_times_out_then_works_with_no_waiting(serve, call, tmp_path):
    takes = [ask_error(ASK_FAILED), ask_error("Timed out."), text("It moved.")]
    recordings = (recording("ask", QUESTION, take, duration_ms=310_000) for take in takes)
    serve(write_cassette(tmp_path / "flaky.json", *recordings))
    assert [call("ask", QUESTION) for _ in takes] == takes


@needs_cancellation
async def test_at_recorded_speed_a_long_call_can_be_cancelled(host, serve, tmp_path):
    slow = recording("ask", QUESTION, "Too late.", duration_ms=310_000)
    mock = serve(write_cassette(tmp_path / "slow.json", slow), latency=1)
    async with Client(host.url) as client:
        with anyio.move_on_after(0.1):
            await client.call_tool("ask", QUESTION)
        with anyio.fail_after(10):
            while not (mock.log.calls and mock.log.calls[0].cancelled):
                await anyio.sleep(0.01)
    assert mock.log.calls[0].as_json()["cancelled"]


def test_every_ask_fails_after_the_thirtieth(serve, call):
    serve(faults=("internal-error:tool=ask,after=30",))
    failed = [read_failure(call("ask", QUESTION)) is not None for _ in range(35)]
    assert failed == [False] * 30 + [True] * 5


async def test_ask_fails_while_fetch_works_on_one_connection(host, serve):
    serve(faults=("internal-error:tool=ask",))
    async with Client(host.url) as client:
        assert as_json(await client.call_tool("ask", QUESTION))["isError"]
        assert address_in(as_json(await client.call_tool("fetch", ME)))


def test_sign_in_and_discovery_work_with_no_billing_plan(serve, call):
    serve(faults=("not-entitled",))
    schema = call("get_schema", {"path": "/me/messages", "operationType": "fetch"})
    assert read_failure(schema) is None
    assert read_failure(call("fetch", ME)).cause == Cause.BILLING


def test_an_empty_bearer_token_costs_no_credit_and_no_recording(serve, hosted, call, tmp_path):
    takes = (recording("fetch", ME, take) for take in ("first", "second"))
    mock = serve(write_cassette(tmp_path / "takes.json", *takes))
    headers = ACCEPT | {"authorization": "Bearer"}
    refused = hosted.post(MCP_URL, json=tool_call("fetch", ME), headers=headers)
    assert refused.status_code == 401
    assert refused.headers["www-authenticate"].startswith("Bearer authorization_uri=")
    assert mock.log.budget.spent.high == 0
    assert call("fetch", ME) == text("first")


def test_short_pages_have_next_links_that_a_fault_breaks(serve, call, tmp_path):
    messages = ", ".join(
        f'{{from = "alex", at = "-1d 09:{n:02}", text = "{n}"}}' for n in range(23)
    )
    company = tmp_path / "company.toml"
    company.write_text(
        'format = 1\nperson = [{name = "Alex"}, {name = "Bea"}]\n'
        f'[[chat]]\nmembers = ["alex", "bea"]\nmessages = [{messages}]'
    )
    mock = serve(sandbox_file=str(company))

    def page(path):
        return read_fetch(call("fetch", {"entityUrls": [path]})).pages[0]

    first = page(f"/chats/{page('/me/chats').items[0]['id']}/messages?$top=50")
    assert [len(first.items), len(page(first.next_path).items)] == [20, 3]
    mock.faults.add("broken-next-link")
    assert page(first.next_path).failure.status == 400


def test_in_summer_fetch_gives_utc_and_ask_gives_local_time(call):
    day = "startDateTime=2026-07-07T12:30:00Z&endDateTime=2026-07-07T13:30:00Z"
    (event,) = read_fetch(call("fetch", {"entityUrls": [f"/me/calendarView?{day}"]})).pages[0].items
    assert event["start"]["dateTime"].startswith("2026-07-07T13:00")
    question = {"question": f"When is the {event['subject']}?", "timeZone": "America/New_York"}
    assert "9:00 AM" in call("ask", question)["content"][0]["text"]


def test_the_time_zone_is_part_of_the_match(host, serve, hosted, tmp_path):
    in_new_york = recording("ask", QUESTION | {"timeZone": "America/New_York"}, "At 9:00.")
    mock = serve(write_cassette(tmp_path / "zone.json", in_new_york))
    post_call(hosted, host.token(), "ask", QUESTION | {"timeZone": "Europe/London"})
    assert "timeZone" in str(mock.log.problems[0])


def test_a_token_expires_after_two_calls_and_a_refresh_gets_the_third(serve, hosted, tmp_path):
    takes = (recording("fetch", ME, take) for take in "123")
    mock = serve(write_cassette(tmp_path / "takes.json", *takes), faults=("token-expired:after=2",))

    def sign_in(step, **form):
        form |= {"client_id": PUBLIC_CLIENT_ID, "scope": f"{SCOPE} offline_access"}
        return hosted.post(f"{LOGIN_ORIGIN}/common/oauth2/v2.0/{step}", data=form).json()

    old = sign_in(
        "token", grant_type="device_code", device_code=sign_in("devicecode")["device_code"]
    )
    responses = [post_call(hosted, old["access_token"]) for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 401, 401]
    assert "workiq.svc.cloud.microsoft/.well-known" in responses[2].headers["www-authenticate"]
    new = sign_in("token", grant_type="refresh_token", refresh_token=old["refresh_token"])
    assert result_of(post_call(hosted, new["access_token"])) == text("3")
    assert mock.log.budget.spent.high == pytest.approx(0.3)
