"""Gives every source an id of its own, and turns a model's markers into numbers."""

import re
from collections import Counter
from collections.abc import Hashable

from workiq_contract.citations import CITATION, Source, split_reference, with_plain_markers
from workiq_harness.agent.events import SHORT_NUMBER, NumberedSource
from workiq_harness.models.interface import Passage

UNRESOLVED = "[?]"

# The end of a text, if more text could still make a citation of it.
_UNFINISHED = re.compile(r"[\[【](?:[\^h][\w.,; ^-]{0,80}|\d{1,4}(?:\](?:\(\S{0,4000})?)?)?\Z")
# A bare [2] of the model's own cites nothing, but would pass for our second source.
_CITATION_OR_LOOKALIKE = re.compile(rf"{CITATION.pattern}|\[\d{{1,3}}\]")
# After this, as in `items[2]` or `rows[0][1]`, a number in brackets is an index.
_BEFORE_AN_INDEX = re.compile(r"\w(?:\[\d+\])*\Z", re.ASCII)
_LEAD_CHARACTERS = 12


class Sources:
    """Each `retrieve` starts again at h1, so a conversation hands out its own ids."""

    def __init__(self) -> None:
        self._by_id: dict[str, Passage] = {}
        self._by_url: dict[str, Passage] = {}
        self._identities: dict[str, Hashable] = {}
        self._results = 0
        self._counts: Counter[str] = Counter()

    def begin_result(self) -> None:
        """What is added from now on comes from another call."""
        self._results += 1

    def add(
        self, source: Source, text: str = "", *, series: str = "h", is_all: bool = True
    ) -> Passage:
        """Ids are counted within their `series`, so one series never renumbers another.

        `is_all` says whether `text` is all that the model was shown of the source.
        """
        known = self._by_url.get(source.url or "")
        self._counts[series] += 1
        passage = Passage(
            id=f"{series}{self._counts[series]}",
            title=source.title or (known.title if known else ""),
            url=source.url,
            label=source.label or (known.label if known else None),  # `fetch` shows no labels
            text=text,
        )
        self._by_id[passage.id] = passage
        # Without all its words, only its call tells one reading of an item from another.
        reading = text if text and is_all else self._results
        self._identities[passage.id] = (passage.url or passage.id, passage.label, reading)
        if passage.url:
            self._by_url[passage.url] = passage
        return passage

    def identity(self, passage: Passage) -> Hashable:
        """The same for two passages only if they are the same words of the same item."""
        return self._identities[passage.id]

    def holds(self, words: str) -> bool:
        """Whether a passage says this, however its lines are broken."""
        wanted = " ".join(words.split())
        return any(wanted in " ".join(passage.text.split()) for passage in self._by_id.values())

    def cited_by(self, citation: re.Match[str]) -> Passage | None:
        if citation[1]:
            return self._by_id.get(citation[1])
        return self._by_url.get(split_reference(citation[3])[0]) if citation[3] else None


class Numbering:
    """Rewrites one streamed text. A citation may be split across its pieces."""

    def __init__(self, sources: Sources) -> None:
        self.fed = ""
        self.text = ""
        self.unresolved: list[str] = []
        self.indexes: list[int] = []
        self._sources = sources
        self._numbered: dict[Hashable, NumberedSource] = {}
        self._held = ""
        self._lead = ""

    @property
    def citations(self) -> list[NumberedSource]:
        return list(self._numbered.values())

    def feed(self, piece: str, *, last: bool = False) -> str:
        """The text that can be shown now."""
        self.fed += piece
        text = self._held + piece
        unfinished = None if last else _UNFINISHED.search(text)
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        # What came before tells `items[2]`, or a quoted footnote, from a citation.
        written, end = self._lead + with_plain_markers(text[:cut]), len(self._lead)
        self._lead = written[-_LEAD_CHARACTERS:]
        shown = len(self.text)
        for citation in _CITATION_OR_LOOKALIKE.finditer(written, end):
            self.text += written[end : citation.start()]
            self.text += self._rewritten(citation)
            end = citation.end()
        self.text += written[end:]
        return self.text[shown:]

    def _rewritten(self, citation: re.Match[str]) -> str:
        if CITATION.fullmatch(citation[0]):
            return self._number(citation)
        if _ends_inside_code(self.text):
            return citation[0]
        if _BEFORE_AN_INDEX.search(_lead_of(citation)):
            if SHORT_NUMBER.fullmatch(citation[0]):
                self.indexes.append(len(SHORT_NUMBER.findall(self.text)))
            return citation[0]
        if self._is_quoted_footnote(citation):
            return f"({citation[0].strip('[]')})"
        return self._number(citation)

    def _number(self, citation: re.Match[str]) -> str:
        passage = self._sources.cited_by(citation)
        if passage is None:
            if citation[0] not in self.unresolved:
                self.unresolved.append(citation[0])
            return UNRESOLVED
        source = NumberedSource(
            len(self._numbered) + 1, passage.id, passage.title, passage.url, passage.label
        )
        return f"[{self._numbered.setdefault(self._sources.identity(passage), source).number}]"

    def _is_quoted_footnote(self, citation: re.Match[str]) -> bool:
        """A mail's own `[2]`, after the words that it has there, is no fault of the model's."""
        lead = re.split('["“]', _lead_of(citation))[-1]  # the quotation may have only just begun
        return bool(lead.strip()) and self._sources.holds(lead + citation[0])


def _lead_of(citation: re.Match[str]) -> str:
    return citation.string[max(citation.start() - _LEAD_CHARACTERS, 0) : citation.start()]


def _ends_inside_code(markdown: str) -> bool:
    last_line = markdown.rpartition("\n")[2]
    return bool(markdown.count("```") % 2 or last_line.count("`") % 2)
