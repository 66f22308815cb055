"""Ties each finding of `harness check` to the row that holds its value."""

from collections import Counter, defaultdict
from typing import NamedTuple

from workiq_harness.checking.findings import Finding
from workiq_harness.viewer.records import ShownFinding
from workiq_harness.viewer.rows import Row
from workiq_mock.terminal import counted

_MOST_LISTED = 1_000
_CONTEXT = 60
_LONGEST_CAUSE = 2_000


class Listed(NamedTuple):
    finding: Finding
    row_id: str
    position: int
    """Among the findings of its row."""


class Review:
    def __init__(self, findings: list[Finding]) -> None:
        self.count = len(findings)
        self.listed: list[Listed] = []
        self._counts = Counter(map(_row_id, findings))
        self._shown: dict[str, list[ShownFinding]] = defaultdict(list)
        for finding in findings[:_MOST_LISTED]:
            shown = self._shown[_row_id(finding)]
            self.listed.append(Listed(finding, _row_id(finding), len(shown)))
            excerpts = [_excerpt(finding.value, cause) for cause in finding.causes()]
            shown.append(ShownFinding(finding.field, finding.problem, excerpts))

    def marked(self, row: Row) -> Row:
        if count := self._counts[row.id]:
            row.record.findings = self._shown[row.id]
            row.trouble = " · ".join(filter(None, [counted(count, "finding"), row.trouble]))
        return row


def _row_id(finding: Finding) -> str:
    return finding.part.replace(" ", "-")


def _excerpt(value: str, cause: str) -> tuple[str, str, str]:
    cause = cause[:_LONGEST_CAUSE]
    start = value.find(cause)
    before, after = value[:start], value[start + len(cause) :]
    return (
        before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        cause,
        after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
    )
