"""Paths that read events."""

from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from workiq_contract import JsonObject, observed
from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.clock import iso, parse_time
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.occurrences import (
    day_in_series,
    meeting_with_id,
    meetings_between,
    members,
)
from workiq_mock.sandbox.graph.calendar_folders import CALENDAR, calendar_mark, calendar_with_id
from workiq_mock.sandbox.graph.calendar_times import (
    preferred_zone,
    recurrence_json,
    zoned_span,
    zoned_time,
)
from workiq_mock.sandbox.graph.listings import OUTLOOK
from workiq_mock.sandbox.graph.outlook import PREFERS_TEXT, html_body, preview, recipient
from workiq_mock.sandbox.graph.requests import Request, not_in_store
from workiq_mock.sandbox.graph.routes import Routes
from workiq_mock.sandbox.graph.shapes import Shape
from workiq_mock.sandbox.graph.tables import Table
from workiq_mock.sandbox.refusals import GraphRefusal
from workiq_mock.sandbox.rendering.html_text import html_to_text

routes = Routes("Calendar")

_CALENDARS = ("/me", "/me/calendar", "/me/calendars/{calendar-id}")
_PAGING = replace(OUTLOOK, injected_select=observed.INJECTED_CALENDAR_SELECT)
_LONGEST_VIEW = timedelta(days=1825)
_NEVER = "0001-01-01T00:00:00Z"
_UID_PREFIX = "040000008200E00074C5B7101A82E008"
"""Outlook begins every iCalendar id with it."""


def in_any_calendar(ending: str) -> list[str]:
    return [f"{calendar}/{ending}" for calendar in _CALENDARS]


def of_event(ending: str = "") -> list[str]:
    return in_any_calendar(f"events/{{event-id}}/{ending}".rstrip("/"))


class Event(NamedTuple):
    """A meeting in one person's calendar."""

    meeting: Meeting
    owner: Person
    zone: str = "UTC"
    """In which its times are shown."""
    cancelled: tuple[str, ...] = ()
    """The occurrences that a master has lost."""


def as_event(request: Request, meeting: Meeting, zone: str = "UTC") -> Event:
    changed = members(request.run.company, meeting.id) if meeting.recurrence else []
    lost = (member for member in changed if not request.user.is_among(member.readers))
    cancelled = tuple(f"OID.{meeting.id}.{day_in_series(meeting, member)}" for member in lost)
    return Event(meeting, request.user, zone, cancelled)


def _response(meeting: Meeting, person: Person) -> JsonObject:
    answer = meeting.response_of(person)
    has_answered = answer not in ("organizer", "notResponded")
    answered = iso(meeting.answered.get(person.address, meeting.created))
    return {"response": answer, "time": answered if has_answered else _NEVER}


def _attendee(event: Event, person: Person) -> JsonObject:
    meeting = event.meeting
    status = _response(meeting, person)
    if status["response"] in ("organizer", "notResponded"):
        status["response"] = "none"  # Outlook's word for it in a list of attendees
    role = meeting.roles.get(person.address, "required")
    attendee = {"type": role, "status": status, **recipient(person)}
    if event.owner == meeting.author and (proposal := meeting.proposals.get(person.address)):
        attendee["proposedNewTime"] = zoned_span(*proposal, event.zone)
    return attendee


def _attendees(event: Event) -> list[JsonObject]:
    return [_attendee(event, person) for person in event.meeting.attendees_seen_by(event.owner)]


def _location(event: Event) -> JsonObject:
    name = event.meeting.location
    identity = (
        {"uniqueId": name, "uniqueIdType": "private"} if name else {"uniqueIdType": "unknown"}
    )
    return {"displayName": name, "locationType": "default", **identity}


def _type(event: Event) -> str:
    meeting = event.meeting
    if meeting.series:
        return "exception" if meeting.original_start else "occurrence"
    return "seriesMaster" if meeting.recurrence else "singleInstance"


def _body(event: Event) -> JsonObject:
    meeting = event.meeting
    if meeting.html:
        return {"contentType": "html", "content": meeting.html}
    joining = f"\n\nMicrosoft Teams meeting\n\nJoin: {meeting.join_url}"
    return html_body(meeting.shown_text + (joining if meeting.is_online else ""))


def _original_start(event: Event) -> str | None:
    meeting = event.meeting
    return iso(meeting.original_start or meeting.at) if meeting.series else None


def _text_body(event: Event) -> JsonObject:
    return {"contentType": "text", "content": html_to_text(_body(event)["content"])}


def _in_preferred_zone(request: Request, event: Event) -> Event:
    return event._replace(zone=preferred_zone(request, event.zone))


EVENT = Shape[Event](
    "event",
    {
        "@odata.etag": lambda e: e.meeting.etag,
        "id": lambda e: e.meeting.id,
        "createdDateTime": lambda e: iso(e.meeting.created),
        "lastModifiedDateTime": lambda e: iso(e.meeting.modified or e.meeting.created),
        "changeKey": lambda e: e.meeting.etag.removeprefix("W/").strip('"'),
        "categories": lambda e: list(e.meeting.marks_of(e.owner).categories),
        "transactionId": None,
        "originalStartTimeZone": lambda e: e.meeting.zone,
        "originalEndTimeZone": lambda e: e.meeting.zone,
        "iCalUId": lambda e: _UID_PREFIX + ids.hex_id(80, e.meeting.id).upper(),
        "reminderMinutesBeforeStart": lambda e: e.meeting.marks_of(e.owner).reminder_minutes,
        "isReminderOn": lambda e: e.meeting.marks_of(e.owner).is_reminder_on,
        "hasAttachments": False,
        "subject": lambda e: e.meeting.title,
        "bodyPreview": lambda e: preview(e.meeting.shown_text),
        "importance": "normal",
        "sensitivity": lambda e: e.meeting.sensitivity,
        "isAllDay": lambda e: e.meeting.is_all_day,
        "isCancelled": lambda e: e.meeting.is_cancelled,
        "isOrganizer": lambda e: e.owner == e.meeting.author,
        "responseRequested": True,
        "seriesMasterId": lambda e: e.meeting.series,
        "showAs": lambda e: e.meeting.shown_as(e.owner),
        "type": _type,
        "webLink": lambda e: e.meeting.web_url,
        "onlineMeetingUrl": None,
        "isOnlineMeeting": lambda e: e.meeting.is_online,
        "onlineMeetingProvider": lambda e: "teamsForBusiness" if e.meeting.is_online else "unknown",
        "allowNewTimeProposals": True,
        "isDraft": False,
        "hideAttendees": False,
        "responseStatus": lambda e: _response(e.meeting, e.owner),
        "body": _body,
        "start": lambda e: zoned_time(e.meeting.at, e.zone, is_all_day=e.meeting.is_all_day),
        "end": lambda e: zoned_time(e.meeting.end, e.zone, is_all_day=e.meeting.is_all_day),
        "location": _location,
        "locations": lambda e: [_location(e)] if e.meeting.location else [],
        "recurrence": lambda e: e.meeting.recurrence and recurrence_json(e.meeting.recurrence),
        "attendees": _attendees,
        "organizer": lambda e: recipient(e.meeting.author),
        "onlineMeeting": lambda e: {"joinUrl": e.meeting.join_url} if e.meeting.is_online else None,
        "originalStart": _original_start,
        "cancelledOccurrences": lambda e: list(e.cancelled),
    },
    on_select="originalStart cancelledOccurrences",
    preferred={preference: {"body": _text_body} for preference in PREFERS_TEXT},
    as_preferred=_in_preferred_zone,
)
_OUTLINE = Shape[Event](
    "event",
    {
        "id": lambda event: event.meeting.id,
        "type": _type,
        "start": lambda event: EVENT.value(event, "start"),
        "end": lambda event: EVENT.value(event, "end"),
    },
    default="id type start end",
    as_preferred=_in_preferred_zone,
)
"""All that a delta of events gives. The client fetches the rest."""
_ATTACHMENT = Shape[None]("attachment", {})


def _exceptions(request: Request, event: Event) -> list[Event]:
    changed = request.items(Meeting, ("series", event.meeting.id))
    return [as_event(request, meeting) for meeting in changed if meeting.original_start]


EVENT.link("exceptionOccurrences", EVENT, _exceptions)
EVENT.link("attachments", _ATTACHMENT, lambda request, event: [])
EVENT.link(
    "calendar",
    CALENDAR,
    lambda request, e: calendar_with_id(request, e.meeting.marks_of(e.owner).calendar),
)


@routes.listing(EVENT, *in_any_calendar("events"), paging=OUTLOOK, seen=True, in_skills="first")
def events(request: Request) -> Table[Event]:
    """Single meetings and masters, the latest first."""
    user, calendar = request.user, calendar_mark(request)

    def rows() -> list[Event]:
        own = request.items(Meeting, ("calendar", user.address))
        wanted = dict.fromkeys(meeting.series or meeting.id for meeting in reversed(own))
        found = filter(None, (meeting_with_id(request.run.company, user, key) for key in wanted))
        return [as_event(request, m) for m in found if m.marks_of(user).calendar == calendar]

    return request.table(("events", calendar or ""), rows)


@routes.delta(_OUTLINE, *in_any_calendar("events/delta"), paging=OUTLOOK)
def changed_events(request: Request) -> list[Event]:
    """Without a time it tracks every event, and without an end all from the start on."""
    if request.option("enddatetime"):
        in_window = calendar_view(request)
        wanted = {event.meeting.series or event.meeting.id for event in in_window}
        return [event for event in events(request) if event.meeting.id in wanted]
    if request.option("startdatetime"):
        start = _edge(request, "startdatetime")
        return [event for event in events(request) if event.meeting.at >= start]
    return list(events(request))


def _edge(request: Request, option: str) -> datetime:
    try:
        return parse_time(request.option(option) or "")
    except ValueError:
        raise GraphRefusal(
            400,
            "ErrorInvalidParameter",
            "This request requires a time window specified by the query string parameters "
            "StartDateTime and EndDateTime.",
        ) from None


def _window(request: Request) -> tuple[datetime, datetime]:
    start, end = _edge(request, "startdatetime"), _edge(request, "enddatetime")
    if end < start:
        raise GraphRefusal(400, "ErrorInvalidParameter", "EndDateTime is before StartDateTime.")
    if end - start > _LONGEST_VIEW:
        raise GraphRefusal(
            400,
            "ErrorInvalidRequest",
            "Your request can't be completed. The range between the start and end dates is greater "
            f"than the allowed range. Maximum number of days: {_LONGEST_VIEW.days}",
        )
    return start, end


@routes.delta(EVENT, *in_any_calendar("calendarView/delta"), paging=OUTLOOK, in_skills="first")
@routes.listing(
    EVENT,
    *in_any_calendar("calendarView"),
    paging=_PAGING,
    function=True,
    seen=True,
    in_skills="first",
)
def calendar_view(request: Request) -> list[Event]:
    user, calendar = request.user, calendar_mark(request)
    found = meetings_between(request.run.company, user, *_window(request))
    return [
        Event(meeting, user) for meeting in found if meeting.marks_of(user).calendar == calendar
    ]


def named_meeting(request: Request) -> Meeting:
    calendar = calendar_mark(request)
    meeting = meeting_with_id(request.run.company, request.user, request.parts["event_id"])
    if meeting is None or calendar not in (None, meeting.marks_of(request.user).calendar):
        raise not_in_store()
    if request.headers.get("if-match") not in (None, "*", meeting.etag):
        raise GraphRefusal(412, "PreconditionFailed", "The item has changed since it was read.")
    return meeting


@routes.entity(EVENT, *of_event(), in_skills="first")
def event(request: Request) -> Event:
    return as_event(request, named_meeting(request))


@routes.listing(EVENT, *of_event("instances"), paging=OUTLOOK)
def instances(request: Request) -> list[Event]:
    master, user = named_meeting(request), request.user
    found = meetings_between(request.run.company, user, *_window(request))
    if not master.recurrence:
        raise GraphRefusal(
            400, "ErrorInvalidRequest", "ExpandSeries can only be performed against a series."
        )
    return [Event(meeting, user) for meeting in found if meeting.series == master.id]


@routes.listing(_ATTACHMENT, *of_event("attachments"), paging=OUTLOOK)
def attachments(request: Request) -> list[None]:
    named_meeting(request)
    return []
