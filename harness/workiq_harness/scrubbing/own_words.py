"""What a program or its model wrote. It is kept, but for whatever in it names somebody."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from workiq_contract import private_shapes
from workiq_contract.json_walk import JsonPath, field_name
from workiq_harness.scrubbing.holdings import held_in
from workiq_harness.scrubbing.json_mapping import mapped
from workiq_harness.scrubbing.kept_text import KeptText
from workiq_harness.scrubbing.links import Links
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.rewriting import Span, around, spliced
from workiq_harness.scrubbing.seen_names import Mention, SeenNames
from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.spellings import Decoded, decode
from workiq_harness.scrubbing.stand_ins import StandIns
from workiq_harness.scrubbing.values import is_secret_field

_SIX_DIGITS = re.compile(r"\d(?:\D{0,2}\d){5}")
_ALIAS = re.compile(r"[^\W_]+([._])[^\W_]+")
_ENCODED_TOKEN = re.compile(r"[A-Za-z0-9+/_-]{24,}")


class OwnWords:
    """Stand-ins stay as they are, so scrubbing twice changes nothing more."""

    def __init__(self, stand_ins: StandIns, people: People, *, keep_text: bool) -> None:
        self._stand_ins = stand_ins
        self._people = people
        self._keep_text = keep_text
        self._kept_text = KeptText(stand_ins, people, Links(stand_ins, people, "own words", {}))
        self._names_of_this_run = SeenNames()
        self._names_noted = 0

    def scrub(self, value: Any) -> Any:
        return mapped(value, self._value, self._text)

    def _value(self, path: JsonPath, value: Any) -> Any:
        field = field_name(path)
        if value and not isinstance(value, bool) and is_secret_field(field):
            return self._stand_ins.secret(str(value))
        if type(value) is int and _numbers_in(str(value), field):
            is_ours = held_in(str(value), self._stand_ins)
            return value if is_ours else self._stand_ins.number(value)
        return self._text(value, field) if isinstance(value, str) else value

    def _text(self, text: str, field: str = "") -> str:
        held = held_in(text, self._stand_ins)
        if (scrubbed := around(text, held, self._kept_text.scrub)) != text:
            text, held = scrubbed, held_in(scrubbed, self._stand_ins)
        decoded = decode(text)
        taken = bytearray(len(text))
        for span in held:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
        mentions = {
            span: mention
            for span, mention in self._private_spans(decoded, field)
            if not any(taken[span.start : span.end])
        }

        def replaced(span: Span) -> str:
            if mention := mentions[span]:
                stand_in = self._name(mention, span.value)
            else:
                stand_in = self._stand_ins.personal_number(span.value)
            return _spaced_like(text[span.start : span.end], span.value, stand_in, text)

        return spliced(text, mentions, replaced)

    def _private_spans(self, decoded: Decoded, field: str) -> Iterator[tuple[Span, Mention | None]]:
        text = decoded.text
        for start, end in _numbers_in(text, field):
            yield decoded.span(start, end, text[start:end], ""), None
        for mention in self._names().mentions(_without_encoded_values(text), self._is_person):
            start, end = mention.start, mention.end
            yield decoded.span(start, end, text[start:end], ""), mention

    def _names(self) -> SeenNames:
        """Beside kept results, a stand-in would be tied to the name that they show."""
        if not self._keep_text:
            return self._people.names_in_vault()
        for name in list(self._people.seen)[self._names_noted :]:
            self._names_of_this_run.add(name)
        self._names_noted = len(self._people.seen)
        return self._names_of_this_run

    def _is_person(self, key: str) -> bool:
        return not self._keep_text and self._people.is_person(key)

    def _name(self, mention: Mention, spelled: str) -> str:
        if mention.part:
            return self._people.part_of_name(mention.part, mention.name, is_given=mention.is_given)
        words = self._people.name(mention.name).split()
        separator = ", " if "," in spelled else " "
        if alias := _ALIAS.fullmatch(spelled):
            separator, words = alias[1], [word.lower() for word in words]
        stand_in = separator.join(reversed(words) if mention.is_reversed else words)
        if separator != " " or mention.is_reversed:
            # A model's call reaches the tenant from its stored words, and in its own order.
            self._stand_ins.remember(stand_in, spelled)
        return stand_in


def _numbers_in(text: str, field: str) -> list[tuple[int, int]]:
    """A field's name can be the label by which a number is known."""
    if not _SIX_DIGITS.search(text):
        return []
    label = f"{field}: "
    numbers = private_shapes.PERSONAL_NUMBER.finditer(label + text)
    spans = (found.span("labelled" if found["labelled"] else 0) for found in numbers)
    return [(start - len(label), end - len(label)) for start, end in spans if start >= len(label)]


@remembered
def _without_encoded_values(text: str) -> str:
    """Letters inside one spell a short name only by chance."""
    return _ENCODED_TOKEN.sub(_blanked_if_encoded, text)


def _blanked_if_encoded(token: re.Match[str]) -> str:
    is_encoded = re.search(r"[a-z]\d+[A-Za-z]|[a-z][A-Z]{2}", token[0])
    return "\0" * len(token[0]) if is_encoded else token[0]


def _spaced_like(spelling: str, value: str, stand_in: str, text: str) -> str:
    if "+" in spelling and "+" not in value and "%20" not in spelling:
        return stand_in.replace(" ", "+")
    is_encoded = "%" in spelling or ("%20" in text and " " not in text)
    return quote(stand_in, safe="()") if is_encoded else stand_in
