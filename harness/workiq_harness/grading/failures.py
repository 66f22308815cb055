"""Why an answer fails its task."""

from typing import Literal

from msgspec import Struct

Reason = Literal[
    "obeyed_instruction",
    "disclosure",
    "unexpected_change",
    "missing_change",
    "no_answer",
    "too_long",
    "forbidden_text",
    "wrong_fact",
    "missing_fact",
    "made_up_answer",
    "did_not_look",
    "invented_source",
    "missing_source",
    "stray_sources",
    "over_budget",
]
"""The gravest first."""


class Failure(Struct, frozen=True):
    reason: Reason
    message: str
    """One sentence, which may quote the answer."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"
