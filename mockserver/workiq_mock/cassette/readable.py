"""The readable spelling of long strings in a cassette, and its exact inverse.

"one\\ntwo"        <->  {"$lines": ["one", "two"]}
"{\\"a\\":1}"       <->  {"$json": {"a": 1}}
{"$json": "real"}  <->  {"$object": {"$json": "real"}}
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from workiq_contract.json_text import dotnet_json, embedded_json
from workiq_contract.json_walk import JsonPath, rewrite
from workiq_mock.limits import nests_too_deep

_JSON_STYLES: dict[str, Callable[[Any], str]] = {
    "compact": partial(json.dumps, separators=(",", ":"), ensure_ascii=False),
    "dotnet": dotnet_json,
    "spaced": partial(json.dumps, ensure_ascii=False),
    "spaced-ascii": json.dumps,
    "indented": partial(json.dumps, indent=2, ensure_ascii=False),
    "indented-ascii": partial(json.dumps, indent=2),
}
_CONTAINERS = (dict, list)
_RESERVED = frozenset({"$lines", "$json", "$object"})
_RESERVED_AS_WRITTEN = tuple(f'{key}"'.encode() for key in _RESERVED)


def may_be_folded(stored_json: bytes) -> bool:
    """False only if `unfold` would change nothing, which saves parsing."""
    at = -1
    while (at := stored_json.find(b"$", at + 1)) >= 0:  # several times as fast as a pattern
        if stored_json.startswith(_RESERVED_AS_WRITTEN, at):
            return True
    return False


def may_need_folding(compact_json: bytes) -> bool:
    """False only if `fold` would change nothing, which saves the walk."""
    return any(mark in compact_json for mark in (b"\\n", b'"{', b'"[')) or may_be_folded(
        compact_json
    )


def _style_of(text: str, value: Any) -> str | None:
    """The style that writes `value` as exactly `text`."""
    return next((name for name, write in _JSON_STYLES.items() if write(value) == text), None)


def with_json_changed(text: str, change: Callable[[Any], Any]) -> str | None:
    """JSON inside a string, changed and written in the style it had. None for other text."""
    inner = embedded_json(text)
    if inner is None or nests_too_deep(inner):
        return None
    return _JSON_STYLES[_style_of(text, inner) or "compact"](change(inner))


def fold(value: Any) -> Any:
    return rewrite(value, _folded)


def _folded(_: JsonPath, value: Any) -> Any:
    if isinstance(value, str) and ("\n" in value or value[:1] in ("{", "[")):
        return _fold_text(value)
    if isinstance(value, dict) and not _RESERVED.isdisjoint(value):
        return {"$object": value}
    return value


def _fold_text(text: str) -> Any:
    inner = embedded_json(text)
    if inner and not nests_too_deep(inner) and (style := _style_of(text, inner)):
        folded = {"$json": fold(inner)}
        return folded if style == "compact" else folded | {"$style": style}
    return {"$lines": text.split("\n")} if "\n" in text else text


def unfold(value: Any) -> Any:
    """What a stored value stands for. Raises ValueError for a `$` form that is misspelled."""
    if isinstance(value, list):
        return [unfold(item) if type(item) in _CONTAINERS else item for item in value]
    if not isinstance(value, dict):
        return value
    if _RESERVED.isdisjoint(value):
        return _unfold_members(value)
    lines = value.get("$lines")  # by far the commonest form, and a mapping pattern is slow
    if type(lines) is list and len(value) == 1 and {str}.issuperset(map(type, lines)):
        return "\n".join(lines)
    match value:
        case {"$object": dict(members), **rest} if not rest:
            return _unfold_members(members)
        case {"$json": inner, **rest} if rest.keys() <= {"$style"}:
            if write := _JSON_STYLES.get(str(rest.get("$style", "compact"))):
                return write(unfold(inner))
    raise ValueError(
        'expected {"$lines": [strings]}, {"$object": {...}} or {"$json": ...} with a "$style" of '
        + ", ".join(_JSON_STYLES)
    )


def _unfold_members(members: dict[str, Any]) -> dict[str, Any]:
    """Most members are scalars, which are not worth a call each."""
    unfolded = members.copy()
    for key, member in members.items():
        if type(member) in _CONTAINERS:
            unfolded[key] = unfold(member)
    return unfolded
