"""A server's reason for an error, out of whatever it was wrapped in."""

import json
from typing import Any

from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import as_list
from workiq_mock.limits import nests_too_deep

_WORDED = "error message msg error_description title detail details errors metadata raw".split()
_LONGEST_BODY = 100_000
_LONGEST_REASON = 600


def reason_in(body: Any) -> str:
    """One line, from JSON, a page or plain text. It may quote the request, and so be private."""
    if isinstance(body, str):
        body = embedded_json(body) or body[:_LONGEST_BODY]
    if not body or nests_too_deep(body):
        return ""
    return " ".join((_words(body) or json.dumps(body, ensure_ascii=False)).split())


def brief(reason: str) -> str:
    """Cut to a length for a message. Take secrets out first, or a part of one may stay."""
    text = reason.encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + "…"


def _words(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(dict.fromkeys(filter(None, map(_words, value))))
    if isinstance(value, dict):
        said = _words([value.get(key) for key in _WORDED])
        place = ".".join(map(str, as_list(value.get("loc"))))  # as pydantic names a field
        return f"{place}: {said}" if place else said
    if not isinstance(value, str):
        return ""
    if inner := embedded_json(value):
        return reason_in(inner)
    if value.lstrip().startswith("<"):
        from workiq_mock.sandbox.rendering.html_text import html_to_text

        return html_to_text(value) or value
    return value
