"""Gives an item its points for a question.

The points of each sign were fitted to the tuning questions, and rounded. One point makes an item
about three times as likely to be the one that is sought.
"""

import heapq
import math
from collections.abc import Sequence

from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.people import PersonCard
from workiq_mock.sandbox.search.answer_forms import fit_of
from workiq_mock.sandbox.search.gist import Gist, likeness
from workiq_mock.sandbox.search.index import Index
from workiq_mock.sandbox.search.ordering import Scored
from workiq_mock.sandbox.search.passages import terms_in, weight_in
from workiq_mock.sandbox.search.topic import Topic
from workiq_mock.sandbox.search.traits import traits_of
from workiq_mock.sandbox.search.wanted import Wanted, weight_of

WORDS, NOVELTY = 3, 4
_GIST, _PLAINNESS, _ROLE = 10, -4, 2
_COVERAGE, _TITLE, _CONTEXT = 4, 1.5, 3
_FORM, _LINK = 1.5, 5
_HINT = 1
"""For being of the kind or the day that was asked for."""
_SELDOM_AN_ANSWER = {PersonCard: -6, Meeting: -3}
"""They name a subject and say little of it. That does not count if their kind was asked for."""
_NAMED_PERSON = 6
_LEADERS = 3
_STRONGEST_LINK = 0.6


def scored(
    item: Item, row: int, index: Index, wanted: Sequence[Wanted], gist: Gist, topic: Topic
) -> Scored:
    """All but the points for its words and its novelty, by which it became a candidate."""
    traits, whole = traits_of(item, index), weight_of(wanted)
    coverage = math.fsum(one.weight * one.evidence.closeness.get(row, 0) for one in wanted) / whole
    points = (
        _GIST * traits.likeness_to(gist)
        + _PLAINNESS * traits.plainness
        + _ROLE * likeness(gist, traits.role)
        + _COVERAGE * coverage
        + _TITLE * weight_in(item.title, wanted) / whole
        + _CONTEXT * weight_in(item.context, wanted) / whole
        + _FORM * fit_of(item.text, topic.text)
        + _for_its_kind(item, wanted, topic)
        + (_HINT if topic.window and topic.window[0] <= item.at < topic.window[1] else 0)
    )
    return Scored(points, item, coverage)


def with_links(found: Sequence[Scored], index: Index) -> list[Scored]:
    """An item that shares rare names with the leaders is on their matter, whatever its words."""
    leaders = heapq.nlargest(_LEADERS, found, key=lambda one: one.score)
    trust = [1 / (1 + leaders[0].score - leader.score) for leader in leaders]
    names = [traits_of(leader.item, index).links for leader in leaders]

    def gain(item: Item) -> float:
        own = traits_of(item, index).links
        links = (
            share * min(math.fsum(map(own.__getitem__, own.keys() & theirs)), _STRONGEST_LINK)
            for leader, share, theirs in zip(leaders, trust, names, strict=True)
            if leader.item is not item
        )
        return _LINK * math.fsum(links) / math.fsum(trust)

    return [one._replace(score=one.score + gain(one.item)) for one in found]


def _for_its_kind(item: Item, wanted: Sequence[Wanted], topic: Topic) -> float:
    if type(item) in topic.kinds:
        return _HINT
    is_named = {one.term for one in wanted} <= set(terms_in(item.title))
    if isinstance(item, PersonCard) and is_named and not topic.kinds:
        return _NAMED_PERSON
    return _SELDOM_AN_ANSWER.get(type(item), 0)
