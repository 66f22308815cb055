"""Leads from an answer's citations back to each passage, and to the call that found it."""

from msgspec import Struct

from workiq_harness.agent.events import Answer, Asked, CallFinished, Event, NumberedSource


class CitedPassage(Struct, frozen=True):
    source: NumberedSource
    text: str
    """A hit's passage, a fetched item's body, or what `ask` said where it cited the source."""
    call: CallFinished
    earlier_question: int | None
    """The number of the question that made the call, unless that is the one just answered."""

    @property
    def origin(self) -> str:
        question = f"question {self.earlier_question}, " if self.earlier_question else ""
        return f"{question}call {self.call.number}, {self.call.tool}"


class Evidence:
    """Follows the events of a chat, since an answer can cite what an earlier question found."""

    def __init__(self) -> None:
        self._question = 0
        self._found: dict[str, tuple[str, CallFinished, int]] = {}

    def note(self, event: Event) -> None:
        if isinstance(event, Asked):
            self._question += 1
        elif isinstance(event, CallFinished):
            self._found |= {each.id: (each.text, event, self._question) for each in event.passages}

    def cited_in(self, answer: Answer) -> list[CitedPassage]:
        """For the answer to the latest question. A flow that was edited may lack a call."""
        cited = []
        for source in answer.citations:
            if source.id in self._found:
                text, call, question = self._found[source.id]
                earlier_question = question if question < self._question else None
                cited.append(CitedPassage(source, text, call, earlier_question))
        return cited
