"""What makes a cassette unfit to commit."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from msgspec import Struct

from workiq_contract.json_walk import JsonPath, field_name, leaves, values_by_field
from workiq_contract.results.sources import dangling_citations
from workiq_harness.checking.contents import ANSWER, Batch, Part
from workiq_harness.checking.detectors import SECRET, detect, is_secret_key, is_secret_member
from workiq_harness.checking.narrowing import causes_in
from workiq_harness.checking.numbers import NumberCheck, has_six_digits
from workiq_harness.checking.prose import ProseCheck
from workiq_mock.cassette.format import Cassette
from workiq_mock.replay.player import Player

KEPT_TEXT = "it was recorded with --keep-text, so it holds real prose; --allow-text accepts that"

# Tool descriptions quote the companies that Microsoft's documentation invents.
_DOCUMENTATION_DOMAINS = ("contoso.com", "fabrikam.com")
_JUDGED = (str, int)
_LINES_REMEMBERED = 20_000
_GROUPS = 16
_MOST_CAUSES = 10

_Judge = Callable[[str], set[str]]
"""Gives the problems that a text has."""


class Finding(Struct, frozen=True):
    """One problem and its place. As text it never quotes the value."""

    part: str
    field: str
    problem: str
    value: str = ""
    """The value or key at fault, for the page, which holds all of the file anyway."""
    judge: _Judge | None = None
    """What found the problem in it. None if it is at fault as a whole."""

    def __str__(self) -> str:
        return f"{self.part}, {self.field}: {self.problem}"

    def causes(self) -> list[str]:
        """The first few pieces of the value that have the problem, or else all of it."""
        judge = self.judge
        found = causes_in(self.value, lambda text: self.problem in judge(text)) if judge else ()
        return list(dict.fromkeys(islice(found, _MOST_CAUSES))) or [self.value]


class Search:
    """Reads a cassette's batches. Raises BadInput if the cassette could not be replayed."""

    def __init__(self, name: str, cassette: Cassette, *, allow_text: bool) -> None:
        Player(name, cassette)  # compiles its masks
        self.private_values: set[str] = set()
        """Every value and key that a finding calls private."""
        self._found: list[Finding] = []
        if cassette.privacy == "kept-text" and not allow_text:
            self._found.append(Finding("header", "privacy", KEPT_TEXT, cassette.privacy))
        self._private, self._prose = _PrivateValues(cassette), ProseCheck(cassette)
        self._is_work_iq = bool(cassette.profile)

    def read(self, batch: Batch) -> None:
        for part, private in zip(batch.parts, self._private.findings_in(batch), strict=True):
            self._found += private
            self.private_values.update(finding.value for finding in private)
            self._found += (Finding(part.name, *each) for each in self._prose.problems_in(part))
            if self._is_work_iq and "tool" in part.members:
                self._found += _dangling(part)

    def findings(self) -> list[Finding]:
        """Each problem once."""
        return list({str(finding): finding for finding in self._found}.values())


def _dangling(part: Part) -> Iterator[Finding]:
    for citation in dangling_citations(part.members["tool"], part.members["result"]):
        shown = citation.partition("(")[0]  # a link may be private
        yield Finding(part.name, "result", f"the citation {shown} resolves to nothing", citation)


class _PrivateValues:
    """Nothing that `detect` finds runs over the end of a line. So a batch's new lines are read
    together, and only a part that has a suspect one is searched by field."""

    def __init__(self, cassette: Cassette) -> None:
        self._numbers = NumberCheck(cassette)
        self._cleared: set[str] = set()  # names, links and lines recur from call to call
        self._suspects: set[str] = set()

    def findings_in(self, batch: Batch) -> list[list[Finding]]:
        """Those of each part."""
        stated = values_by_field([part.stated for part in batch.parts])
        keys, own_values = [*stated, *batch.answers], list(chain(*stated.values()))
        lines = _lines(chain(keys, own_values, *batch.answers.values()))
        if len(self._cleared) > _LINES_REMEMBERED:
            self._cleared.clear()
        self._sort(batch.parts[0], list(lines - self._cleared - self._suspects))
        # In clean text, what is left to find needs a field's name as a label.
        has_labels = any(map(is_secret_key, keys)) or any(map(has_six_digits, _lines(own_values)))
        if self._suspects.isdisjoint(lines) and not has_labels:
            return [[] for _ in batch.parts]
        return [list(self._in_part(part)) for part in batch.parts]

    def _sort(self, part: Part, lines: list[str]) -> None:
        """Into the cleared and the suspects, by dividing any group that is not clean."""
        if not detect("\n".join(lines), _harmless(part), self._numbers.first_pass(part)):
            self._cleared.update(lines)
        elif len(lines) == 1:
            self._suspects.update(lines)
        else:
            for start in range(min(_GROUPS, len(lines))):
                self._sort(part, lines[start::_GROUPS])

    def _in_part(self, part: Part) -> Iterator[Finding]:
        values = values_by_field(part.members)
        is_clean = self._suspects.isdisjoint(_lines(chain(values, *values.values())))
        has_secret_key = part.name != "tools" and any(map(is_secret_key, values))
        judge_key = self._judge(part, ("result",))
        in_keys = {key: judge_key(key) for key in values if not is_clean and self._suspect_in(key)}
        for path, value in leaves(part.stated if is_clean and not has_secret_key else part.members):
            text = str(value)
            found: list[tuple[str, str, _Judge | None]] = []
            if has_secret_key and is_secret_member(field_name(path), value):
                found.append((SECRET, text, None))
            may_be_labelled = path[0] not in ANSWER and has_six_digits(text)
            suspect = text if may_be_labelled else self._suspect_in(text)
            if suspect and type(value) in _JUDGED:
                judge = self._judge(part, path)
                found += ((problem, text, judge) for problem in judge(suspect))
            for key in map(str, filter(in_keys.__contains__, path)):
                found += ((problem, key, judge_key) for problem in in_keys[key])
            for each in sorted(found, key=itemgetter(0)):
                yield Finding(part.name, _dotted(path, in_keys), *each)

    def _suspect_in(self, text: str) -> str:
        return "\n".join(filter(self._suspects.__contains__, text.split("\n")))

    def _judge(self, part: Part, path: JsonPath) -> _Judge:
        numbers = self._numbers.in_field(part, path)
        return partial(detect, harmless_domains=_harmless(part), also=numbers)


def _lines(scalars: Iterable[Any]) -> set[str]:
    texts = [str(value) for value in set(scalars) if type(value) in _JUDGED]
    return set("\n".join(texts).split("\n"))


def _harmless(part: Part) -> tuple[str, ...]:
    return _DOCUMENTATION_DOMAINS if part.name == "tools" else ()


def _dotted(path: JsonPath, in_keys: dict[str, set[str]]) -> str:
    """A path as text, without the keys that are themselves private."""
    steps = ("<key>" if isinstance(step, str) and in_keys.get(step) else step for step in path)
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).removeprefix(".")
