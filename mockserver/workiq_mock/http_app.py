"""A mock as an ASGI application: its ways in behind the token check, and sign-in beside them."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.types import ASGIApp, Receive, Scope, Send

from workiq_contract.service import HOST
from workiq_mock.mock import Mock
from workiq_mock.pipeline.calls import HttpRefusal
from workiq_mock.transports import MCP_PATH
from workiq_mock.transports.http import (
    Exchange,
    WayIn,
    behind_secret,
    local_only,
    path_in,
    refuse_unknown_path,
    with_request_ids,
)
from workiq_mock.transports.streamable_http import StreamableHttp

if TYPE_CHECKING:
    from workiq_mock.sign_in.token_check import TokenCheck


def _a2a(mock: Mock) -> WayIn:
    from workiq_mock.transports.a2a import A2a

    return A2a(mock)


def _rest(mock: Mock) -> WayIn:
    from workiq_mock.transports.rest import Rest

    return Rest(mock)


_WAYS_IN: dict[str, Callable[[Mock], WayIn]] = {
    MCP_PATH: StreamableHttp,
    "/a2a/*": _a2a,
    "/rest/*": _rest,
}
"""Each is made when its first request comes. `/*` stands for a path and all below it."""

_SIGN_IN_DISCOVERY = ("/.well-known/oauth-", "/.well-known/openid-")
"""Clients try several such addresses, and expect some to fail."""


def http_app(mock: Mock) -> ASGIApp:
    return local_only(behind_secret(_Router(mock, hosted=False), mock.secret))


def hosted_app(mock: Mock) -> ASGIApp:
    """For Microsoft's host names, behind the proxy's guards. It always wants a token."""
    return _Router(mock, hosted=True)


def is_way_in(path: str) -> bool:
    return _name_of(path) in _WAYS_IN


def _name_of(path: str) -> str:
    return path if path in _WAYS_IN else f"/{path[1:].partition('/')[0]}/*"


class _Router:
    """Ways in are looked up ahead of Starlette's router, which costs more than a replay."""

    def __init__(self, mock: Mock, hosted: bool) -> None:
        self._mock = mock
        self._hosted = hosted
        self._ways_in: dict[str, WayIn] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # MSAL's default authority ends in a slash, to which it adds another.
        path = scope["path"].replace("//", "/")
        way_in = self._way_in(path_in(scope))
        send = with_request_ids(scope, send)
        wants_token = self._hosted or self._mock.wants_token
        if way_in is None and _is_for_work_iq(scope):
            await refuse_unknown_path(self._mock, Exchange(scope, receive, send))
        elif way_in is None:
            others = self._sign_in if wants_token else Starlette()
            await others({**scope, "path": path}, receive, send)
        elif wants_token:
            authorization = dict(scope["headers"]).get(b"authorization", b"")
            caller = self._token_check.caller_of(authorization)
            is_token_good = not isinstance(caller, HttpRefusal)
            send = self._token_check.challenging(scope, send, is_token_good=is_token_good)
            exchange = Exchange(scope, receive, send)
            if isinstance(caller, HttpRefusal):
                await exchange.refuse(caller)
            else:
                exchange.may_write = caller.may_write
                await way_in(exchange, caller.address)
        else:
            await way_in(Exchange(scope, receive, send), None)

    def _way_in(self, path: str) -> WayIn | None:
        name = _name_of(path)
        if name in _WAYS_IN and name not in self._ways_in:
            self._ways_in[name] = _WAYS_IN[name](self._mock)
        return self._ways_in.get(name)

    # Most mocks want no token, and should not pay for the import of what signs one.

    @cached_property
    def _token_check(self) -> "TokenCheck":
        from workiq_mock.sign_in.token_check import TokenCheck

        return TokenCheck(self._mock.authority)

    @cached_property
    def _sign_in(self) -> ASGIApp:
        from workiq_mock.sign_in.routes import sign_in_routes

        return Starlette(routes=sign_in_routes(self._mock.authority, hosted=self._hosted))


def _is_for_work_iq(scope: Scope) -> bool:
    """A stray request to loopback, such as a browser's or a health check, is not."""
    host = dict(scope["headers"]).get(b"host", b"").partition(b":")[0].lower()
    return host == HOST.encode() and not any(part in scope["path"] for part in _SIGN_IN_DISCOVERY)
