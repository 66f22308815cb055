"""The terms that a search looks for, and how much each matters."""

import math
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from workiq_mock.sandbox.search.evidence import Evidence
from workiq_mock.sandbox.search.gist import Gist, gist_of
from workiq_mock.sandbox.search.index import Index
from workiq_mock.sandbox.search.meanings import english_terms, idioms_in, meanings_of, salience_of
from workiq_mock.sandbox.words import terms, terms_of_word, words

_MAX_TERMS = 32
_FRAMING_WORDS = """
latest recent recently newest upcoming next last unread current currently now still already soon
update status news information info details discussion summary overview recap explain describe
hi hey hello thanks ok okay remind remember forget forgot wonder curious understand help
need want like look see ask hear heard talk come came go goes went gone make made take took put keep
getting gets doing thing stuff bit lot kind sort way actually really exactly ever even too
whats whos wheres hows im ive dont cant not no one other own off while once including
knows thinks mentions tells happens gives
"""
_FRAMING = frozenset(terms(_FRAMING_WORDS))
"""Terms that frame a question more often than they are its subject."""
_FRAMING_SHARE = 0.3
_SHARE_IN_AN_IDIOM = 0.5
_SHORTEST_MISSPELLING = 5
_LIKE_THE_COMPANYS_WORD, _LIKE_AN_ENGLISH_ONE = 0.77, 0.82


class Wanted(NamedTuple):
    term: str
    evidence: Evidence
    share: float
    """How much of its evidence counts."""

    @property
    def weight(self) -> float:
        return self.evidence.weight * self.share

    @property
    def is_framing(self) -> bool:
        return self.term in _FRAMING


def wanted_in(text: str, index: Index) -> list[Wanted]:
    spelled = list(dict.fromkeys(filter(terms_of_word, words(text))))[:_MAX_TERMS]
    found = [term for word in spelled for term in _respelled(word, index)]
    for compound, parts in _compounds(text, index):
        found = [term for term in found if term not in parts or index.postings(term).rows]
        found.append(compound)
    idioms = dict(idioms_in(text))
    in_idioms = set[str]().union(*idioms.values())
    return [
        one._replace(share=one.share * _SHARE_IN_AN_IDIOM) if one.term in in_idioms else one
        for one in weighed([*found, *idioms][:_MAX_TERMS], index)
    ]


def weighed(found: Iterable[str], index: Index, share: float = 1) -> list[Wanted]:
    return [
        Wanted(term, index.evidence(term), share * _share_of(term)) for term in dict.fromkeys(found)
    ]


def weight_of(wanted: Iterable[Wanted]) -> float:
    return math.fsum(one.weight for one in wanted)


def gist_of_wanted(wanted: Iterable[Wanted]) -> Gist:
    return gist_of({one.term: one.weight for one in wanted})


def _share_of(term: str) -> float:
    """In a small company "buy" is as rare as "compost", but it says less."""
    return _FRAMING_SHARE if term in _FRAMING else salience_of(term)


def _compounds(text: str, index: Index) -> Iterator[tuple[str, set[str]]]:
    """Two words that the company writes as one, such as "roll back", with their own terms."""
    for first, second in pairwise(words(text)[: _MAX_TERMS * 4]):
        if min(len(first), len(second)) > 1 and (joined := first + second).isascii():
            parts = {*terms_of_word(first), *terms_of_word(second)}
            for term in terms_of_word(joined):
                if parts and term not in parts and term.isalpha() and index.postings(term).rows:
                    yield term, parts


def _respelled(word: str, index: Index) -> Sequence[str]:
    """The word's terms. One that neither the company nor English has may be a slip of the hand."""
    term, *others = terms_of_word(word)
    may_be_a_slip = len(term) >= _SHORTEST_MISSPELLING and term.isalpha() and term not in _FRAMING
    if others or not may_be_a_slip or index.postings(term).rows or meanings_of([term]):
        return [term, *others]
    if spelling := _closest(word, index.spellings(), _LIKE_THE_COMPANYS_WORD):
        return terms(spelling)
    return [_closest(term, english_terms(), _LIKE_AN_ENGLISH_ONE) or term]


def _closest(word: str, among: Iterable[str], likeness: float) -> str | None:
    start = word[:2]
    alike = [one for one in among if one.startswith(start) and abs(len(one) - len(word)) <= 2]
    return next(iter(get_close_matches(word, alike, 1, likeness)), None)
