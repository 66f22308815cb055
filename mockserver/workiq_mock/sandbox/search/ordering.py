"""Puts scored items in order: the current decision first, and a spread of sources."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from workiq_contract.observed import MAX_HITS
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.search.answer_forms import CHANGE, DATE
from workiq_mock.sandbox.search.passages import best_passage, terms_in
from workiq_mock.sandbox.search.wanted import Wanted

_RIVAL_POINTS = 2
"""How far behind the leader an item may be, to be taken as its replacement."""
_RIVAL_COVERAGE = 0.6
_NEAR_COPY = 0.5
_COST_OF_A_COPY, _COST_IN_A_THREAD, _COST_OF_A_KIND = 3, 0.4, 0.05
"""The points that an item loses for each such one above it."""


class Scored(NamedTuple):
    score: float
    item: Item
    coverage: float
    """The share of the question that it holds."""


def standing(scored: Scored) -> tuple[float, datetime, str]:
    return scored.score, scored.item.at, scored.item.key


def in_order(found: Sequence[Scored], wanted: Sequence[Wanted]) -> list[Item]:
    return _spread(_with_replacement_first(found, wanted)) if found else []


def _with_replacement_first(found: Sequence[Scored], wanted: Sequence[Wanted]) -> list[Scored]:
    """A later item on the leader's subject that announces a change goes before it."""
    leader = max(found, key=standing)
    replacements = [
        one for one in found if _is_later_rival(one, leader) and _tells_of_change(one.item, wanted)
    ]
    if not replacements or _tells_of_change(leader.item, wanted):
        return list(found)
    current = max(replacements, key=standing)
    # At an equal score the later item leads.
    return [one._replace(score=leader.score) if one is current else one for one in found]


def _is_later_rival(other: Scored, leader: Scored) -> bool:
    """It is on the same matter: by its score, by its title, or by a date that the leader gave."""
    if other.item.at <= leader.item.at or other.coverage < leader.coverage * _RIVAL_COVERAGE:
        return False
    in_both_titles = set(terms_in(leader.item.title)).intersection(terms_in(other.item.title))
    return bool(in_both_titles) and (
        len(in_both_titles) > 1
        or other.score >= leader.score - _RIVAL_POINTS
        or not _dates_in(leader.item).isdisjoint(_dates_in(other.item))
    )


def _dates_in(item: Item) -> set[str]:
    return set(DATE.findall(item.text))


def _tells_of_change(item: Item, wanted: Sequence[Wanted]) -> bool:
    return CHANGE.search(f"{item.title}\n{best_passage(item, wanted)}") is not None


def _spread(left: list[Scored]) -> list[Item]:
    held = {one.item.key: _terms_of(one.item) for one in left}
    chosen: list[Item] = []
    while left and len(chosen) < MAX_HITS:
        best = max(left, key=standing).item
        chosen.append(best)
        left = [
            Scored(score - _cost(item, best, held), item, coverage)
            for score, item, coverage in left
            if item is not best
        ]
    return chosen


def _cost(item: Item, above: Item, held: dict[str, frozenset[str]]) -> float:
    if type(item) is not type(above):
        return 0
    own, others = held[item.key], held[above.key]
    shared = len(own & others)
    if shared >= _NEAR_COPY * (len(own) + len(others) - shared):
        return _COST_OF_A_COPY
    return _COST_IN_A_THREAD if _thread(item) == _thread(above) else _COST_OF_A_KIND


def _thread(item: Item) -> str:
    """The messages of a chat and the meetings of a series have one title."""
    return item.conversation if isinstance(item, Mail) else item.title


def _terms_of(item: Item) -> frozenset[str]:
    return frozenset(terms_in(item.text) or terms_in(item.title))
