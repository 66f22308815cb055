"""Runs an ASGI application on loopback, on a thread of its own."""

import os
import selectors
import socket
import ssl
import threading
from concurrent.futures import Future
from types import TracebackType
from typing import Self

from starlette.types import ASGIApp

from workiq_mock.errors import BadInput
from workiq_mock.transports import MCP_PATH
from workiq_mock.transports.run_secrets import path_prefix

LOOPBACK = "127.0.0.1"
_BACKLOG = 1024


def listen(port: int = 0) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port), backlog=_BACKLOG)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise BadInput(
            f"Cannot listen on port {port}: {reason}. Port 0 picks a free one."
        ) from None


class HttpServer:
    """The port is open from construction. What serves it is loaded when the first client comes."""

    def __init__(self, app: ASGIApp, port: int = 0, *, tls: ssl.SSLContext | None = None) -> None:
        self._socket = listen(port)
        self.port: int = self._socket.getsockname()[1]
        self.origin = f"{'https' if tls else 'http'}://{LOOPBACK}:{self.port}"
        self._app, self._tls = app, tls
        self._stopped: Future[None] = Future()
        self._waker, self._woken = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    @property
    def url(self) -> str:
        return self.url_with(None)

    def url_with(self, secret: str | None) -> str:
        return self.origin + path_prefix(secret) + MCP_PATH

    def wait(self) -> None:
        """Blocks until the server stops or the process is interrupted."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # an endless join cannot be interrupted on Windows

    def stop(self) -> None:
        """Starts to shut down and returns, so that several servers can do so side by side."""
        if not self._stopped.done():
            self._stopped.set_result(None)
            self._waker.close()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.stop()
        self._thread.join()
        self._socket.close()
        self._woken.close()

    def _serve(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            selector.register(self._woken, selectors.EVENT_READ)
            selector.select()
        if not self._stopped.done():
            from workiq_mock.transports.uvicorn_server import UvicornServer

            UvicornServer(self._app, self._tls, _BACKLOG, self._stopped).run([self._socket])
