"""The harness's own agent as a candidate, with any model."""

from msgspec import Struct

from workiq_harness.agent.agent import MAX_QUESTION_CHARACTERS, Agent
from workiq_harness.agent.events import Answer, StepFinished
from workiq_harness.agent.loop import Limits
from workiq_harness.connections.connection import Connection
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.errors import ModelFailed
from workiq_harness.evaluation.attempts import Attempt, timed_out
from workiq_harness.evaluation.report import Fault
from workiq_harness.grading import Task
from workiq_harness.models.interface import Model, ModelReply, OnText, Prompt
from workiq_mock.assembly import OfflineMock
from workiq_mock.runs.run import Run
from workiq_mock.time_zones import find_zone

_CLOCK_TICK_MS = 20  # on Windows, a timer may fire this much early


class BuiltInAgent(Struct, frozen=True, kw_only=True):
    name: str
    model: Model
    instructions: str
    limits: Limits

    async def attempt(self, task: Task, run: Run, number: int) -> Attempt:
        if len(task.prompt) > MAX_QUESTION_CHARACTERS:
            return Attempt(breakdown=f"The prompt is over {MAX_QUESTION_CHARACTERS:,} characters.")
        model = _Watched(self.model)
        async with Connection(_SandboxTarget(run)) as connection:
            agent = Agent(
                connection,
                model,
                limits=self.limits,
                allow_writes=run.options.allow_writes,
                instructions=self.instructions,
                time_zone=_zone_of_user(run),
            )
            *events, answer = [event async for event in agent.run(task.prompt)]
        assert isinstance(answer, Answer), "every run ends with one"
        steps = [event for event in events if isinstance(event, StepFinished)]
        if model.failure or not steps:
            return Attempt(breakdown=model.failure or f"The model never replied. {answer.error}")
        if not steps[-1].tools_called:  # it has had its say, even if every call failed
            return Attempt(answer=answer)
        if answer.at_ms >= self.limits.max_seconds * 1000 - _CLOCK_TICK_MS:
            return Attempt(answer=answer, stop=timed_out(self.limits.max_seconds))
        return Attempt(answer=answer, stop=Fault("stopped", answer.error or ""))


class _SandboxTarget(MockTarget):
    is_offline = True

    def __init__(self, run: Run) -> None:
        super().__init__(run.mock, "the sandbox")
        self.now = run.now


def _zone_of_user(run: Run) -> str:
    """This machine's zone would make a result depend on where it was got."""
    assert isinstance(run.mock, OfflineMock)
    assert run.mock.sandbox
    return str(find_zone(run.mock.sandbox.view.user.time_zone))


class _Watched:
    """Tells a model that failed from one that answered badly, which an `Answer` does not."""

    def __init__(self, model: Model) -> None:
        self.name = model.name
        self.failure: str | None = None
        self._model = model

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        try:
            return await self._model.respond(prompt, on_text)
        except ModelFailed as error:
            self.failure = str(error)
            raise
