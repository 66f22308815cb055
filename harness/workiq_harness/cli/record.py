"""`harness record`, in each of its forms."""

import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from workiq_harness.agent.agent import checked_question
from workiq_harness.cli.agent_setup import configured_model, open_agent
from workiq_harness.cli.keyboard import confirmation
from workiq_harness.cli.option_groups import ProgramOptions, RecordingOptions, settings_from
from workiq_harness.cli.questions import Interview, choose_progress
from workiq_harness.cli.running import run_async
from workiq_harness.cli.stdio_client import watch_client
from workiq_harness.cli.targets import target_from
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.errors import ConnectionFailed
from workiq_harness.recording.options import DEFAULT_KEPT_LABELS, RecordOptions
from workiq_harness.recording.pruning import prune
from workiq_harness.recording.recorder import Recorder, check_destination
from workiq_harness.recording.recovery import recover
from workiq_harness.recording.upstream import Upstream
from workiq_harness.settings import Settings
from workiq_mock.errors import BadInput, HarnessError
from workiq_mock.terminal import INTERRUPTED, counted, notice
from workiq_mock.transports.stdio import protocol_output, refuse_stdio, serve_stdio

# A client that is killed closes our input as any client does, and is gone a moment later.
_DYING_SECONDS = 0.3


def make_recording(given: RecordingOptions, program: ProgramOptions) -> int:
    path = Path(given.path)
    _check_usage(given, program)
    if given.recover:
        return _recover(path)
    check_destination(path)
    settings = settings_from(given)
    options = RecordOptions(
        mode=given.mode,
        keep_text=given.privacy.keep_text,
        kept_labels=given.privacy.kept_labels or DEFAULT_KEPT_LABELS,
        allow_writes=given.target.mock.allow_writes,
        max_credits=settings.max_credits,
        rates=settings.rates,
    )
    turns = None
    if program.after_dashes:  # a stdio server should not pay for the import
        from workiq_harness.cli.program_turns import ProgramTurns

        turns = ProgramTurns(given, program, settings)
    target = target_from(given.target, settings)
    serves_stdio = not program.after_dashes and not given.questions and given.http is None
    if serves_stdio:
        protocol_output()  # a browser that signing in starts must not inherit it
    on_problem = None if given.questions else notice  # the agent shows its own
    keep_calls = bool(program.calls_file)
    with (
        _telling_the_client() if serves_stdio else nullcontext(),
        Upstream(target, settings.timeout) as upstream,
        Recorder(
            path, upstream, options, notice, on_problem=on_problem, keep_calls=keep_calls
        ) as recorder,
    ):
        try:
            if turns:
                status, was_interrupted = program.run_against(recorder.mock, turns.model(recorder))
            else:
                status, was_interrupted = _drive(recorder, given, settings)
        except KeyboardInterrupt:
            status, was_interrupted = INTERRUPTED, True
        cut_short = "the run was interrupted" if was_interrupted else None
        succeeded = recorder.finish(cut_short=cut_short or ("the run failed" if status else None))
        if given.prune:
            notice(prune(path, recorder.footprint, keep_copy=serves_stdio))
        return status or int(not succeeded)


@contextmanager
def _telling_the_client() -> Iterator[None]:
    """An MCP host shows its user an error, where it would hide our stderr."""
    try:
        yield
    except ConnectionFailed as failed:
        refuse_stdio(failed.summary)
        raise


def _check_usage(given: RecordingOptions, program: ProgramOptions) -> None:
    if program.after_dashes == ():
        raise BadInput("Name a program after --.")
    if program.after_dashes and (given.questions or given.recover or given.http is not None):
        raise BadInput("A program after -- cannot be combined with --ask, --http or --recover.")
    if program.after_dashes is None and program != ProgramOptions():
        raise BadInput("--calls, --temp-home and --allow-host are for a program after --.")
    if given.model_hosts and not program.after_dashes:
        raise BadInput("--record-model is for a program after --.")
    if given.prune and (given.recover or given.http is not None):
        raise BadInput("--prune needs a run that ends by itself, so not --http or --recover.")
    for question in given.questions:
        checked_question(question)


def _drive(recorder: Recorder, given: RecordingOptions, settings: Settings) -> tuple[int, bool]:
    """The exit status, and whether the run was interrupted."""
    if given.questions:
        return run_async(_ask(recorder, given, settings)), False
    gc.freeze()  # or calls would wait while all that has been imported is searched for garbage
    try:
        if given.http is not None:
            _serve_http(recorder, given.http)
        has_client_died = watch_client()
        serve_stdio(recorder.mock, grace=None)  # a call that is under way is being paid for
    except KeyboardInterrupt:  # the usual way to stop a server
        return 0, True
    if given.prune:
        time.sleep(_DYING_SECONDS)
    return 0, has_client_died()


def _serve_http(recorder: Recorder, port: int) -> NoReturn:
    from workiq_mock.http_app import http_app
    from workiq_mock.transports.http_server import HttpServer

    with HttpServer(http_app(recorder.mock), port) as server:
        notice(f"Recording at {server.url_with(recorder.mock.secret)} until Ctrl-C")
        server.wait()
    raise KeyboardInterrupt


async def _ask(recorder: Recorder, given: RecordingOptions, settings: Settings) -> int:
    """Each question starts a new conversation, so that `harness ask` can replay it alone."""
    has_turns = recorder.earlier and recorder.earlier.turns
    if given.mode == "missing" and has_turns and not settings.model:
        raise BadInput(f"{recorder.path} holds a model's turns. Name the --model for the new ones.")
    target = MockTarget(recorder.mock, "the recorder")
    target.now = recorder.now
    live = configured_model(settings)
    settings = replace(settings, max_credits=math.inf)  # the recorder knows which calls are paid
    progress = choose_progress()
    async with open_agent(
        target,
        recorder.model(live) if live else None,
        settings,
        given.agent.own_tools,
        allow_writes=given.target.mock.allow_writes,
        confirm=confirmation(progress.paused),
    ) as agent:
        session = Interview(agent, progress)
        for question in given.questions:
            agent.reset()
            await session.ask(question)
            if session.failed:
                return 1
    return 0


def _recover(path: Path) -> int:
    if calls := recover(path):
        notice(f"Recovered {counted(calls, 'call')} into {path}.")
    elif path.exists():
        notice(f"There is nothing to recover: {path} holds every call that was answered.")
    else:
        raise HarnessError(f"There is nothing to recover for {path}.")
    return 0
