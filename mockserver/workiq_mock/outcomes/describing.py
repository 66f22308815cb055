"""A sandbox item in the terms of a change."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, fields, replace

from workiq_contract.citations import Label
from workiq_mock.outcomes.changes import (
    AnyChange,
    EventChange,
    FileChange,
    MailChange,
    OtherChange,
    PostChange,
    TaskChange,
)
from workiq_mock.sandbox.company.directory import Drive, Mailbox, Person, Team
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Marks, Meeting
from workiq_mock.sandbox.company.kinds.contacts import Contact
from workiq_mock.sandbox.company.kinds.files import DriveItem, Folder
from workiq_mock.sandbox.company.kinds.lists import SiteList
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.kinds.plans import Task
from workiq_mock.sandbox.company.kinds.teams import Message, Thread

_BOOKKEEPING = frozenset(
    "id at author readers revision details_revision created modified changed_at edited_at editor "
    "last_number unmodelled".split()
)
"""Fields that a write changes by the way. Any other field of any item shows in `details`."""

_TOLD_OTHERWISE: dict[type[Item], str] = {
    Mail: "title text to cc bcc attachments folder folder_id is_read is_draft flag categories "
    "importance mailbox conversation earlier company style weight meeting",
    Meeting: "title text end attendees location marks answered is_cancelled series original_start",
    Message: "title text thread reply_to deleted_at",
    DriveItem: "title text drive path number placed_in guests links held padded_to first_name",
    Task: "title text plan_id bucket_id assignments due percent completed_at completed_by",
    Thread: "title topic is_private folder_id",
    SiteList: "title name",
    Contact: "title details",
    Item: "title",
}
"""Fields that the kind's own change holds, or that follow from those."""


MARKUP = frozenset({"html", "written_body"})
"""Details that say again what `text` says."""


class Describer:
    """`find` gives the items that others name by their key, such as a task's plan."""

    def __init__(self, find: Callable[[str], Item | None]) -> None:
        self._find = find

    def describe(self, item: Item, user: Person, *, briefly: bool = False) -> AnyChange:
        """A brief description has only the details that somebody has set."""
        change, details = self._own_fields(item, user), {}
        for name, value, usual in _details(item, user):
            if briefly and (value in (usual, "", [], None) or name in MARKUP):
                continue
            if name.endswith("_id") or name == "calendar":  # an id depends on the order of calls
                details[name.removesuffix("_id")] = value and self._title_of(value)
            elif name in change.__struct_fields__:
                details[f"{name}_property"] = _plain(value)
            else:
                details[name] = _plain(value)
        return replace(change, user=user.address, details=details)

    def _own_fields(self, item: Item, user: Person) -> AnyChange:
        match item:
            case Mail():
                return _mail(item)
            case Meeting():
                return _event(item)
            case Message():
                return self._post(item, user)
            case DriveItem():
                return _file(item)
            case Task():
                return self._task(item)
        return OtherChange(what=_kind_of(item), name=item.title)

    def _post(self, post: Message, user: Person) -> PostChange:
        thread = post.thread
        answered = self._find(f"{thread.key}/{post.reply_to}")
        return PostChange(
            team=thread.team.name if thread.team else None,
            chat=(thread.topic if thread.team else None) or thread.title,
            to=[] if thread.team else sorted(set(thread.readers or ()) - {user.address}),
            text=post.text,
            in_reply_to=answered.text if answered else None,
        )

    def _task(self, task: Task) -> TaskChange:
        return TaskChange(
            title=task.title,
            plan=self._title_of(task.plan_id),
            bucket=task.bucket_id and self._title_of(task.bucket_id),
            assigned=[each.person.address for each in task.assignments],
            due=task.due,
            percent=task.percent,
            text=task.text,
        )

    def _title_of(self, key: str) -> str:
        item = self._find(key)
        return item.title if item else ""


def _plain(value: Any) -> Any:
    match value:
        case Person():
            return value.address
        case Mailbox():
            return value.owner.address
        case Drive() | Team():
            return value.name
        case Label():
            return value.display_name
        case date():
            return value.isoformat()
        case Struct():
            return _plain(asdict(value))
        case tuple() if hasattr(value, "_asdict"):
            members = value._asdict().items()
            return {name: _plain(member) for name, member in members if name not in _BOOKKEEPING}
        case Mapping():
            return {key: _plain(member) for key, member in value.items()}
        case frozenset():
            return sorted(value)
        case list() | tuple():
            return [_plain(member) for member in value]
    return value


def _mail(mail: Mail) -> MailChange:
    return MailChange(
        subject=mail.title,
        sender=mail.author.address,
        to=[person.address for person in mail.to],
        cc=[person.address for person in mail.cc],
        bcc=[person.address for person in mail.bcc],
        text=mail.text,
        attachments=[attachment.title for attachment in mail.attachments],
        folder=mail.folder,
        is_read=mail.is_read,
        is_flagged=mail.flag == "flagged",
        categories=list(mail.categories),
        importance=mail.importance,
    )


def _event(meeting: Meeting) -> EventChange:
    return EventChange(
        subject=meeting.title.removeprefix("Canceled: ") if meeting.is_cancelled else meeting.title,
        start=meeting.at,
        end=meeting.end,
        attendees=[person.address for person in meeting.attendees],
        location=meeting.location,
        text=meeting.text,
        is_series=meeting.recurrence is not None,
    )


def _file(item: DriveItem) -> FileChange:
    return FileChange(
        name=item.title,
        drive=item.drive.name,
        folder=item.parent_path,
        is_folder=isinstance(item, Folder),
        shared_with=sorted(item.guests),
        links=[f"{link.type} {link.scope}" for link in item.links],
    )


def _kind_of(item: Item) -> str:
    if isinstance(item, Thread):
        return "channel" if item.team else "chat"
    return re.sub("(?<=.)(?=[A-Z])", " ", type(item).__name__).lower()


def _details(item: Item, user: Person) -> Iterator[tuple[str, Any, Any]]:
    """The name, the value and the usual value of all that has no field in the item's change."""
    told = next(names for kind, names in _TOLD_OTHERWISE.items() if isinstance(item, kind))
    yield from _fields_of(item, _BOOKKEEPING.union(told.split()))
    yield from ((name, value, None) for name, value in item.unmodelled.items())
    match item:
        case Mail():
            yield "is_done", item.flag == "complete", False
        case Meeting():
            yield from _fields_of(item.marks.get(user.address, Marks()), frozenset())
        case Thread():
            yield "members", item.readers, item.team and item.team.readers
        case Contact():
            yield from ((name, value, None) for name, value in item.details.items())


def _fields_of(struct: Struct, left_out: frozenset[str]) -> Iterator[tuple[str, Any, Any]]:
    for field in fields(struct):
        if field.name not in left_out:
            usual = field.default_factory() if callable(field.default_factory) else field.default
            yield field.name, getattr(struct, field.name), usual
