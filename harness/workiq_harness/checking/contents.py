"""A cassette as a list of parts: its header, calls, model turns and tools."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.json_walk import values_by_field
from workiq_mock.cassette.files import blaming
from workiq_mock.cassette.format import Cassette, Recording
from workiq_mock.cassette.readable import unfold

ANSWER = ("result", "error", "notifications")
"""The members of a call that the server wrote."""

_BATCH_BYTES = 2**17
_NULL = msgspec.Raw(b"null")


class Part(NamedTuple):
    name: str
    """Such as `call 2`."""
    members: JsonObject

    @property
    def stated(self) -> JsonObject:
        """What it holds beside the server's answer."""
        return {key: value for key, value in self.members.items() if key not in ANSWER}


class Batch:
    """Parts of one kind. Reading their text together is much quicker than part by part."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        answers = [part.members.get(key) for part in parts for key in ANSWER]
        self.answers: dict[str, list[Any]] = values_by_field(answers)
        """The scalars in the server's answers, by field."""


def batches_of(name: str, cassette: Cassette) -> Iterator[Batch]:
    """Everything in the file. Raises BadInput for a part that is damaged."""
    header = replace(cassette, calls=[], turns=None, tools=None, salt=None)
    yield Batch(Part("header", msgspec.to_builtins(header)))
    calls, size = [], 0
    for number, call in enumerate(cassette.calls, 1):
        with blaming(name, number):
            calls.append(Part(f"call {number}", _members_of(call)))
        size += len(call.result or b"")
        if size >= _BATCH_BYTES or number == len(cassette.calls):
            yield Batch(*calls)
            calls, size = [], 0
    for number, turn in enumerate(cassette.turns or (), 1):
        with blaming(name, number, "model turn"):
            members = {"prompt": unfold(turn.prompt), "reply": unfold(turn.reply)}
        yield Batch(Part(f"turn {number}", members))
    yield Batch(Part("tools", {"tools": cassette.tools}))


def _members_of(call: Recording) -> JsonObject:
    rest = replace(call, result=_NULL, digest=None, duration_ms=0)
    members: JsonObject = msgspec.json.decode(msgspec.json.encode(rest))
    members["result"] = call.read_result()
    return members
