"""Times of day, however they are written, with the zone that follows them."""

import re
from datetime import datetime, timedelta
from functools import cache

from workiq_harness.grading.language.numbers import SMALL_NUMBERS
from workiq_harness.grading.language.values import Clock, Reading
from workiq_mock.time_zones import find_zone

_ZONE_NAMES = {
    "UTC": "z utc gmt",
    "Europe/London": "uk bst british",
    "Europe/Paris": "cet cest italy italian spain spanish germany german norway norwegian",
    "Asia/Tokyo": "jst japan japanese",
    "Asia/Kolkata": "india indian",
    "America/New_York": "et est edt eastern",
    "America/Los_Angeles": "pt pst pdt pacific",
}
_MINUTES_IN_WORDS = {"half": 30, "quarter": 15, "twenty-five": 25, "forty-five": 45}

_HOUR = r"(?P<hour>\d\d?|{})".format("|".join(list(SMALL_NUMBERS)[1:13]))
_HALF = r"(?:[ap]\.m\.?|[ap]m\b|in the (?:morning|afternoon|evening)\b)"
_LATER_HALF = rf"(?= ?(?:-|to|until|and) ?\d\d?(?:[:.]\d\d)? ?(?P<later>{_HALF}))"  # 4 to 5 pm
_SAID_HALF = rf"(?: ?(?P<half>{_HALF})|{_LATER_HALF})"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_HOUR}:(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?(?!\d){_SAID_HALF}?",
        rf"{_HOUR}[.h](?P<minute>\d\d)(?![\d%]|[.,]\d){_SAID_HALF}?",
        r"(?P<hour>[012]\d)(?P<minute>\d\d)(?: ?(?:hrs|hours)\b|(?= ?(?-i:[A-Z]{3}|Z)\b))",
        r"(?P<hour>0\d)(?P<minute>\d\d)\b",
        rf"(?:a )?(?P<apart>half|quarter|five|ten|twenty(?:-five)?) (?P<side>past|to) {_HOUR}\b"
        rf"{_SAID_HALF}?",
        rf"{_HOUR}[- ](?P<minute>ten|fifteen|twenty|thirty|forty(?:-five)?|fifty)\b{_SAID_HALF}?",
        rf"{_HOUR}(?: o'clock{_SAID_HALF}?|(?= \w+ time\b))",
        rf"{_HOUR}{_SAID_HALF}",
        r"(?:12 )?(?P<named>noon|midday|midnight)\b",
    )
]
_ZONE = re.compile(
    r"(?:(?: ?-| to| until) ?\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?)?"  # the end of a range
    r"[ (]*(?:in |, (?=\w+ time\b))?"
    r"(?P<name>[a-z]+(?: (?:york|angeles|kong))?)(?P<hours> ?[+-]\d\d?)?\b",
    re.IGNORECASE,
)


def read_clock(text: str, start: int) -> Reading | None:
    for form in _FORMS:
        if (found := form.match(text, start)) and (times := _minutes(found.groupdict())):
            offsets, end = frozenset[float](), found.end()
            if (zone := _ZONE.match(text, end)) and (offsets := _offsets(zone)):
                is_next = not any(map(str.isdigit, text[end : zone.start("name")]))
                end = zone.end() if is_next else end
            return Reading(end, tuple(Clock(minutes, offsets) for minutes in times))
    return None


def _minutes(parts: dict[str, str]) -> list[int]:
    if named := parts.get("named"):
        return [0 if named.lower() == "midnight" else 12 * 60]
    hour, minute = _number(parts["hour"]), _number(parts.get("minute") or parts.get("apart") or "0")
    if hour > 23 or minute > 59:
        return []
    half = (parts.get("half") or parts.get("later") or "").lower()
    if parts.get("later") or not (half or hour > 12 or parts["hour"].startswith("0")):
        hours = [hour, hour + 12]  # "4:00" may be either, and so may "11 to 1 pm"
    elif half:
        is_morning = half.startswith("a") or half.endswith("morning")
        hours = [hour % 12 + (0 if is_morning else 12)]
    else:
        hours = [hour]
    sign = -1 if (parts.get("side") or "").lower() == "to" else 1
    return [(hour * 60 + sign * minute) % (24 * 60) for hour in hours]


def _number(written: str) -> int:
    word = written.lower()
    return int(word) if word.isdigit() else _MINUTES_IN_WORDS.get(word) or SMALL_NUMBERS[word]


def _offsets(found: re.Match[str]) -> frozenset[float]:
    zone = find_zone(_zones().get(found["name"].lower(), "none"))
    if zone is None:
        return frozenset()
    if found["hours"] and str(zone) == "UTC":
        return frozenset([float(found["hours"])])
    offsets = (zone.utcoffset(datetime(2026, month, 1)) or timedelta() for month in (1, 7))
    return frozenset(offset / timedelta(hours=1) for offset in offsets)


@cache
def _zones() -> dict[str, str]:
    """IANA names, by their cities and by other words for them."""
    from tzlocal.windows_tz import tz_win

    cities = {name.rpartition("/")[2].replace("_", " ").lower(): name for name in tz_win}
    return cities | {word: name for name, said in _ZONE_NAMES.items() for word in said.split()}
