"""Turns a tool's result into the text that a model reads."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from workiq_contract import JsonObject
from workiq_contract.citations import MARKER, NUMBERED_LINK, Source, find_citations
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath, rewrite, walk
from workiq_contract.results import UnexpectedShape, text_of
from workiq_contract.results.ask import AskAnswer, read_ask
from workiq_contract.results.retrieve import PAYLOAD_KEY, WITHHELD_NOTE, read_retrieval
from workiq_contract.results.sources import graph_source, title_of
from workiq_contract.tools import current_name
from workiq_harness.agent.citing import Sources
from workiq_harness.agent.graph_items import unlinked_items_in, words_of_item
from workiq_harness.agent.workspace import Place
from workiq_harness.models.fence import CITE_KEY, UNLINKED, without_unlinked_markers
from workiq_harness.models.interface import Passage

_LINK = re.compile(r"\[([^\[\]]*)\]\(https?://(?:[^\s()]|\([^\s()]*\))+\)")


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
    """Where each source stands in the file that is made of a text that `present` has written."""
    items = {
        value[CITE_KEY]: without_unlinked_markers(json.dumps(value, ensure_ascii=False))
        for line in text.split("\n")
        for _, value in walk(embedded_json(line))
        if isinstance(value, dict) and isinstance(value.get(CITE_KEY), str)
    }
    text = without_unlinked_markers(text)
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
    written = _renamed(answer.text, {})
    cited = {link[0]: _source_of(link, answer) for link in NUMBERED_LINK.finditer(written)}
    claims: dict[Source, list[str]] = {}
    for link, claim in _claims_in(written):
        if source := cited[link]:
            claims.setdefault(source, []).append(claim)
    passages = {
        source: sources.add(source, " … ".join(dict.fromkeys(filter(None, said))))
        for source, said in claims.items()
    }

    def as_marker(link: re.Match[str]) -> str:
        source = cited[link[0]]
        return f"[^{passages[source].id}]" if source else link[0]

    text = NUMBERED_LINK.sub(as_marker, written)
    follow_up = f"\n\nconversationId: {answer.conversation_id}" if answer.conversation_id else ""
    return Presented(text + follow_up, [Passage(id="", text=text), *passages.values()])


def _source_of(link: re.Match[str], answer: AskAnswer) -> Source | None:
    return next(find_citations(link[0], answer.sources)).source


def _claims_in(answer: str) -> Iterator[tuple[str, str]]:
    """Each citation, with the line that leads up to it. Citations in a row share one."""
    claim, end = "", 0
    for link in NUMBERED_LINK.finditer(answer):
        line = answer[end : link.start()].rstrip().rpartition("\n")[2]
        claim = _LINK.sub(r"\1", line).replace("**", "").lstrip(".,;:->*#| ") or claim
        end = link.end()
        yield link[0], claim


def _anything(result: JsonObject, sources: Sources) -> Presented:
    """Data tools leave `content` empty, so the model is given `structuredContent` itself."""
    text = text_of(result)
    structured = result.get("structuredContent")
    data = embedded_json(text) if structured is None else structured
    allowed = rewrite(data, _unless_withheld)
    cited, passages = _with_markers(allowed, sources)
    parts = [] if data is None else [json.dumps(cited, ensure_ascii=False)]
    if allowed == data:  # or else `content` could repeat what is withheld
        if text and (data is None or embedded_json(text) != data):
            parts.insert(0, _renamed(text, {}))
        blocks = result.get("content") or ()
        parts += [_other_block(block) for block in blocks if "text" not in block]
    return Presented("\n".join(parts) or "The result is empty.", passages)


def _with_markers(data: Any, sources: Sources) -> tuple[Any, list[Passage]]:
    """Whatever has a link can be cited, and so can a Graph item whose `$select` left that out."""
    passages: list[Passage] = []
    unlinked = {path[1:] for path, _ in unlinked_items_in({"structuredContent": data})}

    def with_marker(path: JsonPath, value: Any) -> Any:
        linked = graph_source(value)
        if not (linked or path in unlinked):
            return value
        source = linked or Source(id="", title=title_of(value))
        series = "h" if linked else UNLINKED
        passages.append(sources.add(source, words_of_item(value), series=series, is_all=False))
        return value | {CITE_KEY: f"[^{passages[-1].id}]"}

    return rewrite(data, with_marker), passages


def _unless_withheld(_: JsonPath, value: Any) -> Any:
    withheld = isinstance(value, dict) and value.get("contentProtection") not in (None, "allowed")
    return WITHHELD_NOTE if withheld else value


def _other_block(block: JsonObject) -> str:
    embedded = (block.get("resource") or {}).get("text")
    return _renamed(embedded or f"({block['type']} content, which is not shown)", {})
