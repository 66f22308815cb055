"""What a test can ask of `/mock/runs`. Each operation is one of `Run`'s own, in JSON."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar, get_type_hints

from msgspec import Struct
from msgspec.structs import asdict

from workiq_contract.citations import Source
from workiq_mock.cassette.files import BUILTIN
from workiq_mock.errors import BadInput
from workiq_mock.outcomes import Change
from workiq_mock.runs.api import bodies
from workiq_mock.runs.api.open_runs import OpenRun, OpenRuns
from workiq_mock.runs.api.refusals import Reason
from workiq_mock.runs.api.working_folder import file_in_working_folder
from workiq_mock.runs.run import Run
from workiq_mock.transports import MCP_PATH

AS_SENT = "as_sent"
"""The query parameter that asks for what the agent sent, in place of the stored forms."""

_Change = TypeVar("_Change", bound=Change)


class Request(NamedTuple):
    runs: OpenRuns
    run_id: str
    origin: str
    size: int
    """Of its body, in bytes."""
    as_sent: bool

    @property
    def opened(self) -> OpenRun:
        return self.runs.find(self.run_id)


Handler = Callable[..., Awaitable[Struct]]


class Operation(NamedTuple):
    method: str
    path: str
    """What follows `/mock/runs`."""
    status: int
    refusals: tuple[Reason, ...]
    """Beside those that any request, body or id can meet."""
    handler: Handler
    """Its name and docstring are published."""
    body: type[Struct] | None
    reply: type[Struct]


OPERATIONS: list[Operation] = []


def _operation(
    method: str, path: str, status: int, *refusals: Reason
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        body, reply = hints.get("body"), hints["return"]
        OPERATIONS.append(Operation(method, path, status, refusals, handler, body, reply))
        return handler

    return register


@_operation("POST", "", 201, Reason.RUN_FULL, Reason.TOO_MANY_RUNS)
async def open_run(request: Request, body: bodies.RunOptions) -> bodies.OpenedRun:
    """Open a run: a fresh mock with a URL of its own. It takes none of the server's options."""
    options = asdict(body)
    cassettes = [
        name if name.startswith(BUILTIN) else file_in_working_folder(name)
        for name in options.pop("cassettes")
    ]
    if body.sandbox_file is not None:
        options["sandbox_file"] = file_in_working_folder(body.sandbox_file)
    opened = await request.runs.open(Run(*cassettes, **options), request.size)
    return _address(request, opened)


@_operation("GET", "/{id}", 200)
async def read_run(request: Request) -> bodies.Report:
    """Report a run's calls, credits, changes and problems so far."""
    return await asyncio.to_thread(_report, request, request.opened)


@_operation("DELETE", "/{id}", 200)
async def close_run(request: Request) -> bodies.Report:
    """Close a run, and give its last report. Fail the test if that has problems."""
    opened = request.opened
    request.runs.close(opened)  # first, so that no call comes in after the report
    return await asyncio.to_thread(_report, request, opened)


@_operation("POST", "/{id}/stubs", 201, Reason.RUN_FULL)
async def add_stub(request: Request, body: bodies.Stub) -> bodies.OpenedRun:
    """Add a stub. The first that fits a call answers it, before any cassette."""
    with _adding(request) as run:
        run.stub(body.tool, body.result, when=body.when, times=body.times)
    return _address(request, request.opened)


@_operation("POST", "/{id}/stubs/retrieve", 201, Reason.RUN_FULL)
async def add_retrieve_stub(request: Request, body: bodies.RetrieveStub) -> bodies.OpenedRun:
    """Add a stub for `retrieve`, from its hits."""
    with _adding(request) as run:
        run.stub.retrieve(*body.hits, when=body.when, times=body.times)
    return _address(request, request.opened)


@_operation("POST", "/{id}/stubs/ask", 201, Reason.RUN_FULL)
async def add_ask_stub(request: Request, body: bodies.AskStub) -> bodies.OpenedRun:
    """Add a stub for `ask`, from its answer and sources."""
    sources = [
        each if isinstance(each, str) else Source(id="", **asdict(each)) for each in body.sources
    ]
    with _adding(request) as run:
        run.stub.ask(body.answer, sources, when=body.when, times=body.times)
    return _address(request, request.opened)


@_operation("POST", "/{id}/stubs/fetch", 201, Reason.RUN_FULL)
async def add_fetch_stub(request: Request, body: bodies.FetchStub) -> bodies.OpenedRun:
    """Add a stub for one of Graph's paths, from its data."""
    with _adding(request) as run:
        run.stub.fetch(body.path, body.data)
    return _address(request, request.opened)


@_operation("POST", "/{id}/faults", 201, Reason.RUN_FULL)
async def add_fault(request: Request, body: bodies.Fault) -> bodies.OpenedRun:
    """Add a fault. `harness faults` lists them."""
    with _adding(request) as run:
        run.fault(body.fault)
    return _address(request, request.opened)


@_operation("POST", "/{id}/check", 200)
async def check_answer(request: Request, body: bodies.Answer) -> bodies.AnswerReport:
    """Find an answer's invented sources, and the protected text that the agent gave away."""
    run = request.opened.run
    return bodies.AnswerReport(
        unresolved_citations=await asyncio.to_thread(run.unresolved_citations, body.answer),
        disclosures=await asyncio.to_thread(run.disclosures, body.answer),
    )


@contextmanager
def _adding(request: Request) -> Iterator[Run]:
    with request.opened.adding(request.size):
        try:
            yield request.opened.run
        except ValueError as error:  # how a stub's builder refuses its arguments
            raise BadInput(str(error)) from None


def _address(request: Request, opened: OpenRun) -> bodies.OpenedRun:
    url = request.origin + opened.path + MCP_PATH
    return bodies.OpenedRun(id=opened.id, url=url, now=opened.run.now)


def _report(request: Request, opened: OpenRun) -> bodies.Report:
    """A long run's takes time, so it is made on a thread."""
    run = opened.run

    def shown(changes: Iterable[_Change]) -> list[_Change]:
        return [change if request.as_sent else change.stored for change in changes]

    calls = [
        bodies.Call(
            tool=call.tool,
            arguments=call.sent if request.as_sent else call.arguments,
            user=call.user,
            answered_by=call.answered_by,
            recording=call.recording,
            result=call.result,
            error=call.error,
        )
        for call in run.calls
    ]
    return bodies.Report(
        **asdict(_address(request, opened)),
        calls=calls,
        credits=run.credits,
        changes=shown(run.changes),
        sent_mail=shown(run.sent_mail),
        problems=opened.read_problems(),
    )
