"""The loop: ask the model, run the calls that it wants, and repeat until it answers."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Sequence

from msgspec import UNSET, Struct
from msgspec.structs import replace

from workiq_contract.citations import most_restrictive
from workiq_contract.credits import DEFAULT_RATES, Credits, Rates
from workiq_contract.tools import DISCOVERY_TOOLS, current_name
from workiq_harness.agent import events
from workiq_harness.agent.calling import Caller, Outcome
from workiq_harness.agent.citing import Numbering
from workiq_harness.agent.conversation import Conversation
from workiq_harness.agent.events import Answer, Event
from workiq_harness.connections.target import Target
from workiq_harness.errors import ModelFailed
from workiq_harness.models.interface import Message, Model, Prompt, ToolCall, Usage
from workiq_harness.settings import Settings
from workiq_mock.errors import HarnessError, Refused

_DEFAULTS = Settings()
_EMPTY_REPLIES_BORNE = 2


class Limits(Struct, frozen=True, kw_only=True):
    max_steps: int = _DEFAULTS.max_steps
    max_seconds: float = _DEFAULTS.max_seconds
    timeout: float = _DEFAULTS.timeout
    """For one call."""
    max_credits: float | None = None
    """For the agent's whole life. None is 500 on a live target, and no limit offline."""
    rates: Rates = DEFAULT_RATES


class Run:
    """One question. Its events go into `queue`. `prompt` is all but the messages."""

    def __init__(
        self,
        model: Model,
        prompt: Prompt,
        conversation: Conversation,
        caller: Caller,
        target: Target,
        limits: Limits,
    ) -> None:
        self.queue: asyncio.Queue[Event | None] = asyncio.Queue()
        self._model = model
        self._prompt = prompt
        self._conversation = conversation
        self._caller = caller
        self._target = target
        self._limits = limits
        self._began = time.monotonic()
        self._numbering = Numbering(self._conversation.sources)
        self._call_numbers = itertools.count(1)
        self._data_failures: list[str | None] = []
        self._usage = Usage()

    async def answer(self, question: str) -> None:
        messages = self._conversation.messages
        remembered, spent_before = len(messages), self._caller.budget.spent
        self._emit(events.Asked(question=question, model=self._model.name))
        messages.append(Message("user", question))
        error: str | None = "The run was interrupted."
        try:
            async with asyncio.timeout(self._limits.max_seconds):
                await self._converse()
            error = self._why_baseless()
        except TimeoutError:
            error = f"Timed out after {self._limits.max_seconds:g} s. --max-seconds sets the limit."
        except HarnessError as stop:
            error = str(stop)
        except asyncio.CancelledError:
            self._conclude(error, spent_before)
            raise
        finally:
            if error:  # half a question would spoil the next one's prompt
                del messages[remembered:]
        self._conclude(error, spent_before)

    def _conclude(self, error: str | None, spent_before: Credits) -> None:
        spent, citations = self._caller.budget.spent, self._numbering.citations
        self._emit(
            Answer(
                text=self._numbering.text,
                citations=citations,
                unresolved=self._numbering.unresolved,
                label=most_restrictive(citation.label for citation in citations),
                credits=spent - spent_before,
                usage=self._usage,
                error=error,
                indexes=self._numbering.indexes or UNSET,
            )
        )

    async def _converse(self) -> None:
        max_steps = self._limits.max_steps
        silences = 0
        for step in range(1, max_steps + 1):
            message = await self._step(step)
            if message.text.strip() and not message.calls:
                return
            silences = 0 if message.calls else silences + 1
            if silences > _EMPTY_REPLIES_BORNE or (silences and step == max_steps):
                raise ModelFailed("The model gave an empty answer.")
            if silences:
                self._conversation.messages.pop()  # servers refuse a history with an empty turn
            elif step < max_steps:  # nobody would read the last step's results
                await self._call_tools(message.calls)
        raise Refused(f"Stopped after {max_steps} model steps. --max-steps sets the limit.")

    async def _step(self, step: int) -> Message:
        began = time.monotonic()
        self._numbering = Numbering(self._conversation.sources)
        self._conversation.make_room()
        prompt = replace(self._prompt, messages=list(self._conversation.messages))
        reply = await self._model.respond(prompt, self._write)
        if self._numbering.fed != reply.message.text:  # what came so far was only its thoughts
            self._write("\n\n" if self._numbering.fed else "")
            self._numbering = Numbering(self._conversation.sources)
            self._write(reply.message.text)
        self._write("", last=True)
        self._usage += reply.usage
        self._conversation.messages.append(reply.message)
        self._emit(
            events.StepFinished(
                step=step,
                duration_ms=round((time.monotonic() - began) * 1000),
                usage=reply.usage,
                text=self._numbering.text,
                tools_called=[call.name for call in reply.message.calls],
            )
        )
        return reply.message

    def _write(self, piece: str, *, last: bool = False) -> None:
        if text := self._numbering.feed(piece, last=last):
            self._emit(events.TextWritten(text=text))

    async def _call_tools(self, calls: Sequence[ToolCall]) -> None:
        """All at once, but taken up in the model's order, so that source ids never vary."""
        plan = self._conversation.workspace.plan
        outcomes = [Outcome(number=next(self._call_numbers), call=call) for call in calls]
        waiting = deque(outcomes)
        try:
            async with asyncio.TaskGroup() as group:
                for task in [group.create_task(self._caller.run(o, self._emit)) for o in outcomes]:
                    await task
                    self._take_up(waiting.popleft())
        finally:
            for outcome in waiting:  # cut off by a limit, but sent and so paid for
                self._take_up(outcome)
        if self._conversation.workspace.plan != plan:
            self._emit(events.PlanUpdated(plan=self._conversation.workspace.plan))
        if fatal := next((outcome.fatal for outcome in outcomes if outcome.fatal), None):
            raise fatal

    def _take_up(self, outcome: Outcome) -> None:
        message = self._conversation.add_outcome(outcome)
        name, failure = outcome.call.name, outcome.failure
        tool = self._caller.offered.get(name)
        is_work_iq = bool(tool and tool.billed)
        advice = self._target.advice(failure) if failure and is_work_iq else None
        if is_work_iq and current_name(name) not in DISCOVERY_TOOLS:
            self._data_failures.append(self._target.explain(failure) if failure else None)
        finished = events.CallFinished(
            number=outcome.number,
            tool=name,
            arguments=outcome.arguments,
            duration_ms=outcome.duration_ms,
            credits=outcome.credits,
            result=outcome.result,
            error=failure.message if failure else None,
            advice=advice,
            passages=[passage for passage in message.passages if passage.id],
        )
        self._emit(finished, outcome.ended)

    def _why_baseless(self) -> str | None:
        if self._data_failures and all(self._data_failures):
            return f"Every call for data failed. The last: {self._data_failures[-1]}"
        return None

    def _emit(self, event: Event, at: float | None = None) -> None:
        at_ms = round(((at or time.monotonic()) - self._began) * 1000)
        self.queue.put_nowait(replace(event, at_ms=at_ms))
