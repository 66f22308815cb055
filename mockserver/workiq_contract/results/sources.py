"""What any result offers to be cited, and which of its own citations point to nothing."""

import re
from collections.abc import Sequence

from workiq_contract import JsonObject
from workiq_contract.citations import MARKER, NUMBERED_LINK, Source, unresolved_citations
from workiq_contract.errors import read_failure
from workiq_contract.results import UnexpectedShape
from workiq_contract.results.ask import read_ask
from workiq_contract.results.fetch import read_fetch
from workiq_contract.results.retrieve import read_retrieval
from workiq_contract.tools import current_name

# What an item says can look like a citation: a footnote's `[^1]`, or a pattern's `[^a-z]`. So a
# marker is the service's only by its form, or by where it stands.
_HIT_MARKER = re.compile(r"\[\^h\d{1,4}\]")
_PLACED_MARKER = re.compile(
    rf'^[-*] \*\*.*\*\* ?{MARKER.pattern} *$|^{MARKER.pattern}: ".*" — ', re.MULTILINE
)
_ITEM_LINE = re.compile(r" *[-*] \*\*")


def sources_of(tool: str, result: JsonObject) -> Sequence[Source]:
    return _citable(tool, result)[1]


def dangling_citations(tool: str, result: JsonObject) -> list[str]:
    if current_name(tool) not in ("retrieve", "ask"):  # only these cite anything
        return []
    return unresolved_citations(*_citable(tool, result))


def graph_source(item: object) -> Source | None:
    """A Graph item as a source, if it has a link that a person can open."""
    if not isinstance(item, dict):
        return None
    url = item.get("webLink") or item.get("webUrl")
    return Source(id=url, title=title_of(item), url=url) if isinstance(url, str) else None


def title_of(item: JsonObject) -> str:
    titles = (item.get(name) for name in ("subject", "name", "displayName", "title"))
    return str(next(filter(None, titles), ""))


def _citable(tool: str, result: JsonObject) -> tuple[str, Sequence[Source]]:
    """The citations that the service itself wrote, and the sources that they can point to."""
    if read_failure(result):
        return "", []
    try:
        match current_name(tool):
            case "retrieve":
                retrieval = read_retrieval(result)
                return _markers_in(retrieval.markdown), retrieval.hits
            case "ask":
                answer = read_ask(result)
                cited = re.finditer(f"{NUMBERED_LINK.pattern}|{_HIT_MARKER.pattern}", answer.text)
                return " ".join(each[0] for each in cited), answer.sources
            case "fetch":
                items = (item for page in read_fetch(result).pages for item in page.items)
                return "", list(filter(None, map(graph_source, items)))
    except UnexpectedShape:
        pass  # another server's tool of the same name cites nothing
    return "", []


def _markers_in(markdown: str) -> str:
    lines = [line for line in markdown.split("\n") if "[^" in line]
    placed = _PLACED_MARKER.findall("\n".join(lines))
    markers = [f"[^{title or footnote}]" for title, footnote in placed]
    for line in lines:
        found = list(_HIT_MARKER.finditer(line))
        if found and _ITEM_LINE.match(line):
            # In a hit's title or field, the service cites only after the item's own words.
            bare = _HIT_MARKER.sub(lambda marker: " " * len(marker[0]), line)
            found = [each for each in found if each.start() >= len(bare.rstrip(" .*"))]
        markers += [each[0] for each in found]
    return " ".join(markers)
