"""Which servers offer runs, and how they keep them within bounds."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cassettes import text, tool_call
from support.chat import LAUNCH
from support.hosts import harness
from support.recording import tenant
from support.runs import RemoteRun, client_of, refusal, serving
from support.servers import ACCEPT, HARNESS, MOCK, http_server
from workiq_harness.programs.host import MockHost
from workiq_harness.testing import WorkIQ

UNRECORDED = ("ask", {"question": "Unrecorded?"})


def test_at_the_limit_a_new_run_is_refused_and_no_open_one_gives_way():
    with serving(runs=3) as client, ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: client.post("/mock/runs"), range(6)))
        opened = [reply.json()["id"] for reply in replies if reply.is_success]
        assert len(opened) == 3
        assert "limit of 3 open runs" in refusal(client.post("/mock/runs"), 429)
        assert all(client.delete(f"/mock/runs/{each}").is_success for each in opened)
        assert client.post("/mock/runs").status_code == 201


@pytest.mark.slow
def test_companies_are_bounded_but_runs_may_share_one():
    with serving(scale=2) as client:
        for options in ({}, {}, {"scale": 0}, {"cassettes": [LAUNCH]}, {"user": "sarah"}):
            RemoteRun(client, **options)
        assert "2 different companies" in refusal(client.post("/mock/runs", json={"scale": 9}), 429)


def test_a_forgotten_run_is_dropped_and_its_unread_problems_fail_the_server():
    with serving(idle_minutes=0) as client:
        read = RemoteRun(client, cassettes=[LAUNCH])
        read.call(*UNRECORDED)
        assert read.report()["problems"]
        unread = RemoteRun(client, cassettes=[LAUNCH])
        assert client.log.problems == []
        unread.call(*UNRECORDED)
        RemoteRun(client)
        assert "had no request for" in refusal(client.delete(unread.path), 404)
        (problem,) = client.log.problems
        assert str(problem).startswith("In a run that was never closed: No recorded call")


@pytest.mark.slow
def test_a_run_with_a_call_under_way_is_not_forgotten():
    with serving(idle_minutes=0) as client, ThreadPoolExecutor() as pool:
        run = RemoteRun(client, faults=["timeout"])
        hanging = pool.submit(run.call)
        while not run.report()["calls"]:
            assert not hanging.done()
        RemoteRun(client)
        assert run.report()["calls"][0]["error"] == "not answered"
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        client.post(run.url, json=cancel, headers=ACCEPT)


@pytest.mark.slow
def test_too_many_calls_are_a_problem_and_none_is_dropped():
    with serving(calls=2) as client:
        run = RemoteRun(client, allow_misses=True)
        for _ in range(2):
            run.call()
        assert run.report()["problems"] == []
        run.call()
        assert "limit of 2 calls" in refusal(run.call(), 409)
        report = run.close()
        assert len(report["calls"]) == 3
        assert "limit of 2 calls" in report["problems"][0]


def test_bodies_stubs_and_faults_are_bounded():
    with serving(additions=2, body_bytes=1000) as client:
        run = RemoteRun(client, faults=["throttled"])
        assert "1,000 bytes" in refusal(run.post("stubs", tool="ask", result="x" * 1000), 413)
        assert "1,000 bytes" in refusal(client.post("/mock/runs", content=iter([b" "] * 1001)), 413)
        assert "no fault" in refusal(run.post("faults", fault="flood"), 400)
        run.add("stubs", tool="ask", result="x")
        assert "2 stubs and faults" in refusal(run.post("faults", fault="timeout"), 409)

        run = RemoteRun(client)
        run.add("stubs", tool="ask", result="x" * 600)
        assert "bytes in all" in refusal(run.post("stubs", tool="ask", result="x" * 600), 409)


@pytest.mark.slow
@pytest.mark.parametrize("command", [MOCK, [*HARNESS, "serve"]], ids=lambda command: command[2])
def test_both_commands_offer_runs_even_if_their_own_mcp_wants_a_token(command):
    with http_server([*command, "--auth"]) as server, client_of(server.url) as client:
        run = RemoteRun(client)
        assert run.call().status_code == 200
        assert run.close()["credits"]["high"] == 0.1


PROGRAM = f"""
import os, httpx
client = httpx.Client(base_url=os.environ["WORKIQ_MCP_URL"].removesuffix("/mcp"))
run = client.post("/mock/runs", json={{"cassettes": [{LAUNCH!r}]}}).json()
client.post(run["url"], json={json.dumps(tool_call(*UNRECORDED))})
"""


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [("", 1), ("client.delete(run['url'][:-4])", 0)])
def test_under_exec_a_miss_is_the_tests_to_judge_or_else_fails_the_command(ending, status):
    ended = harness("exec", "--", sys.executable, "-c", PROGRAM + ending)
    assert ended.returncode == status, ended.stderr
    assert ("never closed: No recorded call" in ended.stderr) == bool(status)
    assert "/mock/runs: 1 run, with 1 call" in ended.stderr


@pytest.mark.slow
@pytest.mark.parametrize("in_front_of_a_server", [False, True])
def test_a_recorder_has_no_runs(tmp_path, in_front_of_a_server):
    with WorkIQ() as upstream:
        target = ["--url", upstream.url] if in_front_of_a_server else []
        with (
            http_server([*HARNESS, "record", tmp_path / "c.json", *target]) as recorder,
            client_of(recorder.url) as client,
        ):
            assert client.post("/mock/runs", json={}).status_code == 404
            assert client.get("/mock/runs/openapi.json").status_code == 404


def test_nor_has_a_program_that_is_being_recorded():
    with MockHost() as host:
        host.serve(tenant(text("fine")))
        with client_of(host.url) as client:
            assert client.post("/mock/runs", json={}).status_code == 404
