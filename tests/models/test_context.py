"""Large results: a run stays within a model's context, and still cites what it used."""

import json
import re

import pytest

from support.cassettes import text
from support.model import scripted_model, tool_results
from support.quirky_model import delta, error, events, piece
from support.recording import tenant
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.fetch import build_fetch, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_harness import Agent, Connection, OfflineTarget, OpenAIModel, RunFailed
from workiq_harness.connections.in_process import MockTarget

pytestmark = pytest.mark.slow

MAIL = {"entityUrls": ["/me/messages?$top=25&$select=subject,body,webLink"]}
TOO_LONG = error("The request exceeds the available context size.")


def mails(count, style_characters=20_000):
    def mail(number):
        html = f"<style>{'a{}' * (style_characters // 3)}</style><p>Pump {number} is late.</p>"
        body = {"contentType": "html", "content": html}
        return {"subject": f"Mail {number}", "body": body, "webLink": f"https://a.example/{number}"}

    return build_fetch(NOVEMBER, [found_entry({"value": [mail(n) for n in range(count)]})])


async def ask(target, *steps):
    with scripted_model(*steps) as server:
        async with Connection(target) as connection:
            answer = await Agent(connection, OpenAIModel("m", url=server.url)).ask("What is late?")
    return answer, server.requests


def citing(pattern):
    return lambda request: "Late " + re.search(pattern, tool_results(request)[-1])[1]


async def test_every_mail_of_a_large_result_can_be_read_and_cited_at_once():
    cite = citing(r'"(\[\^h\d+\])", "subject": "Mail 24", "body": "Pump 24 is late."')
    answer, requests = await ask(MockTarget(tenant(mails(25))), [("fetch", MAIL)], cite)
    assert answer.citations[0].url == "https://a.example/24"
    assert len(tool_results(requests[-1])[0]) < 25_000


@pytest.mark.parametrize(
    ("tool", "place"), [("search_file", {"text": "pump 3 "}), ("read_file", {"offset": 65_000})]
)
async def test_what_is_found_in_a_file_can_be_cited(tool, place):
    steps = [("fetch", MAIL)], [(tool, {"name": "result-1.txt", **place})]
    answer, _ = await ask(MockTarget(tenant(mails(5))), *steps, citing(r"are from (\S+)"))
    assert answer.citations[0].url == "https://a.example/3"


async def test_a_passage_that_a_long_run_moved_to_a_file_can_be_cited():
    hits = [
        Found(title=x, snippet=f"{'So. ' * 600}{x} is late.", web_url=f"https://a.example/{x}")
        for x in ("Pump", "Valve", "Hose")
    ]
    upstream = tenant(build_retrieval(NOVEMBER, hits), text("x" * 39_000))
    calls = [("retrieve", {"query": "late"})], [("fetch", MAIL)] * 6
    search = [("search_file", {"name": "result-1.txt", "text": "valve is"})]
    answer, _ = await ask(MockTarget(upstream), *calls, search, citing(r"are from (\S+)"))
    assert answer.citations[0].title == "Valve"


async def test_a_run_on_the_large_sandbox_stays_within_the_memory():
    pages = [{"entityUrls": [f"{MAIL['entityUrls'][0]}&$skip={25 * n}"]} for n in range(16)]
    steps = [[("fetch", page)] for page in pages]
    answer, requests = await ask(OfflineTarget(scale=10), *steps, citing(r'"cite": "(\S+)"'))
    assert max(sum(map(len, tool_results(request))) for request in requests) <= 240_000
    assert (len(answer.citations), answer.unresolved) == (1, [])


def with_context_of(characters):
    def answer(request):
        if len(json.dumps(request["messages"])) > characters:
            return TOO_LONG
        if request["messages"][-1]["role"] == "user":
            return events(piece("fetch", json.dumps(MAIL)))
        shown = tool_results(request)[-1]
        found = re.search(r'"(\[\^h\d+\])", "subject": "Mail 2", "body": "Pump 2', shown)
        return events(delta(content=f"Late {found[1]}"))

    return answer


async def test_a_small_context_gets_shorter_results_and_then_fewer_questions(server):
    server.answer, told = with_context_of(5_000), []
    async with Connection(MockTarget(tenant(mails(3, 10_000)))) as connection:
        agent = Agent(connection, OpenAIModel("m", url=server.url, tell=told.append))
        for _ in range(3):
            answer = await agent.ask("What is late? " * 60)
            assert answer.citations[0].url == "https://a.example/2"
    assert "results are cut to" in told[0]
    assert "oldest questions are left out" in " ".join(told)


async def test_a_shortened_prompt_leaves_room_for_the_answer(server):
    def answer(request):
        tokens = len(json.dumps(request["messages"])) // 3
        if tokens > 4096:
            return error(f"request ({tokens} tokens) exceeds the context size (4096 tokens)")
        said = delta("length" if tokens > 3500 else "stop", content="Late.")
        return events(said if tool_results(request) else piece("fetch", json.dumps(MAIL)))

    server.answer = answer
    async with Connection(MockTarget(tenant(text("word " * 4200)))) as connection:
        agent = Agent(connection, OpenAIModel("m", url=server.url))
        assert (await agent.ask("What is late?")).text == "Late."


async def test_a_context_that_nothing_fits_is_an_error_with_its_reason(server):
    server.answer = with_context_of(100)
    async with Connection(MockTarget(tenant(text("x")))) as connection:
        with pytest.raises(RunFailed, match="exceeds the available context size"):
            await Agent(connection, OpenAIModel("m", url=server.url)).ask("What is late?")
    assert len(server.requests) == 1
