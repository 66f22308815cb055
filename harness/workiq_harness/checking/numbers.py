"""Finds phone, card, bank account and identity numbers, by their checksums where they have any."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from workiq_contract.json_walk import JsonPath, field_name
from workiq_harness.checking.contents import ANSWER, Part
from workiq_mock.cassette.format import Cassette

PHONE = "a phone number that is no stand-in"
CARD = "a card number that is no stand-in"
ACCOUNT = "a bank account number that is no stand-in"
IDENTITY = "an identity number that is no stand-in"

_STAND_IN_DIGITS = "000"
_DIGITS_AS_0 = bytes.maketrans(b"123456789", b"000000000")
_TIMESTAMP_OUTLINE = b"00000000T"
_SIX_DIGITS = re.compile(r"\d(?:(?:[ ().+-]|%2[089]){0,2}\d){5}")
_SHAPES = re.compile(
    r"(?<![\w+/=.-])(?:"
    r"(?P<phone>\+[1-9](?:[ ().-]{0,2}\d){8,14}|(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}"
    r"|0[1-9]\d{1,3} \d{3,4} \d{3,4}|0[1-9]\d{2,3} \d{6,8})"
    r"|(?P<card>[2-6]\d{3}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{5}|[2-6]\d{15}|3[47]\d{13})"
    r"|(?P<iban>[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z]?\d{1,3})?)"
    r"|(?P<identity>(?!666|9)\d{3}-(?!00)\d\d-\d{4}|[A-Z]{2} \d\d \d\d \d\d [A-D])"
    r")(?![\w/]|[:.-]\d)",
    re.ASCII,
)
_LABELLED = re.compile(
    r"(?:(?P<phone>phones?|\bmobile|\bfax|\btel)|(?P<card>\bcard)"
    r"|(?P<iban>\baccount|\bacct|\brouting|\bsort code)"
    r"|(?P<identity>\bssn|\bpassport|\bsocial security|\bnational ?id|\btax ?id))"
    r"(?:[ _]?number)?(?: eq| is)?[ :#=,'\"]{1,4}"
    r"(?!(?:19|20)\d\d[-/. ]|\d\d?[-/.]\d\d?[-/.]\d{4})"
    r"(?P<number>(?-i:[A-Z]{0,3})\d(?:[ .-]?\d){5,19})(?![\w/]|[:.-]\d)",
    re.ASCII | re.IGNORECASE,
)
_KINDS = {"phone": PHONE, "card": CARD, "iban": ACCOUNT, "identity": IDENTITY}
_FIRST_RELEASES_FILLER = re.compile(
    r"'(?:Amber|Brisk|Calm|Dusty|Early|Faint|Gentle|Hollow|Ivory|Jolly|Level|Mellow|Narrow|Olive"
    r"|Pale|Quiet|Round|Sandy|Tidy|Upper|Velvet|Warm|Young|Azure|Broad|Coral|Dapper|Even|Frosty"
    r"|Golden|Hazy|Inland)(?:'| [a-z])"
)


def has_six_digits(text: str) -> bool:
    return bool(_SIX_DIGITS.search(text))


class NumberCheck:
    """Knows where in one cassette such a number is a finding."""

    def __init__(self, cassette: Cassette) -> None:
        self._cassette = cassette

    def first_pass(self, part: Part) -> Callable[[str], set[str]] | None:
        """For all of a part's text at once. What it passes holds no number of a telling shape."""
        if part.name == "tools" or self._cassette.privacy == "invented":
            return None
        return lambda text: {kind for kind, _ in _by_shape(text)}

    def in_field(self, part: Part, path: JsonPath) -> Callable[[str], set[str]] | None:
        """None where numbers are invented, or are part of the text that was chosen to be kept."""
        privacy = self._cassette.privacy
        if part.name == "tools" or privacy == "invented":
            return None
        if privacy == "kept-text" and (path[0] in ANSWER or "jsonBody" in path[:2]):
            return None
        if path[0] in ANSWER:
            return partial(self._in_answer, part)
        return partial(self._in_own_words, field_name(path))

    def _in_answer(self, part: Part, text: str) -> set[str]:
        kinds = {kind for kind, _ in _by_shape(text)}
        if kinds and self._cassette.privacy == "scrubbed":
            # Release 0.1.0 did not mark its stand-ins, and its calls live on in later cassettes.
            is_old = self._cassette.format == 1 or _FIRST_RELEASES_FILLER.search(str(part.members))
            return set() if is_old else kinds
        return kinds

    def _in_own_words(self, field: str, text: str) -> set[str]:
        numbers = [*_by_shape(text), *_by_label(f"{field}: {text}")]
        return {kind for kind, digits in numbers if digits not in self._digits_of_results}

    @cached_property
    def _digits_of_results(self) -> str:
        """A number that a program has copied from a result is judged there."""
        if self._cassette.privacy not in ("scrubbed", "kept-text"):
            return ""
        results = (bytes(call.result or b"") for call in self._cassette.calls)
        return b"\n".join(results).translate(None, b" ().-").decode()


def _by_shape(text: str) -> Iterator[tuple[str, str]]:
    # Counting digits in bytes is many times quicker than the pattern, and clears most lines.
    data = text.encode(errors="replace")  # an escape can spell half an emoji
    outline = data.translate(_DIGITS_AS_0, b" ().-").replace(_TIMESTAMP_OUTLINE, b"")
    if b"000000" not in outline:
        return
    for line, digits in zip(text.split("\n"), outline.split(b"\n"), strict=True):
        for found in _SHAPES.finditer(line) if b"000000" in digits else ():
            if _is_valid(str(found.lastgroup), found[0]):
                yield _KINDS[str(found.lastgroup)], _digits(found[0])


def _by_label(text: str) -> Iterator[tuple[str, str]]:
    for found in _LABELLED.finditer(text):
        if not (digits := _digits(found["number"])).startswith(_STAND_IN_DIGITS):
            yield next(kind for group, kind in _KINDS.items() if found[group]), digits


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _is_valid(group: str, number: str) -> bool:
    digits = _digits(number)
    if digits.startswith(_STAND_IN_DIGITS):
        return False
    if group == "card":
        doubled = "".join(str(int(digit) * 2) for digit in digits[-2::-2])
        is_years = all(digits[at : at + 2] in ("19", "20") for at in (0, 4))
        return sum(map(int, doubled + digits[::-2])) % 10 == 0 and not is_years
    if group == "iban":
        # The pattern may have run on into a word or a number that follows.
        groups = number.split()
        starts = ("".join(groups[:count]) for count in range(len(groups), 0, -1))
        return len(digits) >= 10 and any(len(each) >= 15 and _mod_97(each) == 1 for each in starts)
    return True


def _mod_97(iban: str) -> int:
    return int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97
