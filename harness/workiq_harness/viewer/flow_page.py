"""A flow as a page: for each question its answer, sources and timeline."""

import itertools
from dataclasses import dataclass, field

from workiq_contract import JsonObject
from workiq_contract.citations import name_in_link
from workiq_contract.results.retrieve import Hit
from workiq_contract.results.sources import graph_source
from workiq_harness.agent import events
from workiq_harness.agent.events import Answer, Asked, Event
from workiq_harness.agent.evidence import CitedPassage, Evidence
from workiq_harness.agent.flow import Flow
from workiq_harness.agent.graph_items import items_in, unlinked_items_in
from workiq_harness.models.interface import Usage
from workiq_harness.models.offline import OfflineModel
from workiq_harness.viewer.calls import call_row
from workiq_harness.viewer.page import render
from workiq_harness.viewer.records import Card, Record
from workiq_harness.viewer.rows import Row, credit_range, shortened
from workiq_mock.terminal import counted

_UNFINISHED = "The run ended before this call did."


@dataclass
class Question:
    id: str
    asked: Asked
    rows: list[Row] = field(default_factory=list)
    unfinished: dict[int, events.CallStarted] = field(default_factory=dict)
    retries: int = 0
    elapsed_ms: int = 0
    answer: Answer | None = None
    """None if the run was cut off."""
    answer_record: Record | None = None

    @property
    def is_extractive(self) -> bool:
        return self.asked.model == OfflineModel.name

    @property
    def tokens(self) -> str:
        return _tokens(self.answer.usage) if self.answer else ""

    @property
    def calls(self) -> list[Row]:
        return [row for row in self.rows if row.number is not None]

    @property
    def failed_calls(self) -> list[Row]:
        return [row for row in self.calls if row.record.errors]

    @property
    def marks(self) -> list[tuple[str, str]]:
        """What went wrong, each after its tone."""
        marks = []
        if self.answer is None or self.answer.error:
            marks.append(("bad", "failed" if self.answer else "unfinished"))
        if failed := self.failed_calls:
            marks.append(("warn", counted(len(failed), "failed call")))
        if self.retries:
            marks.append(("warn", "retried"))
        if self.answer and self.answer.unresolved:
            marks.append(("warn", counted(len(self.answer.unresolved), "unresolved citation")))
        return marks

    def add(self, row: Row, event: Event) -> None:
        """An event is dated by its end."""
        row.id = f"{self.id}-{len(self.rows) + 1}"
        row.duration_ms = getattr(event, "duration_ms", None)
        row.start_ms = max(event.at_ms - (row.duration_ms or 0), 0)
        self.rows.append(row)


def flow_page(flow: Flow, title: str) -> bytes:
    questions: list[Question] = []
    evidence = Evidence()
    finders: dict[str, Row] = {}  # by a passage's id, the row of the call that found it
    for event in flow.events:
        if isinstance(event, Asked) or not questions:
            asked = event if isinstance(event, Asked) else Asked(question="", model="")
            questions.append(Question(f"q{len(questions) + 1}", asked))
        evidence.note(event)
        _take_up(event, questions[-1], evidence, finders)
    for question in questions:
        for call in question.unfinished.values():
            question.add(call_row(call.number, call.tool, call.arguments, None, _UNFINISHED), call)
    return render("flow.html", title=title, flow=flow, questions=questions)


def _take_up(event: Event, question: Question, evidence: Evidence, finders: dict[str, Row]) -> None:
    question.elapsed_ms = max(question.elapsed_ms, event.at_ms)
    match event:
        case events.StepFinished():
            record = Record(markdown=event.text, payloads={"Usage": event.usage})
            summary = f"Calls {', '.join(event.tools_called)}" if event.tools_called else "Answers"
            row = Row("model", shortened(summary), record, "model", outcome=_tokens(event.usage))
            question.add(row, event)
        case events.CallStarted():
            question.unfinished[event.number] = event
        case events.CallFinished():
            question.unfinished.pop(event.number, None)
            row = call_row(event.number, event.tool, event.arguments, event.result, event.error)
            row.record.advice = event.advice
            if event.credits.high or event.credits.unpriced_calls:
                row.cost = credit_range(event.credits)
            question.add(row, event)
            finders |= {passage.id: row for passage in event.passages}
        case events.CallRetried():
            summary = f"Call {event.number} was {event.reason}; again in {event.delay_seconds:g} s"
            question.add(Row("retry", summary, Record(markdown=summary)), event)
            question.retries += 1
        case events.PlanUpdated():
            plan = "\n".join(f"- {'☑' if s.done else '☐'} {s.step}" for s in event.plan)
            summary = f"{sum(step.done for step in event.plan)} of {len(event.plan)} done"
            question.add(Row("plan", summary, Record(markdown=plan)), event)
        case Answer():
            cards = _cards(event, evidence, finders)
            question.answer = event
            question.answer_record = Record(markdown=_with_indexes_escaped(event), cards=cards)


def _with_indexes_escaped(answer: Answer) -> str:
    """Or the page would link `items[2]` to the second source."""
    positions, indexes = itertools.count(), answer.indexes or ()
    return events.SHORT_NUMBER.sub(
        lambda number: f"\\{number[0]}" if next(positions) in indexes else number[0], answer.text
    )


def _cards(answer: Answer, evidence: Evidence, finders: dict[str, Row]) -> list[Card]:
    cards = {
        source.number: Card(
            id=str(source.number), title=source.title, url=source.url, label=source.label
        )
        for source in answer.citations
    }
    for cited in evidence.cited_in(answer):
        card = cards[cited.source.number]
        card.item = _item_of(cited)
        if card.item is None:
            card.passage = Hit(id=cited.source.id, markdown=cited.text).passage
        card.origin = (finders[cited.source.id].id, cited.origin)
    for card in cards.values():
        if not (card.title or card.item):
            card.title = name_in_link(card.url or "")
    return list(cards.values())


def _item_of(cited: CitedPassage) -> JsonObject | None:
    """It is known by its link, or else by its place among the call's items that have none."""
    result = cited.call.result or {}
    if cited.source.url:
        linked = ((item, graph_source(item)) for _, item in items_in(result))
        return next((item for item, at in linked if at and at.url == cited.source.url), None)
    items = [item for _, item in unlinked_items_in(result)]
    ids = [passage.id for passage in cited.call.passages if not passage.url]
    if len(ids) != len(items):  # the model was not shown them all, so no place is certain
        return None
    return items[ids.index(cited.source.id)]


def _tokens(usage: Usage) -> str:
    if usage.input_tokens is None or usage.output_tokens is None:
        return "not reported"
    return "" if usage == Usage() else f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"
