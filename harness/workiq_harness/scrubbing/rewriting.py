"""Rewrites a text whose matches, and the stretches between them, are each treated apart."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of a text that spells `value`, however it is encoded there."""

    start: int
    end: int
    value: str
    counterpart: str


def rewritten(
    text: str,
    pattern: re.Pattern[str],
    match: Callable[[re.Match[str]], str | None],
    between: Callable[[str], str],
) -> str:
    """A match for which `match` gives None counts as part of the stretch around it."""
    pieces, position = [], 0
    for found in pattern.finditer(text):
        if (replacement := match(found)) is not None:
            pieces += [between(text[position : found.start()]), replacement]
            position = found.end()
    return "".join([*pieces, between(text[position:])])


def apart(spans: Iterable[Span]) -> list[Span]:
    """In order, with no overlap. The leftmost wins, then the longest, then the first given."""
    chosen: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not chosen or span.start >= chosen[-1].end:
            chosen.append(span)
    return chosen


def spliced(
    text: str,
    spans: Collection[Span],
    inside: Callable[[Span], str],
    between: Callable[[str], str] = str,
) -> str:
    if not spans:
        return between(text)
    pieces, position = [], 0
    for span in apart(spans):
        pieces += [between(text[position : span.start]), inside(span)]
        position = span.end
    return "".join([*pieces, between(text[position:])])


def around(text: str, spans: Collection[Span], change: Callable[[str], str]) -> str:
    """`text` with the spans as they are, and each stretch between them changed."""
    return spliced(text, spans, lambda span: text[span.start : span.end], change)
