"""Numbers in digits or in words, with their units: money, percentages, measures and times."""

import re

from workiq_harness.grading.language.values import Quantity, Reading, Unit

_UP_TO_NINETEEN = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SMALL_NUMBERS = {word: number for number, word in enumerate(_UP_TO_NINETEEN)} | {
    word: 10 * tens for tens, word in enumerate(_TENS, 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9}
_FRACTIONS = {"half": 1 / 2, "quarter": 1 / 4, "quarters": 1 / 4}
_MINUTE, _DAY = Unit("seconds", 60), Unit("days")
_SPELLINGS = {
    Unit("EUR"): "€ eur euro euros",
    Unit("GBP"): "£ gbp pound pounds sterling quid",
    Unit("GBP", 0.01): "p pence",
    Unit("USD"): "$ us$ usd dollar dollars",
    Unit("JPY"): "¥ jpy yen",
    Unit("CHF"): "chf franc francs",
    Unit("INR"): "inr rupee rupees",
    Unit("grams"): "gram grams",
    Unit("grams", 10**3): "kg kgs kilo kilos kilogram kilograms",
    Unit("grams", 10**6): "tonne tonnes",
    Unit("metres"): "metre metres meter meters",
    Unit("metres", 10**3): "km kilometre kilometres kilometer kilometers",
    Unit("miles"): "mi mile miles",
    Unit("litres"): "litre litres liter liters",
    Unit("bytes", 10**6): "mb megabyte megabytes",
    Unit("bytes", 10**9): "gb gigabyte gigabytes",
    Unit("bytes", 10**12): "tb terabyte terabytes",
    Unit("percent"): "% percent per-cent pct",
    Unit("seconds", 0.001): "ms millisecond milliseconds",
    Unit("seconds"): "s sec secs second seconds",
    _MINUTE: "min mins minute minutes",
    Unit("seconds", 3600): "h hr hrs hour hours",
    _DAY: "day days",
    Unit("days", 7): "wk wks week weeks",
    Unit("days", 14): "fortnight",
    Unit("months"): "month months",
    Unit("months", 12): "yr yrs year years",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
LENGTHS_OF_TIME = ("seconds", "days", "months")

_NUMBER_WORD = r"(?:{})\b".format("|".join([*SMALL_NUMBERS, *_SCALES]))
_DIGIT_WORD = r"(?:{})\b".format("|".join(_UP_TO_NINETEEN[:10]))
_AFTER_A_SCALE = "(?:(?<=hundred)|(?<=thousand)|(?<=million))"
_NUMBER = re.compile(
    r"(?:(?P<currency>[€£$¥]|US\$|EUR|GBP|USD|JPY|CHF|INR) ?|v(?=\d))?"
    r"(?:(?P<digits>\d{1,3}(?:[ ']\d{3}){1,4}(?!\d|[.,:]\d)|\d{1,15}(?:[.,]\d{1,15}){0,5})"
    rf"(?: ?(?P<scale>{'|'.join([*_SCALES, *_SHORT_SCALES])})\b)?"
    rf"|(?:a (?={'|'.join(_SCALES)}))?"
    rf"(?P<words>{_NUMBER_WORD}(?:(?:[- ]|{_AFTER_A_SCALE},? (?:and )?){_NUMBER_WORD}){{0,12}})"
    rf"(?: point(?P<decimals>(?: {_DIGIT_WORD}){{1,6}})(?: (?P<large>million|billion))?)?"
    r"|(?P<fraction>half|(?:a )?quarter of|three[- ]quarters of) an?\b"
    r"|(?P<article>an?)(?= (?:hour|fortnight)))",
    re.IGNORECASE,
)
_AND_A_PART = re.compile(r"[- ]and[- ](?P<count>a|three)[- ](?P<part>half|quarters?)\b", re.I)
_UNIT = re.compile(
    r"[- ]?(?:(?:working|business|calendar|full|whole|more|paid) )?(?P<unit>{})(?![a-z])".format(
        "|".join(re.escape(word).replace(r"\-", " ") for word in sorted(_UNITS, key=len)[::-1])
    ),
    re.IGNORECASE,
)
_MINUS = re.compile(r"(?<=-)(?<![^ (\n]-)(?<!\d -)")  # and no dash, as in KES-219 or 4 -5
_BETWEEN_PARTS = re.compile(r",? and |,? |")
_HOURS_AND_MINUTES = re.compile(r"(\d):([0-5]\d)\b")
_BARE_MINUTES = re.compile(r"(?<=h)(\d\d)m?\b| ?(\d\d?) ?m\b", re.IGNORECASE)  # 2h15, 2h 15m


def read_quantity(text: str, start: int) -> Reading | None:
    """Parts that make one length of time, such as "3 hours and 12 minutes", are added up."""
    if clock := _HOURS_AND_MINUTES.match(text, start):
        return Reading(clock.end(), (Quantity(int(clock[1]) * 60 + int(clock[2]), _MINUTE),))
    first = _read_one(text, start)
    if first is None:
        return None
    end, quantities = first
    whole = quantities[0]
    if whole.unit and whole.unit.dimension in LENGTHS_OF_TIME:
        rest_end, rest = _smaller_part(text, end)
        is_part = rest and rest.unit and rest.unit.dimension == whole.unit.dimension
        if is_part and rest and rest.unit and rest.unit.size < whole.unit.size:
            total = whole.number * whole.unit.size / rest.unit.size + rest.number
            return Reading(rest_end, (Quantity(total, rest.unit),))
    if text[end : end + 1].isalnum() and text[end].isascii():
        return None  # the start of a code, such as 7K2Q
    return Reading(end, quantities)


def _smaller_part(text: str, start: int) -> tuple[int, Quantity | None]:
    if bare := _BARE_MINUTES.match(text, start):
        return bare.end(), Quantity(int(bare[1] or bare[2]), _MINUTE)
    between = _BETWEEN_PARTS.match(text, start)
    rest = _read_one(text, between.end()) if between else None
    return (rest[0], rest[1][0]) if rest else (start, None)


def _read_one(text: str, start: int) -> tuple[int, tuple[Quantity, ...]] | None:
    found = _NUMBER.match(text, start)
    if not found or not (numbers := _numbers(found)):
        return None
    unit = _UNITS.get((found["currency"] or "").lower())
    end, before_unit = _and_a_part(text, found.end())
    if not unit and (named := _UNIT.match(text, end)):
        end, unit = named.end(), _UNITS[named["unit"].lower().replace(" ", "-")]
    if found["fraction"] and not unit:
        return None
    end, after_unit = _and_a_part(text, end)
    sign = -1 if _MINUS.match(text, start) else 1
    return end, tuple(Quantity(sign * (each + before_unit + after_unit), unit) for each in numbers)


def _and_a_part(text: str, start: int) -> tuple[int, float]:
    if found := _AND_A_PART.match(text, start):
        count = SMALL_NUMBERS.get(found["count"].lower(), 1)
        return found.end(), count * _FRACTIONS[found["part"].lower()]
    return start, 0


def _numbers(found: re.Match[str]) -> list[float]:
    if found["digits"]:
        scale = (_SCALES | _SHORT_SCALES).get((found["scale"] or "").lower(), 1)
        return [number * scale for number in _of_digits(found["digits"])]
    if found["words"]:
        decimals = "".join(str(SMALL_NUMBERS[w]) for w in (found["decimals"] or "").lower().split())
        number = _of_words(found["words"]) + float(f"0.{decimals}")
        return [number * _SCALES.get((found["large"] or "").lower(), 1)]
    if fraction := (found["fraction"] or "").lower():
        return [1 / 2 if fraction == "half" else 3 / 4 if fraction.startswith("three") else 1 / 4]
    return [1]


def _of_digits(digits: str) -> list[float]:
    """17.000 is seventeen in English and seventeen thousand in German. 4.8.1 is no number."""
    digits = re.sub("[ ']", "", digits)
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        return [float(digits.replace(",", ""))]
    numbers = []
    if re.fullmatch(r"\d+([.,]\d+)?", digits):
        numbers.append(float(digits.replace(",", ".")))
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits):
        numbers.append(float(digits.replace(".", "").replace(",", ".")))
    return numbers


def _of_words(written: str) -> int:
    total = group = 0
    for word in re.findall("[a-z]+", written.lower()):
        if word in SMALL_NUMBERS:
            group += SMALL_NUMBERS[word]
        elif _SCALES.get(word, 0) > 100:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word in _SCALES:
            group = (group or 1) * _SCALES[word]
    return total + group
