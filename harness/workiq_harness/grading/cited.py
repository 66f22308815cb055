"""What an answer cites, by link, id, marker or title, and what it says beside that."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workiq_harness.grading.catalog import bare_title, title_key
from workiq_harness.grading.scene import Scene
from workiq_mock.outcomes.citation_forms import Reference, references_in
from workiq_mock.outcomes.links import URL, Links
from workiq_mock.sandbox.company.items import Item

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
    title: str
    items: list[Item]
    """What it may point to. A title, or a marker that each search hands out anew, fits several."""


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
    for title, _ in cited:
        if len(title.split()) >= _WORDS_IN_A_TELLING_TITLE:
            prose = re.sub(re.escape(title), " ", prose, flags=re.IGNORECASE)
    return prose


def cited_in(answer: str, scene: Scene, links: Iterable[str] = ()) -> list[Cited]:
    """Each source once. `links` are cited beside the text, as by the harness's own agent."""
    plain = URL.sub("", answer)
    pointed_at = [
        *(scene.returned_links.get(link, []) for link in links),
        *(items for each in references_in(answer) for items in _targets_of(each, scene)),
        *(scene.catalog.by_id.get(name, []) for name in _GRAPH_ID.findall(plain)),
    ]
    distinct = {tuple(item.key for item in items): items for items in pointed_at if items}
    cited = [Cited(bare_title(items[0].cited_title), items) for items in distinct.values()]
    # A title beside a link only labels it, and must not stand for the other items of that name.
    labels = {title_key(each.title) for each in cited}
    for key in _titles_named(plain, scene):
        if key not in labels:
            items = scene.catalog.by_title[key]
            cited.append(Cited(bare_title(items[0].cited_title), items))
    return cited


def _targets_of(reference: Reference, scene: Scene) -> Iterator[list[Item]]:
    for target in reference.targets:
        urls = [hit.url for hit in scene.returned_sources if hit.id == target.lstrip("^")]
        if reference.form == "link" and not urls:
            urls = [url for url in scene.returned_links if _leads_to(target, url)]
        yield [item for url in urls for item in scene.returned_links.get(url or "", [])]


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
