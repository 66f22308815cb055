"""Graph data that a test supplies path by path, for either of the tools that read a path."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.graph_paths import relative_path, split_path
from workiq_contract.profiles import Profile
from workiq_contract.results import data_result
from workiq_contract.results.fetch import build_fetch, found_entry, with_entries
from workiq_mock.pipeline.calls import IncomingCall, Reply, result_reply

_Options = frozenset[tuple[str, str]]


class StubbedPaths:
    """A path with no query, and no function arguments, answers for any that have no stub."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._data: dict[str, dict[_Options, Any]] = {}

    def serves(self, tool: str) -> bool:
        return bool(self._data) and tool in ("fetch", "call_function")

    def add(self, path: str, data: JsonObject) -> None:
        resource, options = _key(relative_path(path))
        self._data.setdefault(resource, {})[options] = data

    def entries_for(self, call: IncomingCall) -> dict[int, JsonObject]:
        """By the position of each of its paths that has a stub."""
        found = map(self._data_at, _paths_of(call))
        return {at: found_entry(data) for at, data in enumerate(found) if data is not None}

    def answer(
        self,
        call: IncomingCall,
        recorded: Callable[[IncomingCall], Reply | None],
        otherwise: Callable[[IncomingCall], Reply | None],
    ) -> Reply | None:
        """Its other paths come from a recording of the whole call, or from a call of their own.

        So neither a tenant nor the sandbox is asked for a path that has a stub.
        """
        paths, stubbed = _paths_of(call), self.entries_for(call)
        if call.tool == "call_function":
            return result_reply("stub", data_result(self._profile, stubbed[0]))
        others = [path for at, path in enumerate(paths) if at not in stubbed]
        if not others:
            return result_reply("stub", build_fetch(self._profile, list(stubbed.values())))
        for_others = replace(call, arguments=call.arguments | {"entityUrls": others})
        reply = recorded(call) or otherwise(for_others)
        if reply is None or not reply.result:
            return reply
        result = with_entries(msgspec.json.decode(reply.result), stubbed, len(paths))
        encoded = msgspec.json.encode(result)
        return replace(reply, answered_by="stub", result=encoded, stored_arguments=None)

    def _data_at(self, path: str) -> Any:
        resource, asked = _key(path)
        stubs = self._data.get(resource, {})
        return stubs.get(asked, stubs.get(frozenset()))


def _paths_of(call: IncomingCall) -> list[str]:
    if call.tool == "call_function":
        return [str(call.arguments.get("functionUrl"))]
    paths = call.arguments.get("entityUrls") if call.tool == "fetch" else None
    return [str(path) for path in paths] if isinstance(paths, list) else []


def _key(path: str) -> tuple[str, _Options]:
    """Graph's own words may be in any case, and so may an address. An id may not."""
    parsed = split_path(path.strip())
    options = {(name.lower(), value) for name, value in parsed.options}
    resource = parsed.plain_resource
    function, bracket, arguments = resource.rpartition("(")
    if bracket and (arguments == ")" or (arguments.endswith(")") and "=" in arguments)):
        resource = function
        options |= {("(", arguments)} if arguments != ")" else set()
    segments = [
        part.lower() if part.isalpha() or "@" in part else part for part in resource.split("/")
    ]
    return "/".join(segments), frozenset(options)
