"""The hosts in whose place the proxy answers, and the application behind each.

Every run reads the table, but only a request loads what answers it.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from starlette.types import ASGIApp, Receive, Scope, Send

from workiq_contract.graph_service import GRAPH_HOST
from workiq_contract.service import HOST, LOGIN_HOSTS
from workiq_harness.models.hosts import MODEL_HOSTS
from workiq_harness.programs.model import ProgramModel
from workiq_mock.mock import Mock


class Service(NamedTuple):
    hosts: tuple[str, ...]
    """Names in lower case, in which `*` stands for anything."""
    app: Callable[[Mock], ASGIApp]
    """Called at a run's first request. The Host, the Origin and the secret have been checked."""
    may_be_allowed: bool = False
    """Whether `--allow-host` leads to the real one instead."""


def _hosted_app(mock: Mock) -> ASGIApp:
    from workiq_mock.http_app import hosted_app

    return hosted_app(mock)


def _graph_app(mock: Mock) -> ASGIApp:
    from workiq_mock.graph_app import GraphApp  # its cryptography is slow to import

    return GraphApp(mock)


MODELS = Service(MODEL_HOSTS, ProgramModel().app, may_be_allowed=True)
SERVICES = (
    Service((HOST,), _hosted_app),
    Service((GRAPH_HOST,), _graph_app, may_be_allowed=True),
    Service(LOGIN_HOSTS, _hosted_app),
    MODELS,
)


def service_at(host: str) -> Service | None:
    for service in SERVICES:
        if any(fnmatchcase(host, pattern) for pattern in service.hosts):
            return service
    return None


class ServedHosts:
    """One mock's applications, chosen by the Host header."""

    def __init__(self, mock: Mock) -> None:
        self._mock = mock
        self._apps: dict[object, ASGIApp] = {}
        self.in_place_of: dict[Service, Callable[[Mock], ASGIApp]] = {}
        """Applications that this run has instead of the table's."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from workiq_mock.transports.http import local_only

        header: str = dict(scope["headers"]).get(b"host", b"").decode("latin-1")
        name = header.partition(":")[0]
        service = service_at(name.lower().rstrip("."))
        own_hosts = (name, HOST, *LOGIN_HOSTS) if service else ()
        await local_only(self._app(service or SERVICES[0]), own_hosts)(scope, receive, send)

    def _app(self, service: Service) -> ASGIApp:
        build = self.in_place_of.get(service, service.app)
        if build not in self._apps:
            self._apps[build] = build(self._mock)
        return self._apps[build]
