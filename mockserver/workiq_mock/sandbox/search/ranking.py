"""Finds the items that bear on a question, best first, each with the passage that does."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from workiq_contract.observed import MAX_HITS
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.occurrences import next_occurrence
from workiq_mock.sandbox.company.store import Company
from workiq_mock.sandbox.conditions import Condition
from workiq_mock.sandbox.search.index import Index
from workiq_mock.sandbox.search.ordering import Scored, in_order, standing
from workiq_mock.sandbox.search.passages import best_passage
from workiq_mock.sandbox.search.postings import Rows
from workiq_mock.sandbox.search.scoring import NOVELTY, WORDS, scored, with_links
from workiq_mock.sandbox.search.subject import is_there, subject_of
from workiq_mock.sandbox.search.topic import Topic
from workiq_mock.sandbox.search.wanted import Wanted, gist_of_wanted, wanted_in, weighed, weight_of

_CANDIDATES = 60
_MOST_POINTS_BEHIND = 6
_MOST_COVERAGE_BEHIND = 0.7
_CONTEXT_SHARE = 0.5


class Match(Struct, frozen=True):
    item: Item
    passage: str


def search(
    company: Company,
    index: Index,
    topic: Topic,
    scope: Condition,
    now: datetime,
    context: Sequence[str] = (),
) -> list[Match]:
    """`context` holds the terms of earlier questions. They order the hits, but admit none."""
    wanted = wanted_in(topic.text, index)
    if context and all(one.is_framing for one in wanted):  # "And why?"
        wanted = weighed(context, index)
    asked = {one.term for one in wanted}
    lean = weighed((term for term in context if term not in asked), index, _CONTEXT_SHARE)
    subject = subject_of(wanted, company.directory)
    admitted = index.matching(scope).intersection(
        row for one in subject for row in one.evidence.closeness
    )
    candidates = _candidates(wanted, lean, admitted, index)
    if not is_there(subject, candidates, topic.text, index):
        return []
    gist = gist_of_wanted(wanted)
    found = []
    for row, points in candidates.items():
        one = scored(_meant(company, index.items[row], topic, now), row, index, wanted, gist, topic)
        found.append(one._replace(score=one.score + points))
    items = in_order(_near_the_best(with_links(found, index)), wanted)
    return [Match(item, best_passage(item, wanted + lean, topic.text)) for item in items]


def opening_passages(index: Index, scope: Condition) -> list[Match]:
    """How the newest items in a scope begin."""
    return [Match(d.item, best_passage(d.item, ())) for d in index.newest(scope, MAX_HITS)]


def _candidates(
    wanted: Sequence[Wanted], lean: Sequence[Wanted], rows: Rows, index: Index
) -> dict[int, float]:
    """The best rows by their words and novelty, with those points. Of equals, the later."""
    by_words: dict[int, float] = defaultdict(float)
    for _, evidence, share in (*wanted, *lean):
        for row in rows.intersection(evidence.scores):
            by_words[row] += evidence.scores[row] * share
    whole, novelty = weight_of(wanted), index.novelty()
    points = (
        (WORDS * score / whole + NOVELTY * novelty[row], row) for row, score in by_words.items()
    )
    return {row: score for score, row in heapq.nlargest(_CANDIDATES, points)}


def _near_the_best(found: Sequence[Scored]) -> list[Scored]:
    best = max(found, key=standing)
    return [
        one
        for one in found
        if one.coverage >= best.coverage - _MOST_COVERAGE_BEHIND
        and (one.score >= best.score - _MOST_POINTS_BEHIND or one.coverage == 1)
    ]


def _meant(company: Company, item: Item, topic: Topic, now: datetime) -> Item:
    """Of a series, its meeting in the period asked about, or else its next one."""
    if not isinstance(item, Meeting):
        return item
    return next_occurrence(company, item, topic.window[0] if topic.window else now)
