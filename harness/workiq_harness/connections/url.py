"""Any Streamable HTTP server as a target."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import msgspec

from workiq_contract import JsonObject
from workiq_contract.surrogates import StreamMender, mended
from workiq_harness.connections.reasons import brief, reason_in
from workiq_harness.connections.target import (
    Listener,
    Session,
    SessionForgotten,
    Target,
    load_official_client,
)
from workiq_harness.errors import ConnectionFailed
from workiq_mock.errors import BadInput
from workiq_mock.protocol.messages import encode
from workiq_mock.transports import LOOPBACK_HOSTS
from workiq_mock.transports.run_secrets import without_secrets

HTTP_FAILURES = {5020: ConnectionFailed, 5021: SessionForgotten}
"""By the code of the JSON-RPC error that carries each through the official client."""

_CODES = {kind: code for code, kind in HTTP_FAILURES.items()}
_CONNECT_SECONDS = 30
_COURTESY_SECONDS = 1
_EVENTS = "text/event-stream"
_SESSION_HEADER = "mcp-session-id"


def checked_url(url: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    raise BadInput(f"{url!r} is not an http:// or https:// URL.")


def direct_if_loopback(url: httpx2.URL) -> dict[str, httpx2.AsyncBaseTransport | None]:
    """Mounts that keep a proxy from the environment away from a server on this machine."""
    return {f"all://{url.netloc.decode()}": None} if url.host in LOOPBACK_HOSTS else {}


class UrlTarget(Target):
    """It is sent no token."""

    def __init__(self, url: str) -> None:
        self.url = checked_url(url)
        self.name = without_secrets(str(self.url.copy_with(userinfo=b"", query=None)))
        self.auth: httpx2.Auth | None = None
        self.status_advice = {
            401: "--url never sends a token; use --remote for the hosted service."
        }
        if self.url.host in LOOPBACK_HOSTS:
            self.status_advice[403] = "A recorder wants the whole URL that it printed."

    def unreachable(self, error: Exception) -> ConnectionFailed:
        failure = super().unreachable(error)
        failure.was_dropped = isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError)
        return failure

    async def prepare(self) -> None:
        load_official_client()

    @asynccontextmanager
    async def session(self, listener: Listener) -> AsyncIterator[Session]:
        from workiq_harness.connections import official_client

        async with (
            _AlwaysReplyingClient(self) as http,
            official_client.over_http(str(self.url), http) as streams,
            official_client.session(streams, self, listener) as session,
        ):
            yield session


class _AlwaysReplyingClient(httpx2.AsyncClient):
    """Turns whatever goes wrong with a request into a JSON-RPC error for that request.

    The official client would follow some redirects, drop a failure's status and Retry-After, end
    the session, or wait for ever.
    """

    def __init__(self, target: UrlTarget) -> None:
        super().__init__(
            auth=target.auth,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),
            mounts=direct_if_loopback(target.url),
        )
        self._target = target

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        sent = msgspec.json.decode(request.content) if request.method == "POST" else {}
        if request.method == "DELETE" or sent.get("method") == "notifications/cancelled":
            # The client waits for these before it goes on, and a server that hangs ignores them.
            request.extensions["timeout"] = httpx2.Timeout(_COURTESY_SECONDS).as_dict()
        headers = httpx2.Headers()
        if request.method != "POST":
            response = await super().send(request, **options)
            if not _holds_events(response):
                return response
            headers["content-type"] = _EVENTS
            return httpx2.Response(200, headers=headers, stream=_Mended(response), request=request)
        try:
            response = await super().send(request, **options)
            if session_id := response.headers.get(_SESSION_HEADER):
                headers[_SESSION_HEADER] = session_id
            if _holds_events(response):
                events = _Events(response, sent.get("id"), self._target)
                headers["content-type"] = _EVENTS
                return httpx2.Response(200, headers=headers, stream=events, request=request)
            await response.aread()
            reply = self._reply_in(response)
        except httpx2.RequestError as error:
            reply = _error_reply(self._target.unreachable(error))
        except ConnectionFailed as failed:  # from signing in
            reply = _error_reply(ConnectionFailed(f"{self._target.name} was not called. {failed}"))
        headers["content-type"] = "application/json"
        body = encode({**reply, "id": sent.get("id")})
        return httpx2.Response(200, headers=headers, content=body, request=request)

    def _reply_in(self, response: httpx2.Response) -> JsonObject:
        status = response.status_code
        session_is_forgotten = status == 404 and _SESSION_HEADER in response.request.headers
        if status in (200, 400, 404) and not session_is_forgotten:
            with suppress(ValueError):
                body = mended(response.content).decode(errors="replace")
                reply = msgspec.json.decode(body, type=JsonObject)
                if "jsonrpc" in reply:
                    return reply
        message = f"{self._target.name} answered HTTP {status} {response.reason_phrase}."
        if response.has_redirect_location:
            message += f" A redirect (to {response.headers['location']}) is never followed."
        elif response.is_success:
            message += " That held no MCP reply."
        message += f" {self._target.status_advice.get(status, '')}".rstrip()
        kind = SessionForgotten if session_is_forgotten else ConnectionFailed
        quoting, delay = _its_reason(response), _retry_after(response)
        return _error_reply(kind(message, quoting=quoting, status=status, retry_after=delay))


def _its_reason(response: httpx2.Response) -> str:
    reason = without_secrets(reason_in(response.text)) if response.is_error else ""
    if token := response.request.headers.get("authorization", "").partition(" ")[2]:
        reason = reason.replace(token, "<token>")
    return f" It said: {brief(reason)}" if reason else ""


def _holds_events(response: httpx2.Response) -> bool:
    return response.is_success and _EVENTS in response.headers.get("content-type", "")


class _Mended(httpx2.AsyncByteStream):
    """A server's events, with no half of an emoji in them."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        mender = StreamMender()
        async for chunk in self._response.aiter_bytes():
            yield mender.feed(chunk)

    async def aclose(self) -> None:
        await self._response.aclose()


class _Events(_Mended):
    """A server's events and then an error, which only a client that has had no reply reads."""

    def __init__(self, response: httpx2.Response, request_id: object, target: Target) -> None:
        super().__init__(response)
        self._request_id, self._target = request_id, target

    async def __aiter__(self) -> AsyncIterator[bytes]:
        failure, can_resume = self._target.why_closed(), False
        try:
            async for chunk in super().__aiter__():
                can_resume = can_resume or chunk.startswith(b"id:") or b"\nid:" in chunk
                yield chunk
        except httpx2.RequestError as error:
            failure = self._target.unreachable(error)
        if not can_resume:
            yield b"\n\ndata: %b\n\n" % encode({**_error_reply(failure), "id": self._request_id})


def _error_reply(failure: ConnectionFailed) -> JsonObject:
    data = {
        "quoting": str(failure).removeprefix(failure.summary),
        "status": failure.status,
        "retry_after": failure.retry_after,
        "was_dropped": failure.was_dropped,
    }
    error = {"code": _CODES[type(failure)], "message": failure.summary, "data": data}
    return {"jsonrpc": "2.0", "error": error}


def _retry_after(response: httpx2.Response) -> float | None:
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return float(header)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
