"""Reads a request of either OpenAI API as a prompt."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from starlette.requests import Request

from workiq_contract import JsonObject
from workiq_contract.surrogates import mended
from workiq_harness.models.hosts import AZURE_SUFFIXES, without_key
from workiq_harness.models.interface import COMMENTARY, Api, Message, Prompt, ToolCall, ToolSpec
from workiq_mock.transports.run_secrets import without_secrets

MODEL_PATH = re.compile(
    r"(?P<project>/+api/projects/[\w.-]+)?"
    r"(?P<version>/+(?:v1|models|openai|openai/v1|openai/deployments/(?P<deployment>[^/]+)))?"
    r"/+(?:chat/completions|responses)"
)
"""OpenAI's, Azure's by deployment and under /openai/v1, and Foundry's."""

_CONVERSATION = ("messages", "input", "instructions", "tools", "previous_response_id")
_DELIVERY = ("stream", "stream_options", "store")


class ModelRequest(Struct, frozen=True):
    api: Api
    body: JsonObject
    host: str
    path: str
    key: str
    """The client's key or token, if it sent one."""

    def __repr__(self) -> str:
        return "ModelRequest(...)"  # it holds a key

    @property
    def options(self) -> JsonObject:
        """What a real model should get as it came, such as `model` and `temperature`."""
        left_out = (*_CONVERSATION, *_DELIVERY)
        options = {name: value for name, value in self.body.items() if name not in left_out}
        deployment = self._part("deployment")
        return options | ({"model": deployment} if deployment else {})

    @property
    def base_path(self) -> str:
        """Where its host has the API that names the model in the body."""
        version = self._part("version")
        if "openai" in version or self.host.endswith(AZURE_SUFFIXES):
            version = "/openai/v1"
        return re.sub("/+", "/", self._part("project") + version)

    def _part(self, name: str) -> str:
        found = MODEL_PATH.fullmatch(self.path)
        return (found and found[name]) or ""


async def read_request(request: Request) -> ModelRequest:
    """Fit to record: a prompt may quote its key, the run's URLs, or half an emoji."""
    bearer = request.headers.get("authorization", "").partition(" ")[2]
    key = request.headers.get("api-key") or bearer
    text = mended(await request.body()).decode(errors="replace")
    body = json.loads(without_key(without_secrets(text), key))
    path, host = request.url.path, (request.url.hostname or "").rstrip(".")
    return ModelRequest(
        "responses" if path.endswith("/responses") else "chat", body, host, path, key
    )


def read_prompt(body: JsonObject, items: Sequence[JsonObject]) -> Prompt:
    """`items` are the conversation. Raises ValueError, KeyError or TypeError if malformed."""
    instructions = [body["instructions"]] if body.get("instructions") else []
    messages: list[Message] = []
    for item in items:
        if item.get("role") in ("system", "developer"):
            instructions.append(_text(item["content"]))
        elif message := _message(item):
            _append(messages, message)
    tools = [_tool(tool.get("function", tool)) for tool in body.get("tools") or ()]
    return Prompt("\n\n".join(instructions), messages, tools)


def _message(item: JsonObject) -> Message | None:
    match item.get("type"), item.get("role"):
        case "function_call", _:
            call = ToolCall(item["call_id"], item["name"], item["arguments"])
            return Message("assistant", "", [call])
        case "function_call_output", _:
            return Message("tool", _text(item["output"]), call_id=item["call_id"])
        case _, "tool":
            return Message("tool", _text(item["content"]), call_id=item["tool_call_id"])
        case _, "user":
            return Message("user", _text(item["content"]))
        case _, "assistant":
            calls = [
                ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"])
                for call in item.get("tool_calls") or ()
            ]
            text = _text(item.get("content"))
            if item.get("phase") == COMMENTARY:
                return Message("assistant", "", calls, commentary=text)
            return Message("assistant", text, calls)
    return None


def _append(messages: list[Message], message: Message) -> None:
    """The Responses API spreads one turn over several items."""
    if messages and messages[-1].role == message.role == "assistant":
        last = messages.pop()
        calls, commentary = [*last.calls, *message.calls], last.commentary + message.commentary
        message = Message("assistant", last.text + message.text, calls, commentary=commentary)
    messages.append(message)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"({part['type']})" for part in content)
    return str(content or "")


def _tool(tool: JsonObject) -> ToolSpec:
    name = tool.get("name") or tool["type"]
    return ToolSpec(name, tool.get("description") or "", tool.get("parameters") or {})
