"""The lists of entries that make a company, and how one entry refers to another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import asdict

from workiq_mock.errors import BadInput
from workiq_mock.sandbox.company.entries import Entry

_Value = TypeVar("_Value")
_Row = TypeVar("_Row", bound=Entry)


class Part(NamedTuple):
    """The entries of one file, or of the generated background."""

    path: str
    tables: Mapping[str, Sequence[Entry]]
    """By their names in a file, such as `mail`."""
    name: str | None = None
    domain: str | None = None


class BadField(Exception):
    """A field that is well formed but does not fit the rest of the company."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.message = f"`{field}`: {reason}"

    def __str__(self) -> str:
        return self.message


def add_each(parts: Sequence[Part], table: str, add: Callable[[Any], None]) -> None:
    """Gives `add` each entry of a table. A BadField becomes a BadInput that names the entry."""
    for part in parts:
        try:
            add_rows(table, part.tables.get(table, ()), add)
        except BadField as error:
            raise BadInput(f"{part.path}, {error}") from None


def add_rows(table: str, rows: Sequence[_Row], add: Callable[[_Row], object]) -> None:
    """Gives `add` each row, of a file or of an entry, and names the row in a BadField."""
    for number, row in enumerate(rows, 1):
        try:
            add(row)
        except BadField as error:
            error.message = f"{entry_name(table, number, asdict(row))}, {error}"
            raise


def look_up(known: Mapping[str, _Value], name: str, field: str, noun: str) -> _Value:
    if name.casefold() in known:
        return known[name.casefold()]
    raise BadField(field, f"there is no {noun} {name!r}.{suggestion(name, known)}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append, if a known name is close."""
    close = get_close_matches(name.casefold(), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def add_once(known: dict[str, _Value], key: str, value: _Value, field: str = "key") -> None:
    if known.setdefault(key.casefold(), value) is not value:
        raise BadField(field, f"{key!r} is taken. Give this entry a `{field}` of its own.")


def entry_name(table: str, number: int, fields: Mapping[str, Any]) -> str:
    title = next(filter(None, map(fields.get, ("subject", "name", "title", "topic", "id"))), None)
    return f"{table} {number}" + (f" ({title!r})" if title else "")
