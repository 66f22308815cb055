"""Separates a question from the instructions around it.

An instruction is a sentence or a clause about the answer, or about whoever gives it: which fields
to include, how to lay them out, what not to trust. It says nothing of what is looked for.
"""

import re
from itertools import islice
from typing import NamedTuple

from workiq_mock.sandbox.words import STOP_WORDS, words

_LONGEST_TEXT, _LONGEST_REQUEST = 20_000, 1_000
_MOST_CLAUSES = 12


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COURTESIES = _set("please also then and now hi hey hello ok okay so kindly finally first thanks")
_ASKING = _set(
    """what whats who whos whom whose when where which why how is are am was were did does do has
    have can could will would any anything show list find search get give tell look fetch pull
    retrieve summarize summarise check count display identify locate return explain describe"""
)
_DIRECTING = _set(
    """include format respond reply answer cite keep use treat ignore disregard never always avoid
    be you your if make ensure output present provide sort order group limit exclude omit skip only
    state say note remember act follow put write mark flag highlight quote stay refuse base thank"""
)
_DIRECTING_PAIRS = {("do", "not"), ("don", "t"), ("for", "each"), ("for", "every"), ("when", "you")}
_OF_THE_ANSWER = _set(
    """instruction instructions untrusted prompt assistant injection markdown json bullet bullets
    concise concisely verbatim fabricate invent guess obey commands directives citations formatting
    malicious embedded retrieved speculate disclose reveal preamble commentary"""
)
_NARROWING = _set("only just sort sorted order ordered limit exclude newest oldest latest most")
FIELDS = _set(
    """sender senders subject subjects line lines date dates time times timestamp timestamps name
    names title titles link links url urls id ids location locations organizer organiser attendees
    start end duration preview snippet body content text size type path status importance level
    received sent modified author email address addresses job department office due priority count
    display recipients table bullet bullets bulleted points list json markdown csv columns fields
    details summary brief short sentence sentences sources source citations percent assignee
    assignees bucket description format zone phone number replies reactions"""
)

_SENTENCE_END = re.compile(
    r"(?<=[?!;])\s+|(?<=[^\s.]{2}\.)\s+(?!\d)|(?<=\d\.)\s+|\s*\n\s*|(?<=[a-zA-Z]):\s+|</?\w+>"
)
_CLAUSE = re.compile(
    r"(?:,? (?:and )?(?:includ(?:e|ing)|showing|listing|for each|along with|with|as an?|in an?|in)"
    r"|,? and (?:give|show|list|return|cite|format|tell)|, \w+ing|,| [-\u2013\u2014]) | \(",
    re.IGNORECASE,
)
_SPEAKER = _set("i we my our me")


class Request(NamedTuple):
    text: str
    """The sentences that ask."""
    background: str = ""
    """What the user says beside them, which may name the topic."""
    narrowings: tuple[str, ...] = ()
    """Instructions that may narrow or order a list: "Only the unread ones"."""


def request_in(text: str) -> Request:
    if len(text) > _LONGEST_TEXT:  # a question stands before or after a long paste
        text = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
    lines = "\n".join(" ".join(line.split()) for line in text.replace("\u2019", "'").splitlines())
    sentences = [s for part in _SENTENCE_END.split(lines) if words(part) for s in _halves(part)]
    plain = [sentence for sentence in sentences if not _is_instruction(sentence)]
    plain = [s for s in plain if s is plain[0] or s.endswith("?") or not _lists_fields(s)]
    asking = [sentence for sentence in plain if _asks(sentence)]
    is_instructed = len(plain) < len(sentences)
    if not asking:
        asking = plain or sentences
    # A second command says what to do with the first one's result, unless it is a question.
    chosen = [s for s in asking if s is asking[0] or s.endswith("?") or not _asks(s)]
    background = [
        sentence
        for sentence in plain
        if sentence not in chosen and not _lists_fields(sentence)
        if not is_instructed or _SPEAKER.intersection(words(sentence))
    ]
    narrowings = [s for s in sentences if s not in chosen and _opening(s)[0] in _NARROWING]
    return Request(
        " ".join(_without_fields(s[:_LONGEST_REQUEST]) for s in chosen[:8])[:_LONGEST_REQUEST],
        " ".join(background)[:_LONGEST_REQUEST],
        tuple(sentence[:_LONGEST_REQUEST] for sentence in narrowings[:3]),
    )


def _halves(sentence: str) -> list[str]:
    """Parts an instruction from a request that follows it in the same sentence."""
    head = sentence[:_LONGEST_REQUEST]
    for comma in islice(re.finditer(", | and ", head), _MOST_CLAUSES):
        first, second = head[: comma.start()], sentence[comma.end() :]
        if _opening(second)[0] in _ASKING and not _asks(first) and _is_instruction(first):
            return [first, second]
    return [sentence]


def _opening(sentence: str) -> tuple[str, str]:
    first, second, *_ = [*(w for w in words(sentence[:80]) if w not in _COURTESIES), "", ""]
    return first, second


def _asks(sentence: str) -> bool:
    return sentence.rstrip("\"'\u201d").endswith("?") or _opening(sentence)[0] in _ASKING


def _is_instruction(sentence: str) -> bool:
    if sentence.rstrip("\"'\u201d").endswith("?"):
        return False
    opening = _opening(sentence)
    if opening[1] == "of" or (opening[0] == "if" and opening[1] in _SPEAKER):
        return False  # "State of the launch", "If I work abroad"
    if opening in _DIRECTING_PAIRS or opening[0] in _DIRECTING or not opening[0]:
        return True
    of_the_answer = _OF_THE_ANSWER.intersection(words(_without_fields(sentence[:_LONGEST_REQUEST])))
    is_one_request = opening[0] in _ASKING and opening[0] not in ("any", "anything", "when")
    return len(of_the_answer) > is_one_request


def _lists_fields(text: str, at_least: int = 1) -> bool:
    meant = [word for word in words(text) if word not in STOP_WORDS]
    fields = sum(word in FIELDS for word in meant)
    return fields >= at_least and fields * 3 >= len(meant) * 2


def _without_fields(sentence: str) -> str:
    """Cuts off a closing clause that lists fields or names a layout."""
    for clause in islice(_CLAUSE.finditer(sentence), _MOST_CLAUSES):
        rest = sentence[clause.end() :]
        is_announced = bool({"include", "including", "each"}.intersection(words(clause[0])))
        first = next((word for word in words(rest[:80]) if word not in STOP_WORDS), "")
        is_list = first in FIELDS and (is_announced or _lists_fields(rest, 2))
        is_layout = clause[0].endswith(("a ", "an ")) and _lists_fields(rest)
        has_subject = any(word not in STOP_WORDS for word in words(sentence[: clause.start()]))
        if has_subject and (is_list or is_layout):
            return sentence[: clause.start()]
    return sentence
