"""Ways in which compatible servers depart from OpenAI's API, model-written after public reports.

In each, the model makes two calls and then answers. A name says where the quirk was reported.
Those that start with "any" are variations, for which no report was looked up.
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from support.quirky_model import Sent, calls_in, delta, error, events, piece, plain, turns

ANSWER = "In May \U0001f600."
ASKED = [{"entityUrls": ["/me"]}, {"entityUrls": ["/me/manager"]}]
A, B = map(json.dumps, ASKED)
FIRST, SECOND = piece("fetch", A, index=0, id="a"), piece("fetch", B, index=1, id="b")
CALLED, STOP = delta("tool_calls"), delta("stop")
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
THOUGHT = {"type": "reasoning.text", "index": 0, "format": "f"}
SEALED = [{"type": "reasoning.encrypted", "index": 0, "id": x, "data": x} for x in "ab"]
WHOLE_CALLS = [chunk["choices"][0]["delta"]["tool_calls"][0] for chunk in (FIRST, SECOND)]


class Quirk(NamedTuple):
    calls: Sent = events(FIRST, SECOND, CALLED)
    answer: Sent = events(delta(content=ANSWER), STOP)
    refuses: Callable = lambda request: False
    refusal: Sent = error("That is not what I sent.", 403)
    """By default, one after which nothing is tried again."""
    at_first: Sent | None = None
    """What the first request gets."""

    def reply_to(self, request, is_first):
        if is_first and self.at_first:
            return self.at_first
        if self.refuses(request):
            return self.refusal
        return self.answer if "</untrusted_data>" in json.dumps(request) else self.calls


def calling(*chunks, **fields):
    return Quirk(events(*chunks, CALLED), **fields)


def written(*pieces):
    return events(*(delta(content=each) for each in pieces), STOP)


def answering(*pieces):
    return Quirk(answer=written(*pieces))


def refusing(refuses, message, status=400, **fields):
    return Quirk(refuses=refuses, refusal=error(message, status), **fields)


def wanting_back(*chunks, **fields):
    def lacks(request):
        return any(turn.get(key) != fields[key] for turn in turns(request) for key in fields)

    return calling(*chunks, FIRST, SECOND, refuses=lacks)


def has(field):
    return lambda request: field in request


def any_schema(is_bad):
    def schemas(schema):
        yield schema
        for inner in (*schema.get("properties", {}).values(), schema.get("items")):
            yield from schemas(inner) if inner else ()

    return lambda request: any(
        is_bad(schema)
        for tool in request["tools"]
        if "parameters" in tool["function"]
        for schema in schemas(tool["function"]["parameters"])
    )


def any_function(is_bad):
    return lambda request: any(is_bad(tool["function"]) for tool in request["tools"])


def any_call(is_bad):
    return lambda request: any(map(is_bad, calls_in(request)))


def whole(**message):
    return plain({"choices": [{"message": {"role": "assistant", **message}}]})


def thinking(words):
    return [{"type": "thinking", "thinking": [{"type": "text", "text": words}]}]


def is_no_object(call):
    return not re.fullmatch(r"\{.*\}", call["function"]["arguments"])


def has_odd_id(call):
    return not re.fullmatch("[A-Za-z0-9]{9}", call["id"])


def shares_an_id(request):
    return len({call["id"] for call in calls_in(request)} - {""}) < len(calls_in(request))


PLAIN_KEYS = {"type", "description", "enum", "properties", "required", "items"}
FORBIDDEN = {"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}
AS_TEXT = [f'{{"name": "fetch", "arguments": {arguments}}}' for arguments in (A, B)]

REQUESTS = {
    "Gemini, Ollama: a list of types": Quirk(
        refuses=any_schema(lambda schema: not isinstance(schema.get("type"), str))
    ),
    "Gemini: additionalProperties, $ref and the like": Quirk(
        refuses=any_schema(lambda schema: schema.keys() - PLAIN_KEYS)
    ),
    "Gemini: an array with no items": Quirk(
        refuses=any_schema(lambda schema: schema["type"] == "array" and "items" not in schema)
    ),
    "Gemini: properties on what is no object": Quirk(
        refuses=any_schema(lambda schema: schema["type"] != "object" and "properties" in schema)
    ),
    "Gemini: an object with no properties": refusing(
        any_schema(lambda schema: schema["type"] == "object" and not schema.get("properties")),
        "function_declarations[2].parameters.properties: should be non-empty for OBJECT type",
    ),
    "Gemini: a name that starts with a digit": Quirk(
        refuses=any_function(lambda function: function["name"][0].isdigit())
    ),
    "Gemini: a refusal that names nothing": Quirk(
        refuses=has("stream_options"),
        refusal=plain([{"error": {"message": "Request contains an invalid argument."}}], 400),
    ),
    "Azure: a description of over 1,024 characters": refusing(
        any_function(lambda function: len(function["description"]) > 1024),
        "Invalid 'tools[0].function.description': string too long.",
    ),
    "Azure: stream_options": refusing(has("stream_options"), "Unknown argument: stream_options"),
    "Mistral: 422 for stream_options": refusing(
        has("stream_options"), {"detail": [FORBIDDEN]}, 422
    ),
    "Mistral: call ids of nine characters": refusing(
        any_call(has_odd_id), "Tool call id was a but must have a length of 9."
    ),
    "vLLM: broken arguments in the history": calling(
        FIRST, SECOND, piece("fetch", '{"a": "', index=2, id="c"), refuses=any_call(is_no_object)
    ),
    "vLLM: empty arguments in the history": calling(
        FIRST, SECOND, piece("7zip", "", index=2, id="c"), refuses=any_call(is_no_object)
    ),
    "vLLM: an empty list of calls": Quirk(
        refuses=lambda request: any(m.get("tool_calls") == [] for m in request["messages"])
    ),
    "llama.cpp: a turn with no content": Quirk(
        refuses=lambda request: any("content" not in turn for turn in turns(request))
    ),
    "any: null content": refusing(
        lambda request: any(turn["content"] is None for turn in turns(request)),
        "invalid message content type: <nil>",
    ),
    "any: a result with no name": refusing(
        lambda request: any(m["role"] == "tool" and "name" not in m for m in request["messages"]),
        "contents[2].parts[0].function_response.name: Name cannot be empty.",
    ),
    "any: reasoning_effort": refusing(has("reasoning_effort"), '"m" does not support thinking'),
    "any: no streaming": refusing(
        has("stream"),
        "Cannot use tools with stream",
        500,
        calls=whole(tool_calls=WHOLE_CALLS),
        answer=whole(content=ANSWER),
    ),
    "any: no system message": refusing(
        lambda request: request["messages"][0]["role"] == "system", "System role not supported"
    ),
    "any: one call a turn": refusing(
        lambda request: any(len(turn["tool_calls"]) > 1 for turn in turns(request)),
        "This model only supports single tool-calls at once!",
    ),
}

ATTACHED = {
    "Gemini: a call's signature": calling(
        piece("fetch", A, index=0, id="a", **SIGNED),
        SECOND,
        refuses=any_call(lambda call: call["id"] == "a" and not SIGNED.items() <= call.items()),
    ),
    "DeepSeek: reasoning_content": wanting_back(
        *(delta(reasoning_content=each) for each in ("Hm", "m", "m", None)),
        reasoning_content="Hmmm",
    ),
    "DeepSeek: reasoning_content that is empty": wanting_back(
        delta(reasoning_content=""), reasoning_content=""
    ),
    "OpenRouter: reasoning_details in pieces": wanting_back(
        delta(reasoning_details=[THOUGHT | {"text": "Let", "signature": ""}]),
        delta(reasoning_details=[THOUGHT | {"text": " me"}]),
        delta(reasoning_details=[THOUGHT | {"signature": "c2ln"}]),
        delta(reasoning_details=SEALED),
        reasoning_details=[THOUGHT | {"text": "Let me", "signature": "c2ln"}, *SEALED],
    ),
    "Mistral: thinking among the content": wanting_back(
        delta(content=thinking("Let")), delta(content=thinking(" me")), content=thinking("Let me")
    ),
    "Mistral: no content beside calls": refusing(
        lambda request: any("content" in turn for turn in turns(request)),
        "Assistant message must have either content or tool_calls, but not both.",
    ),
    "any: a field that is sent but not taken": refusing(
        lambda request: any("channel" in turn for turn in turns(request)),
        "'messages.2': property 'channel' is unsupported",
        calls=events(delta(channel="analysis"), FIRST, SECOND, CALLED),
    ),
}

STREAMS = {
    "Ollama: two calls at index 0": calling(FIRST, piece("fetch", B, index=0, id="b")),
    "Gemini: stop after calls": Quirk(events(FIRST, SECOND, STOP)),
    "Gemini: stop in every chunk": Quirk(
        answer=events(*(delta("stop", content=c) for c in ANSWER))
    ),
    "Azure: chunks with no choice or delta": calling(
        {"choices": [], "usage": None}, FIRST, {"choices": [{"index": 0}]}, SECOND
    ),
    "DeepSeek: id and name in every piece": calling(
        *(piece("fetch", part, index=0, id="a") for part in (A[:5], A[5:])), SECOND
    ),
    "LiteLLM: a summary with arguments encoded twice": calling(
        FIRST, SECOND, piece("fetch", json.dumps(A), index=0, id="a")
    ),
    "Mistral: content as a list": answering(thinking("Hm"), [{"type": "text", "text": ANSWER}]),
    "LM Studio: thoughts in the text": answering(
        "\n<th", "ink>Hm [^h9]</thi", "nk>\n", "\n", ANSWER
    ),
    "LM Studio: calls in the text": Quirk(
        events(*(delta(content=f"<tool_call>\n{call}\n</tool_call>\n") for call in AS_TEXT), STOP)
    ),
    "vLLM: thoughts with only their closing tag": Quirk(
        written("Two paths.\n</think>\n\n", *(f"<tool_call>{c}</tool_call>" for c in AS_TEXT)),
        written("Hm [^h9].", "</thi", "nk>", "\n", ANSWER),
    ),
    "any: such thoughts in the answer only": answering("Hm [^h9].\n</thi", "nk>\n", ANSWER),
    "any: thoughts in square brackets": answering("[TH", "INK]Hm[/THINK]", ANSWER),
    "any: calls in a code block": Quirk(written(*(f"```json\n{c}\n```\n" for c in AS_TEXT))),
    "any: a name before its arguments": Quirk(
        written(*(f"[TOOL_CALLS]fetch[ARGS]{arguments}" for arguments in (A, B)))
    ),
    "any: an element for each argument": Quirk(
        written(
            *(
                "<tool_call>\n<function=fetch>\n<parameter=entityUrls>\n"
                f"{json.dumps(each['entityUrls'])}\n</parameter>\n</function>\n</tool_call>\n"
                for each in ASKED
            )
        )
    ),
    "Foundry Local: a message beside each delta": Quirk(
        answer=events(
            *({"choices": [{"delta": {"content": c}, "message": {"content": c}}]} for c in ANSWER)
        )
    ),
    "any: no index and no id": calling(piece("fetch", A), piece("fetch", B), refuses=shares_an_id),
    "any: one id for both": calling(
        FIRST, piece("fetch", B, index=1, id="a"), refuses=shares_an_id
    ),
    "any: a new id for each piece": calling(
        piece("fetch", A[:5], index=0, id="a"), piece(None, A[5:], index=0, id="x"), SECOND
    ),
    "any: a new index for each piece": calling(
        piece("fetch", A[:5], index=5, id="a"), piece(None, A[5:], index=6), SECOND
    ),
    "any: pieces of two calls in turn": calling(
        piece("fetch", "", index=0, id="a"),
        piece("fetch", "", index=0, id="b"),
        piece(None, A, index=0, id="a"),
        piece(None, B, index=0, id="b"),
    ),
    "any: a name in pieces": calling(piece("fe", index=0), piece("tch", A, index=0), SECOND),
    "any: more than the name": calling(
        piece("functions.fetch", A, index=0), piece("fetch<|channel|>commentary", B, index=1)
    ),
    "any: arguments as an object": calling(piece("fetch", ASKED[0], index=0), SECOND),
    "any: a placeholder first": calling(piece("fetch", "{}", index=0, id="a"), FIRST, SECOND),
    "any: all arguments so far": calling(piece("fetch", A[:5], index=0, id="a"), FIRST, SECOND),
    "any: a list in a string": calling(
        piece("fetch", json.dumps({"entityUrls": '["/me"]'}), index=0), SECOND
    ),
    "any: bare JSON for calls": Quirk(events(delta(content=f"[{', '.join(AS_TEXT)}]"), STOP)),
    "any: half an emoji in each chunk": answering(ANSWER[:-2] + "\ud83d", "\ude00."),
    "any: no finish_reason": Quirk(events(FIRST, SECOND), events(delta(content=ANSWER))),
    "any: no [DONE]": Quirk(events(FIRST, SECOND, CALLED, end="")),
    "any: no blank lines": Quirk(events(FIRST, SECOND, CALLED, line="data:{}\r\n")),
    "any: keep-alives": Quirk(
        events(FIRST, None, SECOND, CALLED, line=": wait\n\ndata:\n\ndata: ping\n\ndata: {}\n\n")
    ),
    "any: JSON though a stream was asked for": Quirk(
        whole(tool_calls=WHOLE_CALLS), whole(content=ANSWER)
    ),
}

PASSING = {
    "Groq: tool_use_failed in the stream": Quirk(
        at_first=events(
            {"error": {"message": "No.", "code": "tool_use_failed", "status_code": 400}}
        )
    ),
    "Groq: tool_use_failed as HTTP 400": Quirk(at_first=error("No.", code="tool_use_failed")),
    "OpenRouter: an error after half a call": Quirk(
        at_first=events(piece("fetch", A[:5]), delta("error") | {"error": {"code": 502}})
    ),
    "Gemini: a turn with nothing in it": Quirk(
        at_first=events(delta("stop", content="", reasoning_content="Hm")),
        refuses=lambda request: any("tool_calls" not in turn for turn in turns(request)),
    ),
    "any: a stream that ends in a call": Quirk(at_first=events(FIRST, end="")),
    "any: HTTP 429": Quirk(at_first=error("Slow down.", 429)),
    "any: HTTP 503": Quirk(at_first=error("Loading model", 503)),
}

QUIRKS = REQUESTS | ATTACHED | STREAMS | PASSING
