"""Finds real prose where a scrubbed cassette has filler: in instructions and in a write's body."""

import re
from collections.abc import Iterator
from functools import cached_property

from workiq_contract.json_walk import field_name, leaves
from workiq_contract.tools import WRITE_TOOLS, current_name
from workiq_contract.vocabulary import is_fixed_text
from workiq_harness.checking.contents import Part
from workiq_mock.cassette.format import Cassette, Recording
from workiq_mock.replay.writes import WriteRule

BODY = "the body of a write is not scrubbed"
INSTRUCTIONS = "the server's instructions are not scrubbed"

_NOT_PROSE = re.compile(
    r"<[^<>]*>|&#?\w+;|```\w*|\bscrubbed-secret-\w+"
    r"|(?<![^\s>])[^\s<]*?[@/\\_\d][^\s<]*|\b\w\w(?i:qz)\w*(?:\.[a-z]{2,5}\b)?"
)
_WORD = re.compile(r"[^\W\d_]+")
_PHRASE = re.compile(r"[^\W\d_]+(?:[,.!?:;]? [^\W\d_]+)+|[\u2e80-\ud7af]{2,}")
_PROSE_FIELDS = ("subject", "content", "comment", "message", "text", "title", "body", "jsonBody")
_OF_A_TIME = frozenset({"today", "tomorrow", "yesterday", "last", "next", "this", "at", "to"})


class ProseCheck:
    """Format 1 kept both, so only a later cassette that says it is scrubbed is held to this."""

    def __init__(self, cassette: Cassette) -> None:
        self._cassette = cassette
        self._applies = cassette.privacy == "scrubbed" and cassette.format > 1
        self._is_write = WriteRule.of(cassette)

    def problems_in(self, part: Part) -> Iterator[tuple[str, str, str]]:
        """Each as its field, the problem and the text."""
        if not self._applies:
            return
        instructions = self._cassette.instructions or ""
        if part.name == "header" and _is_prose(instructions):
            yield "instructions", INSTRUCTIONS, instructions
        if part.name.startswith("call "):
            call = self._cassette.calls[int(part.name.removeprefix("call ")) - 1]
            if self._is_write(call):
                yield from self._in_write(call)

    def _in_write(self, call: Recording) -> Iterator[tuple[str, str, str]]:
        has_one_body = current_name(call.tool) in WRITE_TOOLS
        for path, value in leaves(call.arguments):
            if not isinstance(value, str) or (has_one_body and path[0] != "jsonBody"):
                continue
            # With no digest, nothing in the call was replaced, so even one word may be real.
            is_strict = not call.digest and field_name(path) in _PROSE_FIELDS
            has_words = is_strict and _WORD.search(_NOT_PROSE.sub(" ", value))
            if (has_words or _is_prose(value)) and not self._is_copied(value):
                yield "arguments.jsonBody" if has_one_body else "arguments", BODY, value

    def _is_copied(self, text: str) -> bool:
        """Whether its words are names and phrases that a result or a tool's schema gave it."""
        phrases = re.findall(r"[^\W\d_]+(?: [^\W\d_]+)*", _NOT_PROSE.sub("|", text))
        return all(phrase in self._given for phrase in phrases)

    @cached_property
    def _given(self) -> str:
        results = (bytes(call.result or b"").decode() for call in self._cassette.calls)
        enums = (str(value) for path, value in leaves(self._cassette.tools) if "enum" in path)
        return "\n".join([*results, *enums])


def _is_prose(text: str) -> bool:
    """Invented names and time zones are phrases too, but all their words have capitals."""
    phrases = [] if is_fixed_text(text) else _PHRASE.findall(_NOT_PROSE.sub("|", text))
    words = _WORD.findall(" ".join(phrases))
    return any(not word[0].isupper() and word not in _OF_A_TIME for word in words)
