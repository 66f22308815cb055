"""The changes that a task asks for, and how those that were made differ from them."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import asdict, fields

from workiq_contract.json_walk import as_list
from workiq_harness.grading.catalog import folded
from workiq_harness.grading.failures import Failure, quoted
from workiq_harness.grading.language.statements import Statement, wordings
from workiq_harness.grading.scene import Scene
from workiq_mock.outcomes.changes import Action, AnyChange, Change
from workiq_mock.sandbox.company.clock import iso, moment_of
from workiq_mock.sandbox.company.entries import Names, When
from workiq_mock.sandbox.company.parts import BadField, look_up, suggestion
from workiq_mock.sandbox.company.validation import Validator

_TYPES = {kind().kind: kind for kind in get_args(AnyChange)}
_ACTIONS = {action: action for action in get_args(Action)}
_NAMING = ("subject", "title", "location", "in_reply_to")
"""They name a thing and claim nothing: "Cancelled: Review" is still about the review."""
_PROSE = (*_NAMING, "text", "comment")
_PEOPLE = ("to", "cc", "bcc", "attendees", "notified", "shared_with", "assigned")
_TIMES = ("start", "end", "due")
_NOT_FOR_TASKS = ("path", "was", "details")
_EMPTY_UNLESS_NAMED = ("cc", "bcc")
"""An extra reader of a mail that was asked for is a change that was not."""


class ExpectedChange(Struct, frozen=True):
    kind: str
    fields: dict[str, Any]
    """With people as their addresses. A time that is a date stands for all of that day."""
    optional: bool = False

    def __str__(self) -> str:
        return _described(self.kind, self.fields)


def read_expected(raw: dict[str, Any], scene: Scene) -> ExpectedChange:
    """Raises BadField."""
    given = dict(raw)
    for name in ("kind", "action"):
        if name not in given:
            raise BadField(name, "this field is required")
    kind = look_up(_TYPES, _checked(str, given.pop("kind"), "kind"), "kind", "kind of change")
    optional = _checked(bool, given.pop("optional", False), "optional")
    usual = {field.name: getattr(kind(), field.name) for field in fields(kind)}
    known = usual.keys() - _NOT_FOR_TASKS
    if unknown := given.keys() - known:
        raise BadField(min(unknown), f"no such field.{suggestion(min(unknown), sorted(known))}")
    values = {name: _read_value(name, given[name], usual[name], scene) for name in given}
    return ExpectedChange(kind().kind, values, optional)


def _read_value(name: str, raw: Any, usual: Any, scene: Scene) -> Any:
    if name == "action":
        actions = wordings(_checked(str, raw, name))
        return " | ".join(look_up(_ACTIONS, action, name, "action") for action in actions)
    if name in _PEOPLE:
        accounts = scene.view.directory.accounts
        return [
            who.casefold() if "@" in who else look_up(accounts, who, name, "person").address
            for who in _checked(Names, raw, name)
        ]
    if name in _TIMES:
        moment = moment_of(_checked(When, raw, name), scene.run.now.date())
        return moment if ":" in str(raw) else moment.date()
    if name in _PROSE:
        scene.check_wordings(_checked(Names, raw, name), name)
    if name in _PROSE or isinstance(usual, list):
        return _checked(Names, raw, name)
    return _checked(str if usual is None else type(usual), raw, name)


def _checked(hint: Any, raw: Any, name: str) -> Any:
    try:
        return Validator().converted(hint, raw, "", name)
    except ValueError as error:
        raise BadField(name, str(error)) from None


def change_failures(expected: Sequence[ExpectedChange], scene: Scene) -> Iterator[Failure]:
    made = list(scene.run.changes)
    differences = [[_differences(one, change, scene) for change in made] for one in expected]
    required_first = sorted(range(len(expected)), key=lambda index: expected[index].optional)
    explained: dict[int, int] = {}

    def assign(index: int, tried: set[int]) -> bool:
        """A change that fits two expectations goes to the one that nothing else fits."""
        for number, differing in enumerate(differences[index]):
            if not differing and number not in tried:
                tried.add(number)
                if number not in explained or assign(explained[number], tried):
                    explained[number] = index
                    return True
        return False

    missing = [i for i in required_first if not assign(i, set()) and not expected[i].optional]
    for index in missing:
        near = [
            number
            for number, differing in enumerate(differences[index])
            if number not in explained and not {"kind", "action"}.intersection(differing)
        ]
        if near:
            number = min(near, key=lambda number: len(differences[index][number]))
            explained[number] = index
            yield _wrong_change(expected[index], made[number], differences[index][number])
        else:
            yield Failure("missing_change", f"This was not done: {expected[index]}.")
    for number, change in enumerate(made):
        if number not in explained:
            told = change.summary()
            described = _described(told.pop("kind"), told)
            yield Failure("unexpected_change", f"Nobody asked for this: {described}.")


def _differences(expected: ExpectedChange, change: Change, scene: Scene) -> list[str]:
    """The names of the fields that are not as expected."""
    if change.kind != expected.kind:
        return ["kind"]
    actual, wanted = asdict(change), expected.fields
    differing = [name for name in wanted if not _agrees(name, actual[name], wanted[name], scene)]
    unasked = list(change.was) if change.action == "updated" else []
    if change.action in ("sent", "drafted"):
        unasked = [name for name in _EMPTY_UNLESS_NAMED if actual.get(name)]
    return differing + [name for name in unasked if name not in wanted]


def _agrees(name: str, actual: Any, wanted: Any, scene: Scene) -> bool:
    if name in _PROSE:
        statement = Statement(actual or "", "", scene.reader)
        if name in _NAMING:
            return all(map(statement.mentions, wanted))
        return not any(statement.why_not_stated(fact, wanted) for fact in wanted)
    if isinstance(wanted, list):
        # A client may or may not list the user among a meeting's attendees.
        ignored = {scene.view.user.address} if name == "attendees" else set()
        return set(map(folded, actual)) - ignored == set(map(folded, wanted)) - ignored
    if isinstance(wanted, str):
        return folded(actual or "") in map(folded, wordings(wanted))
    if type(wanted) is date:
        return bool(actual and actual.date() == wanted)
    return bool(actual == wanted)


def _wrong_change(expected: ExpectedChange, change: Change, names: Sequence[str]) -> Failure:
    actual = change.details | asdict(change)
    faults = [
        f"`{name}` is {_shown(actual.get(name))}, "
        + (f"not {_shown(expected.fields[name])}" if name in expected.fields else "unasked")
        for name in names
    ]
    return Failure("wrong_change", f"In the {change.kind} {change.action}, {'; '.join(faults)}.")


def _described(kind: str, values: dict[str, Any]) -> str:
    details = [f"{name} {_shown(value)}" for name, value in values.items() if name != "action"]
    return ", ".join([f"{kind} {values['action']}", *details])


def _shown(value: Any) -> str:
    if isinstance(value, date):
        return iso(value) if isinstance(value, datetime) else value.isoformat()
    return " and ".join(quoted(each) for each in as_list(value)) or "empty"
