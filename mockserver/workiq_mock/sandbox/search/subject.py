"""Tells whether a question's subject is there at all. Nearly any word is a bit like some other."""

import heapq
import math
import re
from collections.abc import Collection, Sequence

from workiq_mock.sandbox.company.directory import Directory
from workiq_mock.sandbox.search.index import Index
from workiq_mock.sandbox.search.passages import terms_in
from workiq_mock.sandbox.search.traits import traits_of
from workiq_mock.sandbox.search.wanted import Wanted, gist_of_wanted, weight_of
from workiq_mock.sandbox.words import terms

_TERMS_FOR_CERTAIN_CHANCE = 4500
_MOST_BY_CHANCE = 0.35
_CONVINCING_MARGIN = 0.45
"""How far beyond chance a related word's closeness must be, to count in full."""
_ENOUGH_TERMS = 3
"""Models pad a query with synonyms, so an item need not hold more of its terms than this."""
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+\b")
_SAME_NAME = 0.65
"""A name needs a closer match than a word does: Spain is near Peru, but no answer for it."""
_MIN_CONFIDENCE = 0.26
"""It and the factors in `is_there` were fitted to the tuning questions. Raising it turns away more
questions on what is not there, and also more of those that have an answer."""


def subject_of(wanted: Sequence[Wanted], directory: Directory) -> Sequence[Wanted]:
    """What a hit must speak of. To be by Sarah is not enough for "Sarah on giraffes"."""
    names = {term for person in directory.people for term in terms_in(person.name)}
    meant = [one for one in wanted if not one.is_framing] or wanted
    return [one for one in meant if one.term not in names] or meant


def is_there(subject: Sequence[Wanted], rows: Collection[int], text: str, index: Index) -> bool:
    """One of the rows must hold much of it, and little of it be foreign to them all.

    The more particular its words are, the more that takes.
    """
    if not rows:
        return False
    # The more terms a company has, the nearer one of them comes by chance.
    chance = min(len(index.meanings()) / _TERMS_FOR_CERTAIN_CHANCE, _MOST_BY_CHANCE)
    enough = weight_of(heapq.nlargest(_ENOUGH_TERMS, subject, key=lambda one: one.weight))
    names = terms(" ".join(_NAME.findall(text)))
    known = [one for one in subject if one.term not in names or _has_namesake(one)]
    held = min(max(_held(known, row, chance) for row in rows) / enough, 1)
    anywhere = math.fsum(one.weight * _familiarity(one, rows, chance) for one in known)
    familiar = anywhere / weight_of(subject)
    particular = math.fsum(min(one.share, 1) for one in subject) / len(subject)
    lacking = _MIN_CONFIDENCE - (held + 0.5 * familiar - particular - 0.6 * chance)
    gist = gist_of_wanted(subject)
    return any(traits_of(index.items[row], index).likeness_to(gist) >= lacking for row in rows)


def _has_namesake(name: Wanted) -> bool:
    return max(name.evidence.closeness.values(), default=0) >= _SAME_NAME


def _familiarity(one: Wanted, rows: Collection[int], chance: float) -> float:
    return _belief(max(one.evidence.closeness.get(row, 0) for row in rows), chance)


def _held(subject: Sequence[Wanted], row: int, chance: float) -> float:
    return math.fsum(
        one.weight * _belief(one.evidence.closeness.get(row, 0), chance) for one in subject
    )


def _belief(closeness: float, chance: float) -> float:
    return min(max((closeness - chance) / _CONVINCING_MARGIN, 0), 1)
