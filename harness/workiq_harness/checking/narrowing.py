"""Narrows a finding down from a whole value to the words that caused it."""

import re
from collections.abc import Callable, Iterator

_WORD = re.compile(r"""[^\s<>"',;]+""")
_LONGEST_CAUSE = 12
"""In words. A bank account number is written in up to nine groups."""


def causes_in(text: str, has_problem: Callable[[str], bool]) -> Iterator[str]:
    """Each shortest run of words that has the problem. Nothing, if only its field shows it."""
    words = [word.span() for word in _WORD.finditer(text)]

    def run(first: int, end: int) -> str:
        return text[words[first][0] : words[end - 1][1]]

    def is_faulty(first: int, end: int) -> bool:
        return first < end and has_problem(run(first, end))

    def narrowed(first: int, end: int) -> Iterator[str]:
        middle = (first + end) // 2
        halves = [(first, middle), (middle, end)] if end - first > 1 else []
        faulty_halves = [half for half in halves if is_faulty(*half)]
        for half in faulty_halves:
            yield from narrowed(*half)
        if not faulty_halves:  # so it lies across the middle
            first, end = max(first, middle - _LONGEST_CAUSE), min(end, middle + _LONGEST_CAUSE)
            while is_faulty(first + 1, end):
                first += 1
            while is_faulty(first, end - 1):
                end -= 1
            if is_faulty(first, end):
                yield run(first, end)

    if words:
        yield from narrowed(0, len(words))
