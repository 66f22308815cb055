"""The two ways through a JSON value: reading all that is in it, and making a changed copy."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from workiq_contract.json_text import embedded_json

JsonPath = tuple[str | int, ...]
"""The keys and list indexes that lead to a value."""

_CONTAINERS = frozenset({dict, list, tuple})


def walk(value: Any, *, into_text: bool = False) -> Iterator[tuple[JsonPath, Any]]:
    """Each value after its path, in the order written. An object comes before its members.

    With `into_text`, a string that spells an object or a list counts as what it spells.
    """
    # A stack, since JSON in strings can nest deeper than Python can recurse.
    stack: list[tuple[JsonPath, Any]] = [((), value)]
    while stack:
        path, value = stack.pop()
        if into_text and type(value) is str and value[:1] in "{[":
            value = embedded_json(value) or value
        yield path, value
        if type(value) is dict:
            stack += [((*path, key), member) for key, member in reversed(value.items())]
        elif type(value) in (list, tuple):
            stack += [((*path, index), value[index]) for index in reversed(range(len(value)))]


def leaves(value: Any) -> list[tuple[JsonPath, Any]]:
    """The part of a walk `into_text` that holds nothing further: scalars and empty containers."""
    return [
        (path, found)
        for path, found in walk(value, into_text=True)
        if type(found) not in _CONTAINERS or not found
    ]


def values_by_field(value: dict[str, Any] | list[Any]) -> dict[str, list[Any]]:
    """Every key at any depth, with the scalars whose `field_name` it is.

    It reads what a walk `into_text` does, several times as fast, since it builds no paths.
    """
    found: dict[Any, list[Any]] = defaultdict(list)
    unread: list[tuple[list[Any], Any]] = [([], value)]
    for scalars, container in unread:  # which grows, so that this goes level by level
        is_object = type(container) is dict
        for key, member in container.items() if is_object else enumerate(container):
            if is_object:
                scalars = found[key]
            if type(member) is str and member[:1] in "{[":
                member = embedded_json(member) or member
            if type(member) in _CONTAINERS:
                unread.append((scalars, member))
            else:
                scalars.append(member)
    return found


def rewrite(value: Any, change: Callable[[JsonPath, Any], Any], path: JsonPath = ()) -> Any:
    """A copy in which each value is what `change` makes of it and its path.

    An object or a list reaches `change` after its members, and with them already changed.
    """
    if isinstance(value, dict):
        value = {key: rewrite(member, change, (*path, key)) for key, member in value.items()}
    elif isinstance(value, list):
        value = [rewrite(item, change, (*path, index)) for index, item in enumerate(value)]
    return change(path, value)


def as_list(value: Any) -> list[Any]:
    """For a field that holds one value or a list of them. Null holds none."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def field_name(path: JsonPath) -> str:
    """The last key in a path, which the items of a list share. Empty if it has none."""
    for step in reversed(path):
        if isinstance(step, str):
            return step
    return ""
