"""How a change reaches a meeting or a whole series, and the mail that tells of it."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.mail import MeetingNotice
from workiq_mock.sandbox.company.occurrences import members
from workiq_mock.sandbox.graph.mail_delivery import deliver
from workiq_mock.sandbox.view import Run


def apply(
    run: Run, meeting: Meeting, person: Person, change: Callable[[Meeting], Meeting]
) -> Meeting:
    """A master's change also reaches those of its meetings that are items in `person`'s calendar.

    An occurrence becomes an item, and so an exception to its series.
    """
    if not meeting.recurrence:
        original = (meeting.original_start or meeting.at) if meeting.series else None
        run.note_original(meeting)
        return run.change(change(meeting), original_start=original, modified=run.now)
    changed = change(meeting)
    for member in members(run.company, meeting.id):
        if person.is_among(member.readers):
            run.change(change(member), modified=run.now)
    if is_listed(run, meeting):
        return changed
    return run.change(changed, modified=run.now)


def is_listed(run: Run, meeting: Meeting) -> bool:
    """Whether it is the master of a series whose file lists each meeting."""
    return meeting.recurrence is not None and meeting.id not in run.company.items


def without_reader(meeting: Meeting, person: Person) -> Meeting:
    return replace(meeting, readers=(meeting.readers or frozenset()) - {person.address})


def drop(run: Run, meeting: Meeting, person: Person) -> None:
    """Takes it out of one person's calendar."""
    apply(run, meeting, person, lambda each: without_reader(each, person))


def cancel(run: Run, meeting: Meeting, comment: str = "") -> None:
    """It leaves the organiser's calendar. The attendees keep it, marked, until they delete it."""

    def cancelled(each: Meeting) -> Meeting:
        marked = replace(each, title=f"Canceled: {each.title}", is_cancelled=True)
        return without_reader(marked, each.author)

    changed = apply(run, meeting, meeting.author, cancelled)
    notify(run, changed, meeting.author, meeting.attendees, "meetingCancelled", text=comment)


def invite(run: Run, meeting: Meeting, people: Iterable[Person]) -> None:
    text = "" if meeting.protected else meeting.text  # the mail would not be protected
    notify(run, meeting, meeting.author, people, "meetingRequest", text=text)


def notify(
    run: Run,
    meeting: Meeting,
    sender: Person,
    people: Iterable[Person],
    message_type: str,
    *,
    prefix: str = "",
    text: str = "",
) -> None:
    to = [person for person in people if person != sender]
    event_ids = {person.address: meeting.id for person in (sender, *to)}
    notice = MeetingNotice(
        type=message_type,
        start=meeting.at,
        end=meeting.end,
        location=meeting.location,
        event_ids=event_ids,
    )
    thread = meeting.series or meeting.id
    groups = [[person] for person in to] if meeting.hides_attendees else [to]
    for group in groups:
        deliver(run, sender, group, prefix + meeting.title, text, meeting=notice, thread=thread)
