"""A tenant, at the hosted server."""

from collections.abc import AsyncGenerator, Callable

import anyio.to_thread
import httpx2

from workiq_contract.errors import Cause, Failure
from workiq_contract.service import HOST, MCP_URL
from workiq_harness.connections.url import UrlTarget
from workiq_harness.settings import Settings
from workiq_harness.sign_in.session import SignIn
from workiq_mock.errors import Refused
from workiq_mock.terminal import notice

_SIGN_IN_AGAIN = "Sign in again: harness login"


class RemoteTarget(UrlTarget):
    is_tenant = True

    def __init__(
        self, settings: Settings | None = None, *, tell: Callable[[str], object] = notice
    ) -> None:
        super().__init__(MCP_URL)
        self.status_advice = {
            401: f"It refused a freshly refreshed token too. {_SIGN_IN_AGAIN}",
            403: "An admin should check consent, the spending policy and the Work IQ MCP policy.",
        }
        self.sign_in = SignIn(settings or Settings(), tell)
        self.auth = WorkIQAuth(self.sign_in)

    async def prepare(self) -> None:
        await super().prepare()
        await anyio.to_thread.run_sync(self.sign_in.ensure, abandon_on_cancel=True)

    def advice(self, failure: Failure) -> str | None:
        return _SIGN_IN_AGAIN if failure.cause is Cause.SIGN_IN else super().advice(failure)


class WorkIQAuth(httpx2.Auth):
    """Puts the token on requests to the service alone, and tries once more after a 401."""

    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in = sign_in

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        if (request.url.scheme, request.url.host, request.url.port) != ("https", HOST, None):
            raise Refused(
                f"A Work IQ token goes to https://{HOST} only, not to {request.url.host}."
            )
        token = await anyio.to_thread.run_sync(self._sign_in.token, abandon_on_cancel=True)
        request.headers["authorization"] = f"Bearer {token}"
        response = yield request
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            token = await anyio.to_thread.run_sync(
                self._sign_in.token, token, abandon_on_cancel=True
            )
            request.headers["authorization"] = f"Bearer {token}"
            yield request
