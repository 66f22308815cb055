"""The values that a text can name, and when two of them are the same."""

import math
from datetime import date
from typing import NamedTuple

from msgspec import Struct


class Day(Struct, frozen=True):
    """Any part may be left unsaid, as in "2 December", "May 2027" or "Friday"."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    @classmethod
    def of(cls, day: date) -> "Day":
        return cls(day.year, day.month, day.day, day.weekday())


class Clock(Struct, frozen=True):
    minutes: int
    """Since midnight."""
    offsets: frozenset[float] = frozenset()
    """The hours from UTC that its zone has in the course of a year. Empty if it names none."""


class Unit(NamedTuple):
    dimension: str
    size: float = 1


class Quantity(Struct, frozen=True):
    number: float
    unit: Unit | None = None


class Person(Struct, frozen=True):
    name: str


class Word(Struct, frozen=True):
    stem: str


Value = Day | Clock | Quantity | Person | Word


class Reading(NamedTuple):
    """What stands at a place in a text. 02/12/2026 and 8.40 can each be two values."""

    end: int
    values: tuple[Value, ...]


def satisfies(said: Value, wanted: Value) -> bool:
    """A year, a zone or a unit may be left out, but not be another."""
    match said, wanted:
        case Day(), Day(month=None):
            return said.weekday == wanted.weekday
        case Day(), Day():
            same_year = None in (said.year, wanted.year) or said.year == wanted.year
            return same_year and said.month == wanted.month and wanted.day in (None, said.day)
        case Clock(), Clock():
            other_zone = said.offsets and wanted.offsets and said.offsets.isdisjoint(wanted.offsets)
            return said.minutes == wanted.minutes and not other_zone
        case Quantity(unit=Unit() as one), Quantity(unit=Unit() as other):
            sizes = said.number * one.size, wanted.number * other.size
            return one.dimension == other.dimension and math.isclose(*sizes)
        case Quantity(), Quantity():
            return math.isclose(said.number, wanted.number)
    return said == wanted


def kind_of(value: Value) -> str:
    """Values of one kind could answer the same question."""
    if isinstance(value, Quantity) and value.unit:
        return value.unit.dimension
    return type(value).__name__
