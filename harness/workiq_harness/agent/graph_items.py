"""Finds the Graph items in a result, and what each says: mail, events, files and the rest."""

import re
from collections.abc import Iterator
from typing import Any

from workiq_contract import JsonObject
from workiq_contract.content import text_of
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath, field_name, walk
from workiq_contract.results.sources import graph_source
from workiq_harness.models.abridging import html_body_text
from workiq_harness.models.fence import CITE_KEY

_Found = Iterator[tuple[JsonPath, JsonObject]]

_NOT_FOR_PEOPLE = re.compile(rf"\A(?:@|{CITE_KEY}\Z|id\Z)|(?:Id|Url|Link|Tag|Key|Hash|Bytes)\Z")


def items_in(result: JsonObject) -> _Found:
    """Each after its path, which may lead into JSON that is written in a text block."""
    if structured := result.get("structuredContent"):
        yield from _in_reply(("structuredContent",), structured)
        return
    for path, block in _objects(("content",), result.get("content")):
        yield from _in_reply((*path, "text"), embedded_json(text_of({"content": [block]})))


def unlinked_items_in(result: JsonObject) -> _Found:
    """Those that came with no link that a person can open."""
    for path, item in items_in(result):
        if item and CITE_KEY not in item and not graph_source(item.get("resource") or item):
            yield path, item


def words_of_item(item: JsonObject) -> str:
    """Its body as text. Of an item that has none, or came without it, the fields that came."""
    body = item.get("body")
    content = html_body_text(body)
    if content is None and isinstance(body, dict):
        content = body.get("content")
    for text in (content, item.get("bodyPreview"), item.get("description")):
        if isinstance(text, str) and text.strip():
            return text.strip()
    facts = (f"{name}: {said}" for name in item if (said := _texts_in({name: item[name]})))
    return "; ".join(facts)


def _texts_in(data: JsonObject) -> str:
    return " ".join(
        str(value)
        for path, value in walk(data)
        if type(value) in (str, int, float) and value != ""
        if not _NOT_FOR_PEOPLE.search(field_name(path))
    )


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
