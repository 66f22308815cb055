"""Shows a run as plain text: the answer on stdout, and each step on stderr."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from msgspec.structs import asdict, replace

from workiq_contract import JsonObject
from workiq_contract.citations import Label
from workiq_contract.results.partial import PartialFailure, read_partial_failure
from workiq_harness.agent import events
from workiq_harness.agent.events import Answer, Event, NumberedSource
from workiq_harness.agent.evidence import CitedPassage, Evidence
from workiq_harness.cli.output import print_json
from workiq_harness.models.interface import Usage
from workiq_harness.models.offline import OfflineModel
from workiq_mock.replay.misses import show_call
from workiq_mock.terminal import counted, duration, notice, one_line, printable

EXTRACTIVE_NOTE = "This answer is extractive: quoted passages, with no language model."
_REASON_CHARACTERS = 200


class Progress:
    """With `as_json`, stdout gets one object at the end of each question."""

    _prices_each_call = True

    def __init__(self, *, as_json: bool = False) -> None:
        self.cited: list[CitedPassage] = []
        """By the latest answer."""
        self._as_json = as_json
        self._evidence = Evidence()
        self._calls: list[events.CallFinished] = []
        self._model = ""
        self._mid_line = False

    def running(self) -> AbstractContextManager[None]:
        """Stands around one question."""
        return nullcontext()

    def paused(self) -> AbstractContextManager[None]:
        """Leaves the terminal to a prompt."""
        return nullcontext()

    def note(self, event: Event) -> None:
        """Takes in an event, and shows nothing."""
        self._evidence.note(event)
        match event:
            case events.Asked():
                self._model, self._calls, self._mid_line = event.model, [], False
            case events.CallFinished():
                self._calls.append(event)
            case Answer():
                self.cited = self._evidence.cited_in(event)

    def show(self, event: Event) -> None:
        self.note(event)
        match event:
            case events.TextWritten() if not self._as_json:
                self._write(event.text)
            case events.StepFinished():
                took = duration(event.duration_ms) + tokens_after_comma(event.usage)
                self._step(f"step {event.step}: {self._model}, {took}")
            case events.CallStarted():
                self._step(f"call {event.number}: {show_call(event.tool, event.arguments)}")
            case events.CallRetried():
                self._step(
                    f"call {event.number}: {event.reason}; again in {event.delay_seconds:g} s"
                )
            case events.CallFinished():
                self._show_outcome(event)
            case events.PlanUpdated():
                for item in event.plan:
                    self._step(f"plan: [{'x' if item.done else ' '}] {item.step}", lasting=True)
            case Answer():
                self._conclude(event)
                if event.error:
                    notice(f"error: {event.error}")

    def show_sources(self, cited: Sequence[CitedPassage]) -> None:
        """Each with its whole passage."""
        _print_lines(_source_lines(cited, with_passages=True))

    @property
    def _is_extractive(self) -> bool:
        """Such an answer is itself the passages, of its one call, so they are not listed again."""
        return self._model == OfflineModel.name

    def _write(self, text: str) -> None:
        self._mid_line = not text.endswith("\n")
        print(printable(text), end="", flush=True)

    def _end_text(self) -> None:
        if self._mid_line:
            print(flush=True)
            self._mid_line = False

    def _step(self, text: str, *, lasting: bool = False) -> None:
        """At a terminal, only a lasting step stays on the screen."""
        self._end_text()
        notice(f"· {one_line(text)}")

    def _show_outcome(self, call: events.CallFinished) -> None:
        partial = _partial_failure(call)
        found = counted(len(call.passages), "source") if call.passages else "ok"
        outcome = f"{'failed' if call.error else partial or found}, {duration(call.duration_ms)}"
        if self._prices_each_call and call.credits.high:
            outcome += f", {call.credits}"
        if call.error:
            outcome += f": {_reason(call.error)} {call.advice or ''}".rstrip()
        self._step(f"call {call.number}: {outcome}", lasting=bool(call.error or partial))
        for part in partial.failed if partial else ():
            self._step(f"  {replace(part, message=_reason(part.message))}", lasting=True)

    def _conclude(self, answer: Answer) -> None:
        self._end_text()
        if self._as_json:
            print_json(self._as_object(answer))
        elif answer.text:
            if self.cited:
                sources = _source_lines(self.cited, with_passages=not self._is_extractive)
                _print_lines(["", *sources])
            _print_lines(["", *self._remarks(answer, f"Cost: {answer.credits}")])
        tokens = tokens_after_comma(answer.usage)
        self._step(f"total: {self._effort(answer)}, {answer.credits}{tokens}")

    def _remarks(self, answer: Answer, cost: str) -> list[str]:
        if not answer.text:
            return [cost]
        lines = []
        if not answer.citations and any(call.passages for call in self._calls):
            lines.append("This answer cites none of the sources that were found.")
        if answer.unresolved:
            lines.append(f"Unresolved citations, shown as [?]: {', '.join(answer.unresolved)}")
        if answer.label:
            lines.append(f"Most restrictive label: {_label_name(answer.label)}")
        lines.append(cost)
        return [*lines, EXTRACTIVE_NOTE] if self._is_extractive else lines

    def _effort(self, answer: Answer) -> str:
        return f"{duration(answer.at_ms)}, {counted(len(self._calls), 'call')}"

    def _as_object(self, answer: Answer) -> JsonObject:
        return {
            "answer": answer.text,
            "citations": [
                asdict(cited.source) | {"passage": cited.text, "call": cited.call.number}
                for cited in self.cited
            ],
            "unresolved": answer.unresolved,
            "label": answer.label,
            "calls": [_call_as_object(call) for call in self._calls],
            "credits": answer.credits,
            "usage": answer.usage,
            "model": self._model,
            "note": EXTRACTIVE_NOTE if self._is_extractive else None,
            "error": answer.error,
        }


def _call_as_object(call: events.CallFinished) -> JsonObject:
    shown = ("number", "tool", "arguments", "duration_ms", "credits", "error")
    return {name: getattr(call, name) for name in shown} | {
        "partial_failure": _partial_failure(call)
    }


def _partial_failure(call: events.CallFinished) -> PartialFailure | None:
    return read_partial_failure(call.arguments, call.result or {})


def _reason(error: str) -> str:
    return error.strip().partition("\n")[0][:_REASON_CHARACTERS]


def _source_lines(cited: Sequence[CitedPassage], *, with_passages: bool) -> list[str]:
    lines = ["Sources"]
    for each in cited:
        source = each.source
        lines.append(f"  [{source.number}] {source_heading(source)}")
        if source.title and source.url:
            lines.append(f"      {source.url}")
        if with_passages:
            lines.append(f"      {quotation(each, each.text)}")
    return lines


def _print_lines(lines: Sequence[str]) -> None:
    print("\n".join(map(one_line, lines)), flush=True)


def quotation(cited: CitedPassage, words: str) -> str:
    """`words` of its passage, after the call that found them."""
    return f'{cited.origin}: "{" ".join(words.split())}"' if words else cited.origin


def tokens_after_comma(usage: Usage) -> str:
    return "" if usage == Usage() else f", {usage}"


def source_heading(source: NumberedSource) -> str:
    label = f" ({_label_name(source.label)})" if source.label else ""
    return (source.title or source.url or "Untitled") + label


def _label_name(label: Label) -> str:
    name = label.display_name or label.id or "labelled"
    return f"{name}, encrypted" if label.is_encrypted else name
