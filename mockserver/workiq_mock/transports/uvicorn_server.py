"""Uvicorn as we set it up, and without its waits at the end."""

import asyncio
import socket
import ssl
from concurrent.futures import Future

import uvicorn
from starlette.types import ASGIApp


class UvicornServer(uvicorn.Server):
    """It serves until `stopped` has a result."""

    def __init__(
        self, app: ASGIApp, tls: ssl.SSLContext | None, backlog: int, stopped: Future[None]
    ) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="critical",  # a fault that drops a connection is no error of ours
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=300,
            timeout_graceful_shutdown=1,
            backlog=backlog,
        )
        config.load()
        config.ssl = tls
        super().__init__(config)
        self._stopped = stopped

    async def main_loop(self) -> None:
        """Uvicorn's own looks at a flag ten times a second, and so ends late."""
        ticking = asyncio.create_task(super().main_loop())
        await asyncio.wrap_future(self._stopped)
        ticking.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn's own gives clients a tenth of a second, even if there are none."""
        if self.server_state.connections or self.server_state.tasks:
            await super().shutdown(sockets)
        else:
            for server in self.servers:
                server.close()
