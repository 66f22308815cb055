"""The fixture's object, used as a test would use it."""

import json
import subprocess

import httpx
import openai
import pytest
from mcp import StdioServerParameters

from support.cassettes import tool_call
from support.official import Client
from support.servers import ACCEPT, events_in
from workiq_contract.results.ask import read_ask
from workiq_contract.results.fetch import read_fetch
from workiq_contract.results.retrieve import read_retrieval
from workiq_harness.testing import CassetteMiss, Found, Label, WorkIQ, stable

OWNER = "Who owns the launch follow-up?"


def call(workiq, tool, headers=None, **arguments):
    response = httpx.post(
        workiq.url, json=tool_call(tool, arguments), headers=ACCEPT | (headers or {})
    )
    return events_in(response)[-1].get("result") if response.is_success else response.status_code


@pytest.mark.workiq("builtin:launch")
async def test_url_command_and_env_share_one_state(workiq, snapshot):
    program, *arguments = workiq.command
    async with Client(StdioServerParameters(command=program, args=arguments)) as client:
        await client.call_tool("retrieve", {"query": OWNER})
    async with Client(workiq.url) as client:
        agents = await client.call_tool("list_agents")
    asked = subprocess.run(
        ["workiq", "ask", "-q", OWNER], env=workiq.env, capture_output=True, encoding="utf-8"
    )
    assert [each.tool for each in workiq.calls] == ["retrieve", "list_agents", "ask"]
    assert (workiq.credits.high, workiq.now.isoformat()) == (200.1, "2026-11-13T09:00:00+00:00")
    assert workiq.unresolved_citations(f"{asked.stdout} [^h1] [^h99]") == ["[^h99]"]
    assert workiq.calls == snapshot
    assert snapshot == workiq.calls.to("list_agents").with_results()
    assert stable(agents) == snapshot


@pytest.mark.workiq(sandbox=True, auth=True)
def test_tokens_and_faults(workiq):
    me = {"entityUrls": ["/me"]}
    sarah = {"authorization": f"Bearer {workiq.token('sarah@larkspur.example')}"}
    workiq.fault("not-entitled", tool="fetch", after=1)
    assert call(workiq, "fetch", **me) == 401
    assert read_fetch(call(workiq, "fetch", sarah, **me)).pages[0].data["givenName"] == "Sarah"
    call(workiq, "fetch", sarah, **me)
    assert [each.answered_by for each in workiq.calls] == ["sandbox", "fault not-entitled"]
    assert "not entitled" in workiq.calls[1].error


@pytest.mark.parametrize(
    "profile",
    [pytest.param(p, marks=pytest.mark.workiq(profile=p)) for p in ("2026-10", "2026-11")],
)
def test_stubs_build_well_formed_results(workiq, profile):
    secret = Found(title="Plan", snippet="May.", label=Label(display_name="Secret"))
    workiq.stub.retrieve("First.", secret, when={"query": "plan"}, times=1)
    workiq.stub.retrieve()
    workiq.stub.ask("May [1].", ["https://a.example/plan"])
    workiq.stub.fetch("/me/messages", [{"subject": "Hello"}])
    workiq.stub.fetch("/me", {"displayName": "Ola"})
    workiq.stub("get_schema", lambda arguments: arguments["path"])
    first = call(workiq, "retrieve", query="plan", strategy=None)
    assert ("retrievalHits" in str(first)) == (profile == "2026-10")
    assert [(h.passage, bool(h.url)) for h in read_retrieval(first).hits] == [
        ("First.", True),
        ("May.", True),
    ]
    assert read_retrieval(call(workiq, "retrieve", query="plan")).hits == []
    answer = read_ask(call(workiq, "ask", question="When?"))
    assert (answer.text, workiq.unresolved_citations(answer.text)) == (
        "May [1](https://a.example/plan#a00001).",
        [],
    )
    pages = read_fetch(call(workiq, "fetch", entityUrls=["/me", "/me/messages?$top=1"])).pages
    assert [page.items for page in pages] == [[{"displayName": "Ola"}], [{"subject": "Hello"}]]
    assert call(workiq, "get_schema", path="/x")["content"][0]["text"] == "/x"


def test_a_snapshot_has_no_order_of_arrival_and_no_request_ids():
    def snapshot_of(*queries):
        with WorkIQ() as workiq:
            for query in queries:
                call(workiq, "retrieve", query=query)
        return repr(workiq.calls.with_results())

    assert snapshot_of("launch", " ") == snapshot_of(" ", "launch")
    assert "requestId" not in snapshot_of(" ")
    assert repr(stable({"at": "http://127.0.0.1:4567/mcp"})) == 'at: "http://127.0.0.1:<port>/mcp"'


def test_without_pytest_a_miss_raises_at_the_end_and_hides_nothing():
    with pytest.raises(CassetteMiss, match="Who keeps bees"), WorkIQ("builtin:launch") as workiq:
        call(workiq, "ask", question="Who keeps bees?")
    with pytest.raises(TypeError, match="Who keeps bees"), WorkIQ("builtin:launch") as workiq:
        call(workiq, "ask", question="Who keeps bees?")["content"]


@pytest.mark.parametrize("stream", [False, True])
def test_a_scripted_model_speaks_both_apis_and_notes_the_tools(workiq, stream):
    model = workiq.model(
        ("retrieve", {"query": "a"}), lambda prompt: prompt.messages[-1].text.upper()
    )
    with openai.OpenAI(base_url=model.url, api_key="any") as client:
        chat = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
        chat["tools"] = [{"type": "function", "function": {"name": "retrieve"}}]
        responses = {"model": "m", "input": "hello", "tools": [{"type": "function", "name": "ask"}]}
        if stream:
            with client.chat.completions.stream(**chat) as events:
                first = events.get_final_completion()
            with client.responses.stream(**responses) as events:
                second = events.get_final_response()
        else:
            first, second = (
                client.chat.completions.create(**chat),
                client.responses.create(**responses),
            )
    function = first.choices[0].message.tool_calls[0].function
    assert (function.name, json.loads(function.arguments)) == ("retrieve", {"query": "a"})
    assert (second.output_text, model.offered) == ("HELLO", ["ask", "retrieve"])


@pytest.mark.workiq(faults=["not-entitled"])
def test_a_markers_faults_strike_in_a_test_with_no_cassette(workiq):
    call(workiq, "fetch", entityUrls=["/me"])
    assert [each.answered_by for each in workiq.calls] == ["fault not-entitled"]
