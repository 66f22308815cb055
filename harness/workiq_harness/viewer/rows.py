"""The one-line summaries that a page lists. Each opens into a record."""

from typing import Literal

from msgspec import Struct

from workiq_contract.credits import Credits
from workiq_harness.viewer.records import Record

_LONGEST_SUMMARY = 200


class Row(Struct):
    name: str
    summary: str
    record: Record
    style: Literal["call", "failed", "partly failed", "model", "note"] = "note"
    """Its CSS classes."""
    id: str = ""
    number: int | None = None
    outcome: str = ""
    trouble: str = ""
    """A second line, for what a reader must see without opening the row."""
    cost: str = ""
    start_ms: float = 0
    duration_ms: float | None = None


def shortened(text: str) -> str:
    line = " ".join(text[: 2 * _LONGEST_SUMMARY].split())
    return line if len(line) <= _LONGEST_SUMMARY else line[:_LONGEST_SUMMARY] + "…"


def credit_range(credits: Credits) -> str:
    """For a cell whose heading says that it is an estimate."""
    known = "–".join(f"{end:,.10g}" for end in sorted({credits.low, credits.high}))
    if not credits.unpriced_calls:
        return known
    return f"{known} + unknown" if credits.high else "unknown"
