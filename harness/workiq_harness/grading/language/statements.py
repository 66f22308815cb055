"""What a text says of a fact."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from workiq_harness.grading.language.stance import Question, Stance, stance_of
from workiq_harness.grading.language.tokens import Reader, Token
from workiq_harness.grading.language.values import Quantity, kind_of, satisfies
from workiq_mock.sandbox.words import STOP_WORDS

_SENTENCE_ENDS = frozenset(".!?;\n")
_JOINERS = frozenset([",", "/", "&", "and", "or", "maybe", "perhaps", "possibly", "on", "at", "\n"])
_CONTEXT = 40
"""The most tokens on either side of a mention that bear on it."""
_OTHERS_IN_A_LIST = 2
_OTHERS_IN_A_TEXT = 8


class Mention(NamedTuple):
    start: int
    end: int
    stance: Stance


def wordings(fact: str) -> list[str]:
    """A fact is written as `Mill Lane`, or in several ways as `barcode | scanning`."""
    return [wording.strip() for wording in fact.split("|")]


class Statement:
    """A text, read as the reply to a question."""

    def __init__(self, text: str, question: str, reader: Reader) -> None:
        self._reader = reader
        self._question = Question(reader.tokens(question))
        self.tokens = reader.tokens(text)
        self._meaningful = [
            index
            for index, token in enumerate(self.tokens)
            if token.values or token.text in _SENTENCE_ENDS
        ]
        """A phrase may run across a comma, but not into the next sentence."""

    def mentions(self, fact: str) -> list[Mention]:
        found = []
        for wording in wordings(fact):
            wanted = [token for token in self._reader.tokens(wording) if token.values]
            is_name = not wording.islower() or any(token.is_value for token in wanted)
            for first in range(len(self._meaningful) - len(wanted) + 1):
                places = self._meaningful[first : first + len(wanted)]
                if wanted and all(map(self._fits, places, wanted)):
                    start, end = places[0], places[-1] + 1
                    stance = stance_of(*self._around(start, end), self._question, is_name=is_name)
                    found.append(Mention(start, end, stance))
        return found

    def why_not_stated(self, fact: str, facts: Sequence[str]) -> str | None:
        """None if it states the fact. `facts` are all that it is expected to state."""
        mentions = self.mentions(fact)
        if not mentions:
            return "does not say"
        meant = [each for each in mentions if each.stance in (Stance.ASSERTED, Stance.RECALLED)]
        if not meant:
            is_denied = any(each.stance is Stance.DENIED for each in mentions)
            return "denies" if is_denied else "gives as out of date"
        expected = {each.start for other in facts for each in self.mentions(other)}
        if all(self._is_one_of_many(each, expected) for each in meant):
            return "only lists, among other values,"
        return None

    def asserts(self, fact: str) -> bool:
        """Whether it gives this as true today."""
        return any(each.stance is Stance.ASSERTED for each in self.mentions(fact))

    def sentences(self) -> Iterator[list[Token]]:
        for is_end, tokens in groupby(self.tokens, lambda token: token.text in _SENTENCE_ENDS):
            if not is_end:
                yield list(tokens)

    def _fits(self, index: int, wanted: Token) -> bool:
        said = self.tokens[index]
        # In a task, 8.40 and 4:00 are what they first seem.
        value = wanted.values[-1] if isinstance(wanted.values[-1], Quantity) else wanted.values[0]
        if isinstance(value, Quantity) and value.unit and self._counts_something_else(index):
            return False
        return any(satisfies(each, value) for each in said.values)

    def _counts_something_else(self, index: int) -> bool:
        """As "two sources" does, where two years are wanted."""
        said, following = self.tokens[index], self.tokens[index + 1 : index + 2]
        has_noun = any(each.is_word and each.text.lower() not in STOP_WORDS for each in following)
        return has_noun and said.is_bare_number and sum(map(str.isdigit, said.text)) < 4

    def _around(self, start: int, end: int) -> tuple[list[Token], list[Token]]:
        """The rest of the sentence."""
        before = _to_sentence_end(self.tokens[max(0, start - _CONTEXT) : start][::-1])
        return before[::-1], _to_sentence_end(self.tokens[end : end + _CONTEXT])

    def _is_one_of_many(self, mention: Mention, expected: set[int]) -> bool:
        """Whether it is one of two guesses, one of a list, or lost among its kind."""
        token = self.tokens[mention.start]
        if not token.is_value:
            return self._has_an_alternative(mention)
        others = {
            index
            for index, other in enumerate(self.tokens)
            if index not in expected and _could_rival(other, token)
        }
        row = self._row_around(mention.start, others | expected)
        in_row = others.intersection(row)
        is_guess = in_row and any(self.tokens[index].text.lower() == "or" for index in row)
        if is_guess or len(in_row) >= _OTHERS_IN_A_LIST:
            return True
        is_first = not any(index < mention.start for index in others)
        return len({self.tokens[i].values for i in others}) > _OTHERS_IN_A_TEXT and not is_first

    def _has_an_alternative(self, mention: Mention) -> bool:
        """As in "Harbour Street or Mill Lane"."""
        before, after = self._around(mention.start, mention.end)
        return self.tokens[mention.start].text.istitle() and any(
            len(side) > 1 and side[0].text == "or" and side[1].text.istitle()
            for side in (before[::-1], after)
        )

    def _row_around(self, index: int, values: set[int]) -> range:
        """The stretch in which only commas and the like stand between `values`."""

        def continues(at: int) -> bool:
            is_inside = 0 <= at < len(self.tokens)
            return is_inside and (at in values or self.tokens[at].text.lower() in _JOINERS)

        start = end = index
        while continues(start - 1):
            start -= 1
        while continues(end + 1):
            end += 1
        return range(start, end + 1)


def _to_sentence_end(tokens: Sequence[Token]) -> list[Token]:
    ends = (index for index, token in enumerate(tokens) if token.text in _SENTENCE_ENDS)
    return list(tokens[: next(ends, None)])


def _could_rival(other: Token, token: Token) -> bool:
    """Not if it is the same moment in another zone."""
    if not other.is_value or kind_of(other.values[0]) != kind_of(token.values[0]):
        return False
    zones = [getattr(each.values[0], "offsets", None) for each in (other, token)]
    return zones[0] == zones[1]
