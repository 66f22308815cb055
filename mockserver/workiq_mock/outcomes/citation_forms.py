"""The forms in which an answer cites a source, and the lookalikes that cite nothing."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from workiq_mock.outcomes.links import URL, trimmed

_CODE = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}+|~{3,}+)(?!(?:markdown|md)\b)[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3}+)(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>code|pre)\b[^<>]*>.*?(?:</(?P=tag)>|\Z)",
    re.MULTILINE | re.DOTALL,
)
_FILE = r"\.(?:docx?|xlsx?|pptx?|pdf|txt|md|csv|vtt|eml|msg|loop)\b"
_FORMS = re.compile(
    "|".join(
        [
            r"\[(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){0,300}\]"
            r"\((?!#)(?P<target>(?:[^()\n]|\([^()\n]{0,200}\)){1,4000}+)\)",
            r"<a\s[^<>]{0,500}?href\s*=\s*(?P<href>\"[^\"]*\"|'[^']*'|[^\s<>]+)[^<>]*>"
            r"(?:[^\n]{0,300}?</a>)?",
            r"<(?P<autolink>https?://[^<>\n]+)>",
            f"(?P<url>{URL.pattern})",
            r"\[\^(?P<footnote>[\w.-]{1,40})\^?\]",
            r"\\?\[\[?(?P<square>[^\[\]\n]{1,120}?)\\?\]\]?",
            r"[【［〔](?P<wide>[^【［〔】］〕\n]{1,120})[】］〕]",
            r"<(?:sup|cite)>(?P<raised>[^<>\[\n]{1,40})</(?:sup|cite)>",
            r"\((?P<round>(?:(?:sources?|refs?)\.?:? ?\^?h?|\^?h)\d[^()\n]{0,60})\)",
            r"(?:^|(?<=[a-z]{3})|(?<=[.,;:!?\"”\n]))(?P<superscript>[¹²³⁴-⁹][⁰¹²³⁴-⁹]{0,2})",
            r"(?P<turn>turn\d{1,3}(?:search|file|view|news)\d{1,3})",
            rf"\b(?:sources?|references?)\*{{0,2}}:[*_ \"“]{{0,4}}"
            rf"(?P<file>\w[\w &'-]{{0,100}}{_FILE})",
        ]
    ),
    re.IGNORECASE,
)
_LINK_TITLE = re.compile(r"\s+[\"'].*")
_NOT_A_SOURCE = re.compile(r"#|mailto:|tel:|sip:|data:|cid:", re.IGNORECASE)
_LABEL = re.compile(
    r"[\^#]|\b(?:sources?|refs?|docs?|documents?|citations?|cite|web|s(?=\d))(?![a-z])[.:_ ]*"
)
_PLACE_IN_SOURCE = re.compile(r"†.*|, ?(?:pp?\.|pages?|slides?) ?\d.*")
_SEPARATOR = re.compile(r"(?:[,;，、&\s]|\band\b)+")
_DASH = re.compile(r" ?[-–—] ?")
_NUMBERS = re.compile(r"(h?)([1-9]\d{0,3})(?:-h?([1-9]\d{0,3}))?")
_FILE_NAME = re.compile(rf"[^/\\]+{_FILE}", re.IGNORECASE)
_SUBSCRIPTED = re.compile(r"(?P<name>[\w.]*\w|\))(?:\[\w{1,20}\])*\Z")
_VARIABLE = re.compile(
    r"[a-z]|\)|args|argv|arr|array|data|items|list|matrix|results|rows|values|\w+[._]\w.*"
    r"|[a-z]+[A-Z]\w*"
)
_USED_AS_VALUE = re.compile(r"(?:\[\w{1,20}\])*(?: ?[=+*/<>] ?\w|\.[a-z_])")
_INTRODUCES_A_VALUE = re.compile(
    r"(?::|\b(?:is|are|was|were|be|equals?|returns?|gives?|becomes?|list|array|vector|tuple|set"
    r"|range|interval|sequence|values|numbers|sorted|sort))[*_ ]*\Z",
    re.IGNORECASE,
)
_SPEAKS_OF_SOURCES = re.compile(
    r"\b(?:sources?|refs?|references?|citations?|see)\b[^.\n]{0,20}\Z", re.IGNORECASE
)
_ROW_OF_NUMBERS = re.compile(r"\d+(?:, ?\d+)+")
_QUOTED_SOURCE = re.compile(
    r"`https://[\w.-]*\b(?:sharepoint|office|office365|teams\.microsoft)\.com/[^\s`]*`"
)
_LONGEST_RANGE = 50


class Reference(NamedTuple):
    """One place where an answer points to something."""

    text: str
    start: int
    form: Literal["link", "marker", "file"]
    targets: tuple[str, ...]
    """A link's URL, a file's name, or the ids and numbers that a marker names."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def without_code(text: str) -> str:
    """All else keeps its position. A link to an item is no code, even between backticks."""

    def blanked(code: re.Match[str]) -> str:
        return code[0] if _QUOTED_SOURCE.fullmatch(code[0]) else re.sub(r"[^\n]", " ", code[0])

    return _CODE.sub(blanked, text)


def references_in(prose: str) -> Iterator[Reference]:
    position = 0
    while found := _FORMS.search(prose, position):
        reference = _read(found)
        # Brackets that cite nothing may still hold something that does.
        position = found.end() if reference else found.start() + 1
        if reference and reference.targets:
            yield reference


def _read(found: re.Match[str]) -> Reference | None:
    form = found.lastgroup or ""
    text, start, held = found[0], found.start(), found[form]
    match form:
        case "url":
            return Reference(trimmed(text), start, "link", (trimmed(text),))
        case "target" | "href" | "autolink":
            return _link(text, start, _LINK_TITLE.sub("", held.strip()).strip("<>\"'"))
        case "footnote" | "turn":
            return Reference(text, start, "marker", _names_in(held) or (held,))
        case "wide" if "†" in held:  # as in 【4:0†source】
            return Reference(text, start, "marker", (held.partition("†")[0],))
        case "file":
            return Reference(held, found.start(form), "file", (held,))
    if _FILE_NAME.fullmatch(name := _LABEL.sub("", held.lower(), count=1).strip()):
        return Reference(text, start, "file", (name,))
    if form == "square" and _is_code(found):
        return None
    names = _names_in(held)
    if form == "round" and "H" in held:  # (H1) is half a year
        return None
    return Reference(text, start, "marker", names) if names else None


def _link(text: str, start: int, target: str) -> Reference | None:
    if _NOT_A_SOURCE.match(target):
        return None
    return Reference(text, start, "link", (target,))


def _names_in(held: str) -> tuple[str, ...]:
    """The numbers and ids of a list such as `1, 3-5` or `source: h2`. Other text has none."""
    plain = _LABEL.sub("", _PLACE_IN_SOURCE.sub("", unicodedata.normalize("NFKC", held).lower()))
    names: list[str] = []
    for part in filter(None, _SEPARATOR.split(_DASH.sub("-", plain))):
        numbers = _NUMBERS.fullmatch(part)
        if numbers is None:
            return ()
        prefix, first, last = numbers[1], int(numbers[2]), int(numbers[3] or numbers[2])
        is_year = not prefix and first > 999
        if is_year or not first <= last <= first + _LONGEST_RANGE:
            return ()
        names += (f"{prefix}{number}" for number in range(first, last + 1))
    return tuple(names)


def _is_code(found: re.Match[str]) -> bool:
    """`rows[2]` is code even without backticks, but "it moves to May[2]" is a citation."""
    before = found.string[max(found.start() - 80, 0) : found.start()]
    if before.endswith(("= ", "=")):
        return True
    if _ROW_OF_NUMBERS.fullmatch(found["square"]):  # as in "the sizes are [1, 2, 3]"
        return bool(_INTRODUCES_A_VALUE.search(before)) and not _SPEAKS_OF_SOURCES.search(before)
    subscripted = _SUBSCRIPTED.search(before)
    if subscripted is None or not found["square"].isdecimal():
        return False
    is_variable = _VARIABLE.fullmatch(subscripted["name"])
    return bool(is_variable or _USED_AS_VALUE.match(found.string, found.end()))
