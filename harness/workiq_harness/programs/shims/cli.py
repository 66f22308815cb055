"""The `workiq` shim: runs a command line against the mock."""

from collections.abc import Sequence

from workiq_contract.profiles import FEBRUARY
from workiq_contract.results import UnexpectedShape
from workiq_harness.programs.shims.cli_invocation import CommandFailed, Invocation
from workiq_harness.programs.shims.cli_server import CliState
from workiq_harness.programs.shims.npx import names_old_cli
from workiq_harness.programs.shims.process import ShimProcess
from workiq_mock.errors import BadInput
from workiq_mock.mock import Mock


class MockCli:
    """One run's CLI."""

    def __init__(self, mock: Mock) -> None:
        self._state = CliState(mock)

    def close(self) -> None:
        self._state.end_of_run.cancel()

    def run(self, process: ShimProcess, arguments: Sequence[str]) -> int:
        """Gives the exit status. Raises BadInput for a command line that it has no answer to."""
        # A run that starts no shim need not wait for the commands to load.
        from workiq_harness.programs.shims.cli_arguments import read_arguments, usage
        from workiq_harness.programs.shims.cli_commands import COMMANDS

        name, options = read_arguments(arguments)
        if name is None or options is None:
            process.print(usage(name))
            return 0
        may_be_old = self._state.mock.options.profile in (None, FEBRUARY.name)
        is_old = may_be_old and process.name == "npx" and names_old_cli(process.arguments)
        if is_old and not COMMANDS[name].is_in_old_cli:
            raise BadInput(f"The mock of CLI 0.2 has no command {name!r}. Name a later version.")
        invocation = Invocation(self._state, process, options, is_old=is_old)
        try:
            return COMMANDS[name].run(invocation)
        except (CommandFailed, UnexpectedShape) as error:
            invocation.print_failure(error)
            return 1
