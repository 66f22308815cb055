"""Finds the names of people whom the recorder has seen, in what a program or its model wrote."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from workiq_harness.scrubbing.ordinary_words import ALSO_WORDS, NOT_PEOPLE, TITLES
from workiq_harness.scrubbing.short_texts import remembered

_MAX_WORDS = 8
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[^\W_]|[\u0300-\u036f\u0900-\u0963])+")
_INSIDE_A_NAME = re.compile(r"\s*(?:[,._+(|/-]|['’]{1,2})?\s*")
_ASIDE = re.compile(r"\s*(?:[(\[|]| - ).*", re.DOTALL)
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s\"'*#>(-]*$")
_QUOTED = re.compile(r"['\":]")
_POSSESSIVE = re.compile(r"['’]{1,2}s\b")
_AS_SUBJECT = re.compile(r",|\s(?:and|said|says|sent|wrote|asked|has|is|was|will|owns|[a-z]+ed)\b")
_MONTHS = frozenset({"jan", "march", "april", "may", "june", "august"})
_BEFORE_A_MONTH = re.compile(
    r"(?:\d(?:st|nd|rd|th)?|\b(?:in|of|on|since|until|last|next|this|early|late|mid|during"
    r"|before|after))[ -]$",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    """`part` is the given name or the surname of `name`, where only that was written."""

    start: int
    end: int
    name: str
    is_reversed: bool = False
    part: str | None = None
    is_given: bool = False


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def words_in(text: str) -> set[str]:
    """In the form in which names are compared."""
    return set(_words(text))


def _key(text: str) -> str:
    return " ".join(_words(text))


@remembered
def _words_with_keys(text: str) -> tuple[list[re.Match[str]], list[str]]:
    words = list(_WORD.finditer(text))
    return words, [word[0].lower() if word[0].isascii() else _key(word[0]) for word in words]


def _in_order(name: str) -> list[str]:
    """A name's own words, given name first, with no title and no "(Sales)"."""
    surname, _, given = _ASIDE.sub("", name).partition(",")
    words = [*given.replace(",", " ").split(), *surname.split()]
    return [word for word in words if word.lower().replace(".", "") not in TITLES] or [name]


def name_key(name: str) -> str:
    """Equal for "Sarah Chen" and "Chen, Sarah", but not for "Li Wei" and "Wei Li"."""
    surname, comma, rest = name.partition(",")
    given = _ASIDE.sub("", rest)
    if comma and "(" not in surname and _key(given) not in TITLES:
        name = f"{given} {surname} {rest.removeprefix(given)}"
    return _key(name) or name


def given_and_surname(name: str) -> tuple[str, str]:
    words = _in_order(name)
    return words[0], words[-1]


class SeenNames:
    """Keyed by a name's words, so a look-up does not grow with the number of people."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._unindexed = list(names)
        self._full: dict[str, Mention] = {}
        self._parts: dict[str, Mention] = {}
        self._first_words: set[str] = set()

    def add(self, key: str) -> None:
        self._unindexed.append(key)

    def mentions(self, text: str, is_person: Callable[[str], bool]) -> Iterator[Mention]:
        """They may overlap. `is_person` knows the names that only an address has spelled."""
        self._index()
        words, keys = _words_with_keys(text)
        for index, key in enumerate(keys):
            if key in self._first_words or words[index][0].istitle():
                yield from self._starting_with(words[index : index + _MAX_WORDS], text, is_person)

    def _starting_with(
        self, words: list[re.Match[str]], text: str, is_person: Callable[[str], bool]
    ) -> Iterator[Mention]:
        start = end = words[0].start()
        for count, word in enumerate(words, 1):
            if not _INSIDE_A_NAME.fullmatch(text, end, word.start()):
                return
            end = word.end()
            spelled = text[start:end]
            key = _key(spelled)
            if known := self._full.get(name_key(spelled)) or self._full.get(key):
                is_reversed = known.is_reversed or "," in spelled
                is_prose = spelled.islower() and ALSO_WORDS.issuperset(key.split())
                closes_aside = "(" in spelled and text[end : end + 1] == ")"
                if not (is_reversed and is_prose):  # as in "the baker will"
                    yield Mention(start, end + closes_aside, known.name, is_reversed)
            elif (known := self._parts.get(key)) and _is_a_name(text, start, end, known):
                yield known._replace(start=start, end=end)
            elif count == 2 and _looks_like_a_person(spelled) and is_person(key):
                yield Mention(start, end, spelled)

    def _index(self) -> None:
        for name in self._unindexed:
            words = _in_order(name)
            if len(_words(name)) > 1 and (len(words) > 1 or not name.isascii() or words != [name]):
                self._file(self._full, name_key(name), Mention(0, 0, name), replaces_reversed=True)
            if len(words) > 1:
                self._file(self._full, _key(" ".join(words)), Mention(0, 0, name))
                backwards = _key(" ".join([words[-1], *words[:-1]]))
                self._file(self._full, backwards, Mention(0, 0, name, is_reversed=True))
            if len(words) <= 4 and NOT_PEOPLE.isdisjoint(_words(" ".join(words))):
                for part, is_given in ((words[0], True), (words[-1], False)):
                    if len(part.strip(".")) > 1 and not any(map(str.isdigit, part)):
                        self._file(
                            self._parts, _key(part), Mention(0, 0, name, False, part, is_given)
                        )
        self._unindexed.clear()

    def _file(
        self,
        index: dict[str, Mention],
        key: str,
        known: Mention,
        *,
        replaces_reversed: bool = False,
    ) -> None:
        if key not in index or (replaces_reversed and index[key].is_reversed):
            index[key] = known
        self._first_words.add(key.partition(" ")[0])


def _looks_like_a_person(spelled: str) -> bool:
    return spelled.istitle() and NOT_PEOPLE.isdisjoint(_words(spelled))


def _is_a_name(text: str, start: int, end: int, known: Mention) -> bool:
    """Whether a given name or a surname by itself is written as one."""
    word, before, after = text[start:end], text[max(start - 12, 0) : start], text[end : end + 12]
    is_quoted = bool(_QUOTED.fullmatch(before[-1:])) and after[:1] in ("'", '"')
    is_possessive = bool(_POSSESSIVE.match(after))
    if word.lower() not in ALSO_WORDS:
        # Few given names are words that the list lacks. Many surnames are.
        return known.is_given or not word.islower() or is_quoted or is_possessive
    if not word.istitle():
        return before.lower().endswith(("from:", "to:", "cc:"))
    if word.lower() in _MONTHS and (_BEFORE_A_MONTH.search(before) or after[1:2].isdigit()):
        return False
    starts_sentence = _SENTENCE_START.search(text[max(start - 40, 0) : start])
    is_alone = not (before or after)
    return bool(
        not starts_sentence or is_quoted or is_possessive or is_alone or _AS_SUBJECT.match(after)
    )
