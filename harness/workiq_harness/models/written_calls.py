"""Reads the calls that a model wrote as text, where its server has no parser for them."""

import re
from collections.abc import Container

from workiq_contract import JsonObject
from workiq_harness.models.call_pieces import arguments_text, objects_in
from workiq_harness.models.interface import ToolCall

_TAGS = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>")
CALL_STARTS = (*_TAGS, "<function=", "```json", "{", "[{")

_WRAPPING = re.compile(
    "|".join([*map(re.escape, _TAGS), "</tool_call>", r"^```(?:json)?\s*?$"]), re.MULTILINE
)
_NAME_FIRST = re.compile(r"<function=([\w.-]{1,80})>|(?<![\w.-])([\w.-]{1,80})\[ARGS\]")
_PARAMETER = re.compile(r"<parameter=([^<>]{1,80})>")


def written_calls(text: str, offered: Container[str]) -> list[ToolCall]:
    """None, unless the text is nothing but calls of offered tools."""
    calls = []
    for each in _calls_in(_WRAPPING.sub(" ", text)):
        name, arguments = each.get("name"), each.get("arguments", each.get("parameters"))
        if not isinstance(name, str) or name not in offered or arguments is None:
            return []
        calls.append(ToolCall("", name, arguments_text(arguments)))
    return calls


def _calls_in(text: str) -> list[JsonObject]:
    """A call is one JSON object, or else a name and then its arguments."""
    before, *parts = _NAME_FIRST.split(text)
    if before.strip():
        return objects_in(text)
    return [
        {"name": in_a_tag or bare, "arguments": _arguments_in(rest)}
        for in_a_tag, bare, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]


def _arguments_in(text: str) -> JsonObject | None:
    """One JSON object, or else an element for each."""
    text = text.strip().removesuffix("</function>")
    before, *parts = _PARAMETER.split(text)
    if before.strip():
        objects = objects_in(text)
        return objects[0] if len(objects) == 1 else None
    values = [part.rpartition("</parameter>") for part in parts[1::2]]
    if any(after.strip() for _, _, after in values):
        return None
    return {name: value.strip("\n") for name, (value, _, _) in zip(parts[::2], values, strict=True)}
