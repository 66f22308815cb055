"""A run's copy of the company, as one user sees it."""

from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from workiq_contract.profiles import Profile
from workiq_mock.sandbox.company.directory import Drive, Person, Team
from workiq_mock.sandbox.company.items import Item, Kind
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.store import Company, CompanyCopy
from workiq_mock.sandbox.conditions import Tag
from workiq_mock.sandbox.search.index import Index, IndexCopy

_Value = TypeVar("_Value")
_Shared = TypeVar("_Shared", bound=Drive | Team)


@lru_cache(maxsize=32)
def _shared_index(company: Company, reader: Person) -> Index:
    return Index(company.oldest_first(reader))


class Conversation(NamedTuple):
    terms: tuple[str, ...] = ()
    """What it has been about."""
    look_up: tuple[str, ...] = ()
    """If its last answer was a list: the question that asked for it, and those that followed."""


class Run:
    """All that changes while a sandbox runs. Its writes lie over the shared company."""

    def __init__(
        self, company: Company, profile: Profile, now: datetime, allows_writes: bool
    ) -> None:
        self.company = self._shared = company
        self.profile = profile
        self.now = now
        self.allows_writes = allows_writes
        self.conversations: dict[tuple[str, str], Conversation] = {}
        """By the ids of the user and of the conversation."""
        self.journal: list[tuple[Literal["add", "remove"], Item]] = []
        """Every write so far, in order."""
        self.outbox: list[Mail] = []
        """Every mail sent. One to an outsider, with no copy kept, leaves no other trace."""
        self.originals: dict[str, Item] = {}
        """By key, what was only computed until a write changed it, such as an occurrence."""
        self._serial = 0
        self._kept: dict[Hashable, Any] = {}
        self._indexes: dict[Person, tuple[IndexCopy, int]] = {}
        """Each reader's, with how much of the journal it holds."""

    def index_for(self, reader: Person) -> Index:
        """Of what `reader` may read. Only a search pays for it: a write does not."""
        shared = _shared_index(self._shared, reader)
        if not self.journal:
            return shared
        index, position = self._indexes.get(reader) or (IndexCopy(shared), 0)
        for verb, item in self.journal[position:]:
            is_readable = reader.is_among(item.readers)
            index.replace(item.key, item if verb == "add" and is_readable else None)
        self._indexes[reader] = index, len(self.journal)
        return index

    def kept(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """A value that is made once, and again after a write."""
        if key not in self._kept:
            self._kept[key] = make()
        value: _Value = self._kept[key]
        return value

    def new_seed(self) -> str:
        """What a new item's id is made from."""
        self._serial += 1
        return f"written#{self._serial}"

    def add(self, item: Kind) -> Kind:
        """Adds an item, or replaces the one with its key."""
        if replaced := self.company.items.get(item.key):
            self.remove(replaced)
        self._writable().put(item)
        self.journal.append(("add", item))
        return item

    def change(self, item: Kind, **fields: Any) -> Kind:
        self.note_original(item)
        return self.add(replace(item, **fields, revision=item.revision + 1))

    def note_original(self, item: Item) -> None:
        """Before a change to an item that may not be stored, and so not in the journal."""
        if item.key not in self.company.items:
            self.originals.setdefault(item.key, item)

    def remove(self, item: Item) -> None:
        self._writable().remove(item)
        self.journal.append(("remove", item))

    def as_of(self, position: int) -> "Run":
        """The run as it was when its journal had that length. It is only to be read."""
        if position == len(self.journal):
            return self
        past = Run(self._shared, self.profile, self.now, allows_writes=False)
        for verb, item in self.journal[:position]:
            if verb == "add":
                past.add(item)
            else:
                past.remove(item)
        return past

    def _writable(self) -> CompanyCopy:
        self._kept.clear()
        if not isinstance(self.company, CompanyCopy):
            self.company = CompanyCopy(self._shared)
        return self.company


class View:
    """Tools reach items through this, or through a search that is limited to its user."""

    def __init__(self, run: Run, user: Person, *, at_graph: bool = False) -> None:
        self.run = run
        self.user = user
        self.at_graph = at_graph
        """Whether it is asked at Graph's own host, where Work IQ's limits do not hold."""
        self.directory = run.company.directory

    @property
    def index(self) -> Index:
        """Of what the user may read, so that hidden items do not even sway the ranking."""
        return self.run.index_for(self.user)

    @property
    def manager(self) -> Person | None:
        return self.directory.managers.get(self.user)

    def visible(self, things: Iterable[_Shared]) -> list[_Shared]:
        return [thing for thing in things if self.user.is_among(thing.readers)]

    def item(self, kind: type[Kind], key: str) -> Kind | None:
        item = self.run.company.items.get(key)
        return item if isinstance(item, kind) and self.user.is_among(item.readers) else None

    def items(self, kind: type[Kind], tag: Tag) -> list[Kind]:
        """Oldest first."""
        shelf = self.run.company.shelf(kind, tag)
        if not shelf:
            return []  # not kept, as callers choose the tags and could fill the memory
        return self.run.kept(
            (self.user.id, kind, tag),
            lambda: [i for i in shelf if self.user.is_among(i.readers)],
        )
