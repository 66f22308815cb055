"""Cuts a text into tokens: dates, times, quantities, people, words and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from workiq_harness.grading.language.clocks import read_clock
from workiq_harness.grading.language.dates import read_day
from workiq_harness.grading.language.numbers import read_quantity
from workiq_harness.grading.language.values import Person, Quantity, Reading, Value, Word
from workiq_mock.sandbox.words import STOP_WORDS, terms_of_word, words

_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        ("[\u2018\u2019\u02bc]", "'"),
        ("[\u200b-\u200d\u00ad\r]|[*`\\\\]|(?<![a-z0-9])_+|_+(?![a-z0-9])", ""),
        ("\u2014| [-\u2010-\u2013] (?=[a-z])(?!(?:mon|tue|wed|thu|fri))", " \u2014 "),
        ("[\u2010-\u2013\u2212]", "-"),
        ("(?-i:[\u0130\u0131])", "i"),  # patterns take Turkish's for an i, and `lower` does not
        (r"[^\S\n]+", " "),
        (r"^ ?(?:[-+\u2022>#]+|\d\d?[.)]) ", ""),  # a bullet, or the number of a list's item
        (r"~~([^~\n]{1,200})~~", r"formerly \1,"),
        ("-+>|=>", "\u2192"),
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"'(?:s|ll|re|ve|d|m)\b", ""),
        (r"\b(approx|e\.g|i\.e|vs|mr|ms|mrs|dr)\.", r"\1"),
    )
]
_PIECE = re.compile(r"[^\W_]+(?:(?<=\d)\.\d+)*|\.(?![a-z])|[€£$¥\n!?;,:()\u2014\u2192/&=]")
_ARTICLES = ("a", "an", "the")
_NEXT_WORD = re.compile(r" ([^\W\d_]+)")


class Token(NamedTuple):
    text: str
    values: tuple[Value, ...]
    """Each thing that it may mean. Punctuation means none."""

    @property
    def is_word(self) -> bool:
        return bool(self.values) and isinstance(self.values[0], Word)

    @property
    def is_value(self) -> bool:
        return bool(self.values) and not self.is_word

    @property
    def is_person(self) -> bool:
        return bool(self.values) and isinstance(self.values[0], Person)

    @property
    def is_bare_number(self) -> bool:
        return all(isinstance(value, Quantity) and not value.unit for value in self.values)


class Reader:
    """Reads texts on one day, in a company whose people have these names."""

    def __init__(self, today: date, names: Iterable[str] = ()) -> None:
        self._today = today
        self._parts = {name: words(name) for name in names}
        self._names_by_part: dict[str, list[str]] = {}
        for name, parts in self._parts.items():
            for part in set(parts):
                self._names_by_part.setdefault(part, []).append(name)

    def tokens(self, text: str) -> list[Token]:
        text = unicodedata.normalize("NFKC", text)
        for pattern, replacement in _RESPELLINGS:
            text = pattern.sub(replacement, text)
        tokens: list[Token] = []
        position, has_capitals = 0, not text.islower()
        while piece := _PIECE.search(text, position):
            start = piece.start()
            reading = self._value(text, start) or self._person(text, piece, has_capitals)
            position = reading.end if reading else piece.end()
            if reading:
                tokens.append(Token(text[start:position], reading.values))
            else:
                tokens += _plain_tokens(piece[0])
        return tokens

    def _value(self, text: str, start: int) -> Reading | None:
        """The longest reading wins, and those that are as long stand beside it."""
        readings = (
            read_day(text, start, self._today),
            read_clock(text, start),
            read_quantity(text, start),
        )
        end = max((reading.end for reading in readings if reading), default=None)
        if end is None:
            return None
        longest = [reading for reading in readings if reading and reading.end == end]
        return Reading(end, tuple(value for reading in longest for value in reading.values))

    def _person(self, text: str, piece: re.Match[str], has_capitals: bool) -> Reading | None:
        """By their whole name, or by a part that nobody shares and no other name follows."""
        part = "".join(words(piece[0]))
        names = self._names_by_part.get(part, [])
        for name in names:
            if end := _end_of_name(text, piece, self._parts[name]):
                return Reading(end, (Person(name),))
        is_address = text.startswith("@", piece.end())
        is_name = piece[0][0].isupper() or not has_capitals or is_address
        if len(names) != 1 or not is_name:
            return None
        first, *others = self._parts[names[0]]
        following = _NEXT_WORD.match(text, piece.end())
        if part == first and following and _is_another_surname(following[1], others):
            return None
        return Reading(piece.end(), (Person(names[0]),))


def _is_another_surname(word: str, own: list[str]) -> bool:
    is_initial = any(name.startswith(word.lower()) for name in own)
    return word.istitle() and word.lower() not in STOP_WORDS and not is_initial


def _end_of_name(text: str, piece: re.Match[str], parts: list[str]) -> int | None:
    said, end = words(piece[0]), piece.end()
    while len(said) < len(parts) and (following := _PIECE.search(text, end)):
        said, end = [*said, *(words(following[0]) or [""])], following.end()
    return end if sorted(said) == sorted(parts) else None


def _plain_tokens(piece: str) -> Iterator[Token]:
    if not piece[0].isalnum():
        yield Token(piece, ())
        return
    for word in [piece.lower()] if "." in piece else words(piece):
        if word not in _ARTICLES:
            for stem in terms_of_word(word) or (word,):
                yield Token(piece if piece.isascii() else word, (Word(stem),))
