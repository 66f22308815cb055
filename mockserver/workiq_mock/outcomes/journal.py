"""The net effect of a sandbox's writes, as a person would tell it."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict, replace

from workiq_mock.outcomes.changes import Action, AnyChange, EventChange
from workiq_mock.outcomes.describing import Describer
from workiq_mock.outcomes.steps import Step, steps_of
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.kinds.mail_folders import DELETED, folder_id
from workiq_mock.sandbox.company.kinds.teams import Message
from workiq_mock.sandbox.stage import MadeWrite, Sandbox

_ANSWERS: dict[str, Action] = {
    "accepted": "accepted",
    "tentativelyAccepted": "tentative",
    "declined": "declined",
}


@dataclass(eq=False)
class _Story:
    """All that one user did to one item."""

    user: Person
    first: Item | None
    """The item as they found it. None if they made it."""
    last: Item
    calls: list[IncomingCall] = field(default_factory=list)
    was: dict[str, Any] = field(default_factory=dict)
    """The first value of each field that one of their writes was about."""
    notices: list[Mail] = field(default_factory=list)
    """What Outlook sent about it, which cannot be taken back."""
    is_removed: bool = False
    is_sent: bool = False
    is_of_series: bool = False


def net_changes(sandbox: Sandbox) -> Iterator[tuple[AnyChange, Sequence[IncomingCall]]]:
    """Each change with the calls that made it, in the order of their first."""
    run, writes = sandbox.view.run, sandbox.writes.copy()
    written = {item.key: item for write in writes for _, item in write.journal}
    teller = _Teller(Describer(ChainMap(written, run.company.items)))  # type: ignore[arg-type]
    for write in writes:
        teller.hear(write, list(steps_of(write, run.originals)))
    for story in teller.stories:
        if change := teller.tell(story):
            yield change, story.calls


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
        drafts = self._open.get(mail.key, {})
        calls = [call for draft in drafts.values() for call in draft.calls]
        self._forget(mail.key)
        self.stories.append(_Story(write.user, None, mail, [*calls, write.call], is_sent=True))

    def _hear_side_effect(self, write: MadeWrite, step: Step) -> None:
        if step.after is None:
            self._forget(step.item.key)
        elif story := self._open.get(step.item.key, {}).get(write.user):
            story.last = step.after

    def _hear_step(self, write: MadeWrite, step: Step) -> None:
        stories = self._open.setdefault(step.item.key, {})
        if write.user not in stories:
            stories[write.user] = _Story(write.user, step.before, step.item)
            self.stories.append(stories[write.user])
        story = stories[write.user]
        story.last, story.is_removed = step.item, step.after is None
        story.is_of_series |= step.is_of_series
        story.calls.append(write.call)
        story.notices += write.sent
        if step.before and step.after:
            before = _values(self._describer.describe(step.before, write.user))
            after = _values(self._describer.describe(step.after, write.user))
            for name in before | after:
                if before.get(name) != after.get(name):
                    story.was.setdefault(name, before.get(name))

    def _forget(self, key: str) -> None:
        """What was done to an item no longer counts, unless somebody was told of it."""
        for story in self._open.pop(key, {}).values():
            if not story.notices and not story.is_removed:
                self.stories.remove(story)

    def tell(self, story: _Story) -> AnyChange | None:
        """None if it all came to nothing."""
        change = self._describer.describe_briefly(story.last, story.user)
        if story.is_sent:
            return replace(change, action="sent", folder=None)
        if story.is_removed or _is_gone(story.last, story.user):
            change = replace(change, action="deleted", details={})
            if story.first is None and not story.notices:
                return None
        elif story.first is None:
            is_draft = isinstance(story.last, Mail) and story.last.is_draft
            change = replace(change, action="drafted" if is_draft else "created")
        else:
            change = self._update(story)
            if not change.was and not story.notices:
                return None
        return _with_event_news(change, story) if isinstance(change, EventChange) else change

    def _update(self, story: _Story) -> AnyChange:
        change = self._describer.describe(story.last, story.user)
        now = _values(change)
        was = {name: value for name, value in story.was.items() if value != now.get(name)}
        own = change.__struct_fields__
        details = {name: change.details.get(name) for name in was if name not in own}
        return replace(change, action="updated", details=details, was=was)


def _values(change: AnyChange) -> dict[str, Any]:
    own = asdict(change)
    details: dict[str, Any] = own.pop("details")
    return details | own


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


def _with_event_news(change: EventChange, story: _Story) -> EventChange:
    meeting, user = story.last, story.user
    assert isinstance(meeting, Meeting)
    notified = [person.address for notice in story.notices for person in notice.recipients]
    comments = [notice.text for notice in story.notices if _has_comment(notice)]
    return replace(
        change,
        action=_event_action(change, story, meeting),
        is_series=change.is_series or story.is_of_series,
        notified=list(dict.fromkeys(notified)),
        comment=comments[-1] if comments else "",
        details={name: value for name, value in change.details.items() if name != "responses"},
        was={name: value for name, value in change.was.items() if name != "responses"},
        user=user.address,
    )


def _event_action(change: EventChange, story: _Story, meeting: Meeting) -> Action:
    if meeting.author == story.user:
        if meeting.is_cancelled:
            return "cancelled"
    elif "responses" in story.was or any(map(_is_answer, story.notices)):
        answer = _ANSWERS.get(meeting.response_of(story.user))
        if answer and (answer == "declined" or change.action != "deleted"):
            return answer
    is_forward = change.action == "updated" and any(map(_is_forward, story.notices))
    return "forwarded" if is_forward and change.was.keys() <= _FORWARDING else change.action


_FORWARDING = {"attendees", "roles"}


def _type_of(notice: Mail) -> str:
    return notice.meeting.type if notice.meeting else "none"


def _is_answer(notice: Mail) -> bool:
    return _type_of(notice) not in ("meetingRequest", "meetingCancelled", "none")


def _is_forward(notice: Mail) -> bool:
    return _type_of(notice) == "meetingRequest" and notice.title.startswith("FW: ")


def _has_comment(notice: Mail) -> bool:
    is_cancellation = _type_of(notice) == "meetingCancelled"
    return bool(notice.text) and (is_cancellation or _is_answer(notice) or _is_forward(notice))
