"""Makes entries of a file's TOML values, and notes every one that is wrong."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec.structs import FieldInfo, fields

from workiq_mock.errors import BadInput
from workiq_mock.sandbox.company.entries import Entry
from workiq_mock.sandbox.company.parts import entry_name, suggestion

_PROBLEMS_SHOWN = 10
_NOUNS = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    date: "date",
    list: "list",
    dict: "table",
}


class Validator:
    """Where it notes a problem, what it returns is of no use."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    def raise_problems(self) -> None:
        if self.problems:
            more = len(self.problems) - _PROBLEMS_SHOWN
            lines = self.problems[:_PROBLEMS_SHOWN] + ([f"and {more:,} more"] if more > 0 else [])
            raise BadInput("\n".join(lines))

    def entry(
        self, kind: type[Entry], raw: dict[str, Any], place: str, beside: Iterable[str] = ()
    ) -> Any:
        """`beside` are names that may stand among its fields, and are read elsewhere."""
        known, problems_before = _fields_of(kind), len(self.problems)
        values = {}
        for name, value in raw.items():
            if name in known:
                values[known[name].name] = self.value(known[name].type, value, place, name)
            else:  # a misspelled field must not be ignored in silence
                hint = suggestion(name, [*known, *beside])
                self.problems.append(f"{place}, `{name}`: no such field.{hint}")
        for name, declared in known.items():
            if name not in raw and declared.required:
                self.problems.append(f"{place}, `{name}`: this field is required")
        if len(self.problems) == problems_before:
            try:
                return kind(**values)
            except ValueError as error:
                self.problems.append(f"{place}: {error}")
        return None

    def value(self, hint: Any, raw: Any, place: str, name: str) -> Any:
        """The value of the field `name`, in the entry at `place`."""
        try:
            return self.converted(hint, raw, place, name)
        except ValueError as error:
            self.problems.append(f"{place}, `{name}`: {error}")
            return None

    def converted(self, hint: Any, raw: Any, place: str, name: str) -> Any:
        """Raises ValueError with the reason."""
        if hint is Any:
            return raw
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            value = self.converted(arguments[0], raw, place, name)
            for check in arguments[1:]:
                check(value)
            return value
        if origin in (Union, UnionType):
            choices = [choice for choice in arguments if choice is not NoneType]
            if len(choices) > 1:
                return _of_type(raw, *choices)
            return self.converted(choices[0], raw, place, name)
        if origin is Literal:
            if not any(type(raw) is type(choice) and raw == choice for choice in arguments):
                raise ValueError(f"Input should be {' or '.join(map(repr, arguments))}")
            return raw
        if origin is dict:
            pairs = _of_type(raw, dict).items()
            return {key: self._member(arguments[1], v, place, name, key) for key, v in pairs}
        if origin is list:
            return self._list(arguments[0], raw, place, name)
        if _is_entry(hint):
            return self.entry(hint, _of_type(raw, dict), f"{place}, {name}")
        return _of_type(raw, hint)

    def _member(self, hint: Any, raw: Any, place: str, name: str, key: str) -> Any:
        try:
            return self.converted(hint, raw, place, name)
        except ValueError as error:
            raise ValueError(f"{key!r}: {error}") from None

    def _list(self, hint: Any, raw: Any, place: str, name: str) -> list[Any]:
        if not _is_entry(hint):
            values = [raw] if isinstance(raw, str) else _of_type(raw, list)
            return [self.converted(hint, value, place, name) for value in values]
        if isinstance(raw, dict):
            raise ValueError("Input should be a list of tables. A heading takes [[two brackets]]")
        entries = []
        for number, row in enumerate(_of_type(raw, list), 1):
            if isinstance(row, dict):
                entries.append(self.entry(hint, row, f"{place}, {entry_name(name, number, row)}"))
            else:
                self.problems.append(f"{place}, {name} {number}: Input should be a table")
        return entries


@cache
def _fields_of(kind: type[Entry]) -> dict[str, FieldInfo]:
    """By the names that a file uses."""
    return {declared.encode_name: declared for declared in fields(kind)}


def _is_entry(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Entry)


def _of_type(raw: Any, *types: type) -> Any:
    # Not isinstance, for which `true` is an integer.
    found = date if isinstance(raw, date) else type(raw)
    if found not in types:
        raise ValueError(f"Input should be a valid {' or '.join(_NOUNS[t] for t in types)}")
    return raw.strip() if found is str else raw
