"""Reads a question into its terms, and the relations between them."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

import snowballstemmer
from msgspec import Struct

from workiq_mock.replay import wording
from workiq_mock.replay.date_text import Stamp, text_respelled

TOKEN = re.compile(
    r"\w[\w.+-]{0,63}@[\w.-]*\w|-?\d+(?:[.,:/-]\d+)+\w*|'s\b|(?:(?<!\w)-)?\w+[+#]*|[^\w\s]"
)
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)*"
_TWO_NAMES = re.compile(rf"(?<=with )({_NAME}) and ({_NAME})\b(?!')")
_PUNCTUATION = frozenset(".,;:?!\"'`()[]*-\u2013\u2014\u201c\u201d")
_ME = "me"
ENDS = ("from", "to")


class Term(Struct):
    """A word that carries meaning."""

    stem: str
    word: str
    """As it was spelled."""
    role: str = ""
    """`from` for who acts, `to` for who or what is acted on, or another preposition."""
    starts_phrase: bool = True
    is_name: bool = False
    may_be_verb: bool = False

    @property
    def has_capital(self) -> bool:
        return self.word[0].isupper()

    @property
    def is_period(self) -> bool:
        return bool(wording.PERIOD.fullmatch(self.stem))


class Meaning(Struct):
    terms: list[Term]
    my_role: str | None
    """`from`, `to`, `my`, `our` or another. None if the asker is not named."""
    form: str
    """`open` for a question with a question word, `yes-no`, or `keywords`."""
    tense: str
    has_verb: bool
    is_passive: bool
    reports_speech: bool

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for any two that may ask the same thing."""
        return tuple(sorted(term.stem for term in self.terms))


@lru_cache(maxsize=2**14)  # each test that opens a cassette reads its questions again
def meaning_of(text: str) -> Meaning:
    text = text_respelled(unicodedata.normalize("NFC", text), date(2024, 7, 1), _as_one_word)
    text = _TWO_NAMES.sub(lambda pair: " and ".join(sorted(pair.groups())), " ".join(text.split()))
    for pattern, replacement in wording.PHRASES:
        text = pattern.sub(replacement, text)
    return _Reader(TOKEN.findall(text), is_whole=not text.startswith(" ")).meaning()


def _as_one_word(stamp: Stamp) -> str:
    year = stamp.day.year if stamp.found["year"] else 0
    clock = re.sub(r"\W", "_", stamp.clock.isoformat().replace("-", "w")) if stamp.clock else ""
    return stamp.text if stamp.is_ambiguous else f"on_{year:04}{stamp.day:%m%d}{clock}"


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    if word in wording.SYNONYMS:
        return wording.SYNONYMS[word]
    if word.removesuffix("s") in wording.OWN_MEANING or word in wording.OWN_MEANING:
        return word.removesuffix("s") + "_"
    if not word.isalpha() or wording.PERIOD.fullmatch(word):
        return word
    return str(snowballstemmer.stemmer("english").stemWord(word))


class _Reader:
    """Goes through a question's words once. It is whole if no opening phrase was cut off."""

    def __init__(self, tokens: list[str], *, is_whole: bool) -> None:
        self._tokens = tokens
        self._words = [token.casefold() for token in tokens]
        self._is_whole = is_whole
        self._terms: list[Term] = []
        self._verb: str | None = None
        self._is_passive = False
        self._role = ""
        self._prefix = ""
        self._in_phrase = False
        self._has_auxiliary = not wording.AUXILIARIES.isdisjoint(self._words)
        self._is_sentence = self._has_auxiliary or self._form() != "keywords"

    def meaning(self) -> Meaning:
        for index in range(len(self._words)):
            self._read(index)
        if self._prefix:
            self._terms.append(Term(self._prefix, self._prefix))
        mine = [term.role for term in self._terms if term.stem == _ME]
        terms = self._without_delivery([term for term in self._terms if term.stem != _ME])
        my_role = next((role for role in mine if role in ENDS), mine[0] if mine else None)
        if self._verb in ("send", "receive") and not any(t.role in ENDS for t in terms):
            my_role = my_role or ("from" if self._verb == "send" else "to")  # "sent mail"
        return Meaning(
            terms,
            my_role,
            self._form(),
            self._tense(),
            has_verb=self._verb is not None,
            is_passive=self._is_passive,
            reports_speech=not wording.SAYING.isdisjoint(self._words),
        )

    def _read(self, index: int) -> None:
        token, word = self._tokens[index], self._words[index]
        before = self._words[index - 1] if index else ""
        after = self._words[index + 1] if index + 1 < len(self._words) else ""
        opens = before in (".", "?", "!") or (index == 0 and self._is_whole)
        is_name = token[0].isupper() and word != "i" and (not opens or token[1:2].isupper())
        if word in wording.NAMES_TOO and (is_name or (word == "a" and not after.isalnum())):
            self._add(word, token, is_name=True)
        elif (word, after) == ("!", "="):
            self._prefix += "not "
        elif word in _PUNCTUATION:
            self._in_phrase &= word == "-"
            self._role = "" if word in ",;.?" else self._role
        elif word == "'s":
            if self._terms and not self._terms[-1].is_period:
                self._last_phrase_is("'s")
            self._in_phrase = False
        elif word in wording.ME or word in wording.WE:
            self._read_asker(word)
        elif word in wording.ROLES:
            self._read_preposition(word, after)
        elif word in wording.BINDING or word == "till":
            self._prefix += {"no": "not"}.get(word, _stem(word)) + " "
        elif word in wording.ARTICLES:
            self._in_phrase = False
        elif word in wording.AUXILIARIES or word in wording.FILLER:
            self._in_phrase = False
            self._role = self._role if word in ("and", "this", "its") else ""
        elif word != "will" or self._words[0] != "when":
            self._read_term(index, is_name=is_name)

    def _read_asker(self, word: str) -> None:
        """ "My" says whose a thing is, and "we" did something together, unless it was sent."""
        if word in ("my", "our"):
            self._terms.append(Term(_ME, word, word))
        else:
            self._terms.append(
                Term(_ME, word, self._role or ("to" if word in ("me", "us") else ""))
            )
            self._role = ""
        self._in_phrase = False

    def _read_preposition(self, word: str, after: str) -> None:
        role = wording.ROLES[word]
        if word in ("by", "to") and wording.PERIOD.fullmatch(after):
            self._prefix += word + " "  # "by Friday" is not "on Friday"
        elif not after or after in _PUNCTUATION - {":", '"', "'"}:  # "Who does Jo report to?"
            for term in self._terms[:1]:
                term.role = role if term.stem == "who" else term.role
        self._role, self._in_phrase = role, False

    def _read_term(self, index: int, *, is_name: bool) -> None:
        word, earlier = self._words[index], self._words[:index]
        stem = _stem(word)
        is_saying = word in wording.SAYING
        before = earlier[-1] if earlier else ""
        follows_marker = before in wording.ARTICLES or before in wording.ROLES or before == "my"
        is_directed = is_saying or stem in wording.DIRECTED or word in wording.DIRECTED
        is_directed |= len(word) > 4 and word.endswith("ed") and word[-3] != "e" and not is_name
        has_do = not {"did", "does", "do", "will"}.isdisjoint(earlier[:4])
        is_noun = word in wording.NOUNS_TOO and not (has_do and before != "'s" and self._terms)
        if is_directed and not is_noun and not follows_marker and self._verb is None:
            self._read_verb(index, "say" if is_saying else stem)
        elif is_directed and is_noun and before == "'s" and self._terms:
            self._last_phrase_is("from")  # "Jo's comments"
        if is_saying and not (is_name and self._in_phrase):
            self._in_phrase = False
            return
        role = self._role
        if stem == self._verb:
            role = ""
        self._add(stem, self._tokens[index], is_name=is_name, role=role)
        is_inflected = word.endswith(("s", "ed", "ing"))
        self._terms[-1].may_be_verb = not follows_marker and (self._is_sentence or is_inflected)
        if stem == self._verb or word in wording.QUESTION_WORDS:
            self._in_phrase = False

    def _read_verb(self, index: int, stem: str) -> None:
        """Gives roles to what stands before the verb, and to what will follow it."""
        word, earlier = self._words[index], self._words[:index]
        is_participle = not word.endswith(("ing", "s"))
        self._is_passive = is_participle and (
            not wording.BE.isdisjoint(earlier) or self._words[index + 1 : index + 2] == ["by"]
        )
        self._verb = stem
        actor, acted_on = ("to", "from") if stem == "receive" else ENDS
        if not self._is_passive:
            self._last_phrase_is(actor)
        elif (self._terms and self._terms[-1].stem in (_ME, "who")) or self._has_named_subject():
            self._last_phrase_is("to")
        self._role = "object" if acted_on == "to" and not self._is_passive else ""
        self._in_phrase = False

    def _has_named_subject(self) -> bool:
        return bool(self._terms) and self._terms[-1].is_name

    def _last_phrase_is(self, role: str) -> None:
        for term in reversed(self._terms):
            if term.is_period:
                continue
            if term.role in ("", "'s", "my") and term.stem not in wording.THINGS:
                term.role = role
            if term.starts_phrase or term.stem in wording.THINGS:
                return

    def _add(self, stem: str, token: str, *, is_name: bool, role: str | None = None) -> None:
        role = self._role if role is None else role
        term = Term(self._prefix + stem, token, role, not self._in_phrase, is_name)
        if term.is_period:
            term.role, term.is_name = "", False
        self._terms.append(term)
        self._prefix, self._in_phrase = "", not term.is_period

    def _without_delivery(self, terms: list[Term]) -> list[Term]:
        """In "mail that Jo sent", the verb says no more than the roles do."""
        is_mail = any(term.stem in ("email", "chat") for term in terms)
        if is_mail and self._verb in ("send", "receive"):
            return [term for term in terms if term.stem != self._verb]
        return terms

    def _form(self) -> str:
        if not wording.QUESTION_WORDS.isdisjoint(self._words):
            return "open"
        asks_for_any = not {"any", "anything"}.isdisjoint(self._words)
        is_yes_no = bool(self._words) and self._words[0] in wording.AUXILIARIES
        return "yes-no" if is_yes_no and not asks_for_any else "keywords"

    def _tense(self) -> str:
        if "will" in self._words:
            return "future"
        has_past_verb = any(w.endswith("ed") or w in ("sent", "said") for w in self._words)
        if not wording.PAST.isdisjoint(self._words) or (has_past_verb and self._is_sentence):
            return "past"
        return "present" if self._has_auxiliary else ""
