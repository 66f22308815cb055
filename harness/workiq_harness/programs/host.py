"""Every way into a mock, kept open while the mock behind them changes."""

import os
import secrets
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from starlette.types import ASGIApp, Receive, Scope, Send

from workiq_harness.programs.azure_variables import azure_variables
from workiq_harness.programs.destinations import Destinations
from workiq_harness.programs.hooks import hook_variables
from workiq_harness.programs.listener import Listener
from workiq_harness.programs.proxy import Proxy
from workiq_harness.programs.real_sign_in import RealSignIn
from workiq_harness.programs.served_hosts import MODELS, ServedHosts
from workiq_harness.programs.shims.cli import MockCli
from workiq_harness.programs.shims.launchers import BROWSER, Launchers
from workiq_harness.programs.shims.npx import work_iq_arguments
from workiq_harness.programs.shims.process import ShimProcess
from workiq_mock.errors import HarnessError
from workiq_mock.faults.stage import Faults
from workiq_mock.mock import Mock
from workiq_mock.terminal import notice
from workiq_mock.transports import LOOPBACK_HOSTS
from workiq_mock.transports.http_server import LOOPBACK, HttpServer
from workiq_mock.transports.run_secrets import PROXY_USER, is_secret

if TYPE_CHECKING:
    from workiq_harness.programs.certificates import Certificates

_Part = TypeVar("_Part")


class _Run:
    """All that `serve` replaces. Each application is made by its server, at the first request."""

    def __init__(self, mock: Mock, real_sign_in: RealSignIn) -> None:
        self.mock = mock
        self.cli = MockCli(mock)
        self.served_hosts = ServedHosts(mock)
        self._real_sign_in = real_sign_in
        self._resources = ExitStack()

    @cached_property
    def local(self) -> ASGIApp:
        from workiq_mock.runs.api.server import ServerApp

        return self._resources.enter_context(closing(ServerApp(self.mock)))

    @cached_property
    def hosted(self) -> ASGIApp:
        return self._real_sign_in.in_front_of(self.served_hosts, self.mock)

    def close(self) -> None:
        self.cli.close()
        self._resources.close()


def _started_once(start: Callable[["MockHost"], _Part]) -> Callable[["MockHost"], _Part]:
    """For a part of the host, which the first thread that needs it starts."""

    @wraps(start)
    def part(host: "MockHost") -> _Part:
        with host._lock:
            if start not in host._parts:
                if host._is_closed:
                    raise ConnectionError("This MockHost has been closed.")
                host._parts[start] = start(host)
            started: _Part = host._parts[start]
            return started

    return part


class MockHost:
    """A context manager. Its servers, keys and files are each made when first needed."""

    def __init__(self, allowed_hosts: Iterable[str] = ()) -> None:
        self._destinations = Destinations(allowed_hosts)
        self._proxy = Proxy(self._destinations, lambda: self._hosted_server().port, notice)
        self._real_sign_in = RealSignIn(self._destinations)
        self._shim_secret = secrets.token_hex(16)
        self._current: _Run | None = None
        self.was_reached = False
        """Whether any request or CLI command has arrived since `serve`."""
        self._runs = 0
        self._parts: dict[object, Any] = {}
        self._lock = threading.RLock()
        self._is_closed = False
        self._for_this_run = ExitStack()
        self._bridge: Listener | None = None
        self._listeners: list[Listener] = []
        self._servers: list[HttpServer] = []
        self._resources = ExitStack()

    def serve(self, mock: Mock, *, faults: Faults | None = None) -> None:
        """Puts `mock` behind every way in. `faults` carries a schedule on from an earlier one."""
        self.end_run()
        mock.faults = faults or mock.faults
        self._runs += 1
        self.was_reached = False
        self._proxy.secret = mock.secret
        self._current = _Run(mock, self._real_sign_in)

    def serve_model(self, app: Callable[[Mock], ASGIApp]) -> None:
        """For this run, in place of the turns in the mock's cassettes."""
        self._run.served_hosts.in_place_of[MODELS] = app

    def end_run(self) -> None:
        """Ends the mock's CLI processes. Nothing is answered until the next `serve`."""
        if self._current:
            self._current.close()
        self._current = None
        if self._bridge:
            self._bridge.cut_connections()
        self._proxy.refused.clear()
        self._for_this_run.close()

    @property
    def url(self) -> str:
        """Streamable HTTP on loopback. It wants a token only if the mock does."""
        return self._local_server().url_with(self._secret)

    @property
    def command(self) -> list[str]:
        """A stdio server, which needs nothing from its environment."""
        return [*self._launchers().argv("workiq"), "mcp"]

    @property
    def refused_hosts(self) -> list[str]:
        """Since `serve`, in the order of the first attempt."""
        return list(self._proxy.refused)

    def token(self, user: str | None = None) -> str:
        return self._run.mock.authority.access_token(user)

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """The variables to set on top of `base`, which may hold them already."""
        proxy_url, launchers = self._proxy_url(), self._launchers()
        shims = str(launchers.folder)
        path = [entry for entry in os.get_exec_path(base) if entry != shims]
        own_address = f"{LOOPBACK}:{self._proxy_port()}"
        if not any(value.endswith(own_address) for value in base.values()):  # or it would loop
            self._destinations.inherit(base)
            self._real_sign_in.environment = {**base, "PATH": os.pathsep.join(path)}
        proxies = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY"), proxy_url)
        proxies["NO_PROXY"] = ",".join(LOOPBACK_HOSTS)
        if sys.platform != "win32":  # where names have no case
            proxies |= {name.lower(): value for name, value in proxies.items()}
        tokens = self._folder() / f"tokens-{self._runs}"  # never among the user's real ones
        tokens.mkdir(exist_ok=True)
        variables = {
            "PATH": os.pathsep.join([shims, *path]),
            "BROWSER": launchers.browser,
            "NODE_USE_ENV_PROXY": "1",
            "WORKIQ_MCP_URL": self.url,
            "WORKIQ_TOKEN_CACHE_DIR": str(tokens),
            **proxies,
            **azure_variables(base),
            **self._certificates().variables(base),
        }
        return variables | hook_variables(variables, base, launchers)

    def lend_shims(self) -> None:
        """Until the run ends, a `workiq` that this process starts by name is the shim on Windows.

        Windows looks for a program on the parent's PATH, and not on the one that it is given.
        """
        if sys.platform == "win32":
            self._for_this_run.enter_context(self._launchers().first_on_own_path())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._is_closed = True
        with self._resources, self._for_this_run:
            if self._current:
                self._current.close()
            for server in self._servers:
                server.stop()
            while self._listeners:
                self._listeners.pop().close()

    @property
    def _run(self) -> _Run:
        if self._current is None:
            raise HarnessError("This MockHost has no mock yet: call `serve` first.")
        return self._current

    @property
    def _secret(self) -> str | None:
        return self._current.mock.secret if self._current else None

    def _proxy_url(self) -> str:
        credentials = f"{PROXY_USER}:{self._secret}@" if self._secret else ""
        return f"http://{credentials}{LOOPBACK}:{self._proxy_port()}"

    def _app(self, *, hosted: bool) -> ASGIApp:
        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            from starlette.responses import PlainTextResponse

            from workiq_mock.transports.http import NO_SECRET

            answer: ASGIApp = PlainTextResponse("No mock is being served.", 503)
            if run := self._current:
                self.was_reached = True
                answer = run.hosted if hosted else run.local
                if hosted and run.mock.secret:
                    # Microsoft's URLs have no room for it, so the proxy's password stands in.
                    password = self._proxy.password_behind(scope["client"], scope["server"])
                    if not is_secret(password, run.mock.secret):
                        answer = PlainTextResponse(NO_SECRET, 403)
            await answer(scope, receive, send)

        return app

    @_started_once
    def _folder(self) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="workiq-host-", ignore_cleanup_errors=True)
        return Path(self._resources.enter_context(folder))

    @_started_once
    def _certificates(self) -> "Certificates":
        from workiq_harness.programs.certificates import Certificates

        return Certificates(self._folder())

    @_started_once
    def _local_server(self) -> HttpServer:
        return self._start(HttpServer(self._app(hosted=False)))

    @_started_once
    def _hosted_server(self) -> HttpServer:
        tls = self._certificates().server_context()
        return self._start(HttpServer(self._app(hosted=True), tls=tls))

    @_started_once
    def _proxy_port(self) -> int:
        self._listeners.append(Listener(self._proxy.serve))
        return self._listeners[-1].port

    @_started_once
    def _launchers(self) -> Launchers:
        self._bridge = Listener(self._serve_shim)
        self._listeners.append(self._bridge)
        return Launchers(self._folder() / "bin", self._bridge.port, self._shim_secret)

    def _start(self, server: HttpServer) -> HttpServer:
        self._servers.append(server)
        return self._resources.enter_context(server)

    def _serve_shim(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as reader:
            process = ShimProcess.greet(connection, reader, self._shim_secret)
            if process is None:
                return
            if process.name == BROWSER:
                process.exit(0)  # MSAL answers its callback only once the browser has returned
                self._browse(process.arguments)
            else:
                self._run_cli(process)
                process.wait()

    def _run_cli(self, process: ShimProcess) -> None:
        try:
            if process.name == "az":
                from workiq_harness.programs.shims.az import run_az

                self.was_reached = True
                process.exit(run_az(process, self._run.mock, self._real_sign_in))
                return
            is_npx = process.name == "npx"
            arguments = work_iq_arguments(process.arguments) if is_npx else process.arguments
            if arguments is None:
                process.pass_on()
            else:
                self.was_reached = True
                process.exit(self._run.cli.run(process, arguments))
        except HarnessError as error:
            log = self._current.mock.log if self._current else None
            if log:  # like a miss, it fails the run even if the program shrugs it off
                log.report(error)
            process.print_failure(str(error), was_shown=bool(log and log.shows_problems))
            process.exit(error.exit_status)

    def _browse(self, urls: Iterable[str]) -> None:
        from workiq_harness.programs.browser import browse

        try:
            for url in urls:
                browse(url, self._proxy_url(), self._certificates().client_context())
        except HarnessError as error:
            notice(str(error))
