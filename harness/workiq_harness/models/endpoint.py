"""Where a model is served, and how requests to it are authorised."""

import os
import re
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, Protocol

import anyio.to_thread
import httpx2
import openai

from workiq_harness.connections.url import checked_url, direct_if_loopback
from workiq_harness.errors import ModelFailed
from workiq_harness.models.hosts import AZURE_SUFFIXES, OPENAI_HOST
from workiq_mock.errors import BadInput
from workiq_mock.transports import LOOPBACK_HOSTS

http: Any = import_module("httpx" if openai.__version__.startswith("2.") else "httpx2")
"""The HTTP library that the installed openai is built on."""

_OPENAI_URL = f"https://{OPENAI_HOST}/v1"
_ISSUED_BY_OPENAI = re.compile(r"^sk-(?:proj-|svcacct-|admin-|.*T3BlbkFJ)")


class Credential(Protocol):
    """What azure-identity's credentials offer."""

    def get_token(self, *scopes: str) -> Any: ...


def is_azure(url: httpx2.URL) -> bool:
    return url.scheme == "https" and url.host.endswith(AZURE_SUFFIXES)


def _vendors_key(url: httpx2.URL, *, is_named: bool) -> str | None:
    """Each vendor's variable holds that vendor's key, which no other vendor is to see.

    People also keep other servers' keys in OpenAI's variable, so OpenAI's own go by their form.
    """
    if is_azure(url):
        return os.environ.get("AZURE_OPENAI_API_KEY")
    key = os.environ.get("OPENAI_API_KEY", "")
    is_elsewhere = not (f".{url.host}".endswith(f".{OPENAI_HOST}") or url.host in LOOPBACK_HOSTS)
    return None if is_named and is_elsewhere and _ISSUED_BY_OPENAI.search(key) else key


class Endpoint:
    """Without a key, an Azure host gets a token from `credential`. No other host ever does."""

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        credential: Credential | None = None,
        retries: int = 2,
    ) -> None:
        self.url = checked_url(url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL)
        if is_azure(self.url):
            root = self.url.path.partition("/openai")[0].rstrip("/")
            self.url = self.url.copy_with(path=f"{root}/openai/v1", query=None)
        self._api_key = api_key or _vendors_key(self.url, is_named=bool(url))
        if not self._api_key and self.url.host == OPENAI_HOST:
            raise BadInput("OpenAI needs a key. Set OPENAI_API_KEY, or name a --model-url.")
        self._credential = credential
        self.client = openai.AsyncOpenAI(
            base_url=str(self.url),
            api_key=self.authorization,
            max_retries=retries,
            http_client=http.AsyncClient(
                timeout=http.Timeout(600, connect=15),
                mounts=direct_if_loopback(self.url),
                # With no idle connections, there is nothing to close, and any event loop will do.
                limits=http.Limits(max_keepalive_connections=0),
            ),
        )

    @property
    def authorization(self) -> str | Callable[[], Awaitable[str]]:
        return self._api_key or (self._azure_token if is_azure(self.url) else "unused")

    async def _azure_token(self) -> str:
        from azure.core.exceptions import AzureError
        from azure.identity import DefaultAzureCredential

        self._credential = self._credential or DefaultAzureCredential()
        audience = "ai" if "/api/projects/" in self.url.path else "cognitiveservices"
        try:
            token = await anyio.to_thread.run_sync(
                self._credential.get_token, f"https://{audience}.azure.com/.default"
            )
        except AzureError as error:
            reason = str(error).partition("\n")[0]
            raise ModelFailed(
                f"No Azure sign-in was found: {reason} Run `az login`, or set AZURE_OPENAI_API_KEY."
            ) from None
        return str(token.token)
