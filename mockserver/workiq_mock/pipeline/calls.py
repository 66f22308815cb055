"""A call, the ways in which a stage can answer it, and what a stage is."""

import threading
from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec
from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.errors import UNKNOWN_TOOL, read_failures
from workiq_contract.graph_paths import resource_of
from workiq_contract.graph_service import GRAPH_ORIGIN
from workiq_mock.cassette.format import Notification, RpcError
from workiq_mock.errors import INVALID_PARAMS, HarnessError


class GraphRequest(Struct, frozen=True):
    """A request to Graph's own host."""

    method: str
    version: str
    url: str
    """What follows the version, as it was sent."""
    headers: dict[str, str] = {}
    """By their names in lower case."""

    def __str__(self) -> str:
        return f"{self.method} {GRAPH_ORIGIN}/{self.version}{resource_of(self.url)}"


class IncomingCall(Struct, gc=False):
    tool: str
    arguments: JsonObject
    user: str | None = None
    """The address of whoever the caller's token, or the CLI's `--account`, names."""
    stray_output: bytes = b""
    """Lines that stdio writes before the reply. Only a fault sets any."""
    through_cli: bool = False
    """Whether it came through the stand-in for the Work IQ CLI, which signs in by itself."""
    graph: GraphRequest | None = None
    """Set if it was sent to Graph, and not to Work IQ. It is then neither billed nor recorded."""
    zone_is_hint: bool = False
    """Whether its `timeZone` only tells where the caller is, as A2A's and REST's do."""
    is_optional: bool = False
    """Whether the way in made it, and can do without the answer. Its miss is not logged."""
    may_write: bool = True
    """False if the caller's token allows only reading."""

    @property
    def has_token(self) -> bool:
        return self.user is not None and not self.through_cli


class HttpRefusal(Struct, frozen=True):
    """An HTTP response that carries no MCP reply."""

    status: int
    headers: dict[str, str] = {}
    body: bytes = b""


class Reply(Struct, frozen=True, kw_only=True, gc=False):
    answered_by: str
    """The stage's name, for the call log."""
    recording: str | None = None
    """Which recording it is, and by which rules if any: `x.json, call 3 (similar)`."""
    is_by_rule: bool = False
    """Whether `similar` or `relative-dates` chose or changed it."""
    stored_arguments: JsonObject | None = None
    """Those of a scrubbed recording that answered a call which is not quite its own."""
    result: bytes = b""
    """One line of JSON, unless there is an `error`."""
    error: RpcError | None = None
    notifications: tuple[Notification, ...] = ()
    duration_ms: float = 0
    """How long the service took, for `--latency`."""
    billed: bool = True
    problem: HarnessError | None = None
    """Why the whole run must fail, even if the caller swallows this reply."""
    lacking: tuple[str, ...] = ()
    """What the sandbox says in the result that it cannot do. It fails the run, as a miss does."""
    refusal: HttpRefusal | None = None
    """Sent instead, over HTTP."""
    disconnect: bool = False
    """Cuts the connection instead."""

    @property
    def has_succeeded(self) -> bool:
        return bool(self.result) and not read_failures(msgspec.json.decode(self.result))


def result_reply(answered_by: str, result: JsonObject, *, billed: bool = True) -> Reply:
    return Reply(answered_by=answered_by, result=msgspec.json.encode(result), billed=billed)


def problem_reply(answered_by: str, problem: HarnessError) -> Reply:
    """A JSON-RPC error, so that no program can take it for one of the service's own results."""
    error = RpcError(problem.rpc_code, str(problem))
    return Reply(answered_by=answered_by, error=error, billed=False, problem=problem)


def unknown_tool_reply(answered_by: str, tool: str) -> Reply:
    error = RpcError(INVALID_PARAMS, UNKNOWN_TOOL.format(tool))
    return Reply(answered_by=answered_by, error=error, billed=False)


class Cancellation:
    """Tells slow work that its caller has gone."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._callbacks: list[Callable[[], object]] = []

    def cancel(self) -> None:
        self._event.set()
        for callback in self._callbacks:
            callback()

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """`callback` may run twice."""
        self._callbacks.append(callback)
        if self._event.is_set():
            callback()

    def wait(self, seconds: float | None) -> bool:
        """Sleeps until the time is up (False) or the call is cancelled (True)."""
        return self._event.wait(seconds)


Notify = Callable[[Notification], None]
Work = Callable[[Notify, Cancellation], Reply | None]
"""Gives None if it was cancelled."""


class Pending(Struct, frozen=True):
    """An answer that takes time. It gets a thread of its own, so it holds up no other call."""

    answered_by: str
    work: Work
    billed: bool = True
    """Whether it is billed at once, since cancelling is no refund. If not, its reply decides."""


Stage = Callable[[IncomingCall], Reply | Pending | None]
"""Answers a call, or passes it on with None. Stages run one call at a time."""


class Identity(Struct, frozen=True):
    """What a server says about itself."""

    server_info: JsonObject
    tools: Sequence[JsonObject]
    instructions: str | None = None


class Server(Protocol):
    """All that a way in needs of a mock."""

    @property
    def identity(self) -> Identity: ...

    def refuse_handshake(self) -> Reply | None:
        """An error for a client that is opening a connection, if one is due."""

    def answer(self, call: IncomingCall) -> Reply | Pending: ...
