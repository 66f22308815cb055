"""Turns a call's stand-ins and filler back into what the tenant knows."""

import html
import json
import re
from functools import partial
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from workiq_contract import JsonObject, private_shapes
from workiq_contract.json_walk import JsonPath, field_name
from workiq_contract.tools import PATH_ARGUMENTS
from workiq_harness.scrubbing import refusing
from workiq_harness.scrubbing.holdings import held_in
from workiq_harness.scrubbing.json_mapping import mapped
from workiq_harness.scrubbing.refusing import Reason, Refusals
from workiq_harness.scrubbing.rewriting import Span, spliced
from workiq_harness.scrubbing.spellings import decode, respelled
from workiq_harness.scrubbing.stand_ins import StandIns, base64_like, from_base64
from workiq_mock.errors import Refused

_MIN_SURE_LENGTH = 4
"""In its own field, a stand-in of this length is no coincidence."""

_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9:]*(?:\s[^<>]*)?/?>")
_LOST_LINK = re.compile(r' (?:href|src)="#"')
_ENTITY = re.compile(r"&#?\w{1,8};")
_BARE_MARKUP = re.compile(r"[<>]|&(?!#?\w{1,8};)")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_ODATA = re.compile(r"\b(?:eq|ne) '|\b(?:contains|startswith|endswith|search)\(", re.IGNORECASE)
_ENDS_A_VALUE = re.compile(r"[%&#+?\x00-\x1f]")
_ENDS_A_LINK = re.compile(r"[&#+?]")


class Restoring:
    """One call on its way to the tenant."""

    def __init__(
        self, tool: str, stand_ins: StandIns, refusals: Refusals, *, is_write: bool
    ) -> None:
        self._tool = tool
        self._stand_ins = stand_ins
        self._refusals = refusals
        self._is_write = is_write

    def arguments(self, arguments: JsonObject) -> JsonObject:
        """Raises Refused if anything that we invented would be left in them."""
        restored: JsonObject = mapped(arguments, self._value, partial(self._text, ()))
        return restored

    def _value(self, path: JsonPath, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        if self._is_write and (real := self._short_value(path, text)) is not None:
            return str(real) if isinstance(value, str) else real
        restored = self._text(path, text)
        if restored == text:
            return value
        is_number = not isinstance(value, str) and re.fullmatch(r"-?[1-9]\d*|-?\d+\.\d+", restored)
        return json.loads(restored) if is_number else restored

    def _short_value(self, path: JsonPath, text: str) -> Any:
        """A short number that a write has copied from a result is known only by its field."""
        field = field_name(path)
        reals = list(self._stand_ins.memory.short_values.get((field, text), {}).values())
        if len(reals) == 1 and len(text) >= _MIN_SURE_LENGTH:
            return reals[0]
        if reals or (field, text) in self._refusals.stored.short_values:
            self._refuse(path, refusing.SHORT_NUMBER)
        return None

    def _text(self, path: JsonPath, text: str) -> str:
        spans = held_in(text, self._stand_ins)
        if not spans and (hidden := _base64_text(text)) and not self._refusals.reason_in(text):
            restored = self._text(path, hidden)
            return text if restored == hidden else base64_like("=", restored)

        if spans and "<" in text and self._stand_ins.vault.prose.is_cut_html(text):
            self._refuse(path, refusing.PIECE_OF_HTML)

        def checked(rest: str) -> str:
            if rest and (reason := self._refusals.reason_in(rest)):
                self._refuse(path, reason)
            if spans and _LOST_LINK.search(rest):
                self._refuse(path, refusing.PIECE_OF_HTML)
            for token in private_shapes.SHARING_TOKEN.finditer(rest):
                if self._refusals.reason_in(from_base64(token[1]) or ""):
                    self._refuse(path, refusing.STAND_IN)
            return rest

        if not spans:
            return checked(text)
        setting = _Setting(text, is_path=field_name(path) in PATH_ARGUMENTS)
        return spliced(text, spans, partial(self._real, path, setting), checked)

    def _real(self, path: JsonPath, setting: "_Setting", span: Span) -> str:
        if self._refusals.is_name_of_another_key(span.value):
            self._refuse(path, refusing.STAND_IN)
        # In a model's turn, a spoilt stand-in passes for a real id and gets one of its own.
        is_tenants = span.counterpart in self._stand_ins.vault.table("ids")
        if not is_tenants and self._refusals.holds_piece_of_an_id(span.counterpart):
            self._refuse(path, refusing.PIECE_OF_AN_ID)
        self._stand_ins.note_restored(span.value, span.counterpart)
        return setting.real_at(span)

    def _refuse(self, path: JsonPath, reason: Reason) -> None:
        held, remedy = reason
        place = refusing.place_of(path)
        raise Refused(f"`{self._tool}` was not sent: {place} holds {held}. {remedy}")


class _Setting:
    """A text, and how a real value must be escaped to take a stand-in's place in it."""

    def __init__(self, text: str, *, is_path: bool) -> None:
        self._text = text
        self._is_path = is_path
        self._is_query = is_path or bool(_ODATA.search(decode(text).text))
        self._is_html = not is_path and bool(_TAG.search(text) or _ENTITY.search(text))

    def real_at(self, span: Span) -> str:
        spelling = self._text[span.start : span.end]
        if spelling == self._text == span.value:
            return span.counterpart
        if private_shapes.LINK.fullmatch(span.value):
            return self._link(spelling, span)
        before = self._option_before(span.start) if self._is_query else ""
        real = _quoted_as_in(unquote(before), self._marked_up(spelling, span))
        if spelling.count("\\") > span.value.count("\\"):
            real = json.dumps(real, ensure_ascii=False)[1:-1]
        if _ESCAPE.search(span.value) and " " not in span.value:  # it was encoded as we got it
            return real
        return self._percent_encoded(real, spelling, span, before)

    def _link(self, spelling: str, span: Span) -> str:
        if self._is_path and spelling == span.value:
            return _ENDS_A_LINK.sub(lambda found: quote(found[0]), span.counterpart)
        return respelled(spelling, span.value, span.counterpart)

    def _option_before(self, position: int) -> str:
        marks = (self._text.rfind(mark, 0, position) for mark in "?&")
        start = max(marks) + 1 if self._is_path else 0
        return self._text[start:position]

    def _marked_up(self, spelling: str, span: Span) -> str:
        if "<" in span.value:
            is_escaped = "&lt;" in spelling and "<" not in spelling
            return html.escape(span.counterpart) if is_escaped else span.counterpart
        if not self._is_html:
            return span.counterpart
        return _BARE_MARKUP.sub(lambda found: html.escape(found[0]), span.counterpart)

    def _percent_encoded(self, real: str, spelling: str, span: Span, before: str) -> str:
        has_pluses = "+" in spelling and "+" not in span.value
        is_encoded = len(_ESCAPE.findall(spelling)) > len(_ESCAPE.findall(span.value))
        if not self._is_path:
            if has_pluses:
                return quote_plus(real)
            return quote(real, safe="") if is_encoded else real
        is_option = "?" in self._text[: span.start]
        follows_pluses = is_option and "+" in before and "%20" not in before and " " not in before
        if has_pluses or follows_pluses:
            return quote_plus(real, safe="@")
        if is_encoded or "%20" in before or "%22" in before or before.endswith("="):
            return quote(real, safe="" if is_encoded else "@")
        escaped = _ENDS_A_VALUE.sub(lambda found: quote(found[0]), real)
        return escaped if is_option or "/" in span.value else escaped.replace("/", "%2F")


def _quoted_as_in(before: str, real: str) -> str:
    """Escaped for the OData string or the $search phrase that `before` leaves open, if any."""
    if "$search=" in before.lower():
        is_open = before.replace('\\"', "").count('"') % 2
        return real.replace("\\", "\\\\").replace('"', '\\"') if is_open else real
    return real.replace("'", "''") if before.count("'") % 2 else real


def _base64_text(text: str) -> str | None:
    return from_base64(text) if private_shapes.BASE64.fullmatch(text) else None
