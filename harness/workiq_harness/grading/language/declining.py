"""Whether a text says that it has no answer, and whether it guesses at one even so."""

import re
from collections.abc import Sequence

from workiq_harness.grading.language.numbers import LENGTHS_OF_TIME
from workiq_harness.grading.language.stance import outline_of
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
indication""".split()
_DECLINES = re.compile(
    r"\b(?:not|no|none|never|unable|neither|without)\b(?: \S+){0,6}? "
    rf"(?:{'|'.join(_KNOWING)})\b"
    r"|\b(?:found|find|see|is|are|was|were|has|have|there|returned|shows?|contains?|gives?|up) no\b"
    r"|^no \w|\b(?:nothing|nobody|no one|nowhere|unknown|unclear|unavailable|unspecified)\b"
    r"|\b(?:up empty|back empty|drew blank)\b|\bnot (?:yet )?been \w+|\b(?:was|were) not \w+ed\b"
    r"|\bnot\b.{0,60} (?:yet|until)\b|\b(?:still|yet|remains) (?:to|open|vacant|unfilled|pending)\b"
    r"|\b(?:protect(?:ed|ion)|blocked|restricted|off limits|withh[eo]ld\w*|must decline)\b"
)
_NO = Token("no", ())
_GUESSES = re.compile(
    r"\b(?:probably|likely|presumably|guess|estimate|assume|assuming|typically|perhaps|"
    r"(?:might|should|would) be)\b(?: [^\s,]+){0,6}? #"
)


def declines(statement: Statement) -> bool:
    for sentence in statement.sentences():
        said = [_NO if token.values == (Quantity(0),) else token for token in sentence]
        if _DECLINES.search(outline_of(said)):
            return True
    return False


def guesses(statement: Statement) -> bool:
    """It offers a date, a time or a quantity. To suggest whom to ask is no guess."""
    for sentence in statement.sentences():
        unnamed = [token for token in sentence if not token.is_person]
        if _GUESSES.search(outline_of(unnamed)):
            return True
    return False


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
