"""Why a request to a model brought no reply, in its server's own words."""

import re
from collections.abc import Iterator
from typing import Any

from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import field_name, walk
from workiq_harness.connections.reasons import reason_in

_PASSING_WORDS = re.compile(
    r"overload|capacity|rate.?limit|server.error|internal|unavailable|time.?out|timed out|"
    r"try again|disconnect",
    re.IGNORECASE,
)
_BAD_GENERATION = re.compile(
    r"tool_use_failed|failed_generation|error parsing tool call|malformed.function.call",
    re.IGNORECASE,
)
_CUT_SHORT = re.compile(r"length|max_\w*tokens|filter|safety|recitation|prohibited|blocklist", re.I)
_BROKEN_OFF = re.compile(r"error|abort|cancel|insufficient|malformed|unexpected|timeout", re.I)


class Setback(Exception):
    """One request failed. Another may succeed: the same if `is_passing`, or else a plainer one."""

    def __init__(
        self, what: str, body: Any = None, *, status: int | None = None, is_passing: bool = False
    ) -> None:
        self.reason = reason_in(body)
        super().__init__(f"{what}: {self.reason}" if self.reason else what)
        self.status = status
        self.is_passing = is_passing
        self.clues = " ".join([self.reason, *_members(body, "param", "code")])
        """The reason, with the field and the code that the server named."""


def refused(status: int, body: Any) -> Setback:
    """The client has tried a passing status again already. A model may word its call better."""
    setback = Setback(f"answered HTTP {status}", body, status=status)
    setback.is_passing = status < 500 and bool(_BAD_GENERATION.search(setback.clues))
    return setback


def reported(body: Any) -> Setback:
    """An error that came under HTTP 200."""
    codes = _members(body, "code", "status", "status_code")
    status = next((int(code) for code in codes if re.fullmatch("[45][0-9][0-9]", code)), None)
    setback = Setback("failed", body, status=status)
    words = " ".join([setback.clues, *_members(body, "type")])
    by_status = status in (408, 429) or (status or 0) >= 500
    by_words = status is None and _PASSING_WORDS.search(words)
    setback.is_passing = bool(by_status or by_words or _BAD_GENERATION.search(words))
    return setback


def cut_short(reason: str, *, is_passing: bool) -> Setback:
    return Setback(f"sent a reply that was cut short ({reason})", is_passing=is_passing)


def check_finish(reason: str) -> None:
    """Servers have many words for a proper end, so it is the others that are listed."""
    is_broken_off = bool(_BROKEN_OFF.search(reason))
    if is_broken_off or _CUT_SHORT.search(reason):
        raise cut_short(reason, is_passing=is_broken_off)


def _members(body: Any, *names: str) -> Iterator[str]:
    for path, value in walk(embedded_json(body) if isinstance(body, str) else body):
        if field_name(path) in names and isinstance(value, str | int):
            yield str(value)
