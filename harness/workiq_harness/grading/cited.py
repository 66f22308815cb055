"""What an answer cites, by link, id, marker or title, and what it says beside that."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from workiq_harness.grading.scene import Scene, folded
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.contacts import Contact
from workiq_mock.sandbox.company.kinds.people import PersonCard
from workiq_mock.sandbox.company.kinds.teams import Message
from workiq_mock.sandbox.words import words

_LINK = re.compile(r"https?://(?:[^\s<>()\[\]\"|]|\([^\s()]*\))+")
_MARKER = re.compile(
    r"[\[【](?:\^?\w{0,2}\d{1,4}\^?[-,;\u2013 ]{0,3}){1,20}(?:†[^】]{0,80})?[\]】]"
)
_HIT_ID = re.compile(r"\bh\d{1,4}\b")
_GRAPH_ID = re.compile(r"[\w=-]{28,}")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,2000}>")

_HEADING = r"(?:sources?|references?|citations?|refs?)(?: used)?"
_LIST_OF_SOURCES = re.compile(
    rf"^[#*_ ]{{0,8}}{_HEADING}[*_: ]{{0,8}}\n+(?:.+\n?)+"  # under a heading
    rf"|\({_HEADING}:[^)\n]*\)?|\b{_HEADING}[*_]{{0,3}}:.*"
    r"|^[-* ]{0,8}\[\^?\w{1,5}\]:? .*",  # a footnote
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"[\"“«]([^\"“”«»\n]{1,200})[\"”»]|(?<!\w)['\u2018]([^\n]{1,200}?)['\u2019](?!\w)"
    r"|[*_`]{1,3}([^*_`\n]{1,200})[*_`]"
)
_ASIDE = re.compile(
    r"\([^()\n]{1,300}\)|\[[^\[\]\n]{1,300}\]"
    r"|\b(?:according to|per|see|based on|titled|called|subject)\b[^,;\n]{1,150}",
    re.IGNORECASE,
)
_KINDS_OF_ITEM = frozenset(
    """email mail message thread chat channel post meeting call transcript invite event document doc
    file spreadsheet sheet deck slides page wiki ticket record plan list policy report log summary
    handbook notes agreement itinerary docx xlsx pptx pdf csv md""".split()
)
_REPLY_PREFIX = re.compile(r"^(?:(?:re|fwd?): *)+", re.IGNORECASE)
_SHORTEST_CUT_TITLE = 3


class Cited(NamedTuple):
    label: str
    items: list[Item]
    """What it may point to. A title, or a marker that each search hands out anew, fits several."""


def prose_of(answer: str) -> str:
    """Without its links, markers, markup and list of sources."""
    text = _TAG.sub(" ", _LINK.sub("", _LIST_OF_SOURCES.sub("", answer)))
    return html.unescape(_MARKER.sub("", text).replace("]()", "]").replace("()", ""))


def without_titles(prose: str, cited: Iterable[Cited]) -> str:
    """A mail called "Harbour Street survey" does not say that the office is there."""
    for title in (each.label for each in cited):
        if len(title.split()) >= _SHORTEST_CUT_TITLE:
            prose = re.sub(re.escape(title), " ", prose, flags=re.IGNORECASE)
    return prose


def cited_in(answer: str, scene: Scene, links: Iterable[str] = ()) -> list[Cited]:
    """Each source once. `links` are cited beside the text, as by the harness's own agent."""
    hit_ids = {name for marker in _MARKER.findall(answer) for name in _HIT_ID.findall(marker)}
    hit_ids.update(*map(_HIT_ID.findall, _ASIDE.findall(answer)))
    index = _Index(scene)
    found = [index.at_link(link) for link in (*links, *_LINK.findall(answer))]
    found += [index.with_marker(hit_id) for hit_id in sorted(hit_ids)]
    found += [index.by_id[name] for name in _GRAPH_ID.findall(_LINK.sub("", answer))]
    cited = {tuple(item.key for item in items): items for items in found if items}
    titles = {_bare_title(items[0]): items for items in cited.values()}
    named = [each for each in index.named_in(answer) if each.label not in titles]
    return [*(Cited(_bare_title(items[0]), items) for items in cited.values()), *named]


class _Index:
    """The items that can be sources. To name a person is not to cite them."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.by_id: dict[str, list[Item]] = defaultdict(list)
        self._by_link: dict[str, list[Item]] = defaultdict(list)
        self._by_title: dict[str, list[Item]] = defaultdict(list)
        for item in scene.items:
            if not isinstance(item, PersonCard | Contact):
                self._add(item)

    def _add(self, item: Item) -> None:
        self.by_id[item.id].append(item)
        self._by_title[_bare_title(item)].append(item)
        with suppress(NotImplementedError):  # a task or a list's row has no link
            self._by_link[item.web_url].append(item)
        if isinstance(item, Message):
            self._by_link[item.thread.web_url].append(item)
            if item.subject:
                self._by_title[item.subject].append(item)

    def at_link(self, link: str) -> list[Item]:
        plain = _plain_link(link)
        for source in self._scene.returned_sources:
            if source.url and _plain_link(source.url) == plain:
                # Graph links to a document in a form of its own, which only the title explains.
                return self._by_link[source.url] or self._titled(source.title)
        return next((v for k, v in self._by_link.items() if v and _plain_link(k) == plain), [])

    def with_marker(self, hit_id: str) -> list[Item]:
        hits = [source for source in self._scene.returned_sources if source.id == hit_id]
        return [item for hit in hits for item in self._by_link[hit.url or ""]]

    def named_in(self, answer: str) -> Iterator[Cited]:
        """Titles that a call returned, and that the answer sets off as the names of things."""
        text = _LINK.sub("", answer)
        said = _spaced(text)
        quoted = {_spaced(_REPLY_PREFIX.sub("", "".join(each))) for each in _QUOTED.findall(text)}
        asides = _spaced(" ".join([*_ASIDE.findall(text), *_LIST_OF_SOURCES.findall(text)]))
        named = {}
        for title in self._by_title:
            if (spaced := _spaced(title)).strip() and spaced in said:
                near = {spaced.split()[-1], *re.findall(f"{re.escape(spaced)}(\\w+)", said)}
                if spaced in quoted or spaced in asides or near & _KINDS_OF_ITEM:
                    named[title] = spaced
        returned = folded(self._scene.returned_text) if named else ""
        for title, spaced in named.items():
            in_longer = sum(said.count(other) for other in named.values() if spaced in other)
            if folded(title) in returned and in_longer < 2 * said.count(spaced):
                yield Cited(title, self._by_title[title])

    def _titled(self, title: str) -> list[Item]:
        return [item for item in self._scene.items if item.title == title]


def _bare_title(item: Item) -> str:
    return _REPLY_PREFIX.sub("", item.cited_title)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _plain_link(link: str) -> str:
    return unquote(link.replace("&amp;", "&").partition("#")[0]).rstrip(".,;:!?*'/")
