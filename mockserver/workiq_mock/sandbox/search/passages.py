"""The part of an item that says most about what is wanted."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Transcript
from workiq_mock.sandbox.search.answer_forms import CHANGE, fit_of
from workiq_mock.sandbox.search.wanted import Wanted
from workiq_mock.sandbox.words import terms

PASSAGE_LENGTH = 600
_PARAGRAPH = re.compile(r"(?:#+ .*\n\s*)*(?:[^\S\n]*\S.*\n?)+")
"""With the headings above it, which name a subject but answer nothing."""
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]\s)|(?<=[。\n])")
_OUT_OF_DATE = re.compile(r"\b(?:superseded|obsolete|outdated|replaced by)\b", re.IGNORECASE)
_OUT_OF_DATE_SHARE = 0.5
_FORM_SHARE = 0.5
_CHANGE_BONUS = 1.5


def best_passage(item: Item, wanted: Sequence[Wanted], question: str = "") -> str:
    """A paragraph, or a turn of a transcript. Of equals, the first."""
    text = item.text
    passages = text.splitlines() if isinstance(item, Transcript) else _PARAGRAPH.findall(text)
    if len(passages) < 2 and len(text) <= PASSAGE_LENGTH:
        return text or item.title
    pieces = (piece for passage in passages for piece in runs_of(passage.strip(), PASSAGE_LENGTH))

    def worth(piece: str) -> float:
        form = _FORM_SHARE * fit_of(piece, question)
        is_new_answer = form > 0 and CHANGE.search(piece)
        return weight_in(piece, wanted) * (1 + form) * (_CHANGE_BONUS if is_new_answer else 1)

    return max(pieces, key=worth, default=item.title)


@lru_cache(maxsize=2**12)
def terms_in(text: str) -> tuple[str, ...]:
    return tuple(terms(text))


def weight_in(passage: str, wanted: Sequence[Wanted]) -> float:
    if not passage:
        return 0
    held = set(terms_in(passage))
    weight = math.fsum(one.weight * _closeness(one, held) for one in wanted)
    return weight * _OUT_OF_DATE_SHARE if _OUT_OF_DATE.search(passage) else weight


def _closeness(one: Wanted, held: set[str]) -> float:
    related = one.evidence.related
    return max(map(related.__getitem__, related.keys() & held), default=0)


def runs_of(text: str, length: int) -> Iterator[str]:
    """A text whole, or a longer one in runs of sentences."""
    piece = ""
    sentences = _SENTENCE_BREAK.split(text) if len(text) > length else [text]
    for sentence in sentences:
        if piece and len(piece) + len(sentence) > length:
            yield piece
            piece = ""
        piece += sentence
    if piece:
        yield piece
