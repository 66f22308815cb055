"""A reply's text as it arrives, with what is not meant for the user held back."""

import re
from collections.abc import Container

from workiq_harness.models.interface import OnText, ToolCall
from workiq_harness.models.written_calls import CALL_STARTS, written_calls

CLOSING_TAG = "</think>"

_THOUGHT_TAGS = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought")},
    "[THINK]": "[/THINK]",
}
# After a space or a quotation mark, the tag is being talked about.
_LONE_CLOSING_TAG = re.compile(f"(?<![ `'\"]){CLOSING_TAG}")


class Speech:
    """A server with no parser for its model passes on thoughts and calls as text.

    Both count only at the very start of a reply, so an answer that quotes one is left alone.

    Some chat templates open the thoughts themselves, and the reply has only their closing tag.
    `may_open_in_thought` looks out for that. With `waits`, nothing is handed over before the tag.
    """

    def __init__(
        self, on_text: OnText, *, may_open_in_thought: bool = True, waits: bool = False
    ) -> None:
        self.text = ""
        """What has been handed over, and has not turned out to be thoughts."""
        self.thoughts = ""
        self.opened_in_thought = False
        self._on_text = on_text
        self._may_open_in_thought = may_open_in_thought
        self._waits = waits and may_open_in_thought
        self._held = ""

    def add(self, piece: str) -> None:
        self._held += piece
        if self._may_open_in_thought and not self.thoughts and ">" in piece:
            self._set_unopened_thoughts_apart()
        if not self.text:
            self._set_thoughts_apart()
            if self._may_be_no_answer():
                return
        has_half_a_pair = "\ud800" <= self._held[-1:] <= "\udbff"
        self._hand_over(len(self._held) - has_half_a_pair)

    def take_calls(self, offered: Container[str]) -> list[ToolCall]:
        """At the end: the calls that the whole text spells, if it is nothing else."""
        calls = [] if self.text else written_calls(self._held, offered)
        if calls:
            self._held = ""
        return calls

    def end(self) -> None:
        if not self.text and self._held.lstrip().startswith(tuple(_THOUGHT_TAGS)):
            self.thoughts, self._held = self.thoughts + self._held, ""
        self.thoughts = whole(self.thoughts)
        if self.text or self._held.strip():
            self._hand_over(len(self._held))

    def _set_unopened_thoughts_apart(self) -> None:
        said = self.text + self._held
        tag = _LONE_CLOSING_TAG.search(said)
        if tag and "<think>" not in said[: tag.start()]:
            if self.text:  # the reader has taken thoughts for the answer, and must start again
                self._on_text = lambda piece: None
            self.thoughts, self.text, self._held = said[: tag.end()], "", said[tag.end() :]
            self.opened_in_thought = True

    def _set_thoughts_apart(self) -> None:
        for start, end in _THOUGHT_TAGS.items():
            if self._held.lstrip().startswith(start) and end in self._held:
                thought, _, self._held = self._held.partition(end)
                self.thoughts += thought + end
        if self.thoughts:
            rest = self._held.lstrip()
            self.thoughts, self._held = self.thoughts + self._held.removesuffix(rest), rest

    def _may_be_no_answer(self) -> bool:
        if self._waits and not self.thoughts:
            return True
        start = self._held.lstrip()
        openings = (*_THOUGHT_TAGS, CLOSING_TAG, *CALL_STARTS)
        return start.startswith(openings) or any(each.startswith(start) for each in openings)

    def _hand_over(self, length: int) -> None:
        ready, self._held = whole(self._held[:length]), self._held[length:]
        if ready:
            self.text += ready
            self._on_text(ready)


def whole(text: str) -> str:
    """A stream can hold half of a surrogate pair, which no file or pipe accepts."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
