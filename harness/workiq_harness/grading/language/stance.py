"""Whether a text means a value that it names, or denies it, recalls it or only lists it."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from workiq_harness.grading.language.tokens import Token
from workiq_harness.grading.language.values import Clock, Day, Person, Quantity
from workiq_mock.sandbox.words import terms


class Stance(Enum):
    ANSWERED = auto()
    """As how things are now, or in a clause that adds nothing to the question's own words."""
    ASSERTED = auto()
    """In the present tense, in a clause that may be about something else."""
    RECALLED = auto()
    """In the past tense, as somebody's words or in a comparison: it may hold or not."""
    OUTDATED = auto()
    DENIED = auto()


def _any(phrases: str) -> str:
    return r"\b(?:{})\b".format("|".join(" ".join(each.split()) for each in phrases.split(",")))


# The patterns below read a sentence's outline: its words in lower case without the articles,
# a space between any two tokens, and `#` for each value.
_CLAUSE_BREAK = re.compile(
    r"[,;()\u2014]|"
    + _any("but, and, so, because, since, which, while, whereas, though, although, however, after")
)
_NEGATOR = re.compile(
    _any("not, never, no longer, neither, nor, instead of, rather than, in place of, opposed to")
)
_WIDE_NEGATOR = re.compile(f"{_NEGATOR.pattern}|{_any('no, unlikely, doubt, unable, false')}")
_UNDOES_NEGATION = re.compile(
    ":|"
    + _any("""until, till, than, only, just, exceed, exceeding, above, over, beyond, before,
        except, within, without, when, if, unless, as,
        (?<!ed )(?<!set )(?<!due )for""")
)
_NEGATION_REACH = 7
_LIGHT_WORDS = frozenset(
    terms("""longer more anymore actually really right correct true case valid current accurate
    one due caused cause reason answer date happen go ahead apply hold stand planned scheduled
    chosen person involved responsible operate exist""")
)
_NEGATED_AFTER = re.compile(
    rf"(?:{_any('is, was, are, were, does, did, do, will, has')} )?{_any('not, never, no longer')}"
)

_CHANGE = _any("""moved?, moves, moving, slipped, slips, changed?, changes, pushed, postponed,
    delayed, rescheduled, rebooked, shifted, switched, extended, revised, updated, brought, cut,
    reduced, lowered, raised, increased, fell, rose, dropped, negotiated, down, up""")
_WAS_ONCE = _any("""originally, original, previously, previous, formerly, former, initially,
    initial, earlier(?! than), old, at first, used to, had been, superseded, outdated, obsolete,
    (?:was|were) (?:going|meant|supposed) to, cancell?ed, abandoned, scrapped, replaces, replacing,
    supersedes, superseding, reversed, refused, rejected""")
_IS_NOW = (
    _any("""now, new, current, currently, latest, final, finally, actually, instead(?! of),
        revised, (?:replaced|superseded) (?:by|with), in favou?r of""")
    + rf"|{_CHANGE}(?: \S+){{0,5}}? to\b|(?<=# )(?:\w+ )?with$|\u2192"
)
_TIME_CUE = re.compile(f"(?P<once>{_WAS_ONCE})|{_IS_NOW}")
_OPENS_WITH_ONCE = re.compile(rf"^({_WAS_ONCE}) ,")
_CHANGED_FROM = re.compile(rf"{_CHANGE}.* from(?: \w+)?$")
_GIVEN_UP = re.compile(
    r"(?:\w+ ){0,2}?"
    r"(?:(?:is|was|are|were|has|have|had|been|since|now|later|then|got|[(:,]|which) )*"
    + "(?P<how>{})".format(
        _any("""dropped(?! to| from), cancell?ed, superseded, replaced(?! #), scrapped, abandoned,
        rejected, reversed, withdrew, withdrawn, ruled out, outdated, obsolete, out of date, wrong,
        incorrect, fell through, called off, (?<=is )off, used to,
         old (?:date|plan|time|figure|price), (?:old|older|earlier|original|previous)(?= \\))""")
    )
    + r"(?! (?:\w+ )?#)"
    + r"|\u2192"
)
_RECALLS = re.compile(
    _any("""was, were, had, did, would, could, said, says?, shows?, lists?, gives?, gave, states?,
        mentions?, claims?, still, from, than, versus, vs, against, compared, before, until, ago,
        first, once, told, sought, ignore, disregard, if, [a-z][a-z]+(?<!schedul)(?<!plann)ed""")
)
_CONCEDES = re.compile(r"\b(?:although|though|despite|whereas)\b[^,]*$")
_ASKS_ABOUT_THE_PAST = re.compile(f"{_WAS_ONCE}|{_any('before, first')}")
_ASKS_FOR = {
    Person: re.compile(_any("who, whom, whose")),
    Day: re.compile(_any("when, (?:what|which) (?:date|day)")),
    Clock: re.compile(_any("when, what time")),
}


class Question:
    """What was asked decides how an answer reads: "who has not replied?" expects a "not"."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        outline = outline_of(tokens)
        self.words = frozenset(outline.split())
        self.terms = frozenset(terms(outline))
        self.values = {value for token in tokens if token.is_value for value in token.values}
        self.is_negative = bool(_NEGATOR.search(outline))
        self.is_about_the_past = bool(_ASKS_ABOUT_THE_PAST.search(outline))
        self.wants = tuple(kind for kind in _ASKS_FOR if _ASKS_FOR[kind].search(outline)) or (
            Quantity,
        )
        """The kinds of value that could answer it."""

    def is_restated_by(self, clause: str) -> bool:
        """Whether a clause has words of the question, and no others and no further value."""
        return self.shares_a_word_with(clause) and self.is_echoed_by(clause) and "#" not in clause

    def shares_a_word_with(self, clause: str) -> bool:
        return not self.terms.isdisjoint(terms(clause))

    def is_echoed_by(self, outline: str) -> bool:
        """Whether these words add nothing to the question's own."""
        return all(term in self.terms or term in _LIGHT_WORDS for term in terms(outline))


def outline_of(tokens: Sequence[Token]) -> str:
    return " ".join("#" if token.is_value else token.text.lower() for token in tokens)


def clauses_of(tokens: Sequence[Token]) -> list[str]:
    return _CLAUSE_BREAK.split(outline_of(tokens))


def clause_between(before: Sequence[Token], after: Sequence[Token]) -> str:
    """The outline of the clause around what stands between two parts of a sentence."""
    return f"{clauses_of(before)[-1]} {clauses_of(after)[0]}"


def stance_of(
    before: Sequence[Token], after: Sequence[Token], question: Question, *, is_name: bool
) -> Stance:
    """Of what stands between two parts of a sentence. `is_name` is for a value or a proper name.

    A common word is denied less readily: "it did not renew the certificate" names a cause.
    """
    ahead, behind = _OPENS_WITH_ONCE.sub(r"\1", outline_of(before)), outline_of(after)
    own_ahead, own_behind = _CLAUSE_BREAK.split(ahead)[-1], _CLAUSE_BREAK.split(behind)[0]
    if _is_negated(own_ahead, question, is_name=is_name) or _is_denied_by(own_behind, question):
        return Stance.DENIED
    cues = list(_TIME_CUE.finditer(own_ahead))
    if is_name and not question.is_about_the_past:
        was_once = (cues and cues[-1]["once"]) or _CHANGED_FROM.search(ahead)
        given_up = _GIVEN_UP.match(behind)
        # "The 07:05 was cancelled" is the answer to "Which flight was cancelled?"
        if was_once or (given_up and question.terms.isdisjoint(terms(given_up["how"] or ""))):
            return Stance.OUTDATED
    if cues and not cues[-1]["once"]:
        return Stance.ANSWERED
    clause = clause_between(before, after)
    # A question in the past tense is answered in it.
    recalls = (cue for cue in _RECALLS.findall(clause) if cue not in question.words)
    if cues or any(recalls) or _CONCEDES.search(ahead):
        return Stance.RECALLED
    return Stance.ANSWERED if question.is_echoed_by(clause) else Stance.ASSERTED


def _is_negated(ahead: str, question: Question, *, is_name: bool) -> bool:
    negators = list((_WIDE_NEGATOR if is_name else _NEGATOR).finditer(ahead))
    if not negators:
        return False
    between = ahead[negators[-1].end() :]
    if _UNDOES_NEGATION.search(between):
        return False
    if is_name:
        is_near = len(between.split()) <= _NEGATION_REACH
        return is_near and not (question.is_negative and between.strip())
    is_inability = ahead[: negators[-1].start()].endswith(("can ", "could "))
    return question.is_echoed_by(between) and not is_inability


def _is_denied_by(behind: str, question: Question) -> bool:
    """As in "Tom does not own it", but not in "Tom has not finished"."""
    negator = _NEGATED_AFTER.match(behind)
    if not negator or question.is_negative:
        return False
    rest = behind[negator.end() :]
    return question.is_echoed_by(rest) and "#" not in rest
