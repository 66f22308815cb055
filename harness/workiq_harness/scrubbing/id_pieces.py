"""Knows a stand-in id that a program has cut short, or that a model has copied with a slip."""

import re
from collections.abc import Iterable

from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.spellings import Decoded
from workiq_harness.scrubbing.stand_ins import ID_PREFIX, MIN_ID_LENGTH, from_base64

_SIZE = MIN_ID_LENGTH
_RUN = re.compile(rf"[A-Za-z0-9]{{{_SIZE},}}")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+)++")


class IdPieces:
    """Holds blocks of each id's drawn characters, so that a look-up does not grow with the table.

    A start or an end of one block's length is always known, and so is any stretch of twice that.
    """

    def __init__(self, stand_ins: Iterable[str] = ()) -> None:
        self._blocks: set[str] = set()
        self._unindexed = list(stand_ins)

    def add(self, key: str) -> None:
        self._unindexed.append(key)

    def is_in(self, text: str) -> bool:
        for run in _drawn_runs(text):
            self._index()  # most calls hold nothing like an id, and need not pay for this
            if any(run[at : at + _SIZE] in self._blocks for at in range(len(run) - _SIZE + 1)):
                return True
        return False

    def _index(self) -> None:
        for stand_in in self._unindexed:
            plain = Decoded(stand_in).text
            if "://" in plain or " " in plain or from_base64(plain):
                continue  # parts of it are anybody's, and its ids have entries of their own
            for run in _drawn_runs(ID_PREFIX.sub("", plain, 1)):
                starts = (*range(0, len(run) - _SIZE, _SIZE), len(run) - _SIZE)
                blocks = (run[at : at + _SIZE] for at in starts)
                # Digits alone could be a date or a sum of the program's own.
                self._blocks.update(block for block in blocks if not block.isdecimal())
        self._unindexed.clear()


@remembered
def _drawn_runs(text: str) -> list[str]:
    return [run.lower() for run in _RUN.findall(text) if not _WORDS.fullmatch(run)]
