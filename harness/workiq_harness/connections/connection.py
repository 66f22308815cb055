"""Calls to a target, with time-outs and progress. Results are as the server sent them."""

import asyncio
import itertools
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Self, TypeVar

import anyio
import msgspec

from workiq_contract import JsonObject
from workiq_contract.profiles import is_work_iq
from workiq_harness.connections.held_session import HeldSession
from workiq_harness.connections.retrying import with_retries
from workiq_harness.connections.target import SessionForgotten, Target
from workiq_harness.errors import ConnectionFailed
from workiq_mock.cassette.format import Notification
from workiq_mock.pipeline.calls import Notify
from workiq_mock.protocol.dispatcher import MOCK_CAPABILITY
from workiq_mock.protocol.revisions import SERVER_INFO_KEY

CONNECT_SECONDS = 180.0  # the Work IQ CLI may be waiting for a person to sign in
MAX_TOOL_PAGES = 1_000

_T = TypeVar("_T")


class _Block(msgspec.Struct):
    type: Literal["text", "image", "audio", "resource", "resource_link"]
    text: str = ""


class _ToolResult(msgspec.Struct, rename="camel"):
    content: list[_Block]
    is_error: bool = False


@dataclass
class _Call:
    notify: Notify | None
    began: float = field(default_factory=time.monotonic)


class Connection:
    """`async with Connection(target) as connection`. Calls may run at the same time.

    With `validate` off, a result that breaks the MCP schema is passed on as it came.
    """

    def __init__(
        self, target: Target, *, validate: bool = True, connect_seconds: float = CONNECT_SECONDS
    ) -> None:
        self.target = target
        self.tools: list[JsonObject] = []
        self._validate = validate
        self._connect_seconds = connect_seconds
        self._tokens = itertools.count(1)
        self._calls: dict[int, _Call] = {}
        self._sessions: list[HeldSession] = []
        self._reopening = asyncio.Lock()

    @property
    def server_info(self) -> JsonObject:
        return dict(self._about["serverInfo"])

    @property
    def instructions(self) -> str | None:
        return self._about.get("instructions")

    @property
    def is_work_iq(self) -> bool:
        return self.target.is_tenant or is_work_iq(self.server_info.get("name", ""), self.tools)

    @property
    def is_our_mock(self) -> bool:
        return MOCK_CAPABILITY in (self._about["capabilities"].get("experimental") or {})

    async def __aenter__(self) -> Self:
        await self.target.prepare()
        try:
            await self._within(self._connect_seconds, "the handshake", self._open_session())
            await self._list_tools()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        for session in self._sessions:
            await session.close()

    async def call(
        self,
        tool: str,
        arguments: JsonObject,
        *,
        notify: Notify | None = None,
        timeout: float | None = None,
    ) -> JsonObject:
        """The result as JSON. Raises CallFailed or ConnectionFailed."""
        token = next(self._tokens)
        meta = {"_meta": {"progressToken": token}} if notify else {}
        params = {"name": tool, "arguments": arguments, **meta}
        self._calls[token] = _Call(notify)
        try:
            result = await self._within(timeout, f"`{tool}`", self._request("tools/call", params))
        finally:
            del self._calls[token]
        if self._validate:
            try:
                msgspec.convert(result, _ToolResult)
            except msgspec.ValidationError as error:
                fault, _, place = str(error).partition(" - at `$.")
                raise self.target.malformed(place.rstrip("`"), fault) from None
        return _without_revision_fields(result)

    async def _open_session(self) -> None:
        await with_retries(self._greet)

    async def _greet(self) -> None:
        session = HeldSession(self.target, self._notified)
        self._sessions = [*(each for each in self._sessions if not each.is_closed), session]
        try:
            self._about = await session.greet()
        except BaseException:
            session.retire()
            raise
        self._session = session

    async def _list_tools(self) -> None:
        """Each tool once, also from a server whose cursor never moves or never ends."""
        asked: list[JsonObject] = [{}]
        tools: dict[str, JsonObject] = {}
        while len(asked) <= MAX_TOOL_PAGES:
            listing = with_retries(partial(self._request, "tools/list", asked[-1]))
            page = await self._within(self._connect_seconds, "tools/list", listing)
            is_a_repeat = page["tools"] and all(tool["name"] in tools for tool in page["tools"])
            for tool in page["tools"]:
                tools.setdefault(tool["name"], tool)
            next_page = {"cursor": page.get("nextCursor")}
            if not next_page["cursor"] or next_page in asked or is_a_repeat:
                self.tools = list(tools.values())
                return
            asked.append(next_page)
        raise ConnectionFailed(f"{self.target.name} lists tools on over {MAX_TOOL_PAGES:,} pages.")

    async def _request(self, method: str, params: JsonObject) -> JsonObject:
        """If the server has forgotten the session, it is sent once more, in a new one."""
        session = self._session
        with suppress(SessionForgotten):
            return await session.request(method, params)
        async with self._reopening:
            if self._session is session:  # or another request has opened one meanwhile
                await self._open_session()
                session.retire()
        return await self._session.request(method, params)

    async def _within(self, seconds: float | None, what: str, work: Awaitable[_T]) -> _T:
        with anyio.move_on_after(seconds):
            return await work
        silence = f"{self.target.name} timed out: no answer to {what} in {seconds or 0:g} s."
        raise ConnectionFailed(f"{silence} {self.target.why_silent()}".strip())

    def _notified(self, method: str, params: JsonObject) -> None:
        call = None
        if method == "notifications/progress":
            token = params.pop("progressToken", None)
            call = self._calls.get(token) if isinstance(token, int) else None
        elif method == "notifications/message" and len(self._calls) == 1:
            # A log message names no request, so it has an owner only while one call runs.
            (call,) = self._calls.values()
        if call and call.notify:
            at_ms = round((time.monotonic() - call.began) * 1000)
            call.notify(Notification(method, params, at_ms))  # type: ignore[arg-type]


def _without_revision_fields(result: JsonObject) -> JsonObject:
    if result.get("resultType") != "complete":
        return result
    kept = {key: value for key, value in result.items() if key != "resultType"}
    if isinstance(meta := kept.get("_meta"), dict) and SERVER_INFO_KEY in meta:
        kept["_meta"] = {key: value for key, value in meta.items() if key != SERVER_INFO_KEY}
        if not kept["_meta"]:
            del kept["_meta"]
    return kept
