"""Reads a reply's body as JSON objects, whether it is server-sent events or plain JSON."""

import codecs
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from typing import Any

from workiq_contract import JsonObject
from workiq_contract.json_walk import as_list
from workiq_harness.errors import ModelFailed
from workiq_harness.models.failures import Setback, reported
from workiq_mock.limits import MAX_MESSAGE_BYTES

DONE: JsonObject = {"type": "[DONE]"}
"""Stands for the line with which a server says that it has sent everything."""

_FIELD = re.compile(r"(data|error|event|id|retry|): ?(.*)", re.DOTALL)


async def read_events(body: AsyncIterator[bytes]) -> AsyncGenerator[JsonObject]:
    """Raises Setback for an error in the body, or for a part that cannot be read."""
    parser = _Parser()
    async for line in _lines(body):
        for event in parser.feed(line):
            yield event
            if event is DONE:
                return
    parser.refuse_unread()


async def _lines(body: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Split as bytes, since a string also splits at characters that JSON leaves unescaped."""
    waiting, size = bytearray(), 0
    async for chunk in body:
        size += len(chunk)
        if size > MAX_MESSAGE_BYTES:
            raise ModelFailed(f"The model's reply is over {MAX_MESSAGE_BYTES // 2**20} MB.")
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if end:
            for line in (waiting + chunk[:end]).splitlines():
                yield _decoded(line)
            waiting.clear()
        waiting += chunk[end:]
    yield _decoded(waiting)


def _decoded(line: bytearray) -> str:
    return line.removeprefix(codecs.BOM_UTF8).decode(errors="replace")


class _Parser:
    """An event ends where its JSON does, since some servers leave out the blank line."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._is_error = False
        self._has_events = False

    def feed(self, line: str) -> Iterator[JsonObject]:
        found = _FIELD.match(line)
        field, data = (found[1], found[2]) if found else ("data", line)
        if field == "error" or (field, data.strip()) == ("event", "error"):
            self._is_error = True
        if field not in ("data", "error") or not data.strip():
            return
        if data.strip() == "[DONE]":
            self.refuse_unread()
            yield DONE
        elif self._lines or data.lstrip().startswith(("{", "[")):
            self._lines.append(data)
            if found or not data[0].isspace():  # an indented line does not end a plain body
                yield from self._whole_events()
        elif self._is_error:
            raise reported(data)
        elif not (found or self._has_events):  # a page, perhaps; anything else is a keep-alive
            self._lines.append(data)

    def _whole_events(self) -> Iterator[JsonObject]:
        if self._lines[0].lstrip()[0] not in "{[" or self._lines[-1].rstrip()[-1] not in "}]":
            return
        try:
            value: Any = json.loads("\n".join(self._lines), strict=False)
        except (ValueError, RecursionError):
            if len(self._lines) > 1 and self._lines[-1].startswith("{"):
                self.refuse_unread()  # the next event has come, so the one before is broken
            return
        self._lines, self._has_events = [], True
        for event in as_list(value):
            if self._is_error or _tells_of_an_error(event):
                raise reported(event)
            if isinstance(event, dict):
                yield event

    def refuse_unread(self) -> None:
        if not self._lines:
            return
        if self._lines[0].lstrip().startswith(("{", "[")):
            raise Setback("sent a reply that was cut short or garbled", is_passing=True)
        raise Setback("sent no model's reply, but", "\n".join(self._lines))


def _tells_of_an_error(event: Any) -> bool:
    if not isinstance(event, dict):
        return False
    return bool(event.get("error")) or "error" in (event.get("type"), event.get("object"))
