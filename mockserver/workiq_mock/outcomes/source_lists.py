"""An answer's own list of sources, in which `[1] Launch plan` explains the marker `[1]`."""

import re
from collections.abc import Iterator

from workiq_mock.outcomes.citation_forms import references_in

_HEADING = re.compile(r"[#*_ ]*(?:sources?|references?|citations?|footnotes?)\b", re.IGNORECASE)
_BULLET = " \t>*_+|-"
_ENTRY_START = re.compile(r"\n(?![ \t]*https?:|[ \t]+[^\W\d])")
"""A link, or indented words, go on with the line before."""
_NUMBERED = re.compile(r"\(?(?P<name>\d{1,3})(?:[.)]| ?\|)\s+(?P<is_link>\[.*\]\(|<?https?:)?")


def listed_sources(prose: str) -> Iterator[tuple[str, str]]:
    """The name of each entry, and what it says."""
    is_under_heading = False
    for line in _ENTRY_START.split(prose):
        entry = line.lstrip(_BULLET)
        markers = [each for each in references_in(entry) if each.form == "marker"]
        numbered = _NUMBERED.match(entry)
        if _HEADING.match(line):
            is_under_heading = True
            ends = [*(marker.start for marker in markers[1:]), len(entry)]
            for marker, end in zip(markers, ends, strict=False):
                yield marker.targets[0], entry[marker.end : end]
        elif markers and markers[0].start == 0:
            yield markers[0].targets[0], entry[markers[0].end :]
        elif numbered and (is_under_heading or numbered["is_link"]):
            yield numbered["name"], entry[numbered.end("name") :]
