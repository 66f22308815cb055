"""Days, however they are written."""

import re
from contextlib import suppress
from datetime import date, timedelta

from workiq_harness.grading.language.values import Day, Reading
from workiq_mock.calendar_names import DAY_NAMES, MONTHS

_FIRST_NINE = "first second third fourth fifth sixth seventh eighth ninth".split()
_ORDINALS = [
    *_FIRST_NINE,
    *"tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth".split(),
    *"eighteenth nineteenth twentieth".split(),
    *(f"twenty-{ordinal}" for ordinal in _FIRST_NINE),
    *"thirtieth thirty-first".split(),
]
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_WEEKDAY_NUMBERS = {name[:3].lower(): number for number, name in enumerate(DAY_NAMES)}
_DAYS_AWAY = {
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}

_MONTH = r"(?:{}|Sept)\b".format("|".join(f"{name}|{name[:3]}" for name in MONTHS))
_WEEKDAY = r"(?:{}|Tues|Weds|Thurs?)\b".format("|".join(f"{n}|{n[:3]}" for n in DAY_NAMES))
_WHOLE = r"(?![\w%]|[:.,]\d| ?[ap]\.?m\b)"
_DAY = r"(?:\d\d?(?:st|nd|rd|th)?|{})".format("|".join(_ORDINALS).replace("-", "[- ]"))
_YEAR = rf"(?:\.?(?:,? |-)(?P<year>(?:19|20)\d\d|'\d\d){_WHOLE})?"
_LEAD = rf"(?:{_WEEKDAY}\.?,? )?(?:the )?"
_TO = rf"(?: ?- ?| (?:to|until|till|through|and|or) ){_LEAD}"
_FORMS = [
    re.compile(_LEAD + form, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T(?=\d)|\b)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        r"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)\b",
        rf"(?P<day>\d\d?)/(?P<month>\d\d?){_WHOLE}",
        rf"(?P<day>{_DAY})(?:\.? ?|-| of )(?P<month>{_MONTH}){_YEAR}",
        rf"(?P<month>{_MONTH})\.? (?:the )?(?P<day>{_DAY}){_WHOLE}{_YEAR}",
        rf"(?P<day>{_DAY})(?={_TO}{_DAY} (?:of )?(?P<month>{_MONTH}))",  # 9 to 21 December
        rf"(?P<month>{_MONTH})\.?,? (?P<year>20\d\d){_WHOLE}",
    )
]
_END_OF_RANGE = re.compile(rf"(?P<day>{_DAY}){_WHOLE}{_YEAR}", re.IGNORECASE)  # December 9 to 21
_START_OF_RANGE = re.compile(rf"\b(?P<month>{_MONTH})\.? {_DAY}{_TO}\Z", re.IGNORECASE)
_RELATIVE = re.compile(
    rf"(?P<near>{'|'.join(_DAYS_AWAY)})\b"
    rf"|(?:(?P<which>this|next|last) )?(?P<weekday>{'|'.join(DAY_NAMES)})s?\b",
    re.IGNORECASE,
)


def read_day(text: str, start: int, today: date) -> Reading | None:
    for form in _FORMS:
        if (found := form.match(text, start)) and (days := _days(found.groupdict(), today)):
            return Reading(found.end(), days)
    if found := _END_OF_RANGE.match(text, start):
        first = _START_OF_RANGE.search(text, max(0, start - 50), start)
        if first and (days := _days(first.groupdict() | found.groupdict(), today)):
            return Reading(found.end(), days)
    if found := _RELATIVE.match(text, start):
        return Reading(found.end(), _relative_days(found, today))
    return None


def _days(parts: dict[str, str], today: date) -> tuple[Day, ...]:
    written_year = (parts.get("year") or "").lstrip("'")
    year = int(written_year.rjust(3, "0").rjust(4, "2")) if written_year else None
    month = _MONTH_NUMBERS.get(parts["month"][:3].lower()) or int(parts["month"])
    if "day" not in parts:
        return (Day(year, month),)
    day = _day_number(parts["day"])
    orders = [(month, day)]
    if next(iter(parts)) == "day" and parts["month"].isdigit():
        orders.append((day, month))  # as in the US
    days = []
    for month, day in orders:
        with suppress(ValueError):
            weekday = date(year or _nearest_year(month, today), month, day).weekday()
            days.append(Day(year, month, day, weekday))
    return tuple(days)


def _day_number(written: str) -> int:
    if written[0].isdigit():
        return int(written.lower().rstrip("stndrh"))
    return _ORDINALS.index(written.lower().replace(" ", "-")) + 1


def _nearest_year(month: int, today: date) -> int:
    return today.year + round((today.month - month) / 12)


def _relative_days(found: re.Match[str], today: date) -> tuple[Day, ...]:
    if found["near"]:
        return (Day.of(today + timedelta(_DAYS_AWAY[found["near"].lower()])),)
    weekday = _WEEKDAY_NUMBERS[found["weekday"][:3].lower()]
    ahead = (weekday - today.weekday()) % 7
    # People disagree on which day "next Friday" is.
    counts = {"": [ahead or 7], "this": [ahead], "next": [ahead, ahead + 7], "last": [ahead - 7]}
    days = (today + timedelta(count) for count in counts[(found["which"] or "").lower()])
    return (Day(weekday=weekday), *map(Day.of, days))
