"""Works out from a program's calls in which time zone its days begin."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from workiq_contract import JsonObject
from workiq_contract.json_walk import field_name, walk
from workiq_mock.replay.date_text import Stamp
from workiq_mock.time_zones import find_zone

# One place for each common way to change the clocks.
_CHANGING = (
    "America/Los_Angeles",
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "Europe/Berlin",
    "Europe/London",
    "Europe/Helsinki",
    "Australia/Sydney",
    "Australia/Adelaide",
    "Pacific/Auckland",
    "America/Halifax",
    "America/Anchorage",
    "America/St_Johns",
    "America/Santiago",
    "Asia/Jerusalem",
    "Africa/Cairo",
)


def zone_named_in(arguments: JsonObject) -> tzinfo | None:
    """A body's "UTC" does not count: programs everywhere convert to it."""
    for path, name in walk(arguments):
        if field_name(path) == "timeZone" and isinstance(name, str):
            if name.upper() == "UTC" and len(path) > 1:
                continue
            if zone := find_zone(name):
                return zone
    return None


def zone_shown_by(stamps: Sequence[Stamp]) -> tzinfo | None:
    """The zone whose offsets these times have or, if they are in UTC, whose midnights they are."""
    moments = [stamp.written for stamp in stamps if stamp.written.tzinfo]
    if local := [moment for moment in moments if moment.utcoffset()]:
        for zone in _changing_zones():
            if all(each.astimezone(zone).utcoffset() == each.utcoffset() for each in moments):
                return zone
        return local[0].tzinfo
    edges = [edge for moment in moments if (edge := round_time(moment))]
    if not edges:
        return None
    if all(map(is_midnight, edges)):
        return UTC
    past_midnight = timedelta(hours=edges[0].hour, minutes=edges[0].minute)
    is_west = past_midnight < timedelta(hours=11)
    fixed = timezone(-past_midnight if is_west else timedelta(days=1) - past_midnight)
    zones = (*_changing_zones(), fixed)
    return next((z for z in zones if all(is_midnight(e.astimezone(z)) for e in edges)), None)


def round_time(moment: datetime) -> datetime | None:
    """The quarter of an hour that it is, or that it stops just short of, as 23:59:59 does."""
    is_last_second = moment.minute % 15 == 14 and moment.second == 59
    if is_last_second or moment.time() == time(23, 59):
        return moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
    return None if moment.minute % 15 or moment.second or moment.microsecond else moment


def is_midnight(moment: datetime) -> bool:
    return moment.hour == moment.minute == 0


def _changing_zones() -> Iterator[tzinfo]:
    return map(_kept_zone, _CHANGING)


@cache
def _kept_zone(name: str) -> tzinfo:
    """ZoneInfo itself keeps only eight, and would read the others from disk for every call."""
    return ZoneInfo(name)
