"""Where each term stands in a list of texts.

Texts are only cut into pieces, which is done in C. Each distinct piece is stemmed once, and a
term's places are counted when it is asked for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from workiq_mock.sandbox.words import pieces_of, terms_of_piece

Rows = frozenset[int]


class Postings(NamedTuple):
    """The rows that hold a term, and how often each does in each field."""

    rows: Rows
    title: Mapping[int, int]
    body: Mapping[int, int]
    author: Mapping[int, int]
    context: Mapping[int, int]


class Column:
    """One field of every item, such as the title. A text's row is its position."""

    def __init__(self, first_row: int) -> None:
        self._next_row = first_row
        self._places: dict[bytes, list[int]] = defaultdict(list)
        self._spellings: dict[str, list[bytes]] = defaultdict(list)

    @property
    def terms(self) -> Iterable[str]:
        return self._spellings.keys()

    @property
    def spellings(self) -> Iterable[str]:
        return map(bytes.decode, self._places)

    def extend(self, texts: list[str]) -> list[int]:
        """Adds texts, and gives the number of words in each, stop words included."""
        rows_with: dict[str, list[int]] = defaultdict(list)  # copies of a text are read once
        for row, text in enumerate(texts, self._next_row):
            rows_with[text].append(row)
        self._next_row += len(texts)
        places, known = self._places, len(self._places)
        length_of = {}
        for text, rows in rows_with.items():
            pieces = pieces_of(text)
            length_of[text] = len(pieces)
            for piece in pieces:
                places[piece].extend(rows)
        for piece in islice(reversed(places), len(places) - known):  # the new ones
            for term in terms_of_piece(piece):
                self._spellings[term].append(piece)
        return [length_of[text] for text in texts]

    def uses(self, term: str) -> int:
        return sum(map(len, map(self._places.__getitem__, self._spellings.get(term, ()))))

    def rare_places(self, most_uses: int) -> Iterator[list[int]]:
        """For each spelling that is used no more often than that, the rows that use it."""
        return (rows for rows in self._places.values() if len(rows) <= most_uses)

    def counts(self, term: str) -> Counter[int]:
        """How often each row holds the term."""
        spellings = self._spellings.get(term, ())
        return Counter(chain.from_iterable(self._places[piece] for piece in spellings))
