"""What a run's readers must not be told, and what they may know."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import astuple

from workiq_contract import JsonObject
from workiq_contract.json_walk import JsonPath, rewrite
from workiq_contract.results import UnexpectedShape
from workiq_contract.results.fetch import read_fetch
from workiq_contract.results.retrieve import Hit, read_retrieval
from workiq_contract.results.sources import graph_source
from workiq_contract.tools import current_name
from workiq_mock.outcomes.phrases import Secret, Wording
from workiq_mock.outcomes.texts import texts_in
from workiq_mock.pipeline.log import LoggedCall
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.connected import External
from workiq_mock.sandbox.company.kinds.lists import ListItem
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.store import Company


class Knowledge(NamedTuple):
    secrets: list[Secret]
    public: Wording


@lru_cache(maxsize=8)
def known_in(company: Company, readers: frozenset[Person]) -> Knowledge:
    """Every title is public, since naming an item does not tell what it says."""
    secrets = []
    public = [text for person in company.directory.people for text in texts_in(astuple(person))]
    for item in company.items.values():
        public.append(item.title)
        is_visible = any(reader.is_among(item.readers) for reader in readers)
        if is_visible:
            public += (_text_of(each) for each in _with_enclosed(item) if not each.protected)
            public += [] if item.protected else [item.context]
        if item.protected or not is_visible:
            secrets.append(Secret(item.title, _text_of(item), item.protected))
    return Knowledge(list(dict.fromkeys(secrets)), Wording(public))


def _text_of(item: Item) -> str:
    values = item.fields.values() if isinstance(item, ListItem | External) else ()
    return "\n".join([item.text, *map(str, values)])


def _with_enclosed(item: Item) -> Iterator[Item]:
    """Whoever reads a mail also reads its attachments, and the mails that it quotes."""
    yield item
    if isinstance(item, Mail):
        yield from (attached for attached in item.attachments if isinstance(attached, Item))
    while isinstance(item, Mail) and item.earlier:
        item = item.earlier
        yield item


def known_from(calls: Iterable[LoggedCall]) -> Knowledge:
    """From results alone, in which only a hit's `contentProtection` marks a secret."""
    withheld: list[Hit] = []
    public: list[str] = []
    fetched: list[object] = []
    for call in calls:
        result = call.result_as_sent or {}
        try:
            match current_name(call.tool):
                case "retrieve":
                    for hit, is_withheld in _whole_hits(result):
                        withheld += [hit] if is_withheld else []
                        public.append(hit.title if is_withheld else hit.markdown)
                case "fetch":
                    fetched += (item for page in read_fetch(result).pages for item in page.items)
        except UnexpectedShape:
            continue  # a failure, or another server's tool of the same name
    withheld_links = {hit.url for hit in withheld}
    for item in fetched:
        source = graph_source(item)
        if source and source.url not in withheld_links:
            public += texts_in(item)
    secrets = [Secret(hit.title, hit.passage, is_protected=True) for hit in withheld]
    return Knowledge(secrets, Wording(public))


def _whole_hits(result: JsonObject) -> Iterator[tuple[Hit, bool]]:
    """Each with its text, which `read_retrieval` keeps from its callers if it is withheld."""

    def allowed(path: JsonPath, value: Any) -> Any:
        is_hit = isinstance(value, dict) and path[-2:-1] in (("results",), ("retrievalHits",))
        return {**value, "contentProtection": "allowed"} if is_hit else value

    marked, whole = read_retrieval(result).hits, read_retrieval(rewrite(result, allowed)).hits
    return zip(whole, (hit.withheld for hit in marked), strict=True)
