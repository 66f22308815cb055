"""One start of the `workiq` shim, and how it makes a call."""

import json
from argparse import Namespace

import msgspec

from workiq_contract import JsonObject
from workiq_contract.errors import read_failure
from workiq_contract.profiles import FEBRUARY
from workiq_contract.tools import argument_schemas, served_name
from workiq_harness.programs.shims.cli_server import DEFAULT_ACCOUNT, CliState, ThroughCli
from workiq_harness.programs.shims.process import ShimProcess
from workiq_mock.pipeline.calls import IncomingCall, Reply


class CommandFailed(Exception):
    """A failure that the real CLI could have too. It exits with 1, and does not fail the run."""


class Unanswered(CommandFailed):
    """A miss or a refusal, which the call log has reported already."""


class Invocation:
    def __init__(
        self, state: CliState, process: ShimProcess, options: Namespace, *, is_old: bool
    ) -> None:
        self.state = state
        self.mock = state.mock
        self.process = process
        self.options = options
        self.is_old = is_old
        """Whether it stands in for CLI 0.2, whatever the mock's profile."""
        self.profile = FEBRUARY if is_old else state.mock.profile
        self.account: str | None = options.account or state.config.get(DEFAULT_ACCOUNT)

    def served_name(self, tool: str) -> str:
        return served_name(tool, self.mock.identity.tools)

    def takes(self, tool: str, argument: str) -> bool:
        return argument in argument_schemas(self.served_name(tool), self.mock.identity.tools)

    def send(self, tool: str, arguments: JsonObject) -> JsonObject:
        """The result, which may tell of a failure. An argument that is None is left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        call = IncomingCall(self.served_name(tool), given)
        answer = ThroughCli(self.state, self.account).answer(call)
        reply = answer if isinstance(answer, Reply) else answer.work(_ignore, self.state.end_of_run)
        if reply is None or reply.disconnect:
            raise CommandFailed("The connection was lost.")
        self.process.write(call.stray_output)
        if reply.error:
            raise (Unanswered if reply.problem else CommandFailed)(reply.error.message)
        return msgspec.json.decode(reply.result, type=JsonObject)

    def call(self, tool: str, arguments: JsonObject) -> JsonObject:
        """A result that brought something."""
        return succeeded(self.send(tool, arguments))

    def print_failure(self, failure: Exception) -> None:
        was_shown = isinstance(failure, Unanswered) and self.mock.log.shows_problems
        self.process.print_failure(str(failure), was_shown=was_shown)

    def print_json(self, value: object, *, indent: int | None = 2, error: bool = False) -> None:
        # DEL is the one control character that `json` leaves, and `print` would spell it out.
        text = json.dumps(value, indent=indent).replace("\x7f", "\\u007f")
        self.process.print(text, error=error)


def succeeded(result: JsonObject) -> JsonObject:
    if failure := read_failure(result):
        status = f"HTTP {failure.status}: " if failure.status else ""
        raise CommandFailed(status + failure.message)
    return result


def _ignore(notification: object) -> None:
    """The commands show no progress."""
