"""What a connection needs to know about the server at its other end."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from importlib import import_module
from typing import NamedTuple

from workiq_contract import JsonObject
from workiq_contract.errors import Cause, Failure
from workiq_contract.service import PERMISSION
from workiq_harness.errors import ConnectionFailed
from workiq_harness.settings import DEFAULT_MAX_CREDITS
from workiq_mock.errors import HarnessError

_ADVICE = {
    Cause.BILLING: (
        "The cause is billing: the tenant has no Work IQ billing plan that covers this user. "
        "A Copilot licence does not include one; an admin has to set it up."
    ),
    Cause.POLICY: (
        "The cause is the tenant's policy, which does not allow this path. "
        "Only an admin can change that, so trying again will not help."
    ),
    Cause.THROTTLED: "The service is throttling this user. Wait, then try again.",
    Cause.CONSENT: (
        "The cause is consent: an admin of the tenant has to consent to the permission "
        f"{PERMISSION} for this client."
    ),
    Cause.SIGN_IN: "The Work IQ CLI needs you to sign in. Run: workiq auth login",
    Cause.EULA: (
        "The Work IQ CLI's EULA has not been accepted. "
        "Read it and, if you agree, run: workiq accept-eula"
    ),
}


class SessionForgotten(ConnectionFailed):
    """The server no longer knows the session, so it did not run the request."""


class Session(NamedTuple):
    greet: Callable[[], Awaitable[JsonObject]]
    """The handshake. It gives the server's `serverInfo`, `capabilities` and `instructions`."""
    request: Callable[[str, JsonObject], Awaitable[JsonObject]]
    """Takes a method and its params, and gives the result as it came."""


class Listener(NamedTuple):
    """Hears what is no reply to a request."""

    notified: Callable[[str, JsonObject], None]
    fail: Callable[[HarnessError], None]
    """Ends every request that is waiting."""


class Target(ABC):
    name: str
    """For messages."""
    is_offline = False
    """Whether it is our own mock in this process, which costs nothing and holds no secrets."""
    is_invented = False
    """Whether all that it returns is the bundled sandbox's data, which needs no scrubbing."""
    now: datetime | None = None
    """The time that its data was made for, if that is not the present."""
    is_tenant = False
    """Whether the user asked for the real service."""
    has_fixed_outages = False
    """Whether a recorded model was shown each outage, so that trying again would be a miss."""

    @abstractmethod
    def session(self, listener: Listener) -> AbstractAsyncContextManager[Session]:
        """A new session. Entering it waits for no answer from the server."""

    async def prepare(self) -> None:
        """Does what has to come before connecting, such as signing in."""
        return

    def credit_limit(self, asked: float | None) -> float | None:
        """Offline calls cost nothing, so there only an explicit limit applies."""
        return DEFAULT_MAX_CREDITS if asked is None and not self.is_offline else asked

    def unreachable(self, error: Exception) -> ConnectionFailed:
        reason = str(error) or type(error).__name__
        return ConnectionFailed(f"The connection to {self.name} failed: {reason}")

    def malformed(self, place: str, fault: str) -> ConnectionFailed:
        reason = f"{place}: {fault}" if place else fault
        return ConnectionFailed(f"{self.name} sent a malformed MCP message: {reason}")

    def why_closed(self) -> ConnectionFailed:
        return ConnectionFailed(f"{self.name} closed the connection")

    def why_silent(self) -> str:
        """A likely reason for a time-out, as a sentence."""
        return ""

    def advice(self, failure: Failure) -> str | None:
        """What a person can do about a failed call."""
        return _ADVICE.get(failure.cause)

    def explain(self, failure: Failure) -> str:
        return f"{failure.message}\n{self.advice(failure) or ''}".strip()


def load_official_client() -> None:
    """`mcp` takes 0.8 s or more to import, which must not count as a server's time to answer."""
    import_module("workiq_harness.connections.official_client")
