"""Takes a request below `/mock/runs` to its operation, or to its run's own ways in."""

from contextlib import nullcontext, suppress
from urllib.parse import parse_qsl

import msgspec
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from workiq_mock.errors import BadInput
from workiq_mock.http_app import is_way_in
from workiq_mock.runs.api import RUNS_PATH
from workiq_mock.runs.api.bodies import Error, Refusal, read_body
from workiq_mock.runs.api.open_runs import OpenRun, OpenRuns
from workiq_mock.runs.api.openapi import DESCRIPTION_FILE, description
from workiq_mock.runs.api.operations import AS_SENT, OPERATIONS, Operation, Request
from workiq_mock.runs.api.refusals import Reason, RequestRefused
from workiq_mock.transports.http import NOT_LOCAL, Exchange, local_only, path_in

_JSON = "application/json"
_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_OWN_PATHS = ", ".join(dict.fromkeys(RUNS_PATH + operation.path for operation in OPERATIONS))


class RunsApp:
    def __init__(self, open_runs: OpenRuns) -> None:
        self.open_runs = open_runs
        not_local = _refusal(RequestRefused(Reason.WEB_PAGE, NOT_LOCAL))
        self._guarded = local_only(self._serve, refusal=not_local)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ConnectionError):  # the client left before its body had come
            await self._guarded(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        run_id, slash, rest = path_in(scope).removeprefix(RUNS_PATH)[1:].partition("/")
        path = f"/{{id}}{slash}{rest}" if run_id else ""
        try:
            if (run_id, rest) == (DESCRIPTION_FILE, ""):
                await exchange.respond(_describe(exchange))
            elif operations := {each.method: each for each in OPERATIONS if each.path == path}:
                _check_request(exchange, list(operations))
                operation = operations[exchange.method]
                as_sent = _wants_as_sent(scope["query_string"])
                await exchange.respond(await self._operate(operation, exchange, run_id, as_sent))
            else:
                opened = self.open_runs.find(run_id)
                _check_way_in(opened, slash + rest)
                with opened.in_use():
                    await opened.app({**scope, "root_path": opened.path}, receive, send)
        except RequestRefused as refused:
            await exchange.respond(_refusal(refused))

    async def _operate(
        self, operation: Operation, exchange: Exchange, run_id: str, as_sent: bool
    ) -> Response:
        with self.open_runs.find(run_id).in_use() if run_id else nullcontext():
            data = await self._json_in(exchange) if operation.body else b""
            request = Request(self.open_runs, run_id, exchange.origin, len(data), as_sent)
            try:
                body = [read_body(data, operation.body)] if operation.body else []
                return _reply(await operation.handler(request, *body), operation.status)
            except RequestRefused:
                raise
            except BadInput as error:
                raise RequestRefused(Reason.BAD_INPUT, str(error)) from None
            except Exception as error:  # the server logs nothing, so only the reply can tell
                raise RequestRefused(Reason.MOCK_FAILED, f"The mock failed: {error!r}") from None

    async def _json_in(self, exchange: Exchange) -> bytes:
        limit = self.open_runs.limits.body_bytes
        data = await exchange.body(limit)
        if data is None:
            raise RequestRefused(Reason.TOO_LARGE, f"The body is over {limit:,} bytes, the limit.")
        # A page can send any other type without its browser asking us first.
        media_type = exchange.headers.get(b"content-type", b"").partition(b";")[0]
        if data and media_type.strip().lower() != _JSON.encode():
            raise RequestRefused(Reason.NOT_JSON, f"Send the header `Content-Type: {_JSON}`.")
        return data


def _describe(exchange: Exchange) -> Response:
    _check_request(exchange, ["GET"])
    return _reply(description(), 200)


def _check_request(exchange: Exchange, methods: list[str]) -> None:
    """No page is let in, not even one on loopback. An address typed into a browser is no page's.

    Sec-Fetch-Mode tells nothing, since Node's `fetch` sends it too.
    """
    if b"origin" in exchange.headers or exchange.headers.get(b"sec-fetch-site", b"none") != b"none":
        raise RequestRefused(
            Reason.WEB_PAGE,
            f"{RUNS_PATH} serves no web page, and this request has an Origin or a Sec-Fetch-Site "
            "header. Send it from the test's own process, with no browser or imitation of one.",
        )
    if exchange.method not in methods:
        allowed = ", ".join(methods)
        raise RequestRefused(Reason.WRONG_METHOD, f"This path takes {allowed}.", {"allow": allowed})


def _check_way_in(opened: OpenRun, path: str) -> None:
    if not (is_way_in(path) or opened.run.mock.wants_token):  # then it has sign-in's paths too
        raise RequestRefused(
            Reason.NOT_FOUND,
            f"A run has no {path}. It has /mcp, /a2a and /rest, and sign-in if it is opened with "
            f"`auth`. The other paths are {_OWN_PATHS}.",
        )
    if opened.overflow:
        raise RequestRefused(Reason.RUN_FULL, opened.overflow)


def _wants_as_sent(query: bytes) -> bool:
    value = dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True)).get(AS_SENT, "false")
    if value.lower() not in ("true", "false"):
        raise RequestRefused(Reason.BAD_INPUT, f"{AS_SENT} must be true or false.")
    return value.lower() == "true"


def _reply(content: object, status: int, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, _HEADERS | (headers or {}), _JSON)


def _refusal(refused: RequestRefused) -> Response:
    error = Error(code=refused.reason.code, message=str(refused))
    return _reply(Refusal(error=error), refused.reason.status, refused.headers)
