"""What the mails that Outlook sends about a meeting add to its change."""

from collections.abc import Sequence

from msgspec.structs import replace

from workiq_mock.outcomes.changes import Action, EventChange
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.mail import Mail

_ANSWERS: dict[str, Action] = {
    "accepted": "accepted",
    "tentativelyAccepted": "tentative",
    "declined": "declined",
}
_CHANGED_BY_A_FORWARD = {"attendees", "roles"}


def with_meeting_news(
    change: EventChange,
    meeting: Meeting,
    user: Person,
    notices: Sequence[Mail],
    *,
    has_answered: bool,
) -> EventChange:
    """`has_answered` is whether the user's answer differs, which may have been sent to nobody."""
    was = {name: value for name, value in change.was.items() if name != "responses"}
    details = {name: value for name, value in change.details.items() if name != "responses"}
    notified = [person.address for notice in notices for person in notice.recipients]
    comments = [notice.text for notice in notices if notice.text and _takes_comment(notice)]
    action = change.action
    answer = _ANSWERS.get(meeting.response_of(user))
    if meeting.author == user and meeting.is_cancelled:
        action = "cancelled"
    elif answer and (has_answered or any(map(_is_answer, notices))):
        action = answer if action == "updated" or answer == "declined" else action
    elif action == "updated" and any(map(_is_forward, notices)):
        action = "forwarded" if was.keys() <= _CHANGED_BY_A_FORWARD else action
    return replace(
        change,
        action=action,
        notified=list(dict.fromkeys(notified)),
        comment=comments[-1] if comments else "",
        details=details,
        was=was,
    )


def _type_of(notice: Mail) -> str:
    return notice.meeting.type if notice.meeting else "none"


def _is_answer(notice: Mail) -> bool:
    return _type_of(notice) not in ("meetingRequest", "meetingCancelled", "none")


def _is_forward(notice: Mail) -> bool:
    return _type_of(notice) == "meetingRequest" and notice.title.startswith("FW: ")


def _takes_comment(notice: Mail) -> bool:
    """An invitation holds the meeting's own text."""
    return _type_of(notice) == "meetingCancelled" or _is_answer(notice) or _is_forward(notice)
