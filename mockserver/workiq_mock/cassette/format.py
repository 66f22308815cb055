"""What a cassette holds. These docstrings become the descriptions in its JSON Schema."""

from datetime import datetime
from typing import Annotated, Any, Final, Literal

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field

from workiq_contract import JsonObject
from workiq_contract.errors import Failure, read_failures
from workiq_contract.evidence import Evidence, Grade
from workiq_contract.profiles import NEWEST, PROFILES, Profile
from workiq_mock.cassette.readable import fold, may_be_folded, may_need_folding, unfold
from workiq_mock.errors import INTERNAL_ERROR
from workiq_mock.limits import check_nesting, could_nest_too_deep

FORMAT_VERSION: Final = 2
"""Format 2 added keys to format 1, and changed none."""

Privacy = Literal["scrubbed", "kept-text", "invented"]
Milliseconds = Annotated[float, Meta(ge=0, le=10**9)]
RuleName = Literal["similar", "relative-dates"]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]+$")]

_decode_object = msgspec.json.Decoder(JsonObject).decode


class _Part(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Unknown keys are refused, so that a misspelled one cannot be ignored in silence."""


class Rules(_Part):
    """Looser matching. `ignore` and `words` name arguments; `mask` lists regular expressions."""

    ignore: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    similar: bool = False
    relative_dates: bool = field(default=False, name="relative-dates")


Match = Rules | tuple[RuleName, ...]
"""A list is short for the rules that take no settings."""


class RpcError(_Part):
    """A JSON-RPC error. A tool's own failure is not one: it is a result with `isError`."""

    code: int
    message: str
    data: Any = None


class Notification(_Part):
    """Progress or a log message, sent `at_ms` after the call began."""

    method: Literal["notifications/progress", "notifications/message"]
    params: JsonObject
    at_ms: Milliseconds = 0


class Recording(_Part, gc=False):
    """One call, with its `result` or its `error`.

    `after` names the writes that came before a read, where they are not those listed before it.
    `salt` and `recorded_at` stand here only where they differ from the cassette's.
    `zone_is_hint` says that its `timeZone` came from A2A's or REST's location.
    """

    tool: str
    arguments: JsonObject = {}
    digest: Digest | None = None
    salt: str | None = None
    after: tuple[Digest, ...] | None = None
    recorded_at: datetime | None = None
    match: Match | None = None
    zone_is_hint: bool = False
    notifications: tuple[Notification, ...] = ()
    result: Raw | UnsetType = UNSET  # left unparsed: replay only copies it to the wire
    error: RpcError | None = None
    duration_ms: Milliseconds = 0

    def read_result(self) -> JsonObject:
        """The result as a client gets it; empty after an error. Raises ValueError if damaged."""
        return _result_in(bytes(self.result or b"{}"))

    def failures(self) -> list[Failure]:
        """Why it, or any of its paths, brought nothing. Raises ValueError if it is damaged."""
        if self.error:
            return [Failure(self.error.message, 500 if self.error.code == INTERNAL_ERROR else None)]
        return read_failures(self.read_result())

    def wire_result(self) -> bytes:
        """The result as one line of JSON. Raises ValueError if it is damaged."""
        line = msgspec.json.format(self.result or b"{}", indent=-1)
        return msgspec.json.encode(_result_in(line)) if may_be_folded(line) else line


class Turn(_Part):
    """One step of a model: what it was shown, with tool results as digests, and what it said."""

    prompt: JsonObject
    reply: JsonObject
    digest: str | None = None


def _result_in(text: bytes) -> JsonObject:
    stored = _decode_object(text)
    if could_nest_too_deep(text):
        check_nesting(stored)
    result = unfold(stored) if may_be_folded(text) else stored
    if not isinstance(result, dict):
        raise ValueError("a result must be an object")
    return result


def stored_result(result: JsonObject) -> Raw:
    line = msgspec.json.encode(result)
    return Raw(msgspec.json.encode(fold(result)) if may_need_folding(line) else line)


class Cassette(_Part, kw_only=True):
    """Recorded Work IQ calls, for any transport and any MCP revision."""

    schema: str | None = field(default=None, name="$schema")
    format: Literal[1, 2]
    description: str | None = None
    profile: str | None = NEWEST.name
    evidence: Evidence = Evidence(Grade.UNCONFIRMED)
    privacy: Privacy | None = None
    recorded_at: datetime | None = None
    salt: str | None = None
    server: JsonObject | None = None
    instructions: str | None = None
    match: Match | None = None
    calls: list[Recording]
    turns: list[Turn] | None = None
    tools: list[JsonObject] | None = None

    @property
    def contract(self) -> Profile | None:
        """None for a server that is not Work IQ."""
        return PROFILES[self.profile] if self.profile else None

    @property
    def served_tools(self) -> list[JsonObject]:
        """The recorded tool list. Without one: the profile's, and any other tool that is called."""
        if self.tools is not None:
            return self.tools
        of_profile = self.contract.tools if self.contract else ()
        tools = {tool["name"]: tool for tool in of_profile}
        for name in dict.fromkeys(call.tool for call in self.calls):
            tools.setdefault(name, {"name": name, "inputSchema": {"type": "object"}})
        return list(tools.values())
