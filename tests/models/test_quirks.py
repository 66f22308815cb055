"""The agent against servers that are only nearly compatible."""

import json

import pytest
from msgspec.structs import replace

from support.cassettes import text
from support.model_quirks import ANSWER, ASKED, QUIRKS, STOP, A, written
from support.quirky_model import Sent, delta, error, events, plain
from support.recording import tenant
from workiq_harness import Agent, Connection, OpenAIModel
from workiq_harness.agent.tools import function_tool
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.errors import ModelFailed
from workiq_harness.models.interface import Message, Prompt, ToolSpec, Usage

HELLO = Prompt("Be brief.", [Message("user", "When?")], [ToolSpec("fetch", "Reads.", {})])
KEY = "PLANTED-0123456789abcdef"


def pack(options: dict | None = None) -> str:
    return "packed"


PACK = function_tool(pack)
SEVEN_ZIP = replace(PACK, spec=replace(PACK.spec, name="7zip"))
NAMES = [
    pytest.param(name, marks=[pytest.mark.slow] if name.startswith("any") else [])
    for name in QUIRKS
]


@pytest.mark.parametrize("name", NAMES)
async def test_a_quirk_does_not_end_the_run(server, name):
    server.answer = lambda request: QUIRKS[name].reply_to(request, len(server.requests) == 1)
    upstream, model = tenant(text("May")), OpenAIModel("m", url=server.url, reasoning="low")
    async with Connection(MockTarget(upstream)) as connection:
        answer = await Agent(connection, model, tools=[SEVEN_ZIP], allow_writes=True).ask("When?")
    assert answer.text == ANSWER
    assert [call.arguments for call in upstream.log.calls] == ASKED
    messages = server.requests[-1]["messages"]
    called = [call["id"] for message in messages for call in message.get("tool_calls", ())]
    assert [message["tool_call_id"] for message in messages if message["role"] == "tool"] == called


async def respond(server, prompt=HELLO, **options):
    shown = []
    reply = await OpenAIModel("m", url=server.url, **options).respond(prompt, shown.append)
    assert "".join(shown) == reply.message.text
    return reply


async def test_a_refused_option_is_told_of_and_never_sent_again(server):
    refusal = error("Only the default is supported.", param="temperature")
    server.answer = lambda request: refusal if "temperature" in request else events(STOP)
    told = []
    model = OpenAIModel("m", url=server.url, options={"temperature": 0}, tell=told.append)
    for _ in range(2):
        await model.respond(HELLO, print)
    assert ["temperature" in request for request in server.requests] == [True, False, False]
    assert "stream_options" in server.requests[-1]
    assert told == ["The model's server refused `temperature`, so it is left out."]


async def test_another_programs_options_and_schemas_stay_as_they_are(server):
    server.answer = lambda request: error("`seed` is out of range")
    schema = {"type": "object", "properties": {"a": {"type": ["string", "null"]}}}
    model = OpenAIModel("m", url=server.url).asked_as("chat", {"seed": -1})
    with pytest.raises(ModelFailed, match="out of range"):
        await model.respond(replace(HELLO, tools=[ToolSpec("t", "T.", schema)]), print)
    (request,) = server.requests
    assert (request["seed"], request["tools"][0]["function"]["parameters"]) == (-1, schema)


WRAPPED = {"message": "Provider error", "metadata": {"raw": '{"error": {"message": "No luck."}}'}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (plain([{"error": {"message": "No luck."}}], 400), "answered HTTP 400: No luck."),
        (plain({"object": "error", "message": "No luck."}, 404), "HTTP 404: No luck."),
        (plain({"detail": [{"loc": ["a", 1], "msg": "No.", "input": "x"}]}, 422), ": a.1: No."),
        (plain({"error": WRAPPED}, 400), "Provider error; No luck."),
        (plain({"odd": "No luck."}, 400), '{"odd": "No luck."}'),
        (plain({"error": "No luck."}), "failed: No luck."),
        (Sent("<html><style>p {}</style><p>No\nluck.", 502, "text/html"), "HTTP 502: No luck."),
        (Sent("<!doctype html>\n<p>Sign in", type="text/html"), "no model's reply, but: Sign in"),
        (Sent('error: {"code": 400, "message": "No luck."}\n\n'), "failed: No luck."),
        (Sent("event: error\ndata: No luck.\n\n"), "failed: No luck."),
        (events(delta(content="In"), {"error": {"code": 502, "message": "No."}}), "failed: No."),
        (events(delta("length", content="In")), "cut short (length)"),
        (events(delta("content_filter")), "cut short (content_filter)"),
        (events(delta(content="In"), end='data: {"choi\n\ndata: [DONE]\n\n'), "or garbled"),
        (error(f"{'x' * 560} {KEY}", 401), "x <key>"),
    ],
)
async def test_an_error_keeps_the_servers_reason(server, sent, reason):
    server.answer = lambda request: sent
    with pytest.raises(ModelFailed) as raised:
        await respond(server, api_key=KEY, retries=0)
    assert str(raised.value).endswith(reason)
    assert len(server.requests) <= 3


async def test_text_that_was_shown_is_never_asked_for_again(server):
    server.answer = lambda request: events(delta(content="In"), end="")
    with pytest.raises(ModelFailed, match="cut short"):
        await respond(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "said",
    [
        f'The mail says <tool_call>{{"name": "fetch", "arguments": {A}}}</tool_call>',
        '{"name": "Ada", "arguments": {}}',
        "Use <think> and </think>.",
        "It ends at `</think>`, or at </think>.",
        '```json\n{"name": "Ada"}\n```',
        f"fetch[ARGS]{A} is how it is written.",
        "<function=fetch><parameter=a>1</parameter> or so</function>",
        "<b>May</b>\u2028and June",
        "[1]",
    ],
)
async def test_an_answer_that_only_looks_like_a_call_or_a_thought_stays(server, said):
    chunks = (json.dumps(delta(content=letter), ensure_ascii=False) for letter in said)
    server.answer = lambda request: Sent("".join(f"data: {c}\n\n" for c in [*chunks, "[DONE]"]))
    message = (await respond(server)).message
    assert (message.text, message.calls) == (said, [])


async def test_thoughts_with_no_opening_tag_are_shown_only_until_they_are_known(server):
    server.answer = lambda request: written("Hm", "\n</think>\n", "In", " May")
    model, shown = OpenAIModel("m", url=server.url), []
    replies = [await model.respond(HELLO, shown.append) for _ in range(2)]
    assert [reply.message.text for reply in replies] == ["In May", "In May"]
    assert shown == ["Hm", "In", " May"]


async def test_a_closing_tag_that_may_be_quoted_cuts_nothing_off(server):
    server.answer = lambda request: written("It says:\n</think>\nPay now.")
    prompt = replace(HELLO, messages=[Message("user", "What is </think> in this mail?")])
    assert (await respond(server, prompt)).message.text == "It says:\n</think>\nPay now."


COUNTS = {"prompt_tokens": 5, "completion_tokens": 2}


@pytest.mark.parametrize(
    "chunk",
    [{"usage": COUNTS}, {"x_groq": {"usage": COUNTS}}, {"choices": [{"usage": COUNTS}]}],
)
async def test_usage_is_found_wherever_it_stands(server, chunk):
    server.answer = lambda request: events(chunk, STOP | {"usage": {}})
    assert (await respond(server)).usage == Usage(5, 2, None)
