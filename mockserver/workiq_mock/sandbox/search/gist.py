"""What a text is about as a whole: the weighted sum of its terms' meanings.

Word by word, a long item has something a bit like any question. Its gist does not.
The sums are of whole numbers, so they are the same on every machine.
"""

import math
import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from workiq_mock.sandbox.search.meanings import BITS, meanings_of

_WEIGHT_STEPS = 16
_COUNTERS = struct.Struct(f">{BITS}I")


class Gist(NamedTuple):
    votes: Sequence[int]
    """For each bit, the weight of the terms that have it less that of those that lack it."""
    length: float


def gist_of(weights: Mapping[str, float]) -> Gist:
    known = [
        (int(weights[term] * _WEIGHT_STEPS), bits) for term, bits in meanings_of(weights).items()
    ]
    total = sum(steps for steps, _ in known)
    counters = sum(steps * _as_counters(bits) for steps, bits in known)
    votes = [2 * count - total for count in _COUNTERS.unpack(counters.to_bytes(_COUNTERS.size))]
    return Gist(votes, math.sqrt(sum(map(mul, votes, votes))))


def likeness(one: Gist, other: Gist) -> float:
    """Their cosine: 1 for the same terms, and 0 for unrelated or unknown ones."""
    if not (one.length and other.length):
        return 0
    agreement: int = sum(map(mul, one.votes, other.votes))
    return max(agreement, 0) / (one.length * other.length)


@lru_cache(maxsize=2**12)
def _as_counters(bits: int) -> int:
    """Each bit widened to a counter, so that one addition counts them all."""
    digits = f"{bits:0{BITS}b}".encode("utf-32-be")
    return int.from_bytes(digits.replace(b"0", b"\0").replace(b"1", b"\1"))
