"""Real Entra tokens for a real Azure model, and for nothing else.

A host that `--allow-host` names would refuse a token of the mock's. So a request that is for the
models' resource alone goes to the real `az` or the real Entra ID. It is written anew from the
fields that were checked, so that nothing else can ride along.
"""

import os
import re
import ssl
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workiq_contract.service import LOGIN_HOST, LOGIN_HOSTS, LOGIN_ORIGIN
from workiq_harness.command_lines import find_program, shielded_from_cmd
from workiq_harness.models.hosts import AZURE_SUFFIXES
from workiq_harness.programs.destinations import Destinations
from workiq_mock.errors import HarnessError
from workiq_mock.mock import Mock

MODEL_RESOURCES = (
    "https://cognitiveservices.azure.com",
    "https://ai.azure.com",
    "https://ml.azure.com",
)
_MODEL_DOMAINS = (
    *AZURE_SUFFIXES,
    ".api.cognitive.microsoft.com",
    ".ai.azure.com",
    ".inference.ml.azure.com",
    ".azure-api.net",
)
_ENDPOINT = re.compile(r"/+(\w[\w.-]*)/+oauth2/v2\.0/(token|devicecode)", re.ASCII)
_PATIENCE_SECONDS = 60


class RealSignIn:
    def __init__(self, destinations: Destinations) -> None:
        self.environment: Mapping[str, str] = {}
        """The one that the program would have had without us."""
        self._destinations = destinations
        self._is_on = any(host.endswith(_MODEL_DOMAINS) for host in destinations.allowed_hosts)
        self._device_codes: set[str] = set()

    def resource_of(self, scope: str) -> str | None:
        """The models' resource, if a real one is allowed and `scope` names no other."""
        from workiq_mock.sign_in.scopes import OPENID_SCOPES

        names = (name for name in scope.split() if name not in OPENID_SCOPES)
        resources = {name.rpartition("/")[0].rstrip("/").lower() for name in names}
        if self._is_on and len(resources) == 1 and resources.issubset(MODEL_RESOURCES):
            return resources.pop()
        return None

    def run_az(self, arguments: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
        """It runs outside the proxy, so that its own cache learns nothing of the mock."""
        if program := find_program("az", os.get_exec_path(self.environment)):
            argv, environment = shielded_from_cmd([program, *arguments], self.environment)
            with suppress(OSError, subprocess.TimeoutExpired):
                return subprocess.run(
                    argv,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_PATIENCE_SECONDS,
                    check=False,
                )
        raise HarnessError(
            "The allowed model host needs a real token, and the real `az` is not on PATH or "
            "does not answer. Install it and sign in, or give the program an API key."
        )

    def in_front_of(self, app: ASGIApp, mock: Mock) -> ASGIApp:
        from starlette.requests import Request

        async def choosing(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            found = _ENDPOINT.fullmatch(scope["path"])
            is_login = request.url.hostname in LOGIN_HOSTS and "origin" not in request.headers
            if not (found and is_login and request.method == "POST"):
                await app(scope, receive, send)
                return
            from workiq_mock.sign_in.refusals import SignInRefused
            from workiq_mock.sign_in.routes import read_form

            body = await request.body()

            async def receive_again() -> Message:
                return {"type": "http.request", "body": body}

            answer = app
            with suppress(SignInRefused):  # the mock will say why
                form = await read_form(Request(scope, receive_again))
                if self._is_for_real(form, found[2], mock):
                    answer = await self._pass_on(found[1], found[2], form)
            await answer(scope, receive_again, send)

        return choosing if self._is_on else app

    def _is_for_real(self, form: Mapping[str, str], endpoint: str, mock: Mock) -> bool:
        if "resource" in form:
            return False
        is_for_model = self.resource_of(form.get("scope", "")) is not None
        if endpoint == "devicecode":
            return is_for_model
        kind = form.get("grant_type", "")
        if kind.endswith("device_code"):
            is_known = form.get("device_code") in self._device_codes
            return is_known and (is_for_model or "scope" not in form)
        if kind == "refresh_token":
            is_mocks = mock.authority.tokens.read_refresh_token(form.get("refresh_token", ""))
            return is_for_model and not is_mocks
        return is_for_model and kind in ("client_credentials", "password")

    async def _pass_on(self, tenant: str, endpoint: str, form: Mapping[str, str]) -> ASGIApp:
        import httpx2
        from starlette.responses import JSONResponse

        try:
            via = self._destinations.next_proxy("https", LOGIN_HOST, 443)
            async with httpx2.AsyncClient(
                proxy=via.geturl() if via else None,
                verify=ssl.create_default_context(),
                trust_env=False,
                timeout=_PATIENCE_SECONDS,
            ) as client:
                url = f"{LOGIN_ORIGIN}/{tenant}/oauth2/v2.0/{endpoint}"
                reply = await client.post(url, data=form)
            fields = dict(reply.json())
        except (httpx2.HTTPError, HarnessError, ValueError, TypeError) as error:
            reason = f"The real {LOGIN_HOST} gave no answer ({type(error).__name__})."
            return JSONResponse({"error": "server_error", "error_description": reason}, 502)
        if "device_code" in fields:
            self._device_codes.add(fields["device_code"])
        return JSONResponse(fields, reply.status_code, {"cache-control": "no-store"})
