"""Spreads a command's groups of options into one signature for typer, and gathers them again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from inspect import Parameter
from itertools import pairwise
from typing import Any, NamedTuple, get_type_hints

import typer
from msgspec import Struct

from workiq_mock.errors import BadInput
from workiq_mock.options import Flag, flags_of

Owner = Callable[..., Any]
"""A command or a group."""


class Declared(NamedTuple):
    flag: Flag
    repeats: bool
    panel: str

    def read(self, written: Any) -> object:
        """The value of what the parser found for it. Raises ValueError with the reason."""
        if self.flag.metavar is None:
            return True
        return list(map(self.flag.read, written)) if self.repeats else self.flag.read(written)


def groups_in(owner: Owner) -> dict[str, type[Struct]]:
    hints = get_type_hints(owner).items()
    return {name: h for name, h in hints if isinstance(h, type) and issubclass(h, Struct)}


def spread(owner: Owner) -> dict[str, Declared]:
    """Every flag, by its field's name. Where two fields share a name, the outer flag sets both."""
    title = getattr(owner, "title", "Options")
    declared = {
        name: Declared(flag, repeats, title if flag.names else "Arguments")
        for name, flag, repeats in flags_of(owner)
    }
    for group in groups_in(owner).values():
        for name, inner in spread(group).items():
            declared.setdefault(name, inner)
    return declared


def panels_of(owner: Owner) -> dict[str, list[Flag]]:
    panels: dict[str, list[Flag]] = {"Arguments": [], "Options": []}
    for flag, _, panel in spread(owner).values():
        panels.setdefault(panel, []).append(flag)
    return {title: flags for title, flags in panels.items() if flags}


def gather(owner: Owner, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments for `owner`. What was not given keeps its default."""
    own = {name: given[name] for name in get_type_hints(owner) if name in given}
    return own | {name: group(**gather(group, given)) for name, group in groups_in(owner).items()}


def check_given(
    declared: Mapping[str, Declared], given: Iterable[str], words: Sequence[str]
) -> None:
    """The checks of a command line that typer lacks."""
    every_flag = {spelling for each in declared.values() for spelling in each.flag.names}
    before_a_flag = {word for word, following in pairwise(words) if following in every_flag}
    chosen: dict[str, str] = {}
    for name in given:
        flag = declared[name].flag
        if flag.metavar and before_a_flag.intersection(flag.names):
            raise BadInput(f"{flag.names[-1]} needs a value.")  # it took the next flag for one
        if flag.one_of:
            if flag.one_of in chosen:
                raise BadInput(f"{flag.names[-1]} is not allowed with {chosen[flag.one_of]}.")
            chosen[flag.one_of] = flag.names[-1]


def typer_parameter(name: str, declared: Declared) -> Parameter:
    flag, repeats, panel = declared

    def complete(incomplete: str) -> list[str]:
        values = flag.suggest() if flag.suggest else flag.choices
        return [value for value in values if value.startswith(incomplete)]

    shown: dict[str, Any] = {"help": flag.explanation, "show_default": False}
    if flag.metavar is None:
        kind: Any = bool
        info = typer.Option(False, *flag.names, rich_help_panel=panel, **shown)
    else:
        kind = list[str] if repeats else str
        shown |= {"metavar": flag.metavar, "autocompletion": complete}
        if flag.names:
            info = typer.Option(None, *flag.names, rich_help_panel=panel, **shown)
        else:
            info = typer.Argument(None if flag.metavar.startswith("[") else ..., **shown)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=info, annotation=kind)
