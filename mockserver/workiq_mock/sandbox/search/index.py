"""Finds items by their terms and tags. An item is known by its row, which is its position."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.conditions import (
    AllOf,
    AnyOf,
    Condition,
    HasTerm,
    Tag,
    Tagged,
    Without,
    any_of,
    tagged,
)
from workiq_mock.sandbox.search.evidence import Evidence, evidence_of, rarity_of
from workiq_mock.sandbox.search.meanings import Meanings, meanings_of
from workiq_mock.sandbox.search.postings import Column, Postings, Rows

_CONDITIONS_KEPT = 128
_TERMS_KEPT = 4096
_EVIDENCE_KEPT = 256
_MOST_USES_OF_A_RARE_WORD = 8


def visible_to(user: Person) -> Condition:
    return any_of([tagged("reader", user.address), tagged("reader", "*")])


class Document(NamedTuple):
    row: int
    item: Item


class Index:
    """It does not change once it is made, so runs on several threads can share it."""

    def __init__(self, oldest_first: Iterable[Item], first_row: int = 0) -> None:
        self.items: list[Item] = []
        self.lengths: list[int] = []
        """How many words each row's body has."""
        self._rows: dict[str, int] = {}
        self._tagged: dict[Tag, list[int]] = defaultdict(list)
        self._title, self._body, self._author, self._context = (Column(first_row) for _ in range(4))
        self.matching = lru_cache(_CONDITIONS_KEPT)(self._matching)
        self.postings = lru_cache(_TERMS_KEPT)(self._postings)
        self.evidence = lru_cache(_EVIDENCE_KEPT)(self._evidence)
        self.meanings = lru_cache(1)(self._meanings)
        self.novelty = lru_cache(1)(self._novelty)
        self.uses = lru_cache(_TERMS_KEPT)(self._uses)
        self.rarity = lru_cache(_TERMS_KEPT)(self._rarity)
        self.original = self
        """The shared index under a run's writes, which hardly change how common a word is."""
        self._extend([item for item in oldest_first if item.is_searched])

    def __len__(self) -> int:
        return len(self._rows)

    def each(self, condition: Condition) -> Iterator[Document]:
        """Every match, newest first."""
        return self.in_order(self.matching(condition))

    def newest(self, condition: Condition, limit: int) -> list[Document]:
        return list(islice(self.each(condition), limit))

    def in_order(self, rows: Rows) -> Iterator[Document]:
        """Newest first."""
        return (Document(row, self.items[row]) for row in sorted(rows, reverse=True))

    def spellings(self) -> set[str]:
        """The words of the titles and bodies."""
        return {*self._title.spellings, *self._body.spellings}

    def _meanings(self) -> Meanings:
        return meanings_of({*self._title.terms, *self._body.terms})

    def _novelty(self) -> list[float]:
        """For each row, from 0 to 1: how many words it has that few others have.

        Routine mail has none, and is seldom what is sought.
        """
        own_words = [0.0] * len(self.items)
        for column in (self._title, self._body):
            for rows in column.rare_places(_MOST_USES_OF_A_RARE_WORD):
                for row in rows:
                    own_words[row] += 1 / len(rows)
        return [count / (count + 1) for count in own_words]

    def _uses(self, term: str) -> int:
        return self._title.uses(term) + self._body.uses(term) + self._author.uses(term)

    def _rarity(self, term: str) -> float:
        return rarity_of(min(max(self.uses(term), 1), len(self)), max(len(self), 1))

    def _evidence(self, term: str) -> Evidence:
        return evidence_of(term, self.meanings(), self.postings, self.lengths, len(self))

    def _extend(self, items: Sequence[Item]) -> None:
        rows_tagged = self._tagged
        for row, item in enumerate(items, len(self.items)):
            self._rows[item.key] = row
            for tag in item.tags():
                rows_tagged[tag].append(row)
        self.items += items
        self.lengths += self._body.extend([item.text for item in items])
        self._title.extend([item.title for item in items])
        self._author.extend([item.author.name if item.author else "" for item in items])
        self._context.extend([item.context for item in items])

    def _postings(self, term: str) -> Postings:
        columns = (self._title, self._body, self._author, self._context)
        counts = [column.counts(term) for column in columns]
        return Postings(Rows().union(*counts), *counts)

    def _matching(self, condition: Condition) -> Rows:
        match condition:
            case Tagged(tag):
                return Rows(self._tagged.get(tag, ()))
            case HasTerm(term):
                return self.postings(term).rows
            case AnyOf(parts):
                return Rows().union(*map(self.matching, parts))
            case AllOf(parts):
                return Rows.intersection(*sorted(map(self.matching, parts), key=len))
            case Without(wanted, unwanted):
                return self.matching(wanted) - self.matching(unwanted)


class IndexCopy(Index):
    """One run's changes, laid over a shared index. What the run writes takes the next rows."""

    def __init__(self, shared: Index) -> None:
        super().__init__((), first_row=len(shared.items))
        self._shared = shared
        self._dropped: set[int] = set()
        self.items, self.lengths = shared.items.copy(), shared.lengths.copy()
        self._rows = shared._rows.copy()
        self.original = shared

    def replace(self, key: str, item: Item | None) -> None:
        """Drops the item with that key, if there is one, and adds `item`, if there is one."""
        if key in self._rows:
            self._dropped.add(self._rows.pop(key))
        if item and item.is_searched:
            self._extend([item])
        for kept in (self.matching, self.postings, self.evidence, self.meanings, self.novelty):
            kept.cache_clear()

    def spellings(self) -> set[str]:
        return super().spellings() | self._shared.spellings()

    def in_order(self, rows: Rows) -> Iterator[Document]:
        written = Rows(range(len(self._shared.items), len(self.items))) & rows
        own = sorted(super().in_order(written), key=_time_of, reverse=True)
        shared = super().in_order(rows - written)
        return iter(heapq.merge(own, shared, key=_time_of, reverse=True))

    def _meanings(self) -> Meanings:
        return self._shared.meanings() | super()._meanings()

    def _novelty(self) -> list[float]:
        written = super()._novelty()[len(self._shared.items) :]
        return self._shared.novelty() + written

    def _postings(self, term: str) -> Postings:
        own, shared = super()._postings(term), self._shared.postings(term)
        if not own.rows and shared.rows.isdisjoint(self._dropped):
            return shared
        fields = [{**old, **new} for old, new in zip(shared[1:], own[1:], strict=True)]
        rows = shared.rows | own.rows
        for row in rows & self._dropped:
            for counts in fields:
                counts.pop(row, None)
        return Postings(rows - self._dropped, *fields)

    def _matching(self, condition: Condition) -> Rows:
        rows = super()._matching(condition)
        if isinstance(condition, Tagged):
            return (rows | self._shared.matching(condition)) - self._dropped
        return rows


def _time_of(document: Document) -> datetime:
    return document.item.at
