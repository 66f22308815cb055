"""Which hosts a program may reach, and by way of which proxy."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import SplitResult, urlsplit

from workiq_harness.programs.served_hosts import service_at
from workiq_mock.errors import BadInput, HarnessError
from workiq_mock.transports import LOOPBACK_HOSTS

_HOST_AND_PORT = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(:(?P<port>\d{1,5}))?", re.ASCII)


def split_host(text: str) -> tuple[str, int | None] | None:
    """`HOST[:PORT]`, with the host in the one spelling that is compared."""
    found = _HOST_AND_PORT.fullmatch(text.lower())
    if not found or int(found["port"] or 0) > 65535:
        return None
    return found["host"].strip("[]").rstrip("."), int(found["port"]) if found["port"] else None


class Destinations:
    def __init__(self, allowed_hosts: Iterable[str]) -> None:
        self._allowed = {*map(_allowed, allowed_hosts), *((name, None) for name in LOOPBACK_HOSTS)}
        self._inherited: dict[str, str] = {}

    @property
    def allowed_hosts(self) -> set[str]:
        return {host for host, _ in self._allowed}

    def allows(self, host: str, port: int) -> bool:
        return not self._allowed.isdisjoint([(host, None), (host, port)])

    def is_served(self, host: str, port: int) -> bool:
        """Whether a tunnel to it ends at the mock."""
        return port == 443 and service_at(host) is not None and not self.allows(host, port)

    def inherit(self, environment: Mapping[str, str]) -> None:
        """Notes the proxy settings that the program would have had without us."""
        self._inherited = {
            kind: environment.get(f"{kind}_proxy") or environment.get(f"{kind.upper()}_PROXY", "")
            for kind in ("http", "https", "all", "no")
        }

    def next_proxy(self, scheme: str, host: str, port: int) -> SplitResult | None:
        url = self._inherited.get(scheme) or self._inherited.get("all")
        if not url or host in LOOPBACK_HOSTS:
            return None
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        if proxy_bypass_environment(f"{host}:{port}", self._inherited):
            return None
        proxy = urlsplit(url if "://" in url else f"http://{url}")
        if proxy.scheme != "http":
            raise HarnessError(f"the inherited proxy is {proxy.scheme}://, and only http:// works")
        return proxy


def _allowed(text: str) -> tuple[str, int | None]:
    address = split_host(text)
    if address is None:
        raise BadInput(f"Cannot allow {text!r}. Name one host, as api.example.com or HOST:PORT.")
    if (service := service_at(address[0])) and not service.may_be_allowed:
        raise BadInput(f"Cannot allow {address[0]}: the mock always answers in its place.")
    return address
