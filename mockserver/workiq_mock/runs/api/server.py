"""All that a mock serves on loopback: its own ways in, and runs beside them."""

from typing import TYPE_CHECKING

from starlette.types import Receive, Scope, Send

from workiq_mock.assembly import OfflineMock
from workiq_mock.http_app import http_app
from workiq_mock.mock import Mock
from workiq_mock.runs.api import LIMITS, RUNS_PATH, Limits
from workiq_mock.transports.http import path_in

if TYPE_CHECKING:
    from workiq_mock.runs.api.routing import RunsApp


class ServerApp:
    """An ASGI application. Only an offline mock offers runs, so no recorder does."""

    def __init__(self, mock: Mock, limits: Limits = LIMITS) -> None:
        self._own = http_app(mock)
        self._offers_runs = isinstance(mock, OfflineMock)
        self._log = mock.log
        self._limits = limits
        self._runs: RunsApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_for_runs = self._offers_runs and f"{path_in(scope)}/".startswith(f"{RUNS_PATH}/")
        app = self._runs_app() if is_for_runs else self._own
        await app(scope, receive, send)

    def close(self) -> None:
        """Drops the runs that are still open. Problems that nobody has read become the mock's."""
        if self._runs:
            self._runs.open_runs.drop_all()

    def _runs_app(self) -> "RunsApp":
        if self._runs is None:
            # Most servers open no run, and should not pay for these imports.
            from workiq_mock.runs.api.open_runs import OpenRuns
            from workiq_mock.runs.api.routing import RunsApp

            self._runs = RunsApp(OpenRuns(self._limits, self._log))
        return self._runs
