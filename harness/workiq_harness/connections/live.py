"""Targets by name, for the places where one is a single string."""

from collections.abc import Callable

from workiq_harness.connections.command import CommandTarget
from workiq_harness.connections.local import LocalTarget
from workiq_harness.connections.target import Target
from workiq_harness.settings import Settings
from workiq_mock.terminal import notice


def live_target(name: str, settings: Settings, tell: Callable[[str], object] = notice) -> Target:
    """`local`, `remote`, a URL or a command line."""
    if name == "local":
        return LocalTarget(settings.account, on_stderr=tell)
    if name == "remote":
        from workiq_harness.connections.remote import RemoteTarget  # only this needs MSAL

        return RemoteTarget(settings, tell=tell)
    if name.startswith(("http://", "https://")):
        from workiq_harness.connections.url import UrlTarget  # nor do the others need httpx2

        return UrlTarget(name)
    return CommandTarget(name, on_stderr=tell)
