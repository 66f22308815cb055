"""Writes a model's reply in either OpenAI API, whole or as a stream."""

import json
from collections.abc import Iterator

from workiq_contract import JsonObject
from workiq_harness.models.chat_api import wire_message
from workiq_harness.models.interface import COMMENTARY, ModelReply


def chat_completion(reply: ModelReply, model: str, number: int) -> JsonObject:
    usage = reply.usage
    choice = {
        "index": 0,
        "message": wire_message(reply.message),
        "finish_reason": "tool_calls" if reply.message.calls else "stop",
    }
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [choice],
        "usage": {
            "prompt_tokens": usage.input_tokens or 0,
            "completion_tokens": usage.output_tokens or 0,
            "total_tokens": (usage.input_tokens or 0) + (usage.output_tokens or 0),
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens or 0},
        },
    }


def chat_stream(completion: JsonObject) -> Iterator[str]:
    (choice,) = completion["choices"]
    delta = dict(choice["message"])
    if "tool_calls" in delta:
        delta["tool_calls"] = [{"index": n, **call} for n, call in enumerate(delta["tool_calls"])]
    chunk = completion | {"object": "chat.completion.chunk"}
    said = {"index": 0, "delta": delta, "finish_reason": None}
    ended = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    for each in (chunk | {"choices": [said], "usage": None}, chunk | {"choices": [ended]}):
        yield f"data: {json.dumps(each)}\n\n"
    yield "data: [DONE]\n\n"


def response(reply: ModelReply, model: str, number: int) -> JsonObject:
    message, usage = reply.message, reply.usage
    output: list[JsonObject] = []
    if message.commentary:
        output.append(_said(message.commentary, f"msg_{number}_0") | {"phase": COMMENTARY})
    if message.text:
        phase = {"phase": "final_answer"} if message.commentary else {}
        output.append(_said(message.text, f"msg_{number}") | phase)
    output += [
        {"type": "function_call", "id": f"fc_{number}_{index}", "call_id": call.id}
        | {"name": call.name, "arguments": call.arguments}
        for index, call in enumerate(message.calls)
    ]
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 0,
        "model": model,
        "status": "completed",
        "output": [item | {"status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": usage.input_tokens or 0,
            "output_tokens": usage.output_tokens or 0,
            "total_tokens": (usage.input_tokens or 0) + (usage.output_tokens or 0),
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens or 0},
        },
    }


def _said(text: str, item_id: str) -> JsonObject:
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": item_id, "role": "assistant", "content": [part]}


def response_stream(whole: JsonObject) -> Iterator[str]:
    for number, (kind, fields) in enumerate(_response_events(whole)):
        event = {"type": f"response.{kind}", "sequence_number": number, **fields}
        yield f"event: response.{kind}\ndata: {json.dumps(event)}\n\n"


def _response_events(whole: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    yield "created", {"response": whole | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(whole["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            (part,) = item["content"]
            at["content_index"] = 0
            yield "output_item.added", {"output_index": index, "item": item | {"content": []}}
            yield "content_part.added", at | {"part": part | {"text": ""}}
            yield "output_text.delta", at | {"delta": part["text"], "logprobs": []}
            yield "output_text.done", at | {"text": part["text"], "logprobs": []}
            yield "content_part.done", at | {"part": part}
        else:
            yield "output_item.added", {"output_index": index, "item": item | {"arguments": ""}}
            yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
            yield "function_call_arguments.done", at | {"arguments": item["arguments"]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": whole}
