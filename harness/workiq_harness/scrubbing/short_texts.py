"""Spares a short text a second search.

A call's arguments are read on their way out and again once its result is in, and the parts of a
path come back in its links and in later calls.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

_MAX_LENGTH = 1024
_TEXTS_KEPT = 256

_Found = TypeVar("_Found")


def remembered(read: Callable[[str], _Found]) -> Callable[[str], _Found]:
    """Only for what follows from the text alone, and never from what the scrubber has seen."""
    read_once = lru_cache(_TEXTS_KEPT)(read)
    return lambda text: read_once(text) if len(text) <= _MAX_LENGTH else read(text)
