"""The agent: a model, its tools and its memory."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from workiq_harness.agent.calling import Caller, Confirm
from workiq_harness.agent.conversation import Conversation
from workiq_harness.agent.events import Answer, Event
from workiq_harness.agent.instructions import INSTRUCTIONS, today_line
from workiq_harness.agent.loop import Limits, Run
from workiq_harness.agent.tools import Tool, by_distinct_name, function_tool, server_tools
from workiq_harness.connections.connection import Connection
from workiq_harness.models.interface import Model, Prompt
from workiq_harness.models.offline import OfflineModel
from workiq_mock.errors import BadInput, HarnessError
from workiq_mock.pipeline.budget import Budget

MAX_QUESTION_CHARACTERS = 12_000


class RunFailed(HarnessError):
    """The agent stopped early, or every call for data failed. `answer` has the totals."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer.error)
        self.answer = answer


def checked_question(question: str) -> str:
    if not question.strip():
        raise BadInput("The question is empty.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise BadInput(f"The question is over the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
    if question.encode(errors="ignore").decode() != question:
        raise BadInput("The question is not valid text. Is the terminal set to UTF-8?")
    return question


class Agent:
    """Remembers its questions and answers until `reset`. It takes one question at a time."""

    def __init__(
        self,
        connection: Connection,
        model: Model | None = None,
        *,
        tools: Iterable[Tool | Callable[..., Any]] = (),
        servers: Mapping[str, Connection] | None = None,
        limits: Limits = Limits(),  # noqa: B008 - it is frozen
        allow_writes: bool = False,
        confirm: Confirm | None = None,
        instructions: str = INSTRUCTIONS,
        time_zone: str | None = None,
    ) -> None:
        self.model = model or OfflineModel()
        self.limits = limits
        self.target = connection.target
        self._instructions = instructions
        self._zone = _zone(time_zone)
        self._allow_writes = allow_writes
        self._confirm = confirm
        self._given_tools = server_tools(connection, limits.timeout)
        for name, server in (servers or {}).items():
            self._given_tools += server_tools(server, limits.timeout, name)
        self._given_tools += [t if isinstance(t, Tool) else function_tool(t) for t in tools]
        self._budget = Budget(self.target.credit_limit(limits.max_credits), limits.rates)
        self.reset()

    def reset(self) -> None:
        """Starts a new conversation. Credits that were spent stay spent."""
        self._conversation = Conversation()
        own = map(function_tool, self._conversation.workspace.tools)
        self.tools = by_distinct_name([*self._given_tools, *own])
        self.offered = {
            name: tool
            for name, tool in self.tools.items()
            if tool.is_offered(allow_writes=self._allow_writes)
        }
        self._caller = Caller(self.offered, self._budget, self._confirm, self.limits.timeout)

    async def ask(self, question: str) -> Answer:
        """Raises RunFailed if the answer has an `error`."""
        *_, answer = [event async for event in self.run(question)]
        assert isinstance(answer, Answer), "every run ends with one"
        if answer.error:
            raise RunFailed(answer)
        return answer

    async def run(
        self, question: str, *, on_unread: Callable[[Event], object] | None = None
    ) -> AsyncIterator[Event]:
        """Each event as it happens. The last is an Answer, also if the run fails.

        If the reader is cancelled, `on_unread` gets the rest: the calls that were cut off, which
        may be paid for, and the Answer.
        """
        if not any(tool.is_offered(allow_writes=self._allow_writes) for tool in self._given_tools):
            raise BadInput(f"{self.target.name} has no tool that the model may be offered.")
        now = (self.target.now or datetime.now(UTC)).astimezone(self._zone)
        specs = [tool.spec for tool in self.offered.values()]
        prompt = Prompt(self._instructions, (), specs, today_line(now, self._zone.key))
        run = Run(self.model, prompt, self._conversation, self._caller, self.target, self.limits)
        work = asyncio.create_task(run.answer(checked_question(question)))
        work.add_done_callback(lambda _: run.queue.put_nowait(None))
        try:
            while event := await run.queue.get():
                yield event
            await work
        finally:
            work.cancel()
            await asyncio.wait([work])  # until it has put the conversation back in order
            while on_unread and not run.queue.empty():
                if event := run.queue.get_nowait():
                    on_unread(event)


def _zone(name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name or tzlocal.get_localzone_name() or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        if name:
            raise BadInput(f"{name!r} is not an IANA time zone, such as Europe/Oslo.") from None
        return ZoneInfo("UTC")
