"""JSON inside a string, as the service writes it into text blocks."""

import json
import re
from typing import Any

_STRING = r'"((?:[^"\\]|\\.)*)"'
_ESCAPED_BY_DOTNET = r"\\u[0-9a-f]{4}|\\.|['<>&+`]"


def dotnet_json(value: Any) -> str:
    """Compact JSON with .NET's default escaping, where `'` becomes `\\u0027`."""
    text = json.dumps(value, separators=(",", ":"))
    escaped = re.compile(_ESCAPED_BY_DOTNET)
    return re.sub(_STRING, lambda string: f'"{escaped.sub(_escape, string[1])}"', text)


def _escape(match: re.Match[str]) -> str:
    found = match[0]
    if found.startswith("\\u"):
        return "\\u" + found[2:].upper()
    if found == '\\"' or len(found) == 1:
        return f"\\u{ord(found[-1]):04X}"
    return found


def embedded_json(text: str) -> dict[str, Any] | list[Any] | None:
    """The object or array that `text` spells, or None if it is ordinary text."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value: dict[str, Any] | list[Any] = json.loads(text, parse_constant=_refuse_constant)
        written = json.dumps(value, ensure_ascii=False, allow_nan=False)
        try:
            written.encode()
        except UnicodeEncodeError:  # half an emoji parses, but can be written to no file or pipe
            value = json.loads(re.sub("[\ud800-\udfff]", "\ufffd", written))
    except (ValueError, RecursionError):
        return None
    return value


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
