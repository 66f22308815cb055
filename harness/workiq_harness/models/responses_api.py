"""One turn over the Responses API, with nothing stored at the provider."""

from collections.abc import AsyncIterator, Container

from workiq_contract import JsonObject
from workiq_contract.json_walk import as_list
from workiq_harness.models.call_pieces import CallPieces
from workiq_harness.models.failures import cut_short, reported
from workiq_harness.models.interface import COMMENTARY, Message, ModelReply, Prompt, Usage
from workiq_harness.models.speech import Speech

PATH = "/responses"
EXTRAS = {"stream": True, "store": False, "include": ["reasoning.encrypted_content"]}
"""What is asked for unless the server has refused it."""

_BAD_ENDINGS = ("response.incomplete", "response.failed")
_ENDINGS = ("response.completed", "response.done", *_BAD_ENDINGS)
_TEXT_DELTAS = ("response.output_text.delta", "response.refusal.delta")
_STANDARD_FIELDS = ("type", "id", "status", "role", "content", "call_id")


def reasoning_options(effort: str) -> JsonObject:
    return {"reasoning": {"effort": effort}}


def request(prompt: Prompt) -> JsonObject:
    tools = [
        {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters or None,
            "strict": False,  # Work IQ's schemas have optional arguments
        }
        for tool in prompt.tools
    ]
    items = [item for message in prompt.messages for item in _wire_items(message)]
    optional = {"instructions": prompt.system_text, "tools": tools}
    return {"input": items} | {name: value for name, value in optional.items() if value}


def _wire_items(message: Message) -> list[JsonObject]:
    if message.role == "tool":
        return [
            {"type": "function_call_output", "call_id": message.call_id, "output": message.text}
        ]
    attached = dict(message.attached or {})
    items: list[JsonObject] = list(attached.pop("reasoning", ()))
    if message.commentary:
        phase = {"phase": COMMENTARY} if "phase" in attached else {}
        items.append({"role": message.role, "content": message.commentary, **phase})
    if message.text:
        items.append({**attached, "role": message.role, "content": message.text})
    return items + [
        call.attached
        | {"type": "function_call", "call_id": call.id}
        | {"name": call.name, "arguments": call.arguments}
        for call in message.calls
    ]


async def read(
    events: AsyncIterator[JsonObject], speech: Speech, offered: Container[str]
) -> ModelReply:
    output = _Output(speech)
    async for event in events:
        kind = event.get("type")
        if kind in _ENDINGS or event.get("object") == "response":  # which did not stream
            response = event.get("response") or event
            _check_ending(response, is_complete=kind not in _BAD_ENDINGS)
            counts = response.get("usage") or {}
            usage = Usage.from_counts(counts, "input_tokens", "output_tokens")
            return ModelReply(output.message(response.get("output") or [], offered), usage)
        output.add(event)
    raise cut_short("the stream ended before it completed", is_passing=True)


def _check_ending(response: JsonObject, *, is_complete: bool) -> None:
    if response.get("error"):
        raise reported({"error": response["error"]})
    if not is_complete or response.get("status") in ("incomplete", "failed", "cancelled"):
        reason = (response.get("incomplete_details") or {}).get("reason")
        raise cut_short(reason or "no reason given", is_passing=not reason)


class _Output:
    """An item comes in deltas, whole when it is done, and again at the end. Any may be missing."""

    def __init__(self, speech: Speech) -> None:
        self._speech = speech
        self._done: list[JsonObject] = []
        self._open: dict[object, JsonObject] = {}
        self._unannounced_text = ""
        self._has_spoken = False

    def add(self, event: JsonObject) -> None:
        kind, place = event.get("type"), event.get("output_index")
        item = self._open.get(place) or next(reversed(self._open.values()), None)
        if kind == "response.output_item.added":
            self._open[place] = dict(event["item"])
        elif kind == "response.output_item.done":
            streamed = self._open.pop(place, {}).get("arguments")
            is_bare = streamed and not event["item"].get("arguments")
            self._done.append(event["item"] | ({"arguments": streamed} if is_bare else {}))
        elif kind == "response.function_call_arguments.delta" and item:
            item["arguments"] = (item.get("arguments") or "") + event["delta"]
        elif kind in _TEXT_DELTAS and not item:  # it may yet turn out to be commentary
            self._unannounced_text += event["delta"]
        elif kind in _TEXT_DELTAS and item and item.get("phase") != COMMENTARY:
            self._has_spoken = True
            self._speech.add(event["delta"])

    def message(self, at_end: list[JsonObject], offered: Container[str]) -> Message:
        streamed = [*self._done, *self._open.values()]
        items = self._done if len(self._done) >= len(at_end) and not self._open else at_end
        pieces = CallPieces(offered)
        attached: JsonObject = {}
        commentary, answer = [], []
        for index, item in enumerate(items or streamed):
            own = {k: v for k, v in item.items() if k not in _STANDARD_FIELDS and v is not None}
            if item.get("type") == "function_call":
                pieces.add(own | {"index": index, "id": item.get("call_id") or item.get("id")})
            elif item.get("type") == "message" and item.get("phase") == COMMENTARY:
                commentary.append(_text_of(item))
                attached = own | attached
            elif item.get("type") == "message":
                answer.append(_text_of(item))
                attached |= own
            elif item.get("encrypted_content") or item.get("content"):
                # Reasoning with neither is only a reference to what the server did not store.
                whole = {key: value for key, value in item.items() if value is not None}
                attached.setdefault("reasoning", []).append(whole)
        if not self._has_spoken:
            unannounced = self._unannounced_text.removeprefix("".join(commentary))
            self._speech.add("\n\n".join(filter(None, answer)) or unannounced)
        calls = list(pieces.calls())
        return Message(
            "assistant", "", calls, commentary="\n\n".join(commentary), attached=attached
        )


def _text_of(item: JsonObject) -> str:
    return "".join(
        part if isinstance(part, str) else part.get("text") or part.get("refusal") or ""
        for part in as_list(item.get("content"))
    )
