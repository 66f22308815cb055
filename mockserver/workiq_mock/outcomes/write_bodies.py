"""A write's JSON body in the terms of a change. A cassette or a stub accepts any, however wrong."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.json_walk import as_list
from workiq_mock.outcomes.changes import (
    AnyChange,
    EventChange,
    FileChange,
    MailChange,
    OtherChange,
    PostChange,
    TaskChange,
)
from workiq_mock.sandbox.rendering.html_text import html_to_text
from workiq_mock.time_zones import find_zone


def filled_from(change: AnyChange, body: JsonObject) -> AnyChange:
    """What has no field of its own, or cannot be read as one, goes into `details`."""
    readers = _FIELDS[type(change)]
    fields, details = {}, dict(change.details)
    for name, value in _flattened(body).items():
        field, read = readers.get(name.lower(), ("", None))
        if read and (plain := read(value)) is not None:
            fields[field] = plain
        elif name != "@odata.type":
            details[name] = value
    return replace(change, **fields, details=details)


def _flattened(body: JsonObject) -> JsonObject:
    """`sendMail` and the replies hold the mail in `message`."""
    message = _member(body, "message")
    if not isinstance(message, dict):
        return body
    return {name: value for name, value in body.items() if value is not message} | message


def _member(value: Any, *names: str) -> Any:
    """Graph takes a name in any case."""
    for name in names:
        members = value.items() if isinstance(value, dict) else ()
        value = next((member for key, member in members if key.lower() == name.lower()), None)
    return value


def _string(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _flag(value: Any) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


def _number(value: Any) -> int | None:
    return value if type(value) is int else None


def _at(*names: str) -> Callable[[Any], str | None]:
    return lambda value: _string(_member(value, *names))


def _each(read: Callable[[Any], str | None]) -> Callable[[Any], list[str] | None]:
    def read_all(value: Any) -> list[str] | None:
        found = [read(member) for member in as_list(value)]
        return None if None in found else list(filter(None, found))

    return read_all


def _address(recipient: Any) -> str | None:
    address = _at("emailAddress", "address")(recipient) or _at("email")(recipient)
    return address and address.casefold()


def _text(body: Any) -> str | None:
    content = _at("content")(body)
    is_html = str(_member(body, "contentType")).lower() == "html"
    return html_to_text(content) if content and is_html else content


def _comment(value: Any) -> str | None:
    return html_to_text(value) if isinstance(value, str) and "</" in value else _string(value)


def _moment(value: Any) -> datetime | None:
    written = _string(value) or _at("dateTime")(value)
    zone = find_zone(_at("timeZone")(value) or "UTC")
    try:
        moment = datetime.fromisoformat(written or "")
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC) if zone else None
    except (ValueError, OverflowError):
        return None


def _assigned(value: Any) -> list[str] | None:
    return [user for user in value if value[user]] if isinstance(value, dict) else None


_FIELDS: dict[type[AnyChange], dict[str, tuple[str, Callable[[Any], Any]]]] = {
    MailChange: {
        "subject": ("subject", _string),
        "from": ("sender", _address),
        "torecipients": ("to", _each(_address)),
        "ccrecipients": ("cc", _each(_address)),
        "bccrecipients": ("bcc", _each(_address)),
        "body": ("text", _text),
        "comment": ("text", _comment),
        "attachments": ("attachments", _each(_at("name"))),
        "destinationid": ("folder", _string),
        "isread": ("is_read", _flag),
        "flag": ("is_flagged", lambda flag: _member(flag, "flagStatus") == "flagged" or None),
        "categories": ("categories", _each(_string)),
        "importance": ("importance", _string),
    },
    EventChange: {
        "subject": ("subject", _string),
        "start": ("start", _moment),
        "end": ("end", _moment),
        "attendees": ("attendees", _each(_address)),
        "location": ("location", _at("displayName")),
        "body": ("text", _text),
        "torecipients": ("notified", _each(_address)),
        "comment": ("comment", _comment),
    },
    PostChange: {
        "body": ("text", _text),
        "replymessage": ("text", lambda m: _text(_member(m, "body"))),
    },
    FileChange: {
        "name": ("name", _string),
        "folder": ("is_folder", lambda facet: facet is not None),
        "recipients": ("shared_with", _each(_address)),
    },
    TaskChange: {
        "title": ("title", _string),
        "planid": ("plan", _string),
        "bucketid": ("bucket", _string),
        "assignments": ("assigned", _assigned),
        "duedatetime": ("due", _moment),
        "percentcomplete": ("percent", _number),
        "description": ("text", _string),
    },
    OtherChange: dict.fromkeys(("displayname", "name", "title", "topic"), ("name", _string)),
}
"""By Graph's name in lower case: the change's field, and how its value is read."""
