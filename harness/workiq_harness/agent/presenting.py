"""Turns a tool's result into the text that a model reads."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from workiq_contract import JsonObject
from workiq_contract.citations import MARKER, NUMBERED_LINK, find_citations
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath, rewrite, walk
from workiq_contract.results import UnexpectedShape, text_of
from workiq_contract.results.ask import read_ask
from workiq_contract.results.retrieve import PAYLOAD_KEY, WITHHELD_NOTE, read_retrieval
from workiq_contract.results.sources import graph_source
from workiq_contract.tools import current_name
from workiq_harness.agent.citing import Sources
from workiq_harness.agent.workspace import Place
from workiq_harness.models.abridging import CITE_KEY
from workiq_harness.models.interface import Passage


class Presented(NamedTuple):
    text: str
    passages: list[Passage]


def present(tool: str, result: JsonObject, sources: Sources) -> Presented:
    """What a model is shown. Raises UnexpectedShape if withheld text could not be told apart."""
    structured = result.get("structuredContent")
    if isinstance(structured, dict) and PAYLOAD_KEY in structured:
        return _retrieval(result, sources)
    if current_name(tool) == "ask":
        with suppress(UnexpectedShape):
            return _written_answer(result, sources)
    return _anything(result, sources)


def places_in(text: str, passages: Sequence[Passage]) -> list[Place]:
    """Where each source stands in a text that `present` has written."""
    items = {
        value[CITE_KEY]: json.dumps(value, ensure_ascii=False)
        for line in text.split("\n")
        for _, value in walk(embedded_json(line))
        if isinstance(value, dict) and isinstance(value.get(CITE_KEY), str)
    }
    places, after = [], 0
    for passage in passages:
        marker = f"[^{passage.id}]"
        words = items.get(marker) or passage.text
        if not (passage.id and words):
            continue
        # An item that holds others comes after them among the passages, but starts before them.
        start = found if (found := text.find(words, after)) >= 0 else text.find(words)
        if start >= 0:
            after = start + len(words)
            places.append(Place(start, after, f"{marker} {passage.title}"))
    return places


def _retrieval(result: JsonObject, sources: Sources) -> Presented:
    retrieval = read_retrieval(result)
    passages = {hit.id: sources.add(hit, hit.passage) for hit in retrieval.hits if not hit.withheld}
    paths = (
        f"[^{passages[hit.id].id}] {hit.entity_url}"
        for hit in retrieval.hits
        if hit.entity_url and hit.id in passages
    )
    text = _renamed(retrieval.markdown, passages) if retrieval.hits else "No results."
    if listed := "\n".join(paths):
        text += f"\n\nPaths at which fetch reads the whole items:\n{listed}"
    return Presented(text, list(passages.values()))


def _renamed(text: str, passages: Mapping[str, Passage]) -> str:
    """A marker that is not this result's own is dropped, or it would cite another's source."""
    return MARKER.sub(lambda m: f"[^{passages[m[1]].id}]" if m[1] in passages else "", text)


def _written_answer(result: JsonObject, sources: Sources) -> Presented:
    answer = read_ask(result)
    passages: dict[str, Passage] = {}

    def as_marker(link: re.Match[str]) -> str:
        source = next(find_citations(link[0], answer.sources)).source
        if source is None:
            return link[0]
        if source.id not in passages:
            passages[source.id] = sources.add(source)
        return f"[^{passages[source.id].id}]"

    text = NUMBERED_LINK.sub(as_marker, _renamed(answer.text, {}))
    follow_up = f"\n\nconversationId: {answer.conversation_id}" if answer.conversation_id else ""
    return Presented(text + follow_up, [Passage(id="", text=text), *passages.values()])


def _anything(result: JsonObject, sources: Sources) -> Presented:
    """Data tools leave `content` empty, so the model is given `structuredContent` itself."""
    passages: list[Passage] = []

    def with_citation(_: JsonPath, value: Any) -> Any:
        if source := graph_source(value):
            passages.append(sources.add(source))
            return value | {CITE_KEY: f"[^{passages[-1].id}]"}
        return value

    text = text_of(result)
    structured = result.get("structuredContent")
    data = embedded_json(text) if structured is None else structured
    allowed = rewrite(data, _unless_withheld)
    cited = rewrite(allowed, with_citation)
    parts = [] if data is None else [json.dumps(cited, ensure_ascii=False)]
    if allowed == data:  # or else `content` could repeat what is withheld
        if text and (data is None or embedded_json(text) != data):
            parts.insert(0, _renamed(text, {}))
        blocks = result.get("content") or ()
        parts += [_other_block(block) for block in blocks if "text" not in block]
    return Presented("\n".join(parts) or "The result is empty.", passages)


def _unless_withheld(_: JsonPath, value: Any) -> Any:
    withheld = isinstance(value, dict) and value.get("contentProtection") not in (None, "allowed")
    return WITHHELD_NOTE if withheld else value


def _other_block(block: JsonObject) -> str:
    embedded = (block.get("resource") or {}).get("text")
    return _renamed(embedded or f"({block['type']} content, which is not shown)", {})
