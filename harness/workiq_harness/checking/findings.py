"""What makes a cassette unfit to commit."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from workiq_contract.json_walk import JsonPath, field_name, leaves, values_by_field
from workiq_contract.results.sources import dangling_citations
from workiq_harness.checking.contents import Part, parts_of
from workiq_harness.checking.detectors import SECRET, detect, is_secret_key, is_secret_member
from workiq_harness.checking.narrowing import causes_in
from workiq_harness.checking.numbers import NumberCheck, has_six_digits
from workiq_harness.checking.prose import ProseCheck
from workiq_mock.cassette.format import Cassette
from workiq_mock.replay.player import Player

KEPT_TEXT = "it was recorded with --keep-text, so it holds real prose; --allow-text accepts that"

# Tool descriptions quote the companies that Microsoft's documentation invents.
_DOCUMENTATION_DOMAINS = ("contoso.com", "fabrikam.com")
_TEXTS_REMEMBERED = 20_000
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


def findings_in(name: str, cassette: Cassette, *, allow_text: bool = False) -> list[Finding]:
    """Each problem once. Raises BadInput if the cassette could not be replayed."""
    Player(name, cassette)  # compiles its masks
    found = []
    if cassette.privacy == "kept-text" and not allow_text:
        found.append(Finding("header", "privacy", KEPT_TEXT, cassette.privacy))
    private, prose = _PrivateValues(cassette), ProseCheck(cassette)
    for part in parts_of(name, cassette):
        found += private.findings_in(part)
        found += (Finding(part.name, *problem) for problem in prose.problems_in(part))
        if cassette.profile and "tool" in part.members:
            found += _dangling(part)
    return list({str(finding): finding for finding in found}.values())


def _dangling(part: Part) -> Iterator[Finding]:
    for citation in dangling_citations(part.members["tool"], part.members["result"]):
        shown = citation.partition("(")[0]  # a link may be private
        yield Finding(part.name, "result", f"the citation {shown} resolves to nothing", citation)


class _PrivateValues:
    """One pass over all of a part's text clears it. Only a dirty one is searched by field."""

    def __init__(self, cassette: Cassette) -> None:
        self._numbers = NumberCheck(cassette)
        self._cleared: set[str] = set()  # names, ids and links recur from call to call

    def findings_in(self, part: Part) -> Iterator[Finding]:
        values = values_by_field(part.members)
        suspects = self._suspect_fields(part, values)
        has_secret_key = part.name != "tools" and any(map(is_secret_key, values))
        judge_key = self._judge(part, ("result",))
        in_keys = {key: judge_key(key) for key in suspects}
        # In a clean part, what is left to find needs an argument's name as a label.
        searched = part.members if suspects or has_secret_key else part.members | {"result": None}
        for path, value in leaves(searched):
            field, text = field_name(path), str(value)
            found: dict[str, tuple[str, _Judge | None]] = {}
            if has_secret_key and is_secret_member(field, value):
                found[SECRET] = text, None
            if type(value) in (str, int) and (field in suspects or has_six_digits(text)):
                judge = self._judge(part, path)
                found |= dict.fromkeys(judge(text), (text, judge))
            for key in suspects.intersection(path):
                found |= dict.fromkeys(in_keys[key], (key, judge_key))
            for problem in sorted(found):
                yield Finding(part.name, _dotted(path, in_keys), problem, *found[problem])

    def _suspect_fields(self, part: Part, values: dict[str, list[Any]]) -> set[str]:
        if self._is_clean(part, chain(values, *values.values())):
            return set()
        return {key for key, scalars in values.items() if not self._is_clean(part, [key, *scalars])}

    def _is_clean(self, part: Part, scalars: Iterable[Any]) -> bool:
        texts = {value for value in scalars if type(value) is str} - self._cleared
        if texts and detect("\n".join(texts), _harmless(part), self._numbers.first_pass(part)):
            return False
        if len(self._cleared) < _TEXTS_REMEMBERED:
            self._cleared |= texts
        return True

    def _judge(self, part: Part, path: JsonPath) -> _Judge:
        numbers = self._numbers.in_field(part, path)
        return partial(detect, harmless_domains=_harmless(part), also=numbers)


def _harmless(part: Part) -> tuple[str, ...]:
    return _DOCUMENTATION_DOMAINS if part.name == "tools" else ()


def _dotted(path: JsonPath, in_keys: dict[str, set[str]]) -> str:
    """A path as text, without the keys that are themselves private."""
    steps = ("<key>" if isinstance(step, str) and in_keys.get(step) else step for step in path)
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).removeprefix(".")
