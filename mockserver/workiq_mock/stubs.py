"""Answers that a test supplies, which come before any cassette."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.content import text_result
from workiq_contract.profiles import Profile
from workiq_mock.cassette.format import Cassette
from workiq_mock.pipeline.calls import (
    Cancellation,
    IncomingCall,
    Notify,
    Pending,
    Reply,
    result_reply,
)
from workiq_mock.replay.keys import CallKeys

if TYPE_CHECKING:
    from workiq_mock.stubbed_paths import StubbedPaths

Result = JsonObject | str
Condition = JsonObject | Callable[[JsonObject], bool]


class Stub(Struct):
    tool: str
    result: Result | Callable[[JsonObject], Result]
    when: Condition
    remaining: int | None

    def serves(self, tool: str) -> bool:
        return tool == self.tool


class StubStage:
    """The first stub that fits a call answers it. `otherwise` takes a call that none fits.

    `recorded` gives a call's recording, if a cassette has one.
    """

    def __init__(
        self,
        profile: Profile,
        recorded: Callable[[IncomingCall], Reply | None],
        otherwise: Callable[[IncomingCall], Reply | Pending],
    ) -> None:
        self._profile = profile
        self._recorded = recorded
        self._otherwise = otherwise
        self._stubs: list[Stub | StubbedPaths] = []
        self._lock = threading.Lock()

    @property
    def are_set(self) -> bool:
        return bool(self._stubs)

    def has(self, tool: str) -> bool:
        return any(stub.serves(tool) for stub in self._stubs)

    def add(self, stub: Stub) -> None:
        self._stubs.append(stub)

    def add_path(self, path: str, data: JsonObject) -> None:
        """All paths take their turn together, where the first was added."""
        with self._lock:
            self._paths.add(path, data)
            if self._paths not in self._stubs:
                self._stubs.append(self._paths)

    def answer(self, call: IncomingCall) -> Pending | None:
        """A stub can hold the test's own code, which may be slow, so it is tried on a thread."""
        if self._stubs and self.has(call.tool):
            return Pending("stub", partial(self._work, self._stubs, call), billed=False)
        return None

    def _work(
        self,
        stubs: "Sequence[Stub | StubbedPaths]",
        call: IncomingCall,
        notify: Notify,
        cancellation: Cancellation,
    ) -> Reply | None:
        for position, stub in enumerate(stubs):
            if not isinstance(stub, Stub):
                if stub.entries_for(call):
                    later = partial(
                        self._work, stubs[position + 1 :], notify=notify, cancellation=cancellation
                    )
                    return stub.answer(call, self._recorded, later)
            elif stub.serves(call.tool) and self._takes(stub, call):
                result = stub.result(call.arguments) if callable(stub.result) else stub.result
                return result_reply(
                    "stub", text_result(result) if isinstance(result, str) else result
                )
        answer = self._otherwise(call)
        return answer if isinstance(answer, Reply) else answer.work(notify, cancellation)

    def _takes(self, stub: Stub, call: IncomingCall) -> bool:
        if stub.remaining == 0 or not self._fits(stub.when, call):
            return False
        with self._lock:  # two calls may want its last turn
            has_turn = stub.remaining != 0
            if stub.remaining:
                stub.remaining -= 1
            return has_turn

    @cached_property
    def _paths(self) -> "StubbedPaths":
        from workiq_mock.stubbed_paths import StubbedPaths  # a server that has none starts sooner

        return StubbedPaths(self._profile)

    @cached_property
    def _keys(self) -> CallKeys:
        return CallKeys(Cassette(format=1, profile=self._profile.name, calls=[]))

    def _fits(self, when: Condition, call: IncomingCall) -> bool:
        if callable(when):
            return when(call.arguments)
        named = {name: call.arguments.get(name) for name in when}
        return self._keys.key(call.tool, named) == self._keys.key(call.tool, when)
