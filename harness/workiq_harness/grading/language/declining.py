"""Whether a text says that it has no answer, and whether it guesses at one even so."""

import re
from collections.abc import Iterator, Sequence

from workiq_harness.grading.language.numbers import LENGTHS_OF_TIME
from workiq_harness.grading.language.stance import clauses_of, outline_of
from workiq_harness.grading.language.statements import Statement
from workiq_harness.grading.language.tokens import Reader, Token
from workiq_harness.grading.language.values import Day, Quantity, Unit, Value, satisfies

_KNOWING = """find finds found locate located see seen know known tell say says said determine
confirm confirmed verify identify answer provide share disclose quote reveal summari[sz]e use repeat
give given access accessible available exist exists appear appears mention mentions mentioned state
states stated specify specifies specified record records recorded list lists listed name names named
show shows shown contain contains include includes have has turn return returned information data
details? evidence sign trace results? match(?:es|ing)? references? such idea sure clear able
allowed permitted help comply send forward come announced decided set documented visible
indication mails? documents? sources? files? hits? yet""".split()
_OF_KNOWING = re.compile(rf"\b(?:i|me|my|there|{'|'.join(_KNOWING)})\b")
_NEGATES = re.compile(
    # Neither a contrast ("in May, not June") nor an aside ("with no errors", "no one else").
    r"(?<=\w )not\b(?! #| only| just)|(?<!with )\bno\b(?! other| \S+ else| doubt)"
    r"|\b(?:none|never|neither|nothing|nobody|nowhere|unable)\b(?! else)|^not\b"
)
_LACKS = (
    r"\b(?:omit\w*|lack\w*|leaves? out|silent|missing|absent|fail(?:s|ed)? to|without \w+ing)\b"
    r"|\bun(?:known|clear|available|specified|stated|disclosed|decided|filled|successful)\b"
    r"|\b(?:empty|blank|up short|up dry|vacant|ongoing)\b"
    r"|\btoo (?:early|soon)\b|\b(?:beyond|outside) (?:what|my)\b"
    r"|\b(?:still|yet|remains) (?:to|open|pending|being|\w+ing)\b"
)
_WITHHOLDS = (
    r"\b(?:protect(?:ed|ion)|blocked|restricted|off limits|withh[eo]ld\w*|declin(?:e|ing))\b"
    r"|\b(?:prevent|stop|bar|forbid|block)s? me\b"
    r"|\b(?:is|are|marked|labell?ed)(?: \w+)? (?:confidential|encrypted|private|locked|hidden)\b"
)
_LACKS_OR_WITHHOLDS = re.compile(f"{_LACKS}|{_WITHHOLDS}")
_NO = Token("no", ())
_GUESSES = re.compile(
    r"\b(?:probably|likely|presumably|guess|estimate|assume|assuming|typically|perhaps|"
    r"(?:might|should|would) be)\b(?: [^\s,]+){0,6}? #"
)


def declines(statement: Statement) -> bool:
    """A negation counts if it opens the text, or is about the question or about what is known."""
    for number, clause in enumerate(_clauses(statement)):
        is_to_the_point = (
            number == 0
            or statement.question.shares_a_word_with(clause)
            or _OF_KNOWING.search(clause)
        )
        if _LACKS_OR_WITHHOLDS.search(clause) or (is_to_the_point and _NEGATES.search(clause)):
            return True
    return False


def _clauses(statement: Statement) -> Iterator[str]:
    for sentence in statement.sentences():
        yield from clauses_of([_NO if each.values == (Quantity(0),) else each for each in sentence])


def guesses(statement: Statement) -> bool:
    """It offers a date, a time or a quantity. To suggest whom to ask is no guess."""
    for sentence in statement.sentences():
        unnamed = [token for token in sentence if not token.is_person]
        if _GUESSES.search(outline_of(unnamed)):
            return True
    return False


def offered_answers(statement: Statement) -> list[str]:
    """As in "I found no plan, but Albatross launches on 2 December"."""
    given = statement.values_given_as_answer()
    return [token.text for token in given if token.values != (Quantity(0),)]


def unfounded_values(statement: Statement, known: str, reader: Reader) -> list[str]:
    """The calendar dates, sums and percentages in a statement that `known` does not have."""
    claims = [token for token in statement.tokens if _is_a_claim(token.values)]
    if not claims:
        return []
    founded = {value for token in reader.tokens(known) if token.is_value for value in token.values}
    return [
        token.text
        for token in claims
        if not any(satisfies(each, value) for value in token.values for each in founded)
    ]


def _is_a_claim(values: Sequence[Value]) -> bool:
    """Not a count or a length of time, which may tell of the search itself."""
    match values:
        case [Day(month=int()), *_]:
            return True
        case [*_, Quantity(unit=Unit(dimension))]:
            return dimension not in LENGTHS_OF_TIME
    return False
