"""Our own mock as a target, with no process, socket or MCP client in between."""

import asyncio
import itertools
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec

from workiq_contract import JsonObject
from workiq_harness.connections.target import Listener, Session, Target
from workiq_harness.errors import CallFailed
from workiq_mock.assembly import OfflineMock
from workiq_mock.cassette.format import RpcError
from workiq_mock.mock import Mock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog
from workiq_mock.protocol.messages import encode
from workiq_mock.transports.stdio import LineConnection


class MockTarget(Target):
    def __init__(self, mock: Mock, name: str = "the mock") -> None:
        self.mock = mock
        self.name = name

    @asynccontextmanager
    async def session(self, listener: Listener) -> AsyncIterator[Session]:
        loop = asyncio.get_running_loop()
        ids = itertools.count()
        waiting: dict[int | None, asyncio.Queue[JsonObject]] = {}

        def on_loop(action: Callable[..., None], *arguments: object) -> None:
            with suppress(RuntimeError):  # a slow call has outlived the loop
                loop.call_soon_threadsafe(action, *arguments)

        def deliver(lines: bytes) -> None:
            for line in lines.splitlines():
                message = msgspec.json.decode(line) if line.startswith(b"{") else {}
                if "method" in message:
                    listener.notified(message["method"], message["params"])
                elif message.get("id") in waiting:
                    waiting[message["id"]].put_nowait(message)

        connection = LineConnection(
            self.mock,
            write=lambda lines: on_loop(deliver, lines),
            hang_up=lambda: on_loop(listener.fail, self.why_closed()),
        )

        def send(**message: object) -> None:
            connection.receive(encode({"jsonrpc": "2.0", **message}))

        async def request(method: str, params: JsonObject) -> JsonObject:
            if not connection.open:
                raise self.why_closed()
            waiting[request_id := next(ids)] = asyncio.Queue()
            try:
                send(id=request_id, method=method, params=params)
                reply = await waiting[request_id].get()
            except asyncio.CancelledError:
                send(method="notifications/cancelled", params={"requestId": request_id})
                raise
            finally:
                del waiting[request_id]
            if "error" in reply:
                raise CallFailed(RpcError(**reply["error"]))
            return dict(reply["result"])

        try:
            yield Session(lambda: request("initialize", {}), request)
        finally:
            connection.close(grace=0)


class OfflineTarget(MockTarget):
    """Cassettes, the sandbox or both. `settings` are the mock's options, such as `user`."""

    is_offline = True
    mock: OfflineMock

    def __init__(self, *cassettes: str | os.PathLike[str], **settings: Any) -> None:
        options = MockOptions(cassettes=tuple(os.fspath(name) for name in cassettes), **settings)
        name = ", ".join(options.cassettes) or "the sandbox"
        super().__init__(OfflineMock(options, CallLog(keep=0)), name)
        self.is_invented = not options.cassettes and options.sandbox_file is None
        self.now = self.mock.now
        # The release that wrote format 1 tried no call again after an outage.
        stored = [player.cassette for player in self.mock.players]
        self.has_fixed_outages = any(each.format == 1 and each.turns for each in stored)
