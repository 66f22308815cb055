"""The net effect of a sandbox's writes, as a person would tell it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict, replace

from workiq_mock.outcomes.changes import AnyChange, EventChange
from workiq_mock.outcomes.describing import MARKUP, Describer
from workiq_mock.outcomes.meetings import with_meeting_news
from workiq_mock.outcomes.steps import Step, steps_of
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.kinds.mail_folders import DELETED, folder_id
from workiq_mock.sandbox.company.kinds.teams import Message
from workiq_mock.sandbox.stage import MadeWrite, Sandbox

_EMPTY: tuple[Any, ...] = (None, [], {})


@dataclass(eq=False)
class _Story:
    """All that one user did to one item."""

    call: IncomingCall
    """The first."""
    user: Person
    first: Item | None
    """The item as they found it. None if they made it."""
    last: Item
    was: dict[str, Any] = field(default_factory=dict)
    """The first value of each field that one of their writes was about."""
    notices: list[Mail] = field(default_factory=list)
    """What Outlook sent about it, which cannot be taken back."""
    is_removed: bool = False
    is_sent: bool = False
    is_of_series: bool = False


def net_changes(sandbox: Sandbox) -> Iterator[tuple[IncomingCall, AnyChange]]:
    """Each change after the call that began it. A mail begins when it is sent."""
    run, writes = sandbox.view.run, sandbox.writes.copy()
    written = {item.key: item for write in writes for _, item in write.journal}
    teller = _Teller(Describer(lambda key: written.get(key) or run.company.items.get(key)))
    for write in writes:
        teller.hear(write, list(steps_of(write, run.originals)))
    for story in teller.stories:
        if change := teller.tell(story):
            yield story.call, change


class _Teller:
    def __init__(self, describer: Describer) -> None:
        self.stories: list[_Story] = []
        self._describer = describer
        self._open: dict[str, dict[Person, _Story]] = {}
        """By the item's key."""

    def hear(self, write: MadeWrite, steps: Sequence[Step]) -> None:
        is_about_meeting = any(isinstance(step.item, Meeting) for step in steps)
        for mail in () if is_about_meeting else write.sent:
            self._hear_sending(write, mail)
        for step in steps:
            if step.before and step.after and step.before.key in self._open:
                self._open[step.after.key] = self._open.pop(step.before.key)
            if step.is_side_effect:
                self._hear_side_effect(write, step)
            else:
                self._hear_step(write, step)

    def _hear_sending(self, write: MadeWrite, mail: Mail) -> None:
        for draft in self._open.pop(mail.key, {}).values():
            self.stories.remove(draft)
        self.stories.append(_Story(write.call, write.user, None, mail, is_sent=True))

    def _hear_side_effect(self, write: MadeWrite, step: Step) -> None:
        """It begins no story, but it can end one, as when a mail goes with its new folder."""
        stories = self._open.get(step.item.key, {})
        if step.after and write.user in stories:
            stories[write.user].last = step.after
        elif stories and step.after is None and not isinstance(step.item, Meeting):
            self._hear_step(write, step)

    def _hear_step(self, write: MadeWrite, step: Step) -> None:
        stories = self._open.setdefault(step.item.key, {})
        if write.user not in stories:
            stories[write.user] = _Story(write.call, write.user, step.before, step.item)
            self.stories.append(stories[write.user])
        story = stories[write.user]
        story.last, story.is_removed = step.item, step.after is None
        story.is_of_series |= step.is_of_series
        story.notices += write.sent
        if step.before and step.after:
            before = _values(self._describer.describe(step.before, write.user))
            after = _values(self._describer.describe(step.after, write.user))
            for name in before | after:
                if _differ(before.get(name), after.get(name)):
                    story.was.setdefault(name, before.get(name))

    def tell(self, story: _Story) -> AnyChange | None:
        """None if it all came to nothing."""
        change = self._describer.describe(story.last, story.user, briefly=True)
        if story.is_sent:
            return replace(change, action="sent", folder=None)
        was_gone = story.first is not None and _is_gone(story.first, story.user)
        if story.is_removed or (_is_gone(story.last, story.user) and not was_gone):
            change = replace(change, action="deleted", details={})
            if story.first is None and not story.notices:
                return None
        elif story.first is None:
            is_draft = isinstance(story.last, Mail) and story.last.is_draft
            change = replace(change, action="drafted" if is_draft else "created")
        else:
            change = self._update(story)
            is_restored = was_gone and not _is_gone(story.last, story.user)
            if not (change.was or story.notices or is_restored):
                return None
        if isinstance(change, EventChange) and isinstance(story.last, Meeting):
            change = replace(change, is_series=change.is_series or story.is_of_series)
            has_answered = "responses" in story.was
            return with_meeting_news(
                change, story.last, story.user, story.notices, has_answered=has_answered
            )
        return change

    def _update(self, story: _Story) -> AnyChange:
        change = self._describer.describe(story.last, story.user)
        now = _values(change)
        was = {name: value for name, value in story.was.items() if _differ(value, now.get(name))}
        if "text" in was:
            was = {name: value for name, value in was.items() if name not in MARKUP}
        own = change.__struct_fields__
        details = {name: change.details.get(name) for name in was if name not in own}
        return replace(change, action="updated", details=details, was=was)


def _values(change: AnyChange) -> dict[str, Any]:
    own = asdict(change)
    details: dict[str, Any] = own.pop("details")
    return details | own


def _differ(one: Any, other: Any) -> bool:
    return one != other and not (one in _EMPTY and other in _EMPTY)


def _is_gone(item: Item, user: Person) -> bool:
    """Whether it is deleted in its user's eyes, though the sandbox still holds it."""
    match item:
        case Mail():
            return item.folder_id == folder_id(item.mailbox, DELETED)
        case Meeting():
            return not user.is_among(item.readers)
        case Message():
            return item.deleted_at is not None
    return False
