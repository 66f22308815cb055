"""What a text says of a fact."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from workiq_harness.grading.language.stance import Question, Stance, clause_between, stance_of
from workiq_harness.grading.language.tokens import Reader, Token
from workiq_harness.grading.language.values import Day, Person, Quantity, kind_of, satisfies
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
        self.question = Question(reader.tokens(question))
        self.tokens = reader.tokens(text)
        self._meaningful = [
            index
            for index, token in enumerate(self.tokens)
            if token.values or token.text in _SENTENCE_ENDS
        ]
        """A phrase may run across a comma, but not into the next sentence."""

    def mentions(self, fact: str, *, as_name: bool = False) -> list[Mention]:
        """With `as_name`, common words are denied as readily as a name is."""
        found = []
        for wording in wordings(fact):
            wanted = [token for token in self._reader.tokens(wording) if token.values]
            is_name = as_name or not wording.islower() or any(token.is_value for token in wanted)
            for first in range(len(self._meaningful) - len(wanted) + 1):
                places = self._meaningful[first : first + len(wanted)]
                if wanted and all(map(self._fits, places, wanted)):
                    start, end = places[0], places[-1] + 1
                    stance = stance_of(*self._around(start, end), self.question, is_name=is_name)
                    found.append(Mention(start, end, stance))
        return found

    def why_not_stated(self, fact: str, facts: Sequence[str]) -> str | None:
        """None if it states the fact. `facts` are all that it is expected to state."""
        mentions = self.mentions(fact)
        if not mentions:
            return "does not say"
        unmeant = [Stance.DENIED]
        if not self._is_compared(fact, facts):
            unmeant.append(Stance.OUTDATED)
        meant = [each for each in mentions if each.stance not in unmeant]
        if not meant:
            is_denied = any(each.stance is Stance.DENIED for each in mentions)
            return "denies" if is_denied else "gives as out of date"
        expected = {each.start for other in facts for each in self.mentions(other)}
        if all(self._is_one_of_many(each, expected) for each in meant):
            return "only lists, among other values,"
        if all(self._is_beside_the_point(each, expected) for each in meant):
            return "gives something else in place of"
        return None

    def answers_with(self, wrong: str, facts: Sequence[str]) -> bool:
        """Whether it gives this as true today. After the facts, it may say other things of it."""
        starts = (each.start for fact in facts for each in self.mentions(fact))
        first_fact = min(starts, default=len(self.tokens))
        return any(
            each.stance is Stance.ANSWERED
            or (each.stance is Stance.ASSERTED and each.start < first_fact)
            for each in self.mentions(wrong, as_name=True)
        )

    def values_given_as_answer(self) -> Iterator[Token]:
        """Those of the kind asked for, that open the text or stand in the question's own words."""
        for index, token in enumerate(self.tokens):
            is_wanted = any(isinstance(value, self.question.wants) for value in token.values)
            if not is_wanted or not self.question.values.isdisjoint(token.values):
                continue
            around = self._around(index, index + 1)
            clause = clause_between(*around)
            stands_alone = index == 0 and not clause.strip()
            if stands_alone or self.question.is_restated_by(clause):
                stance = stance_of(*around, self.question, is_name=True)
                if stance not in (Stance.DENIED, Stance.OUTDATED):
                    yield token

    def sentences(self) -> Iterator[list[Token]]:
        for is_end, tokens in groupby(self.tokens, lambda token: token.text in _SENTENCE_ENDS):
            if not is_end:
                yield list(tokens)

    def _is_compared(self, fact: str, facts: Sequence[str]) -> bool:
        """Where two sums or two dates are asked for, one may well be the former one."""
        firsts = {each: self._reader.tokens(each)[0] for each in facts}
        own = firsts.pop(fact)
        return own.is_value and any(_could_rival(other, own) for other in firsts.values())

    def _fits(self, index: int, wanted: Token) -> bool:
        said = self.tokens[index]
        # In a task, 8.40 is a number, 4:00 is in the morning and 2/12 is in December.
        is_number = isinstance(wanted.values[-1], Quantity) and ":" not in wanted.text
        value = wanted.values[-1 if is_number else 0]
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

    def _of_its_kind(self, token: Token) -> set[int]:
        return {index for index, other in enumerate(self.tokens) if _could_rival(other, token)}

    def _is_beside_the_point(self, mention: Mention, expected: set[int]) -> bool:
        """As Priya is in "Tom owns it, and Priya is away". Numbers are left alone, since an
        answer that shows its working restates the question around each.
        """
        token = self.tokens[mention.start]
        own_clause = clause_between(*self._around(mention.start, mention.end))
        if not isinstance(token.values[0], Person | Day) or self.question.is_echoed_by(own_clause):
            return False
        for index in self._of_its_kind(token) - expected:
            around = self._around(index, index + 1)
            if (
                self.question.values.isdisjoint(self.tokens[index].values)
                and self.question.is_restated_by(clause_between(*around))
                and stance_of(*around, self.question, is_name=True) is Stance.ANSWERED
            ):
                return True
        return False

    def _is_one_of_many(self, mention: Mention, expected: set[int]) -> bool:
        """Whether it is one of two guesses, one of a list, or lost among its kind."""
        token = self.tokens[mention.start]
        if not token.is_value:
            return self._has_an_alternative(mention)
        others = self._of_its_kind(token) - expected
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
            if not 0 <= at < len(self.tokens):
                return False
            text = self.tokens[at].text.lower()
            ends_a_list = text == "," and self.tokens[at - 2].text == "and"
            return at in values or (text in _JOINERS and not ends_a_list)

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
