"""The Responses API: phases, reasoning, and servers that send only some of its events."""

import pytest
from msgspec.structs import replace

from support.quirky_model import error, events, plain
from workiq_harness import OpenAIModel
from workiq_harness.errors import ModelFailed
from workiq_harness.models.interface import Message, Prompt

HELLO = Prompt("Be brief.", [Message("user", "When?")], [])
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "call_id": "a", "name": "fetch", "arguments": '{"a": 1}'}


def said(text, phase):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "phase": phase, "content": content}


OUTPUT = [REASONING, said("I will look.", "commentary"), said("In May.", "final_answer"), CALL]


def streamed(*kinds, at_end=()):
    chunks = []
    for index, item in enumerate(OUTPUT):
        bare = item | {key: "" for key in ("content", "arguments") if key in item}
        chunks.append(("output_item.added", index, {"item": bare}))
        if "content" in item:
            chunks.append(("output_text.delta", index, {"delta": item["content"][0]["text"]}))
        if "arguments" in item:
            chunks.append(("function_call_arguments.delta", index, {"delta": item["arguments"]}))
        chunks.append(("output_item.done", index, {"item": item}))
    return events(
        *(
            {"type": f"response.{kind}", "output_index": index, **fields}
            for kind, index, fields in chunks
            if kind.endswith(kinds)
        ),
        {"type": "response.completed", "response": {"output": list(at_end)}},
    )


@pytest.mark.parametrize(
    "sent",
    [
        streamed("added", "delta", "done", at_end=OUTPUT),
        streamed("added", "delta", "done"),
        streamed("added", "delta", at_end=OUTPUT),
        streamed("delta", "done"),
        streamed("done"),
        streamed(at_end=OUTPUT),
        plain({"object": "response", "status": "completed", "error": None, "output": OUTPUT}),
    ],
)
async def test_a_turn_goes_back_whole_and_commentary_is_no_part_of_the_answer(server, sent):
    server.answer, shown = lambda request: sent, []
    model = OpenAIModel("m", url=server.url, api="responses")
    turn = (await model.respond(HELLO, shown.append)).message
    assert "".join(shown) == turn.text == "In May."
    await model.respond(replace(HELLO, messages=[*HELLO.messages, turn]), shown.append)
    assert server.requests[1]["input"][1:] == [
        REASONING,
        {"role": "assistant", "phase": "commentary", "content": "I will look."},
        {"role": "assistant", "phase": "final_answer", "content": "In May."},
        CALL,
    ]


async def test_only_the_field_that_was_refused_is_left_out(server):
    refusal = error("Encrypted content is not supported with this model.", param="include")
    server.answer = lambda request: refusal if "include" in request else streamed("done")
    await OpenAIModel("m", url=server.url, api="responses").respond(HELLO, lambda text: None)
    assert [(r["store"], "include" in r) for r in server.requests] == [
        (False, True),
        (False, False),
    ]


async def test_no_other_refusal_lets_the_server_store_a_conversation(server):
    server.answer = lambda request: error("No such item, since `store` is false.", 404)
    with pytest.raises(ModelFailed, match="No such item"):
        await OpenAIModel("m", url=server.url, api="responses").respond(HELLO, lambda text: None)
    assert [request["store"] for request in server.requests] == [False]
