"""What a cassette still holds, arranged for the person who has to approve it."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from msgspec import Struct

from workiq_contract.json_walk import JsonPath, field_name, walk
from workiq_contract.vocabulary import KNOWN_FIELDS, is_fixed_text
from workiq_harness.checking.contents import Batch, Part
from workiq_mock.cassette.format import Cassette
from workiq_mock.terminal import clipped

_SCALARS = (str, int, float)
_SAMPLES = 3
_SAMPLE_LENGTH = 60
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


class Inventory:
    """Reads a cassette's batches."""

    def __init__(self, cassette: Cassette) -> None:
        self._cassette = cassette
        schemas = [tool.get("inputSchema") for tool in cassette.served_tools]
        self._known = {field_name(path) for path, _ in walk(schemas)}.union(KNOWN_FIELDS)
        self._header: list[tuple[str, object]] = []
        self._own_words: list[object] = []
        self._values: dict[str, dict[object, None]] = defaultdict(dict)

    def read(self, batch: Batch) -> None:
        for part in batch.parts:
            if part.name == "header":
                stated = ((field_name(path), value) for path, value in _stated_in(part))
                self._header += (each for each in stated if type(each[1]) in _SCALARS)
            elif part.name != "tools":
                self._own_words += self._own_words_in(part)
        for field, scalars in batch.answers.items():
            values = [value for value in scalars if type(value) in _SCALARS]
            # A key that no schema has may be data itself, so it is listed even if it has no value.
            if values or field not in self._known:
                self._values[field] |= dict.fromkeys(values)

    def _own_words_in(self, part: Part) -> Iterator[object]:
        for path, value in _stated_in(part):
            key = path[-1]
            if isinstance(key, str) and key not in self._known and "arguments" in path[:-1]:
                yield key
            if type(value) in _SCALARS:
                yield value

    def report(self, private_values: Container[str]) -> Report:
        """It quotes none of the `private_values`."""
        cassette, turns = self._cassette, self._cassette.turns or []
        shown = partial(_shown, private_values)
        return Report(
            privacy=_PRIVACY[cassette.privacy],
            calls=len(cassette.calls),
            turns=len(turns),
            digests=sum(bool(c.digest) for c in cassette.calls)
            + sum(bool(t.digest) for t in turns),
            header=[f"{shown(field)}: {shown(value)}" for field, value in self._header],
            own_words=list(dict.fromkeys(map(shown, self._own_words))),
            fields=[
                FieldSummary(shown(field), len(seen), self._samples(seen, private_values))
                for field, seen in sorted(self._values.items())
            ],
        )

    def _samples(self, seen: Iterable[object], private_values: Container[str]) -> list[str]:
        if self._cassette.privacy == "kept-text":
            return [_shown(private_values, value, _without_fixed_lines) for value in seen]
        samples = (_shown(private_values, value, _gist) for value in islice(seen, _SAMPLES))
        return [clipped(text, _SAMPLE_LENGTH) for text in samples]


def _stated_in(part: Part) -> Iterator[tuple[JsonPath, Any]]:
    """What a part holds beside the server's answer and the file's own bookkeeping."""
    for path, value in walk(part.stated, into_text=True):
        if path and not _is_bookkeeping(part, path):
            yield path, value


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


def _without_fixed_lines(text: str) -> str:
    """Such as the sentences before every hit."""
    return "\n".join(line for line in text.split("\n") if line and not is_fixed_text(line)) or text


def _gist(text: str) -> str:
    """Also without a hit's fields, which would fill a short sample."""
    text = _without_fixed_lines(text)
    return _AROUND_A_HIT.sub("", text) if "**snippet:**" in text else text


def _shown(private_values: Container[str], value: object, cut: Callable[[str], str] = str) -> str:
    text = str(value)
    return _HIDDEN if text in private_values else " ".join(cut(text).split())
