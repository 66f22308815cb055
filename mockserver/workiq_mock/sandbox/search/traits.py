"""What the ranking knows of an item before any question is asked."""

import heapq
import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.search.gist import Gist, gist_of, likeness
from workiq_mock.sandbox.search.index import Index
from workiq_mock.sandbox.search.meanings import idioms_in, salience_of
from workiq_mock.sandbox.search.passages import PASSAGE_LENGTH, runs_of, terms_in

_TITLE_WEIGHT = 1.5
_MOST_PARTS = 24
_NAME = re.compile(r"\b[A-Z]\w+|\d[\d,]{2,}")
_MOST_USES_OF_A_LINK = 10
_COMMON_TERMS = 200

Rarity = Callable[[str], float]


class Traits(NamedTuple):
    gists: Sequence[Gist]
    """One for each part of a long text, since a handbook is about many things."""
    role: Gist
    """Of its author's job: what the cafe's manager writes is likely to be about the cafe."""
    plainness: float
    """How like the company's everyday talk it is. Such an item is a bit like every question."""
    links: dict[str, float]
    """Its rare names and numbers, which tie it to other items on the same matter."""

    def likeness_to(self, gist: Gist) -> float:
        return max(likeness(gist, part) for part in self.gists)


def traits_of(item: Item, index: Index) -> Traits:
    name, role = (item.author.name, item.author.title) if item.author else ("", "")
    return _traits(item.title, item.text, name, role, index.original)


@lru_cache(maxsize=2**10)
def _traits(title: str, text: str, author: str, role: str, index: Index) -> Traits:
    heading = _weights(title, index.rarity, _TITLE_WEIGHT)
    parts = runs_of(text, max(PASSAGE_LENGTH, len(text) // _MOST_PARTS))
    gists = [gist_of(_weights(part, index.rarity) | heading) for part in parts] or [
        gist_of(heading)
    ]
    names = terms_in(" ".join([author, *_NAME.findall(f"{title} {text}")]))
    uses = {name: index.uses(name) for name in names}
    return Traits(
        gists=gists,
        role=_gist_of_role(role),
        plainness=math.fsum(likeness(_everyday_talk(index), one) for one in gists) / len(gists),
        links={
            name: 1 / count for name, count in uses.items() if 0 < count <= _MOST_USES_OF_A_LINK
        },
    )


@lru_cache(maxsize=2**5)
def _everyday_talk(index: Index) -> Gist:
    common = heapq.nlargest(_COMMON_TERMS, ((index.uses(term), term) for term in index.meanings()))
    return gist_of({term: salience_of(term) for _, term in common})


@lru_cache(maxsize=2**8)
def _gist_of_role(role: str) -> Gist:
    return gist_of(_weights(role, lambda term: 1))


def _weights(text: str, rarity: Rarity, factor: float = 1) -> dict[str, float]:
    idioms = dict(idioms_in(text))
    meant = set(terms_in(text)).difference(*idioms.values()).union(idioms)
    return {term: factor * rarity(term) * salience_of(term) for term in meant}
