"""The types of change, and how a test compares and shows them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, Self, TypeVar, overload

import msgspec
from msgspec import Struct
from msgspec.structs import fields, replace

from workiq_contract import JsonObject
from workiq_mock.stable_text import stable_text

Action = Literal[
    "created",
    "updated",
    "deleted",
    "sent",
    "drafted",
    "cancelled",
    "accepted",
    "tentative",
    "declined",
    "forwarded",
]


class Change(Struct, frozen=True, kw_only=True, tag_field="kind", dict=True):
    """What became of one thing. Its fields describe it as it ended up, and people are addresses."""

    action: Action = "created"
    user: str | None = None
    """Who did it, if that is known."""
    path: str | None = None
    """Where the write was sent. Only a change that was read from a call's arguments has one."""
    details: dict[str, Any] = {}
    """Whatever else was set or changed, and has no field of its own."""
    was: dict[str, Any] = {}
    """The earlier value of each field or detail that changed."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def stored(self) -> Self:
        """With its calls' stored forms in place of what the agent sent, so nothing is private."""
        stored: Self = vars(self).get("stored", self)
        return stored

    def stored_as(self, stored: "Change") -> Self:
        copy = replace(self)
        vars(copy)["stored"] = stored  # not a field, which would be compared and encoded
        return copy

    def as_json(self) -> JsonObject:
        """The stored form, with its `kind` and every field."""
        whole: JsonObject = msgspec.json.decode(msgspec.json.encode(self.stored))
        return whole

    def summary(self) -> JsonObject:
        """The stored form, without the fields that have their usual value and always had."""
        stored, whole = self.stored, self.as_json()
        usual = type(self)()
        told = [
            field.name
            for field in fields(self)
            if field.name in stored.was or getattr(stored, field.name) != getattr(usual, field.name)
        ]
        names = ["kind", "action", *sorted(told, key=["details", "was"].count)]
        return {name: whole[name] for name in names}

    def __repr__(self) -> str:
        return stable_text(self.summary())


class MailChange(Change, frozen=True, kw_only=True, tag="mail"):
    """A mail that was sent, drafted, updated, deleted, or created as a copy."""

    subject: str = ""
    sender: str | None = None
    to: list[str] = []
    cc: list[str] = []
    bcc: list[str] = []
    text: str = ""
    """Without markup, and without the mail that a reply quotes."""
    attachments: list[str] = []
    folder: str | None = None
    """None for a mail that was sent."""
    is_read: bool = True
    is_flagged: bool = False
    categories: list[str] = []
    importance: str = "normal"


class EventChange(Change, frozen=True, kw_only=True, tag="event"):
    """An event that was created, updated, cancelled, answered, forwarded or deleted."""

    subject: str = ""
    start: datetime | None = None
    end: datetime | None = None
    attendees: list[str] = []
    location: str = ""
    text: str = ""
    is_series: bool = False
    """Whether the change is to a whole series."""
    notified: list[str] = []
    """Who got an invitation, an update, a cancellation or an answer."""
    comment: str = ""
    """What went with an answer, a cancellation or a forward."""


class PostChange(Change, frozen=True, kw_only=True, tag="post"):
    """A message in a chat or a channel."""

    team: str | None = None
    chat: str = ""
    """The channel's name, or the chat's topic, or else its members' names."""
    to: list[str] = []
    """A chat's other members."""
    text: str = ""
    in_reply_to: str | None = None
    """The text of the post that it answers."""


class FileChange(Change, frozen=True, kw_only=True, tag="file"):
    """A file or a folder. What a folder holds goes with it, and is not listed."""

    name: str = ""
    drive: str = ""
    """The site's name, or `OneDrive`."""
    folder: str = ""
    """The path to where it lies, from the drive's root."""
    is_folder: bool = False
    shared_with: list[str] = []
    links: list[str] = []
    """The type and scope of each sharing link, such as `view anonymous`."""


class TaskChange(Change, frozen=True, kw_only=True, tag="task"):
    """A Planner task."""

    title: str = ""
    plan: str = ""
    bucket: str | None = None
    assigned: list[str] = []
    due: datetime | None = None
    percent: int = 0
    text: str = ""


class OtherChange(Change, frozen=True, kw_only=True, tag="other"):
    """Anything that has no type of its own."""

    what: str = ""
    """Such as `contact`, `chat`, `mail folder` or `list item`."""
    name: str = ""


AnyChange = MailChange | EventChange | PostChange | FileChange | TaskChange | OtherChange

_Held = TypeVar("_Held", bound=Change, covariant=True)
_Wanted = TypeVar("_Wanted", bound=Change)


class Changes(Sequence[_Held]):
    """In the order of making. A snapshot has them sorted, since parallel calls arrive in any."""

    def __init__(self, changes: Iterable[_Held]) -> None:
        self._changes = list(changes)

    def of(self, kind: type[_Wanted], action: Action | None = None) -> "Changes[_Wanted]":
        """`changes.of(EventChange, "declined")`."""
        return Changes(
            change
            for change in self._changes
            if isinstance(change, kind) and action in (None, change.action)
        )

    def as_json(self) -> list[JsonObject]:
        return [change.as_json() for change in self._changes]

    @overload
    def __getitem__(self, index: int) -> _Held: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_Held]: ...
    def __getitem__(self, index: int | slice) -> _Held | Sequence[_Held]:
        return self._changes[index]

    def __len__(self) -> int:
        return len(self._changes)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Changes | list):
            return self._changes == list(other)
        return NotImplemented  # a snapshot then does the comparing

    def __repr__(self) -> str:
        return stable_text([change.summary() for change in sorted(self._changes, key=repr)])
