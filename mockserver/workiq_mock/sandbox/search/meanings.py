"""How near English terms are in meaning, from a table that meanings.md describes."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from workiq_mock.sandbox.words import terms_of_word, words

TABLE = Path(__file__).with_name("meanings.bin")
BITS = 384
FULL_SALIENCE = 100
_BYTES = BITS // 8

Meanings = dict[str, int]
"""Each term's bits. Unrelated terms differ in about half of them, and related ones in fewer."""


def meanings_of(terms: Iterable[str]) -> Meanings:
    """Of those terms that the table has."""
    starts, records = _table()
    return {
        term: int.from_bytes(records[start : start + _BYTES])
        for term in terms
        if (start := starts.get(term)) is not None
    }


def english_terms() -> Iterable[str]:
    return _table()[0].keys()


def salience_of(term: str) -> float:
    """How much a term says about its text: little for "thing", and about 1 for "compost"."""
    starts, records = _table()
    return records[starts[term] + _BYTES] / FULL_SALIENCE if term in starts else 1


def nearest(meaning: int, among: Meanings, most_differing: int) -> list[tuple[int, str]]:
    """The terms that differ in no more bits than that, each after its number, nearest first."""
    return sorted(
        (differing, term)
        for term, other in among.items()
        if (differing := (meaning ^ other).bit_count()) <= most_differing
    )


def idioms_in(text: str) -> Iterator[tuple[str, set[str]]]:
    """Pairs that have a meaning of their own, such as "call off", with the terms of their words."""
    spelled, idioms = words(text), _idioms()
    for place, pair in enumerate(pairwise(map(_stem, spelled))):
        if pair in idioms:
            yield (
                "_".join(pair),
                {*terms_of_word(spelled[place]), *terms_of_word(spelled[place + 1])},
            )


def term_of_idiom(*spelled: str) -> str:
    return "_".join(map(_stem, spelled))


@lru_cache(maxsize=2**14)
def _stem(word: str) -> str:
    """A word that is no term, such as "out", still counts in an idiom."""
    return (terms_of_word(word) or [word])[0]


@cache
def _idioms() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(term.split("_")) for term in english_terms() if "_" in term)


@cache
def _table() -> tuple[dict[str, int], bytes]:
    terms, _, records = TABLE.read_bytes().partition(b"\n")
    starts = range(0, len(records), _BYTES + 1)
    return dict(zip(terms.decode().split(), starts, strict=True)), records
