"""The words that a call searches for, where a link in its result repeats them.

One may be a name that only a later result shows. Arguments can be scrubbed again by then, but a
result cannot: the program, its model and its snapshots have seen it.
"""

import re
from collections.abc import Iterator

from workiq_harness.scrubbing.holdings import held_in
from workiq_harness.scrubbing.rewriting import Span, spliced
from workiq_harness.scrubbing.stand_ins import StandIns

_ODATA_STRING = re.compile(r"'(?:[^']|'')*'")
_WORD = re.compile(r"(?<![^\W_])(?<!%)(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])++(?![^\W_]|:.)")
_OPERATORS = frozenset({"AND", "OR", "NOT"})


def without_possible_names(part: str, stand_ins: StandIns, *, is_search: bool) -> str:
    """A stored part of a path, with a stand-in for each word that could be somebody's name."""
    if not is_search and "'" not in part:
        return part
    words = list(_possible_names(part, is_search=is_search))
    if not words:
        return part
    held = held_in(part, stand_ins)
    own = [w for w in words if not any(h.start < w.end and w.start < h.end for h in held)]
    return spliced(part, own, lambda word: stand_ins.identifier(word.value))


def _possible_names(part: str, *, is_search: bool) -> Iterator[Span]:
    strings = [(0, len(part))] if is_search else [s.span() for s in _ODATA_STRING.finditer(part)]
    takes_any_case = is_search or part.startswith("search(") or "name" in part.lower()
    for start, end in strings:
        for word in _WORD.finditer(part, start, end):
            if word[0] not in _OPERATORS and (takes_any_case or not word[0].islower()):
                yield Span(*word.span(), word[0], "")
