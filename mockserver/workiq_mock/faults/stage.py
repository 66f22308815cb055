"""The first stage: strikes calls with the faults that are due."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from workiq_contract import JsonObject, errors
from workiq_contract.content import text_result
from workiq_contract.profiles import Profile
from workiq_contract.service import EULA_ACCEPTED
from workiq_contract.tools import ACCEPT_EULA
from workiq_mock.cassette.format import RpcError
from workiq_mock.errors import INTERNAL_ERROR
from workiq_mock.pipeline.calls import (
    Cancellation,
    HttpRefusal,
    IncomingCall,
    Notify,
    Pending,
    Reply,
    result_reply,
    unknown_tool_reply,
)

if TYPE_CHECKING:  # it and `forms` are imported once there is a fault, which most runs lack
    from workiq_mock.faults.specs import Fault

EULA_FAULTS = ("eula-required", "eula-hang")
SIGN_IN_FAULTS = ("token-expired", "consent-required", "refresh-revoked")
GRAPH_FAULTS = (
    "throttled",
    "http-429",
    "http-500",
    "http-503",
    "timeout",
    "dropped-connection",
    "token-expired",
)
"""Those that can strike a request to Graph. The rest are Work IQ's own."""

_AT_THE_TOKEN_ENDPOINT = {
    "consent-required": errors.CONSENT_REQUIRED,
    "refresh-revoked": errors.REFRESH_REVOKED,
}
_LOG_LINE = b"info: WorkIQ.Mcp[0] Handling tools/call\n"


class Faults:
    """The faults of one run, shared by every transport and by the sign-in mock.

    A call with no token is taken to come through the CLI, which signs in by itself. A sign-in
    fault reaches such a caller as a tool error.
    """

    def __init__(self, profile: Profile, tools: Sequence[str], specs: Iterable[str]) -> None:
        self.eula_accepted = False
        self.expire_tokens: Callable[[], HttpRefusal] | None = None
        """Set by the token check: ends every access token so far, and gives the 401."""
        self._profile = profile
        self._tools = tools
        self._faults: list[Fault] = []
        self._lock = threading.Lock()
        for spec in specs:
            self.add(spec)

    def add(self, spec: str) -> None:
        from workiq_mock.faults.specs import Fault

        fault = Fault(spec)
        fault.check_tool(self._tools)  # aimed at another tool, it would quietly never strike
        self._faults.append(fault)

    @property
    def are_set(self) -> bool:
        return bool(self._faults)

    def has(self, *names: str) -> bool:
        return any(fault.name in names for fault in self._faults)

    def strikes(self, name: str) -> bool:
        """For an occasion that is no tool call, such as a request for a token."""
        with self._lock:
            named = (f for f in self._faults if f.name == name and f.schedule.tool is None)
            return sum(fault.strikes() for fault in named) > 0  # each must count the occasion

    def refuse_handshake(self) -> Reply | None:
        with self._lock:
            due = [f for f in self._faults if f.schedule.at == "handshake" and f.strikes()]
        if not due or (status := due[0].status) is None:
            return None
        from workiq_mock.faults import forms

        delay = due[0].schedule.retry_after
        details = {"statusCode": status, "retryAfterSeconds": delay}
        return Reply(
            answered_by=f"fault {due[0].name}",
            error=RpcError(INTERNAL_ERROR, f"The service answered HTTP {status}.", details),
            refusal=forms.http_refusal(status, delay),
        )

    def answer(self, call: IncomingCall) -> Reply | Pending | None:
        if not self._faults:
            return None
        if call.tool == ACCEPT_EULA["name"] and self.has(*EULA_FAULTS):
            self.eula_accepted = True
            return result_reply("fault", text_result(EULA_ACCEPTED), billed=False)
        with self._lock:  # every fault counts the call, though only the first can answer it
            due = [f for f in self._faults if self._concerns(f, call) and f.strikes()]
        if any(fault.name == "stdout-noise" for fault in due):
            call.stray_output = _LOG_LINE
        return next(filter(None, (self._strike(fault, call) for fault in due)), None)

    def _concerns(self, fault: "Fault", call: IncomingCall) -> bool:
        from workiq_mock.faults import forms

        if not fault.applies_to(call.tool):
            return False
        if call.graph:
            return fault.name in GRAPH_FAULTS
        if fault.name in EULA_FAULTS:
            return not self.eula_accepted and not call.has_token  # only the CLI has a EULA
        if fault.name in _AT_THE_TOKEN_ENDPOINT:
            return not call.has_token
        return fault.name != "broken-next-link" or forms.asks_for_next_page(call)

    def _strike(self, fault: "Fault", call: IncomingCall) -> Reply | Pending | None:
        from workiq_mock.faults import forms

        profile, delay, by = self._profile, fault.schedule.retry_after, f"fault {fault.name}"

        def unbilled(result: JsonObject, refusal: HttpRefusal | None = None) -> Reply:
            return replace(result_reply(by, result, billed=False), refusal=refusal)

        match fault.name:
            case "throttled":
                return result_reply(by, forms.throttled(profile, call, delay))
            case "http-429":
                refusal = forms.http_refusal(429, delay)
                return unbilled(forms.throttled(profile, call, delay), refusal)
            case "http-500" | "http-503" if fault.status:
                refusal = forms.http_refusal(fault.status, delay)
                return unbilled(forms.server_error(profile, call, fault.status), refusal)
            case "credits-spent":
                return unbilled(errors.plain_error(errors.CREDITS_SPENT))
            case "not-entitled":
                return result_reply(by, forms.not_entitled(call))
            case "policy-denied":
                return result_reply(by, forms.policy_denied(profile, call))
            case "internal-error":
                return result_reply(by, forms.failed_inside(profile, call))
            case "retrieve-error":
                failed = forms.failed_retrieval(profile, errors.INTERNAL, errorCode="InternalError")
                return result_reply(by, failed)
            case "broken-next-link":
                return result_reply(by, forms.broken_next_link(profile, call))
            case "unknown-tool":
                return unknown_tool_reply(by, call.tool)
            case "timeout" | "eula-hang":
                return Pending(by, _hang)
            case "dropped-connection":
                return Reply(answered_by=by, disconnect=True)
            case "redirect":
                refusal = HttpRefusal(307, {"location": "/moved/mcp"})
                return unbilled(errors.plain_error(errors.NETWORK), refusal)
            case "eula-required":
                return unbilled(errors.plain_error(errors.EULA_REQUIRED))
            case "token-expired":
                expiry = self.expire_tokens() if call.has_token and self.expire_tokens else None
                return unbilled(errors.plain_error(errors.TOKEN_EXPIRED), expiry)
            case name if name in _AT_THE_TOKEN_ENDPOINT:
                return unbilled(errors.plain_error(_AT_THE_TOKEN_ENDPOINT[name]))
        return None


def _hang(notify: Notify, cancellation: Cancellation) -> None:
    cancellation.wait(None)
