"""How strongly each item speaks of one term, in that word or in related ones.

Scores must be the same on every machine. So they use only the operations that IEEE 754 rounds
exactly, in a fixed order: no `log` or `pow`, and no `sum`, which Python 3.12 changed.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from workiq_mock.sandbox.search.meanings import Meanings, meanings_of, nearest
from workiq_mock.sandbox.search.postings import Postings

_RELATED_TERMS = 60
_SYNONYM_BITS, _STRANGER_BITS = 96, 184
"""How many bits differ between terms that mean the same, and between unrelated ones."""
_FARTHEST_BITS = 172
_SYNONYM_CLOSENESS = 0.9
_SHARE_BESIDE_THE_WORD = 0.7
"""Related words count for less where the company uses the very word."""
_SECOND_WORD = 0.2
"""What an item gains from its second best word for a term. Further ones add nothing."""
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 1.2, 0.5, 40  # BM25's k1, b and average length
_ROWS_OF_AN_ABSENT_TERM = 2


class Evidence(NamedTuple):
    weight: float
    """The term's rarity."""
    related: Mapping[str, float]
    """The terms that stand for it, with their closeness. Its own is 1."""
    scores: Mapping[int, float]
    closeness: Mapping[int, float]
    """Of the nearest term in each row."""


def evidence_of(
    term: str,
    known: Meanings,
    postings: Callable[[str], Postings],
    lengths: Sequence[int],
    total: int,
) -> Evidence:
    weight = rarity_of(len(postings(term).rows) or _ROWS_OF_AN_ABSENT_TERM, total)
    share = _SHARE_BESIDE_THE_WORD if postings(term).rows else 1
    in_use = (
        (other, near * share) for other, near in _related(term, known) if postings(other).rows
    )
    related = {term: 1.0, **dict(islice(in_use, _RELATED_TERMS))}
    best: dict[int, float] = {}
    second: dict[int, float] = {}
    closeness: dict[int, float] = {}
    for other, near in related.items():
        held = postings(other)
        worth = near * min(weight, rarity_of(len(held.rows), total)) * (_SATURATION + 1)
        for row, count in _counts(held, with_names=other == term).items():
            length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths[row] / _USUAL_LENGTH
            score = worth * count / (count + _SATURATION * length)
            if row in best:
                second[row] = max(second.get(row, 0), min(score, best[row]))
                best[row] = max(score, best[row])
            else:
                best[row], closeness[row] = score, near
    for row, score in second.items():
        best[row] += _SECOND_WORD * score
    return Evidence(weight, related, best, closeness)


def _related(term: str, known: Meanings) -> Iterator[tuple[str, float]]:
    """Nearest first. Closeness falls away quickly, since far terms are mostly noise."""
    for meaning in meanings_of([term]).values():
        for differing, other in nearest(meaning, known, _FARTHEST_BITS):
            share = min((_STRANGER_BITS - differing) / (_STRANGER_BITS - _SYNONYM_BITS), 1)
            if other != term:
                yield other, _SYNONYM_CLOSENESS * share * math.sqrt(share)


def _counts(held: Postings, *, with_names: bool) -> dict[int, int]:
    """A title or an author counts twice. A related word is no evidence in a name."""
    counts = dict(held.body)
    names = (held.author, held.author, held.context) if with_names else ()
    for field in (held.title, held.title, *names):
        for row, count in field.items():
            counts[row] = counts.get(row, 0) + count
    return counts


def rarity_of(rows: int, total: int) -> float:
    """log2(1 + total / (rows + 1)), to the next sixteenth."""
    ratio: int = (total + rows + 1) ** 16 // (rows + 1) ** 16
    return ratio.bit_length() / 16
