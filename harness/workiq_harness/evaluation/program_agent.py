"""Any program as a candidate: it runs as under `exec`, with the prompt on its stdin."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from typing import NoReturn

from workiq_contract.graph_service import GRAPH_HOST
from workiq_harness.errors import ModelFailed
from workiq_harness.evaluation.attempts import Attempt, timed_out
from workiq_harness.evaluation.report import Fault
from workiq_harness.grading import Task
from workiq_harness.models.hosts import without_key
from workiq_harness.models.server.requests import ModelRequest
from workiq_harness.programs.captured import MAX_OUTPUT_BYTES, CapturedProgram
from workiq_harness.programs.destinations import Destinations
from workiq_harness.programs.model import ProgramModel, offline_model
from workiq_harness.programs.running import Launch, hosting
from workiq_mock.errors import BadInput
from workiq_mock.runs.run import Run
from workiq_mock.terminal import clipped

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NAMES_AN_ERROR = re.compile(r"error|exception|panic", re.IGNORECASE)


class ProgramAgent:
    def __init__(
        self,
        program: Sequence[str],
        *,
        allowed_hosts: Sequence[str],
        temp_home: bool,
        uses_offline_model: bool,
        max_seconds: float,
    ) -> None:
        if GRAPH_HOST in Destinations(allowed_hosts).allowed_hosts:
            raise BadInput(f"Cannot allow {GRAPH_HOST}: a task's writes would reach your tenant.")
        # Any other argument may be a key.
        shown = [*program[:1], *filter(os.path.isfile, program[1:])]
        self.name = " ".join(map(os.path.basename, shown))
        self._program = program
        self._allowed_hosts = allowed_hosts
        self._temp_home = temp_home
        self._max_seconds = max_seconds
        self._model = (
            ProgramModel(offline_model)
            if uses_offline_model
            else ProgramModel(_no_model, wants_real_key=bool(allowed_hosts))
        )

    async def attempt(self, task: Task, run: Run, number: int) -> Attempt:
        child = CapturedProgram()
        async with self._hosting(run) as (argv, environment, host):
            environment |= {"WORKIQ_EVAL_TASK": task.id, "WORKIQ_EVAL_TRIAL": str(number)}
            environment.setdefault("PYTHONIOENCODING", "utf-8")  # on Windows, a pipe's is not
            status = await child.run(
                argv, environment, f"{task.prompt}\n".encode(), self._max_seconds
            )
            refused = host.refused_hosts
        answer, stderr = _as_text(child.stdout), _as_text(child.stderr)
        stop = breakdown = None
        if failed := [each for each in run.mock.log.problems if isinstance(each, ModelFailed)]:
            breakdown = str(failed[0])
        elif child.overflowed:
            stop = Fault("too_long", f"It printed more than {MAX_OUTPUT_BYTES >> 20} MiB.")
        elif status:
            breakdown = f"{_how_it_ended(status)}{_complaint(stderr)}{_refusal(refused)}"
        elif refused and not run.calls:  # most likely its model's, and it swallowed the error
            breakdown = f"The program made no call.{_refusal(refused)}"
        elif status is None:
            stop = timed_out(self._max_seconds)
        return Attempt(answer=answer, stop=stop, breakdown=breakdown, stderr=stderr)

    @asynccontextmanager
    async def _hosting(self, run: Run) -> AsyncIterator[Launch]:
        """Servers of its own, so that what one trial leaves running cannot reach the next."""
        stack = ExitStack()
        try:
            yield stack.enter_context(
                hosting(
                    run.mock,
                    self._program,
                    allowed_hosts=self._allowed_hosts,
                    model=self._model,
                    temp_home=self._temp_home,
                )
            )
        finally:
            await asyncio.to_thread(stack.close)  # it waits for the servers' threads


def _no_model(request: ModelRequest) -> NoReturn:
    raise ModelFailed(
        f"The program asked the model at {request.host}. Pass --allow-host {request.host} "
        "to let it, or --model offline to have the built-in model answer."
    )


def _as_text(output: bytearray) -> str:
    """Without the keys in its environment, which a traceback or a debug log may quote."""
    encoding = "utf-16" if output.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    text = _COLOUR.sub("", output.decode(encoding, "replace")).replace("\r\n", "\n")
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name):
            text = without_key(text, value)
    return text.strip()


def _how_it_ended(status: int) -> str:
    how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    return f"The program {how}."


def _complaint(stderr: str) -> str:
    """The last line that names an error. Node, for one, ends a crash with its own version."""
    lines = [line for line in stderr.splitlines() if line.strip()]
    errors = [line for line in lines if _NAMES_AN_ERROR.search(line) and not line[0].isspace()]
    return f" It said: {clipped((errors or lines)[-1].strip(), 300)}" if lines else ""


def _refusal(hosts: Sequence[str]) -> str:
    return f" It was refused {', '.join(hosts)}, which --allow-host would allow." if hosts else ""
