"""From a command line to its target."""

from msgspec.structs import asdict

from workiq_harness.cli.option_groups import TargetOptions
from workiq_harness.connections.command import CommandTarget
from workiq_harness.connections.in_process import OfflineTarget
from workiq_harness.connections.live import live_target
from workiq_harness.connections.target import Target
from workiq_harness.settings import Settings
from workiq_mock.errors import BadInput
from workiq_mock.options import MockOptions
from workiq_mock.terminal import notice


def target_from(chosen: TargetOptions, settings: Settings) -> Target:
    """Only a flag can name anything but the mock."""
    options = chosen.mock
    if not (chosen.local or chosen.remote or chosen.command is not None or chosen.url is not None):
        if options.auth:
            raise BadInput(
                "--auth protects an HTTP server. Try: harness exec -- harness ... --remote"
            )
        given = asdict(options)
        target = OfflineTarget(*given.pop("cassettes"), **given)
        if not options.cassettes:
            notice("Using the sandbox: its data is invented. --local or --remote reaches a tenant.")
        return target
    if options != MockOptions(allow_writes=options.allow_writes):
        raise BadInput(
            "Options of the mock, such as --sandbox and --fault, do not apply to this target. "
            "To put a mock behind it, run: harness exec OPTIONS -- harness ..."
        )
    if chosen.command is not None:
        return CommandTarget(chosen.command, on_stderr=notice)
    if chosen.url is not None:
        from workiq_harness.connections.url import UrlTarget  # httpx2 is slow to import

        return UrlTarget(chosen.url)
    return live_target("local" if chosen.local else "remote", settings)
