"""What an answer cites, by link, id, marker or title, and what it says beside that."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workiq_harness.agent.events import NumberedSource
from workiq_harness.grading.catalog import bare_title, folded, title_key
from workiq_harness.grading.scene import Scene
from workiq_mock.outcomes.citation_forms import Reference, references_in
from workiq_mock.outcomes.links import URL, Links
from workiq_mock.outcomes.source_lists import listed_sources
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.people import PersonCard

_GRAPH_ID = re.compile(r"[\w=-]{28,}")
_TAG = re.compile(r"</?[a-zA-Z]\w*(?:[ /][^<>]{0,2000})?>")
_LINK_TEXT = re.compile(r"\[(?!\^?h?\d{1,2}\])(.*)\]\(|<a [^<>]*>(.*)", re.IGNORECASE)

_HEADING = r"(?:sources?|references?|citations?|refs?)(?: used)?"
_LIST_OF_SOURCES = re.compile(
    rf"^[#*_ ]{{0,8}}{_HEADING}[*_: ]{{0,8}}\n+(?:.+\n?)+"  # under a heading
    rf"|\({_HEADING}:[^)\n]*\)?|\b{_HEADING}[*_]{{0,3}}:.*"
    r"|^[-* ]{0,8}\[\^?\w{1,5}\]:? .*",  # a footnote
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"[\"“«]([^\"“”«»\n]{1,200})[\"”»]|(?<!\w)['\u2018]([^\n]{1,200}?)['\u2019](?!\w)"
    r"|[*_`]{1,3}([^*_`\"“\n]{1,200})[*_`]"
)
_QUOTATION = re.compile(r"[\"“]([^\"“”\n]+)[\"”]")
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
_WORDS_IN_A_TELLING_TITLE = 3


class Cited(NamedTuple):
    items: list[Item]
    """What it may point to. A title, or a marker that each search hands out anew, fits several."""

    @property
    def title(self) -> str:
        return bare_title(self.items[0].cited_title)

    @property
    def name(self) -> str:
        """For a message. A chat's own notices have no title."""
        names = (item.cited_title or item.text for item in self.items)
        return next(filter(None, names), self.items[0].id)

    @property
    def is_person(self) -> bool:
        return all(isinstance(item, PersonCard) for item in self.items)


def prose_of(answer: str) -> str:
    """Without its links, markers, markup and list of sources. A link's own words stay."""
    text = _LIST_OF_SOURCES.sub("", answer)
    for reference in reversed(list(references_in(text))):
        own_words = _LINK_TEXT.match(reference.text)
        kept = "".join(own_words.groups("")) if own_words else ""
        text = f"{text[: reference.start]}{kept}{text[reference.end :]}"
    return html.unescape(_TAG.sub(" ", text))


def without_titles(prose: str, cited: Iterable[Cited]) -> str:
    """A mail called "Harbour Street survey" does not say that the office is there."""
    for title in (each.title for each in cited):
        if len(title.split()) >= _WORDS_IN_A_TELLING_TITLE:
            prose = re.sub(re.escape(title), " ", prose, flags=re.IGNORECASE)
    return prose


def without_quotations(prose: str, scene: Scene) -> str:
    """A mail that says "we will not move" does not say that the agent has no answer."""
    returned = folded(scene.returned_text)
    return _QUOTATION.sub(
        lambda quoted: " " if folded(quoted[1].strip("….")) in returned else quoted[0], prose
    )


def cited_in(answer: str, scene: Scene, beside_text: Sequence[NumberedSource]) -> list[Cited]:
    """Each source once. The harness's own agent lists its sources beside its text."""
    titles = "".join(f"\nSource: {each.title}" for each in beside_text if not each.url)
    plain = URL.sub("", answer + titles)
    # A number that the answer explains itself is not the one by which `ask` cited.
    own_numbers = {str(each.number) for each in beside_text}
    own_numbers |= {name for name, _ in listed_sources(answer) if name.isdecimal()}
    references = [each for each in references_in(answer) if own_numbers.isdisjoint(each.targets)]
    pointed_at = [
        *(scene.returned_links.get(each.url, []) for each in beside_text if each.url),
        *(items for each in references for items in _targets_of(each, scene)),
        *(scene.catalog.by_id.get(name, []) for name in _GRAPH_ID.findall(plain)),
    ]
    distinct = {tuple(item.key for item in items): items for items in pointed_at if items}
    cited = [Cited(items) for items in distinct.values()]
    # A title beside a link only labels it, and must not stand for the other items of that name.
    labels = {title_key(each.title) for each in cited}
    by_title_alone = (key for key in _titles_named(plain, scene) if key not in labels)
    return cited + [Cited(scene.catalog.by_title[key]) for key in by_title_alone]


def _targets_of(reference: Reference, scene: Scene) -> Iterator[list[Item]]:
    for target in reference.targets:
        urls = [url for name, url in scene.returned_markers if name == target.lstrip("^")]
        if reference.form == "link" and not urls:
            urls = [url for url in scene.returned_links if _leads_to(target, url)]
        yield [item for url in urls for item in scene.returned_links.get(url, [])]


def _leads_to(link: str, url: str) -> bool:
    known = Links()
    known.add(url)
    return link in known


def _titles_named(text: str, scene: Scene) -> list[str]:
    """Those that a call returned, and that the text sets off as the names of things.

    "The Kestrel launch date is in May" does not cite the mail "Kestrel launch date".
    """
    said = title_key(text)
    quoted = {title_key("".join(groups)) for groups in _QUOTED.findall(text)}
    asides = title_key(" ".join([*_ASIDE.findall(text), *_LIST_OF_SOURCES.findall(text)]))

    def is_set_off(key: str) -> bool:
        last_or_next = {key.split()[-1], *re.findall(rf"{re.escape(key)}(\w+)", said)}
        return key in quoted or key in asides or not _KINDS_OF_ITEM.isdisjoint(last_or_next)

    named = [key for key in scene.catalog.by_title if key in said and is_set_off(key)]

    def stands_alone(key: str) -> bool:
        in_longer = sum(said.count(other) for other in named if key in other and key != other)
        return said.count(key) > in_longer

    returned = title_key(scene.returned_text) if named else ""
    return [key for key in named if key in returned and stands_alone(key)]
