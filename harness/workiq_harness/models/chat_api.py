"""One turn over Chat Completions."""

from collections.abc import AsyncIterator, Container
from typing import Any

from workiq_contract import JsonObject
from workiq_contract.json_walk import as_list
from workiq_harness.models.attached import with_piece
from workiq_harness.models.call_pieces import CallPieces
from workiq_harness.models.failures import check_finish, cut_short, reported
from workiq_harness.models.interface import (
    UNREPORTED,
    Message,
    ModelReply,
    Prompt,
    ToolSpec,
    Usage,
)
from workiq_harness.models.speech import Speech
from workiq_harness.models.stream import DONE

PATH = "/chat/completions"
EXTRAS = {"stream": True, "stream_options": {"include_usage": True}}
"""What is asked for unless the server has refused it."""

_STANDARD_FIELDS = ("role", "content", "refusal", "tool_calls", "function_call", "index")


def reasoning_options(effort: str) -> JsonObject:
    return {"reasoning_effort": effort}


def request(prompt: Prompt) -> JsonObject:
    system = [{"role": "system", "content": prompt.system_text}] if prompt.system_text else []
    tools = [{"type": "function", "function": _function(tool)} for tool in prompt.tools]
    messages = [*system, *map(wire_message, prompt.messages)]
    return {"messages": messages, **({"tools": tools} if tools else {})}


def _function(tool: ToolSpec) -> JsonObject:
    parameters = {"parameters": tool.parameters} if tool.parameters else {}
    return {"name": tool.name, "description": tool.description, **parameters}


def wire_message(message: Message) -> JsonObject:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    attached, text = message.attached or {}, message.commentary + message.text
    content: Any = text or (None if message.calls else "")
    if parts := attached.get("content"):
        content = [*parts, {"type": "text", "text": text}] if text else parts
    calls = [
        call.attached
        | {"id": call.id, "type": "function"}
        | {"function": {"name": call.name, "arguments": call.arguments}}
        for call in message.calls
    ]
    wire = {"role": message.role, **attached, "content": content}
    return wire | {"tool_calls": calls} if calls else wire


async def read(
    events: AsyncIterator[JsonObject], speech: Speech, offered: Container[str]
) -> ModelReply:
    pieces, usage = CallPieces(offered), UNREPORTED
    attached: JsonObject = {}
    is_finished = has_deltas = False
    async for event in events:
        is_finished |= event is DONE
        usage = _usage_in(event) or usage
        for choice in filter(None, event.get("choices") or ()):
            if choice.get("error"):
                raise reported(choice)
            if delta := choice.get("delta"):
                has_deltas = True
                attached = _take(delta, speech, pieces, attached)
            elif (message := choice.get("message")) and not has_deltas:  # it did not stream
                is_finished = True
                calls = enumerate(message.get("tool_calls") or ())
                numbered = {"tool_calls": [call | {"index": index} for index, call in calls]}
                attached = _take(message | numbered, speech, pieces, attached)
            if reason := choice.get("finish_reason"):
                check_finish(str(reason))
                is_finished = True
    if not is_finished:
        raise cut_short("the stream ended with no finish_reason", is_passing=True)
    return ModelReply(Message("assistant", "", list(pieces.calls()), attached=attached), usage)


def _take(
    delta: JsonObject, speech: Speech, pieces: CallPieces, attached: JsonObject
) -> JsonObject:
    """Hands on a delta's text and calls, and gives `attached` with all else that it holds."""
    for part in as_list(delta.get("content") or delta.get("refusal")):
        if isinstance(part, str):
            speech.add(part)
        elif part.get("type", "text") == "text":
            speech.add(part.get("text") or "")
        else:
            attached = with_piece(attached, {"content": [part]})
    for piece in as_list(delta.get("tool_calls") or delta.get("function_call")):
        pieces.add(piece or {})
    return with_piece(attached, delta, but=_STANDARD_FIELDS)


def _usage_in(event: JsonObject) -> Usage | None:
    """Some servers put it in the choice, or in a member of their own."""
    for holder in (event, *as_list(event.get("choices")), *event.values()):
        counts = holder.get("usage") if isinstance(holder, dict) else None
        if counts and isinstance(counts, dict):
            return Usage.from_counts(counts, "prompt_tokens", "completion_tokens")
    return None
