"""How a subject is declared, and how a question's parts are applied to its items."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from operator import attrgetter
from typing import Any, Generic

from msgspec import Struct

from workiq_mock.sandbox.company.clock import spoken_date, spoken_time
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import WITHHELD, Item, Kind
from workiq_mock.sandbox.conditions import Condition
from workiq_mock.sandbox.questions.period_pieces import midnight
from workiq_mock.sandbox.questions.periods import EARLIEST, LATEST
from workiq_mock.sandbox.questions.question import Party, Question
from workiq_mock.sandbox.search.topic import Window
from workiq_mock.sandbox.view import View

_EXCERPT = 300
SOFT_STATES = ("in channels", "in chats", "remaining", "document", "addressed to you")
"""These narrow the subjects that have them, and are only a manner of speaking for the others."""


class Asking(Struct, frozen=True):
    """A question, with who asks it and where."""

    view: View
    question: Question
    zone: tzinfo
    scope: Condition
    is_scoped: bool = False
    """Whether the call limits the sources."""

    @property
    def user(self) -> Person:
        return self.view.user

    @property
    def now(self) -> datetime:
        return self.view.run.now

    @property
    def others(self) -> list[Person]:
        """The people whom it names, apart from the user."""
        named = (person for party in self.question.parties for person in party.people)
        return [person for person in dict.fromkeys(named) if person != self.user]

    def wants(self, state: str) -> bool:
        return (state, True) in self.question.states

    def places(self, kind: str) -> list[str]:
        """The ids of the places of a kind that it names."""
        return [p.id for where in self.question.wheres for p in where.places if p.kind == kind]

    def time(self, moment: datetime | None) -> str:
        return spoken_time(moment.astimezone(self.zone)) if moment else ""

    def span(self, window: Window) -> str:
        if window[0] == EARLIEST:
            return f"before {self.time(window[1])}"
        if window[1] == LATEST:
            return f"since {self.time(window[0])}"
        start, end = (moment.astimezone(self.zone) for moment in window)
        if (start, end) != (midnight(start), midnight(end)):
            return f"{self.time(start)} to {self.time(end)}"
        days = dict.fromkeys(map(spoken_date, (start, end - timedelta(days=1))))
        return " to ".join(days)


class Subject(Struct, Generic[Kind], frozen=True, kw_only=True):
    noun: str
    plural: str = ""
    """If it does not just add an s."""
    items: Callable[[Asking], Iterable[Kind]]
    """All that the user may see, in the usual order. It may leave out what cannot be meant."""
    columns: Mapping[str, Callable[[Asking, Kind], str]]
    roles: Mapping[str, Callable[[Kind], Iterable[Person | None]] | None] = {}
    """Who has each role. None is for one that `items` sees to."""
    states: Mapping[str, Callable[[Asking, Kind], bool]] = {}
    places: Mapping[str, Callable[[Kind], Iterable[str | None]] | None] = {}
    """The ids of the places of each kind that an item lies in, or None as for `roles`."""
    is_within: Callable[[Asking, Kind], bool] | None = None
    """Whether an item is in the period. None if the subject has no time."""
    assumed: Callable[[Asking], str] = lambda _: ""
    """A limit that `items` keeps to though the question names none, in words."""
    link: Callable[[Kind], str] = attrgetter("web_url")
    is_searched: bool = False
    """Whether its items can be hits."""
    needs_a_person: bool = False
    instead: str = ""
    """The subject that is meant if this one cannot take the question's parts."""

    def counted(self, number: int) -> str:
        noun = self.noun if number == 1 else self.plural or f"{self.noun}s"
        return f"{number or 'no'} {noun}"


class Listing(Struct, frozen=True):
    subject: Subject[Any]
    items: Sequence[Item]
    total: int
    """How many there were before the question's own limit."""
    applied: Sequence[str] = ()
    opening: str = ""
    """A sentence to stand in place of the count."""


class Linked(Item, frozen=True, kw_only=True):
    """A row for something that is no item of the company's, such as a team."""

    url: str = ""
    cells: tuple[str, ...] = ()

    @property
    def web_url(self) -> str:
        return self.url


def cell(number: int) -> Callable[[Asking, Linked], str]:
    return lambda asking, row: row.cells[number]


def at_its_time(asking: Asking, item: Item) -> bool:
    return not asking.question.period or asking.question.period.holds(item.at)


def title(asking: Asking, item: Item) -> str:
    return item.title


def time(asking: Asking, item: Item) -> str:
    return asking.time(item.at)


def author(asking: Asking, item: Item) -> str:
    return item.author.name if item.author else ""


def excerpt(asking: Asking, item: Item) -> str:
    if item.protected:
        return WITHHELD
    text = " ".join(item.text[: _EXCERPT * 2].split())
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rpartition(" ")[0] + " \u2026"


def is_idle(party: Party, user: Person) -> bool:
    """Whether it only says who asks, as in "my inbox" or "Did I get"."""
    return party.people == (user,) and party.role in ("own", "to") and party.is_wanted
