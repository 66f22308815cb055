"""What a run has used of a cassette, and dropping the rest when that is asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from workiq_contract.evidence import Evidence
from workiq_harness.recording.journal import fingerprint, stem_of
from workiq_harness.recording.slots import Slotted, call_slots, turn_slots, with_implied_writes
from workiq_harness.state import state_folder
from workiq_mock.cassette.files import load_cassette, save_cassette
from workiq_mock.cassette.format import Privacy
from workiq_mock.terminal import counted
from workiq_mock.user_files import replace_file

_Item = TypeVar("_Item")


class Footprint(Struct):
    """One run's use of one cassette. In pytest, every test that records into it adds to this."""

    now: datetime | None = None
    """The time that the run takes for the present."""
    used: dict[str, int] = {}
    """How many of each slot's repeats were recorded or played."""
    blemish: str | None = None
    """Why the run may not have made all the calls that a whole run would."""
    made_anew: tuple[Privacy | None, Evidence] | None = None
    """The run's own marks, if it replayed nothing from before."""

    @classmethod
    def read(cls, file: Path | None) -> Self:
        return msgspec.json.decode(file.read_bytes(), type=cls) if file and file.exists() else cls()

    def write(self, file: Path | None) -> None:
        if file:
            file.write_bytes(msgspec.json.encode(self))

    def add(self, slots: Iterable[str]) -> None:
        self.used = dict(Counter(self.used) | Counter(slots))


def prune(path: Path, footprint: Footprint, *, keep_copy: bool = False) -> str:
    """Drops the recordings that the run did not use, if it can be trusted. Says what it did.

    `keep_copy` is for a client that may have given up, which looks like one that has finished.
    """
    if footprint.blemish or not footprint.used:
        return f"Nothing was pruned from {path}, since {footprint.blemish or 'no call was made'}."
    cassette = load_cassette(path)
    calls = _used(call_slots(cassette), footprint)
    turns = _used(turn_slots(cassette), footprint)
    dropped_calls = len(cassette.calls) - len(calls)
    dropped_turns = len(cassette.turns or ()) - len(turns)
    if not dropped_calls and not dropped_turns:
        return f"There was nothing to prune from {path}."
    pruned = replace(cassette, calls=calls, turns=turns or None)
    if footprint.made_anew:  # nothing is left of what gave the cassette a weaker mark
        pruned.privacy, pruned.evidence = footprint.made_anew
    undoing = f" To undo that, copy {_copy_of(path)} over it." if keep_copy else ""
    save_cassette(path, with_implied_writes(pruned))
    also = f" and {counted(dropped_turns, 'model turn')}" if dropped_turns else ""
    dropped, left = counted(dropped_calls, "call") + also, counted(len(calls), "call")
    return f"Pruned {dropped} from {path}, which now holds {left}.{undoing}"


def _copy_of(path: Path) -> Path:
    """Named for its content, so that a second short run cannot replace what the first one kept."""
    copy = state_folder("pruned") / f"{stem_of(path)}-{fingerprint(path)[:8]}.json"
    replace_file(copy, path.read_bytes())
    return copy


def _used(items: Sequence[Slotted[_Item]], footprint: Footprint) -> list[_Item]:
    seen: Counter[str] = Counter()
    kept = []
    for slot, item in items:
        seen[slot] += 1
        if seen[slot] <= footprint.used.get(slot, 0):
            kept.append(item)
    return kept
