"""A reply's text as it arrives, with what is not meant for the user held back."""

import re
from collections.abc import Container
from typing import Any

from workiq_harness.models.call_pieces import arguments_text, objects_in
from workiq_harness.models.interface import OnText, ToolCall

_THOUGHT_TAGS = {f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought")}
_CALL_TAGS = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>")
_CALL_STARTS = (*_CALL_TAGS, "{", "[{")
_CALL_WRAPPING = re.compile("|".join(map(re.escape, (*_CALL_TAGS, "</tool_call>"))))


class Speech:
    """A server with no parser for its model passes on thoughts and calls as text.

    Both count only at the very start of a reply, so an answer that quotes one is left alone.
    """

    def __init__(self, on_text: OnText) -> None:
        self.text = ""
        """What has been handed over."""
        self.thoughts = ""
        self._on_text = on_text
        self._held = ""

    def add(self, piece: str) -> None:
        self._held += piece
        if not self.text:
            self._set_thoughts_apart()
            if self._may_be_no_answer():
                return
        has_half_a_pair = "\ud800" <= self._held[-1:] <= "\udbff"
        self._hand_over(len(self._held) - has_half_a_pair)

    def take_calls(self, offered: Container[str]) -> list[ToolCall]:
        """At the end: the calls that the whole text spells, if it is nothing else."""
        written = [] if self.text else objects_in(_CALL_WRAPPING.sub("", self._held))
        calls = [_call(each, offered) for each in written]
        if not calls or not all(calls):
            return []
        self._held = ""
        return [call for call in calls if call]

    def end(self) -> None:
        if not self.text and self._held.lstrip().startswith(tuple(_THOUGHT_TAGS)):
            self.thoughts, self._held = self.thoughts + self._held, ""
        self.thoughts = whole(self.thoughts)
        if self.text or self._held.strip():
            self._hand_over(len(self._held))

    def _set_thoughts_apart(self) -> None:
        for start, end in _THOUGHT_TAGS.items():
            if self._held.lstrip().startswith(start) and end in self._held:
                thought, _, self._held = self._held.partition(end)
                self.thoughts += thought + end
        if self.thoughts:
            rest = self._held.lstrip()
            self.thoughts, self._held = self.thoughts + self._held.removesuffix(rest), rest

    def _may_be_no_answer(self) -> bool:
        start = self._held.lstrip()
        openings = (*_THOUGHT_TAGS, *_CALL_STARTS)
        return start.startswith(openings) or any(each.startswith(start) for each in openings)

    def _hand_over(self, length: int) -> None:
        ready, self._held = whole(self._held[:length]), self._held[length:]
        if ready:
            self.text += ready
            self._on_text(ready)


def whole(text: str) -> str:
    """A stream can hold half of a surrogate pair, which no file or pipe accepts."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _call(written: dict[str, Any], offered: Container[str]) -> ToolCall | None:
    name, arguments = written.get("name"), written.get("arguments", written.get("parameters"))
    if not isinstance(name, str) or name not in offered or arguments is None:
        return None
    return ToolCall("", name, arguments_text(arguments))
