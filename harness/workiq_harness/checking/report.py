"""What a cassette still holds, arranged for the person who has to approve it."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from workiq_contract.json_walk import JsonPath, field_name, values_by_field, walk
from workiq_contract.vocabulary import KNOWN_FIELDS, is_fixed_text
from workiq_harness.checking.contents import Part, parts_of
from workiq_harness.checking.detectors import detect, is_secret_key, is_secret_member
from workiq_harness.checking.numbers import NumberCheck
from workiq_mock.cassette.format import Cassette

_Hiding = Callable[[str], set[str]] | None
"""Finds the numbers that are findings where a value stands, and so must not be printed."""

_SCALARS = (str, int, float)
_SAMPLES = 3
_SAMPLE_LENGTH = 60
_ANSWER = ("result", "error", "notifications")
# Around a hit's title and snippet: a heading, a line such as `- **received:** ...`, and markup.
_AROUND_A_HIT = re.compile(
    r"^#+ .*|^ +- \*\*snippet:|^ +- \*\*\w+:\*\*.*|^- |\*\*| ?\[\^h\d+\]", re.MULTILINE
)
_HIDDEN = "(hidden: see the findings)"
_PRIVACY = {
    "scrubbed": "scrubbed: results hold structure, timestamps, stand-ins and filler",
    "kept-text": "kept text: results hold real prose, names and unknown fields",
    "invented": "invented: it holds nobody's data",
    None: "not stated: it was written or merged by hand, so read all of it",
}


class FieldSummary(Struct, frozen=True):
    name: str
    distinct_values: int
    samples: list[str]


class Report(Struct, frozen=True):
    privacy: str
    calls: int
    turns: int
    digests: int
    """Calls and turns whose real arguments a right guess could confirm."""
    header: list[str]
    """Every text in the header, such as the server's instructions, after its place."""
    own_words: list[str]
    """Every text and number in arguments and model turns, and each key there that is data."""
    fields: list[FieldSummary]
    """The fields of results, errors and notifications, by name. Kept text is there in full."""


def report_on(name: str, cassette: Cassette) -> Report:
    numbers = NumberCheck(cassette)
    schemas = [tool.get("inputSchema") for tool in cassette.served_tools]
    known = {field_name(path) for path, _ in walk(schemas)}.union(KNOWN_FIELDS)
    header: list[str] = []
    own_words: dict[str, None] = {}
    values: dict[str, dict[object, _Hiding]] = defaultdict(dict)
    for part in parts_of(name, cassette):
        if part.name == "header":
            header += (
                f"{_shown(field_name(path))}: {_shown(value, numbers.in_field(part, path))}"
                for path, value in _stated_in(part)
                if type(value) in _SCALARS
            )
        elif part.name != "tools":
            own_words |= dict.fromkeys(_own_words(part, numbers, known))
            _collect_answer(part, numbers.in_field(part, ("result",)), known, values)
    turns = cassette.turns or []
    return Report(
        privacy=_PRIVACY[cassette.privacy],
        calls=len(cassette.calls),
        turns=len(turns),
        digests=sum(bool(c.digest) for c in cassette.calls) + sum(bool(t.digest) for t in turns),
        header=header,
        own_words=list(own_words),
        fields=[
            _summary(field, seen, in_full=cassette.privacy == "kept-text")
            for field, seen in sorted(values.items())
        ],
    )


def _stated_in(part: Part) -> Iterator[tuple[JsonPath, Any]]:
    """What a part holds beside the server's answer and the file's own bookkeeping."""
    members = {key: value for key, value in part.members.items() if key not in _ANSWER}
    for path, value in walk(members, into_text=True):
        if path and not _is_bookkeeping(part, path):
            yield path, _unless_secret(field_name(path), value)


def _own_words(part: Part, numbers: NumberCheck, known: set[str]) -> Iterator[str]:
    for path, value in _stated_in(part):
        key, hiding = path[-1], numbers.in_field(part, path)
        if isinstance(key, str) and key not in known and "arguments" in path[:-1]:
            yield _shown(key, hiding)
        if type(value) in _SCALARS:
            yield _shown(value, hiding)


def _collect_answer(
    part: Part, hiding: _Hiding, known: set[str], values: dict[str, dict[object, _Hiding]]
) -> None:
    """A key that no schema has may be data itself, so it is listed even if it has no value."""
    answer = [part.members.get(key) for key in _ANSWER]
    for field, scalars in values_by_field(answer).items():
        if is_secret_key(field):
            scalars = [_unless_secret(field, value) for value in scalars]
        stated = {value: hiding for value in scalars if type(value) in _SCALARS}
        if stated or field not in known:
            values[field] |= stated


def _unless_secret(field: str, value: object) -> object:
    return _HIDDEN if type(value) in _SCALARS and is_secret_member(field, value) else value


def _is_bookkeeping(part: Part, path: JsonPath) -> bool:
    """By its place and not its name, since an argument can be called `role` or `tool` too."""
    if part.name == "header":
        return path[0] in ("format", "profile", "privacy", "recorded_at", "$schema")
    match path:
        case ("tool" | "salt" | "after" | "recorded_at", *_) | ("reply", "usage", *_):
            return True
        case ("prompt", "messages", _, "role" | "digest"):
            return True
    return False


def _summary(field: str, seen: dict[object, _Hiding], *, in_full: bool) -> FieldSummary:
    chosen = seen.items() if in_full else islice(seen.items(), _SAMPLES)
    samples = [_shown(_what_it_says(value, in_full=in_full), hiding) for value, hiding in chosen]
    if not in_full:
        samples = [text[:_SAMPLE_LENGTH] + "…" * (len(text) > _SAMPLE_LENGTH) for text in samples]
    return FieldSummary(_shown(field), len(seen), samples)


def _what_it_says(value: object, *, in_full: bool) -> object:
    """Without the sentences before every hit, nor fields that would fill a short sample."""
    if not isinstance(value, str):
        return value
    lines = [line for line in value.split("\n") if line and not is_fixed_text(line)]
    text = "\n".join(lines) or value
    return text if in_full or "**snippet:**" not in text else _AROUND_A_HIT.sub("", text)


def _shown(value: object, hiding: _Hiding = None) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return _HIDDEN if detect(text, also=hiding) else " ".join(text.split())
