"""Filters and sorts a collection. Sorted columns are kept, so a later query reads only its page."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any, Generic, NamedTuple

from workiq_mock.sandbox.graph.properties import Path
from workiq_mock.sandbox.graph.shapes import Row

_SPARSE = 8
"""Where more than one row in this many is within a bound, a scan fills a page soon enough."""
_MANY = 256
"""The same holds where this many rows contain a text."""


class Bound(NamedTuple):
    """A property lies from `low` to `high`. None is open."""

    path: Path
    low: Any
    high: Any


class Outside(NamedTuple):
    """A property is null, or not within a bound."""

    bound: Bound


class Piece(NamedTuple):
    """A property's text contains another."""

    path: Path
    text: str


class Either(NamedTuple):
    """All the hints of at least one alternative hold."""

    alternatives: Sequence[Sequence["Hint"]]


Hint = Bound | Outside | Piece | Either
"""What must hold of a row that passes a filter, in a form that rules others out unread."""


class Filter(NamedTuple):
    passes: Callable[[Any], bool]
    hints: Sequence[Hint]
    paths: Sequence[str]
    """The properties that it names, in order."""


class Order(NamedTuple):
    path: Path
    descending: bool


class Table(Generic[Row]):
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self._columns: dict[str, tuple[list[Any], list[int]]] = {}
        self._texts: dict[str, tuple[str, list[int]]] = {}
        self._orders: dict[tuple[tuple[str, bool], ...], tuple[list[int], dict[int, int]]] = {}

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def select(self, wanted: Filter | None, order: Sequence[Order]) -> Iterator[Row]:
        positions: Sequence[int] = range(len(self.rows))
        rank = None
        if order:
            positions, ranks = self._sorted(order)
            rank = ranks.__getitem__
        if wanted is None:
            return map(self.rows.__getitem__, positions)
        if (few := self._few(wanted.hints)) is not None:
            positions = sorted(few, key=rank)
        return filter(wanted.passes, map(self.rows.__getitem__, positions))

    def _few(self, hints: Sequence[Hint]) -> Collection[int] | None:
        """The positions that may pass, or None if the hints leave many."""
        few: Collection[int] | None = self._narrowest([h for h in hints if isinstance(h, Bound)])
        for hint in hints:
            if few is None and isinstance(hint, Piece):
                few = self._containing(hint)
            elif few is None and isinstance(hint, Outside):
                few = self._outside(hint.bound)
            elif few is None and isinstance(hint, Either):
                parts = [self._few(alternative) for alternative in hint.alternatives]
                few = None if None in parts else {at for part in parts for at in part or ()}
        return few

    def _narrowest(self, bounds: Sequence[Bound]) -> list[int] | None:
        spans: dict[str, range] = {}
        for bound in bounds:
            spans[bound.path.name] = self._span(bound, spans.get(bound.path.name))
        name = min(spans, key=lambda name: len(spans[name]), default=None)
        if name is None or len(spans[name]) * _SPARSE > len(self.rows):
            return None
        return self._columns[name][1][spans[name].start : spans[name].stop]

    def _outside(self, bound: Bound) -> list[int] | None:
        span, (_, positions) = self._span(bound), self._column(bound.path)
        if (len(self.rows) - len(span)) * _SPARSE > len(self.rows):
            return None
        return positions[: span.start] + positions[span.stop :]

    def _span(self, bound: Bound, within: range | None = None) -> range:
        """The part of its column that lies within a bound."""
        path, low, high = bound
        values, _ = self._column(path)
        span = range(len(values)) if within is None else within
        start = span.start if low is None else bisect_left(values, low, span.start, span.stop)
        stop = span.stop if high is None else bisect_right(values, high, start, span.stop)
        return range(start, stop)

    def _containing(self, piece: Piece) -> list[int] | None:
        """Looks through a whole column as one string, which is far quicker than row by row."""
        values, positions = self._column(piece.path)
        if piece.path.name not in self._texts:
            self._texts[piece.path.name] = "".join(values), [*accumulate(map(len, values))]
        text, ends = self._texts[piece.path.name]
        found: list[int] = []
        start = text.find(piece.text)
        while start >= 0:
            if len(found) == _MANY:
                return None
            index = bisect_right(ends, start)
            found.append(positions[index])
            start = text.find(piece.text, ends[index])
        return found

    def _column(self, path: Path) -> tuple[list[Any], list[int]]:
        """The values that are not null, ascending, and their rows' positions before the rest."""
        if path.name not in self._columns:
            values = list(enumerate(map(path.read, self.rows)))
            nulls = [position for position, value in values if value is None]
            pairs = sorted((value, position) for position, value in values if value is not None)
            positions = [position for _, position in pairs] + nulls
            self._columns[path.name] = [value for value, _ in pairs], positions
        return self._columns[path.name]

    def _sorted(self, order: Sequence[Order]) -> tuple[list[int], dict[int, int]]:
        """The positions in an order, and the rank of each."""
        key = tuple((path.name, descending) for path, descending in order)
        if key not in self._orders:
            positions = list(range(len(self.rows)))
            for path, descending in reversed(order):
                nulls_first = [(value is not None, value) for value in map(path.read, self.rows)]
                positions.sort(key=nulls_first.__getitem__, reverse=descending)
            self._orders[key] = positions, {at: rank for rank, at in enumerate(positions)}
        return self._orders[key]
