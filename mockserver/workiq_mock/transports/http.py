"""What every way in over HTTP shares: the guards in front of it, and one request's I/O."""

import asyncio
import re
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Protocol, TypeVar
from urllib.parse import quote
from uuid import uuid4

from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workiq_contract.errors import graph_error
from workiq_mock.errors import CassetteMiss
from workiq_mock.limits import MAX_MESSAGE_BYTES
from workiq_mock.pipeline.calls import Cancellation, HttpRefusal, Server
from workiq_mock.pipeline.log import CallLog
from workiq_mock.transports import LOOPBACK_HOSTS
from workiq_mock.transports.run_secrets import SECRET_VARIABLE, is_secret, path_prefix

_SHOWN_OF_A_PATH = 300
_EVENT_HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache")]
_LOOPBACK_NAMES = [f"[{host}]" if ":" in host else host for host in LOOPBACK_HOSTS]
NOT_LOCAL = "The Host or Origin header names a host that this mock does not serve."
NO_SECRET = (
    "This server is recording, so it serves only the user who started it, and this request lacks "
    "the run's secret. Use the whole URL: the one that `harness record --http` printed, "
    f"WORKIQ_MCP_URL, or the fixture's. For a URL that never changes, set {SECRET_VARIABLE}.\n"
)

_Answer = TypeVar("_Answer")


def local_only(app: ASGIApp, hosts: Sequence[str] = (), refusal: Response | None = None) -> ASGIApp:
    """Keeps out a web page, which could come by DNS rebinding. `hosts` count as loopback."""
    names = "|".join(map(re.escape, (*_LOOPBACK_NAMES, *hosts)))
    own_host = re.compile(rf"(?i)(?:{names})(?::\d+)?".encode())
    own_origin = re.compile(rf"(?i)https?://(?:{names})(?::\d+)?".encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        if own_host.fullmatch(host) and (origin is None or own_origin.fullmatch(origin)):
            await app(scope, receive, send)
        else:
            await (refusal or PlainTextResponse(NOT_LOCAL, 403))(scope, receive, send)

    return guarded


def behind_secret(app: ASGIApp, secret: str | None) -> ASGIApp:
    """Serves `app` under /SECRET, which becomes its `root_path`, and refuses all else."""
    if secret is None:
        return app
    prefix = path_prefix(secret)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        first_segment = scope["path"][1:].partition("/")[0]
        if is_secret(first_segment, secret):
            await app({**scope, "root_path": prefix}, receive, send)
        else:
            await PlainTextResponse(NO_SECRET, 403)(scope, receive, send)

    return guarded


def path_in(scope: Scope) -> str:
    path: str = scope["path"].replace("//", "/")
    return path.removeprefix(scope.get("root_path", "")).rstrip("/")


def with_request_ids(scope: Scope, send: Send) -> Send:
    """Adds `request-id`, and `client-request-id`, which is the client's own if it sent one."""

    async def send_with_ids(message: Message) -> None:
        if message["type"] == "http.response.start":
            fresh = str(uuid4()).encode()
            given = dict(scope["headers"]).get(b"client-request-id")
            ids = [(b"request-id", fresh), (b"client-request-id", given or fresh)]
            message["headers"] = [*message["headers"], *ids]
        await send(message)

    return send_with_ids


class Served(Server, Protocol):
    """What the ways in that keep conversations need of a mock."""

    @property
    def log(self) -> CallLog: ...

    @property
    def now(self) -> datetime | None: ...

    @property
    def shows_stand_ins(self) -> bool: ...


class Exchange:
    """One request and its response. The status stays open until something is sent."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.method: str = scope["method"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.is_streaming = False
        self.may_write = True
        """False if the request's token allows only reading."""
        self._scope = scope
        self._receive = receive
        self._send = send

    @property
    def path(self) -> str:
        """Without a recorder's secret, or a slash at its end."""
        return path_in(self._scope)

    @property
    def origin(self) -> str:
        """What comes before the path, as the client knows it."""
        host = self.headers.get(b"host", b"").decode("latin-1")
        return f"{self._scope['scheme']}://{host}{self._scope.get('root_path', '')}"

    async def disconnection(self) -> None:
        """Waits until the client has left."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def body(self, limit: int = MAX_MESSAGE_BYTES) -> bytes | None:
        """None if it is over the limit. Raises ConnectionError if the client leaves."""
        if int(self.headers.get(b"content-length", 0)) > limit:
            return None
        body = bytearray()
        while True:
            event = await self._receive()
            if event["type"] == "http.disconnect":
                raise ConnectionError
            body += event.get("body", b"")
            if len(body) > limit:
                return None
            if not event.get("more_body"):
                return bytes(body)

    async def respond(self, response: Response) -> None:
        await response(self._scope, self._receive, self._send)

    async def refuse(self, refusal: HttpRefusal) -> None:
        await self.respond(Response(refusal.body, refusal.status, refusal.headers))

    async def send_events(self, events: bytes, *, last: bool = True) -> None:
        """Part of a stream of server-sent events. One that is left unfinished is cut off."""
        if not self.is_streaming:
            self.is_streaming = True
            length = [(b"content-length", b"%d" % len(events))] if last else []
            headers = [*_EVENT_HEADERS, *length]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": events, "more_body": not last})

    async def wait_for(
        self, work: Callable[[Callable[[bytes], None]], _Answer], cancellation: Cancellation
    ) -> _Answer:
        """Runs slow work on a thread of its own, and streams the events that it hands over.

        A client that closes the connection has cancelled it.
        """
        loop = asyncio.get_running_loop()
        outbox: asyncio.Queue[bytes | tuple[_Answer]] = asyncio.Queue()

        def post(item: bytes | tuple[_Answer]) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(outbox.put_nowait, item)

        async def cancel_on_disconnect() -> None:
            await self.disconnection()
            cancellation.cancel()

        threading.Thread(target=lambda: post((work(post),)), daemon=True).start()
        watcher = asyncio.create_task(cancel_on_disconnect())
        try:
            while isinstance(item := await outbox.get(), bytes):
                await self.send_events(item, last=False)
            return item[0]
        except asyncio.CancelledError:
            cancellation.cancel()
            raise
        finally:
            watcher.cancel()


WayIn = Callable[[Exchange, str | None], Awaitable[None]]
"""Turns a request, from the user whom its token names, into calls, and their replies back."""


async def refuse_unknown_path(mock: Served, exchange: Exchange) -> None:
    """The service may well have it, so it is a miss."""
    path = quote(exchange.path[:_SHOWN_OF_A_PATH] or "/", safe="/$@:,()'=", errors="replace")
    miss = CassetteMiss(
        f"The mock does not serve {exchange.method} {path}. "
        "Of Work IQ's host it has /mcp, /a2a and /rest/conversations."
    )
    mock.log.report(miss)
    await exchange.respond(JSONResponse(graph_error(type(miss).__name__, str(miss)), 404))
