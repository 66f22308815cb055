"""The canonical form of a call: equal for calls that the server cannot tell apart.

Stored digests are taken over this form, so it is part of the cassette format.
"""

import unicodedata
from typing import Any

import msgspec

from workiq_contract import JsonObject
from workiq_contract.graph_paths import canonical_path
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import JsonPath, rewrite
from workiq_contract.tools import PATH_ARGUMENTS
from workiq_mock.cassette.format import Cassette, Recording
from workiq_mock.pipeline.calls import IncomingCall

_encode = msgspec.json.Encoder().encode
encode_sorted = msgspec.json.Encoder(order="deterministic").encode


class CallKeys:
    """Canonical arguments and keys, under one cassette's defaults."""

    def __init__(self, cassette: Cassette) -> None:
        profile = cassette.contract
        self.salt = cassette.salt or ""
        self._paths = PATH_ARGUMENTS if profile else frozenset()
        self._ignored = {"_meta", "sessionId"} if profile else {"_meta"}  # sessionId is telemetry
        self._defaults: dict[str, JsonObject] = {}
        self._recorded: dict[bytes, bytes] = {}
        for tool in (*(profile.tools if profile else ()), *(cassette.tools or ())):
            implied = profile.implied_defaults(tool["name"]) if profile else {}
            self._defaults[tool["name"]] = implied | _schema_defaults(tool)

    def canonical(self, tool: str, arguments: JsonObject) -> JsonObject:
        defaults = self._defaults.get(tool, ())
        canonical = {}
        for name, value in arguments.items():
            if value is None or name in self._ignored:
                continue
            if name in self._paths:
                value = list(map(_path, value)) if type(value) is list else _path(value)
            elif name == "jsonBody":
                value = _body(value)
            elif type(value) in (dict, list, float):
                value = rewrite(value, _plain)
            if name not in defaults or not _same(value, self._defaults[tool][name]):
                canonical[name] = value
        return canonical

    def key(self, tool: str, arguments: JsonObject) -> bytes:
        known = self._recorded.get(_encode((tool, arguments)))
        return known or key_of(tool, self.canonical(tool, arguments))

    def learn(self, recording: Recording) -> bytes:
        """Its key, which is kept, since a program mostly spells a call as it did before."""
        tool, arguments = recording.tool, recording.arguments
        key = key_of(tool, self.canonical(tool, arguments))
        self._recorded[_encode((tool, arguments))] = key
        return key

    def id_of(self, call: IncomingCall | Recording) -> str:
        """Names a call as the program made it, whatever was replaced in its stored form."""
        stored = call.digest if isinstance(call, Recording) else None
        return (stored or digest(self.salt, self.key(call.tool, call.arguments)))[:12]


def key_of(tool: str, canonical: JsonObject) -> bytes:
    """A call as bytes. An accent is the same as one character or as two, as macOS may save it."""
    key = encode_sorted((tool, canonical))
    return key if key.isascii() else unicodedata.normalize("NFC", key.decode()).encode()


def digest(salt: str, key: bytes) -> str:
    """Stands for a call's real arguments without revealing them."""
    import hashlib  # most cassettes have no digest, and loading OpenSSL slows the start

    return hashlib.sha256(salt.encode() + b"\0" + key).hexdigest()[:32]


def _schema_defaults(tool: JsonObject) -> JsonObject:
    properties = tool["inputSchema"].get("properties") or {}
    return {
        name: rewrite(schema["default"], _plain)
        for name, schema in properties.items()
        if isinstance(schema, dict) and schema.get("default") is not None
    }


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and encode_sorted(one) == encode_sorted(other)  # True == 1


def _path(value: Any) -> Any:
    return canonical_path(value) if type(value) is str else value


def _body(value: Any) -> Any:
    """A null in a request body clears a field, so it counts. Object or string does not."""
    parsed = embedded_json(value) if type(value) is str else None
    return value if parsed is None else parsed


def _plain(_: JsonPath, value: Any) -> Any:
    """To the server a null member is an absent one, and 1.0 is 1."""
    if type(value) is dict:
        return {key: member for key, member in value.items() if member is not None}
    return int(value) if type(value) is float and value.is_integer() else value
