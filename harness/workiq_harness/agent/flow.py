"""A flow: a run's events in a file, for `harness view`."""

import os
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from workiq_harness.agent.events import Asked, Event
from workiq_mock.cassette.format import Privacy
from workiq_mock.errors import BadInput
from workiq_mock.stable_text import stable_text
from workiq_mock.user_files import read_utf8, refuse_newer_format, replace_file, syntax_error


class Flow(Struct, kw_only=True):
    flow_format: Literal[1]
    """Named apart from a cassette's `format`, so that the two files cannot be confused."""
    target: str
    privacy: Privacy | None
    """None for a run against cassettes or a sandbox, whose results are saved as they were."""
    events: list[Event]

    def __repr__(self) -> str:
        """For snapshots. It leaves out who answered, which differs between recording and replay."""
        steps = [replace(e, model="") if isinstance(e, Asked) else e for e in self.events]
        return stable_text(steps)


def save_flow(path: str | os.PathLike[str], flow: Flow) -> None:
    replace_file(path, msgspec.json.format(msgspec.json.encode(flow), indent=2) + b"\n")


def load_flow(path: str | os.PathLike[str]) -> Flow:
    data = read_utf8(path)
    try:
        return msgspec.json.decode(data, type=Flow)
    except msgspec.ValidationError as error:
        refuse_newer_format(path, data, "flow_format", newest=1)
        raise BadInput(f"{path}: not a flow that this release can read: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise syntax_error(path, data, str(error)) from None
