"""Shortens a tool's result, so that as many of its items as possible stay readable and citable."""

import json
from bisect import bisect_right
from typing import Any

from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath, rewrite
from workiq_harness.models.fence import CITE_KEY, defused
from workiq_mock.limits import nests_too_deep

_SHORTEST_CUT = 200  # longer than Graph's ids, which a model needs whole
_BOOKKEEPING = ("@odata.etag", "@odata.context")
_LINKS = ("webLink", "webUrl")
_REST_LEFT_OUT = "\n(The rest is left out for lack of room. Ask for fewer items or fields.)\n"
_TAG_ROOM = 40


def abridged(text: str, room: int) -> str:
    """About `room` characters at most. HTML becomes text, then long values are cut, then the end.

    Each line is read as JSON if it is that. A closing tag on the last line stays.
    """
    if len(text) <= room:
        return text
    lines = [_readable(line) for line in text.split("\n")]

    def cut_at(length: int) -> str:
        return "\n".join(_written(line, length) for line in lines)

    lengths = range(_SHORTEST_CUT, max(room, _SHORTEST_CUT) + 1)
    shortest = cut_at(lengths[0])
    if len(shortest) <= room:
        fitting = bisect_right(lengths, room, key=lambda length: len(cut_at(length)))
        return cut_at(lengths[fitting - 1])
    last_line = shortest.rpartition("\n")[2]
    ending = _REST_LEFT_OUT + (last_line if last_line.startswith("</") else "")[:_TAG_ROOM]
    return shortest[: max(room - len(ending), _TAG_ROOM)] + ending


def html_body_text(value: Any) -> str | None:
    """None unless the value is a Graph body in HTML."""
    match value:
        case {"contentType": str(kind), "content": str(html)} if kind.lower() == "html":
            from workiq_mock.sandbox.rendering.html_text import html_to_text  # loads the sandbox

            return html_to_text(html)
    return None


def _readable(line: str) -> Any:
    data = embedded_json(line)
    return line if data is None or nests_too_deep(data) else rewrite(data, _essential)


def _essential(_: JsonPath, value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if (text := html_body_text(value)) is not None:
        return text
    needless = (*_BOOKKEEPING, *_LINKS) if CITE_KEY in value else _BOOKKEEPING
    marker_first = sorted(value, key=lambda key: key != CITE_KEY)
    return {key: value[key] for key in marker_first if key not in needless}


def _written(line: Any, length: int) -> str:
    def cut(_: JsonPath, value: Any) -> Any:
        return value[:length] + "…" if isinstance(value, str) and len(value) > length else value

    short = rewrite(line, cut)
    # Escapes and entities have been decoded, and may now spell the end of a fence.
    return short if isinstance(short, str) else defused(json.dumps(short, ensure_ascii=False))
