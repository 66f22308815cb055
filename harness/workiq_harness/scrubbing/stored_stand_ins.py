"""The stand-ins that earlier recordings hold, which a program may have got by replay.

In a scrubbed cassette they are just what scrubbing it again would replace. So it is scrubbed under
a key of no account, and the values which that takes for real are noted here.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping

from workiq_contract import vocabulary
from workiq_harness.scrubbing.id_pieces import IdPieces
from workiq_harness.scrubbing.old_filler import OldFiller
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.spellings import Swaps
from workiq_harness.scrubbing.stand_ins import StandIns
from workiq_harness.scrubbing.value_memory import MIN_TELLING_LENGTH, digits_of, number_stretches
from workiq_mock.cassette.format import Cassette, Recording


class StoredStandIns:
    """`known` are the stand-ins that the vault can turn back."""

    def __init__(self, known: Mapping[str, str]) -> None:
        self.old_filler = OldFiller()
        self.id_pieces = IdPieces()
        self.short_values: set[tuple[str, str]] = set()
        self.name_words: set[str] = set()
        self.names_of_other_keys: set[str] = set()
        self._known = known
        self._values: dict[str, str] = {}
        self._swaps = Swaps(self._values)
        self._numbers: set[str] = set()
        self._read: set[int] = set()

    def unread_calls(self, cassette: Cassette) -> Iterator[Recording]:
        """Many tests can record into one cassette, and each of its calls is read only once."""
        for call in cassette.calls:
            mark = hash((bytes(call.result or b""), str(call.arguments), str(call.error)))
            if mark not in self._read:
                self._read.add(mark)
                yield call

    def is_in(self, text: str, decoded: str) -> bool:
        stretches = number_stretches(decoded) if self._numbers else ()
        numbers = (digits_of(decoded[start:end]) for start, end in stretches)
        return bool(self._values and any(self._swaps.spans(text))) or not self._numbers.isdisjoint(
            numbers
        )

    def note_results(self, again: StandIns, people: People) -> None:
        """For a cassette's results, scrubbed again: what that took for real are its stand-ins."""
        tables = (again.vault.table("real"), again.vault.table(again.per_call_table))
        self._note_values(itertools.chain(*(table.values() for table in tables)))
        self._note_values(again.memory.texts.values())
        self._note_numbers(real for _, real in again.memory.numbers.values())
        for (field, _), reals in again.memory.short_values.items():
            self.short_values.update((field, real) for real in reals)
        for name in people.seen:
            self.name_words.update(name.lower().split())
            if name not in self._known:
                self._note_name_of_another_key(name)
        for text in again.vault.prose.reals.values():
            self.old_filler.note_filler(text)

    def note_own_words(self, again: StandIns) -> None:
        """The same for its arguments and turns, in which release 0.1.0 kept real numbers."""
        self._note_values(again.vault.table("real").values())
        numbers = [
            *(real for _, real in again.memory.numbers.values()),
            *again.memory.texts.values(),
        ]
        self._note_numbers(each for each in numbers if digits_of(each).startswith("000"))

    def _note_values(self, values: Iterable[str]) -> None:
        for value in values:
            if len(value) < MIN_TELLING_LENGTH or value in self._values or value in self._known:
                continue
            if not vocabulary.is_schema_name(value):
                self._values[value] = ""
                self._swaps.add(value)
                self.id_pieces.add(value)
            if "@" in value:
                local = value.partition("@")[0].rstrip("0123456789")
                self._note_name_of_another_key(local.replace(".", " "))

    def _note_name_of_another_key(self, name: str) -> None:
        self.names_of_other_keys.update([name.lower(), *name.lower().split()])

    def _note_numbers(self, numbers: Iterable[str]) -> None:
        digits = map(digits_of, numbers)
        self._numbers.update(each for each in digits if len(each) >= MIN_TELLING_LENGTH)
