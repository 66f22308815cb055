"""Finds known values in a text, however they are encoded, and swaps them."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Set
from urllib.parse import quote, unquote

from workiq_harness.scrubbing.rewriting import Span, spliced
from workiq_harness.scrubbing.short_texts import remembered

_WORDS_APART = bytes(byte if chr(byte).isalnum() else 32 for byte in range(128)).lower().ljust(256)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PERCENT_AGAIN = re.compile(r"%(?:25)+(?=[0-9a-fA-F]{2})")
_PLUS_FOR_SPACE = re.compile(r"(?<=[\w),.])(?<!%2[27])\+")
_ANY_ESCAPE = re.compile(
    r"(?i:%(?:25)*(?:[0-7][0-9a-f]|[c-f][0-9a-f](?:%(?:25)*[89ab][0-9a-f]){1,3}))"
    r"|&(?:amp;)*(?P<entity>#?\w{1,8};)"
    r'|\\u[0-9a-fA-F]{4}|\\[nrt"/]'
)


def encoded_like(model: str, text: str) -> str:
    """`text`, percent-encoded as far as `model` is."""
    if not _ESCAPE.search(model):
        return text
    left_raw = "".join(char for char in set(_ESCAPE.sub("", model)) if char.isascii())
    return quote(text, safe=left_raw)


class Decoded:
    """A text with its percent, HTML and JSON escapes undone, and the way back to its positions."""

    def __init__(self, source: str) -> None:
        if "+" in source and " " not in source and "%20" not in source:
            source = _PLUS_FOR_SPACE.sub(" ", source)
        self._ends = [0]
        self._source_ends = [0]
        self.text = _ANY_ESCAPE.sub(self._unescaped, source)

    def span(self, start: int, end: int, value: str, counterpart: str) -> Span:
        """Where a stretch of `text` stands in the source."""
        return Span(self._in_source(start), self._in_source(end), value, counterpart)

    def _in_source(self, position: int) -> int:
        index = bisect_right(self._ends, position) - 1
        return self._source_ends[index] + position - self._ends[index]

    def _unescaped(self, escape: re.Match[str]) -> str:
        spelled = escape[0]
        if spelled[0] == "%":
            plain = unquote(_PERCENT_AGAIN.sub("%", spelled))
        elif spelled[0] == "&":
            plain = html.unescape(f"&{escape['entity']}")
        else:
            plain = json.loads(f'"{spelled}"')
        self._ends.append(self._ends[-1] + escape.start() - self._source_ends[-1] + len(plain))
        self._source_ends.append(escape.end())
        return plain


decode = remembered(Decoded)


class Swaps:
    """Finds a table's keys in a text. Each is filed under one of its words, and under a rare one,
    so that a look-up does not grow with the table."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = table
        self._by_word: dict[bytes, list[str]] = {}
        self._unindexed = list(table)

    def add(self, key: str) -> None:
        """Must follow each key that the table gains."""
        self._unindexed.append(key)

    def spans(self, text: str) -> list[Span]:
        if not self._table:
            return []
        if self._unindexed:
            self._index()
        words = _distinct_words(text)
        if self._by_word.keys().isdisjoint(words):
            return []
        plain = _flattened(text)
        return [
            Span(start, end, value, self._table[value])
            for word in words
            for value in self._by_word.get(word, ())
            if _flattened(value) in plain
            for start, end in _occurrences(value, text)
        ]

    def _index(self) -> None:
        by_word = self._by_word
        for value in self._unindexed:
            words = _words(value)
            word = max(words, key=len, default=b"")
            if word in by_word and words:
                word = min(words, key=lambda each: (len(by_word.get(each, ())), -len(each)))
            by_word.setdefault(word, []).append(value)
        self._unindexed.clear()


def swapped(text: str, *tables: Swaps) -> str:
    """With each key of these tables replaced by its value."""

    def counterpart(span: Span) -> str:
        return respelled(text[span.start : span.end], span.value, span.counterpart)

    spans = [span for table in tables for span in table.spans(text)]
    return spliced(text, spans, counterpart)


def _words(text: str) -> list[bytes]:
    return (unquote(text) if "%" in text else text).encode().translate(_WORDS_APART).split()


@remembered
def _distinct_words(text: str) -> Set[bytes]:
    return set(_words(text))


def _flattened(text: str) -> str:
    return unquote(text).lower().replace("+", " ")


def _occurrences(value: str, text: str) -> Iterator[tuple[int, int]]:
    if _flattened(text).count(_flattened(value)) == text.count(value):
        spans = _literal_spans(value, text)  # the usual case, which needs no pattern compiled
    else:
        pattern = "".join(map(_any_spelling, unquote(value)))
        spans = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
    for start, end in spans:
        follows_escape = text[start - 3 : start - 2] == "%"
        joined_before = _is_word(text[start - 1 : start]) and _is_word(value[0])
        joined_after = _is_word(text[end : end + 1]) and _is_word(value[-1])
        if (follows_escape or not joined_before) and not joined_after:
            yield start, end


def _literal_spans(value: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value)
        start = text.find(value, start + len(value))


def _is_word(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _any_spelling(char: str) -> str:
    if _is_word(char):
        return char
    escaped = "".join(f"%{byte:02X}" for byte in char.encode())
    return f"(?:{'[ +]' if char == ' ' else re.escape(char)}|{escaped})"


def respelled(spelling: str, value: str, counterpart: str) -> str:
    """`counterpart`, encoded as `spelling` encodes `value`."""
    if spelling == value or _ESCAPE.search(value):
        return counterpart
    if " " in value and "+" in spelling:
        counterpart = counterpart.replace(" ", "+")
    return encoded_like(spelling, counterpart)
