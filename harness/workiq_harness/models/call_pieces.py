"""Joins the streamed pieces of tool calls, which servers number, name and repeat in many ways."""

import json
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from workiq_contract import JsonObject
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import as_list
from workiq_harness.models.attached import with_piece
from workiq_harness.models.interface import ToolCall

_STANDARD_FIELDS = ("index", "id", "type", "function", "name", "arguments")
_GAP = re.compile(r"[\s,;]*")


@dataclass
class _Call:
    index: object
    id: str
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    attached: JsonObject = field(default_factory=dict)


class CallPieces:
    def __init__(self, offered: Container[str]) -> None:
        self._offered = offered
        self._calls: list[_Call] = []

    def add(self, piece: JsonObject) -> None:
        function = piece.get("function") or piece
        index, call_id = piece.get("index"), str(piece.get("id") or "")
        name, arguments = function.get("name") or "", arguments_text(function.get("arguments"))
        call = self._continued(index, call_id, name, arguments)
        if call is None:
            self._calls.append(call := _Call(index, call_id))
        call.id = call.id or call_id
        call.name = name if name.startswith(call.name) else call.name + name
        if arguments:
            call.pieces.append(arguments)
        call.attached = with_piece(call.attached, piece, but=_STANDARD_FIELDS)

    def calls(self) -> Iterator[ToolCall]:
        """A call that came again under its id, as in a closing summary, is given once."""
        seen = set()
        for call in self._calls:
            if not (call.name or call.pieces):
                continue
            for position, arguments in enumerate(_arguments_in(call.pieces)):
                if not call.id or (call.id, call.name, arguments) not in seen:
                    yield ToolCall(call.id, call.name, arguments, {} if position else call.attached)
                seen.add((call.id, call.name, arguments))

    def _continued(self, index: object, call_id: str, name: str, arguments: str) -> _Call | None:
        """The call that a piece belongs to. Neither its index nor its id can be relied on alone."""
        at_index = [call for call in self._calls if index is None or call.index == index]
        with_id = [call for call in at_index if call_id and call.id == call_id]
        is_a_middle = bool(arguments) and not arguments.lstrip().startswith("{")
        if not at_index:
            last = self._calls[-1] if self._calls else None
            is_stray = last and not name and call_id in ("", last.id)
            return last if is_stray and last and not objects_in("".join(last.pieces)) else None
        call = (with_id or at_index)[-1]
        if not (name and call.name):
            return call
        has_new_id = bool(call_id and call.id and not with_id)
        if name == call.name:
            return None if has_new_id and not is_a_middle else call
        is_name_unfinished = not call.pieces and call.name not in self._offered
        return call if is_name_unfinished and not has_new_id else None


def arguments_text(arguments: Any) -> str:
    """Some servers send an object where the API has a string."""
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)


def objects_in(text: str) -> list[JsonObject]:
    """The JSON objects that a text is made of, also if encoded twice. Empty for any other text."""
    decoder, found = json.JSONDecoder(strict=False), []
    rest = text.strip()
    while rest:
        try:
            value, end = decoder.raw_decode(rest)
        except (ValueError, RecursionError):
            return []
        found += as_list(embedded_json(value) if isinstance(value, str) else value) or [None]
        rest = _GAP.sub("", rest[end:], count=1)
    return found if all(isinstance(each, dict) for each in found) else []


def _arguments_in(pieces: list[str]) -> list[str]:
    """One text for each call. What is no JSON stays as it is, and the model is told so."""
    text = "".join(pieces)
    if isinstance(embedded_json(text), dict):
        return [text]
    if text.strip() in ("", "null", '""', "[]"):
        return ["{}"]
    is_cumulative = all(pieces[-1].startswith(piece) for piece in pieces)
    objects = objects_in(pieces[-1] if is_cumulative else text)
    # An empty object beside another is a placeholder, and an equal one a repetition.
    distinct = dict.fromkeys(arguments_text(each) for each in objects if each)
    return list(distinct) or ["{}" if objects else text]
