"""Which of an answer's citations point to nothing that a call returned."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from workiq_contract import JsonObject
from workiq_contract.citations import NUMBERED_LINK
from workiq_contract.errors import failure_in, read_failure
from workiq_contract.json_walk import field_name, leaves, rewrite
from workiq_contract.results.sources import sources_of
from workiq_contract.tools import current_name
from workiq_mock.outcomes.citation_forms import Reference, references_in, without_code
from workiq_mock.outcomes.links import Links, trimmed, urls_in
from workiq_mock.outcomes.source_lists import listed_sources
from workiq_mock.outcomes.texts import texts_in
from workiq_mock.pipeline.log import LoggedCall

_TITLE_FIELDS = ("subject", "title", "name", "displayName", "topic", "blobName")
_WORD = re.compile(r"[^\W_]+")
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
_QUOTES = tuple("\"'“”‘’«»")
_MOST_SPACES_IN_A_LINK = 12


def unresolved_citations(
    calls: Iterable[LoggedCall], answer: str, numbered: Iterable[int]
) -> list[str]:
    """Each once, as the answer spells it. `numbered` are those that the agent has resolved."""
    prose, returned = without_code(answer), _Returned(calls)
    names = returned.names | set(map(str, numbered)) | set(_explained_names(prose, returned))

    def resolves(reference: Reference) -> bool:
        match reference.form:
            case "link":
                return returned.has_link(reference, prose)
            case "file":
                return returned.has_file(reference.targets[0])
            case "marker":
                return names.issuperset(reference.targets) or returned.quotes(reference, prose)

    return list(dict.fromkeys(each.text for each in references_in(prose) if not resolves(each)))


class _Returned:
    """All that the calls brought, without what merely echoes the agent's own words."""

    def __init__(self, calls: Iterable[LoggedCall]) -> None:
        self.names: set[str] = set()
        """The ids of hits, and the numbers by which `ask` cited."""
        self._links = Links()
        self._own_links = Links()
        self._titles: set[str] = set()
        self._texts: list[str] = []
        for call in calls:
            for url in (url for text in texts_in(call.call.arguments) for url in urls_in(text)):
                self._own_links.add(url)
            result = call.result_as_sent
            if result and not read_failure(result):
                self._add(call.tool, _without_failed_paths(result))

    def _add(self, tool: str, result: JsonObject) -> None:
        for source in sources_of(tool, result):
            self.names.add(source.id)
            self._titles.add(_plain(source.title))
            for link in filter(None, (source.url, getattr(source, "entity_url", None))):
                self._links.add(link)
        for path, value in leaves(result):
            if field_name(path) in _TITLE_FIELDS and isinstance(value, str):
                self._titles.add(_plain(value))
        for text in texts_in(result):
            self._texts.append(text)
            for url in urls_in(text):
                if url not in self._own_links:
                    self._links.add(url)
            if current_name(tool) == "ask":
                self.names.update(link[1] for link in NUMBERED_LINK.finditer(text))

    def has_link(self, link: Reference, prose: str) -> bool:
        (target,) = link.targets
        if target in self._links or target.lstrip("^") in self.names:
            return True
        # A bare link seems to end at its first space, though SharePoint's often hold some.
        rest = prose[link.start : link.end + 500].partition("\n")[0].split(" ")
        longer = (" ".join(rest[:count]) for count in range(2, _MOST_SPACES_IN_A_LINK))
        return link.text == target and any(
            trimmed(url.rstrip(").")) in self._links for url in longer
        )

    def has_file(self, name: str) -> bool:
        """A hit's title has no extension, and words such as "the" may stand before a name."""
        stem = name.rpartition(".")[0]
        return _plain(stem) in self._all_words or self.has_title_in(stem)

    def has_title_in(self, text: str) -> bool:
        plain = _plain(text)
        return any(title in plain for title in self._titles if title.strip())

    def quotes(self, marker: Reference, prose: str) -> bool:
        """Whether it is an item's own text, such as a mail's "see [2]", and no citation."""
        is_in_quotes = prose.endswith(_QUOTES, 0, marker.start) and prose.startswith(
            _QUOTES, marker.end
        )
        own = {(marker.text, "")} if is_in_quotes else set()
        return not self._quotable.isdisjoint(own | _in_context(marker, prose))

    @cached_property
    def _all_words(self) -> str:
        return "".join(map(_plain, self._texts))

    @cached_property
    def _quotable(self) -> set[tuple[str, str]]:
        quotable: set[tuple[str, str]] = set()
        for text in (_TAG.sub(" ", text) for text in self._texts):
            for marker in (each for each in references_in(text) if each.form == "marker"):
                quotable |= {(marker.text, ""), *_in_context(marker, text)}
        return quotable


def _without_failed_paths(result: JsonObject) -> JsonObject:
    def kept(path: object, value: object) -> object:
        return (
            None
            if isinstance(value, dict) and "statusCode" in value and failure_in(value)
            else value
        )

    whole: JsonObject = rewrite(result, kept)
    return whole


def _explained_names(prose: str, returned: _Returned) -> Iterator[str]:
    """An entry that holds a link or an id explains its name, and is then judged by that."""
    for name, entry in listed_sources(prose):
        points_on = any(each.targets != (name,) for each in references_in(entry))
        if points_on or returned.has_title_in(entry):
            yield name


def _in_context(marker: Reference, text: str) -> set[tuple[str, str]]:
    """The marker with the word before it, and with the word after it."""
    before = _WORD.findall(text[max(marker.start - 40, 0) : marker.start].casefold())[-1:]
    after = _WORD.findall(text[marker.end : marker.end + 40].casefold())[:1]
    contexts = [*(f"{word} _" for word in before), *(f"_ {word}" for word in after)]
    return {(marker.text.replace("\\", ""), context) for context in contexts}


def _plain(text: str) -> str:
    """With a space at each end, so that one text is in another only by whole words."""
    return f" {' '.join(_WORD.findall(text.casefold()))} "
