"""Newline-delimited JSON-RPC over a pair of byte streams."""

import io
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NoReturn

from workiq_mock.errors import INTERNAL_ERROR
from workiq_mock.limits import MAX_MESSAGE_BYTES
from workiq_mock.pipeline.calls import IncomingCall, Server
from workiq_mock.protocol.dispatcher import Dispatcher, too_large
from workiq_mock.protocol.messages import ProtocolError
from workiq_mock.protocol.responses import Deferred, Response
from workiq_mock.terminal import is_broken_pipe
from workiq_mock.transports.interruptible import interruptible

if TYPE_CHECKING:
    from workiq_mock.transports.workers import Workers

EXIT_GRACE_SECONDS = 1.0  # clients expect a server to exit within 2 s of its stdin closing
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"  # PowerShell starts a pipe with one


class LineConnection:
    """One client. `write` gets whole lines, one thread at a time; `hang_up` cuts the client off."""

    def __init__(
        self, mock: Server, write: Callable[[bytes], object], hang_up: Callable[[], object]
    ) -> None:
        self.open = True
        self._dispatcher = Dispatcher(mock)
        self._write = write
        self._hang_up = hang_up
        self._write_lock = threading.Lock()
        self._workers: Workers | None = None

    def receive(self, line: bytes) -> None:
        response = self._dispatcher.handle(line)
        if isinstance(response, Deferred):
            self._run_aside(response)
        else:
            self.send(response)

    def send(self, response: Response) -> None:
        if response.disconnect:
            self.open = False
            self._hang_up()
        elif response.messages:
            self._write_line(response.stray_output + b"\n".join(response.messages))

    def close(self, grace: float | None) -> None:
        """Gives slow calls `grace` seconds to finish, or as long as they need, and cancels them."""
        if self._workers:
            self._workers.close(grace)

    def _run_aside(self, deferred: Deferred) -> None:
        from workiq_mock.transports.workers import Workers  # plain replay has no slow call

        self._workers = self._workers or Workers(self._write_line, self.send)
        self._workers.start(deferred)

    def _write_line(self, line: bytes) -> None:
        with self._write_lock:
            try:
                if self.open:
                    self._write(line + b"\n")
            except (OSError, ValueError):  # the client has closed its end, or we have
                self.open = False


def serve_streams(
    mock: Server,
    reader: io.BufferedIOBase,
    writer: io.BufferedIOBase,
    *,
    grace: float | None = EXIT_GRACE_SECONDS,
) -> None:
    """Serves one client until it closes either stream."""

    def write(line: bytes) -> None:
        writer.write(line)
        writer.flush()

    connection = LineConnection(mock, write, writer.close)
    with suppress(ConnectionError):
        while connection.open and (line := reader.readline(MAX_MESSAGE_BYTES + 1)):
            if len(line) > MAX_MESSAGE_BYTES:
                connection.send(too_large())
                while line and not line.endswith(b"\n"):
                    line = reader.readline(2**20)
            elif not line.isspace():
                connection.receive(line.removeprefix(_BYTE_ORDER_MARK))
    connection.close(grace)


@cache
def protocol_output() -> int:
    """Takes stdout for the protocol alone: whatever else is printed lands on stderr."""
    descriptor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return descriptor


def serve_stdio(mock: Server, *, grace: float | None = EXIT_GRACE_SECONDS) -> None:
    try:
        with (
            interruptible(sys.stdin.fileno()),
            open(sys.stdin.fileno(), "rb", closefd=False) as reader,
            open(protocol_output(), "wb") as writer,
        ):
            serve_streams(mock, reader, writer, grace=grace)
    except OSError as error:
        if not is_broken_pipe(error):
            raise


def refuse_stdio(reason: str) -> None:
    """For a server that could not start: tells the client why, and does not wait for it to go."""
    thread = threading.Thread(target=lambda: serve_stdio(_Unavailable(reason)), daemon=True)
    thread.start()
    thread.join(EXIT_GRACE_SECONDS)


class _Unavailable:
    def __init__(self, reason: str) -> None:
        self._reason = reason

    @property
    def identity(self) -> NoReturn:
        raise ProtocolError(INTERNAL_ERROR, self._reason)

    def refuse_handshake(self) -> NoReturn:
        raise ProtocolError(INTERNAL_ERROR, self._reason)

    def answer(self, call: IncomingCall) -> NoReturn:
        raise ProtocolError(INTERNAL_ERROR, self._reason)
