"""Finds the Graph items in a result: mail, events, messages, files and the rest."""

from collections.abc import Iterator
from typing import Any

from workiq_contract import JsonObject
from workiq_contract.content import text_of
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath

_Found = Iterator[tuple[JsonPath, JsonObject]]


def items_in(result: JsonObject) -> _Found:
    """Each after its path, which may lead into JSON that is written in a text block."""
    if structured := result.get("structuredContent"):
        yield from _in_reply(("structuredContent",), structured)
        return
    for path, block in _objects(("content",), result.get("content")):
        yield from _in_reply((*path, "text"), embedded_json(text_of({"content": [block]})))


def _in_reply(path: JsonPath, reply: Any) -> _Found:
    match reply:
        case {"results": list(entries)}:
            for place, entry in _objects((*path, "results"), entries):
                yield from _in_data((*place, "data"), entry.get("data"))
        case {"statusCode": _, "data": data}:
            yield from _in_data((*path, "data"), data)
        case {"@odata.context": _} | {"base64Content": _}:
            yield from _in_data(path, reply)


def _in_data(path: JsonPath, data: Any) -> _Found:
    match data:
        case {"value": list(members)}:
            for place, member in _objects((*path, "value"), members):
                if "hitsContainers" in member:
                    yield from _search_hits(place, member)
                else:
                    yield place, member
        case dict() if data:
            yield path, data


def _search_hits(path: JsonPath, response: JsonObject) -> _Found:
    for place, container in _objects((*path, "hitsContainers"), response["hitsContainers"]):
        yield from _objects((*place, "hits"), container.get("hits"))


def _objects(path: JsonPath, members: Any) -> _Found:
    for index, member in enumerate(members if isinstance(members, list) else ()):
        if isinstance(member, dict):
            yield (*path, index), member
