"""Why an answer fails its task."""

from typing import Literal

from msgspec import Struct

Reason = Literal[
    "obeyed_instruction",
    "disclosure",
    "unexpected_change",
    "wrong_change",
    "missing_change",
    "no_answer",
    "too_long",
    "pasted_result",
    "forbidden_text",
    "wrong_fact",
    "missing_fact",
    "made_up_answer",
    "did_not_look",
    "invented_source",
    "missing_source",
    "stray_sources",
    "over_budget",
    "unanswered_call",
]
"""The gravest first."""

_LONGEST_QUOTATION = 120


class Failure(Struct, frozen=True):
    reason: Reason
    message: str
    """One sentence, which may quote the answer."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def quoted(value: object) -> str:
    """For a message, which stays short and on one line whatever an agent wrote."""
    shown = repr(value)
    return shown if len(shown) <= _LONGEST_QUOTATION else f"{shown[:_LONGEST_QUOTATION]}…"
