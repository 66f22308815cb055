"""Fixtures around one MockHost, and plain ways to call the mock behind it."""

import json
import os
import shutil
import ssl
import subprocess

import httpx
import pytest

from support.cassettes import tool_call
from support.loopback import guarded
from support.processes import bare_environment
from support.sandbox import NOW
from support.servers import ACCEPT, HARNESS
from workiq_contract.service import MCP_URL
from workiq_harness.programs.host import MockHost
from workiq_mock.assembly import OfflineMock
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

ME = {"entityUrls": ["/me"]}
QUESTION = {"question": "What did Sarah say about the launch date?"}


def serve_on(host, *cassettes, **options):
    options = MockOptions(cassettes=tuple(map(str, cassettes)), **{"now": NOW, **options})
    mock = OfflineMock(options, CallLog())
    host.serve(mock)
    return mock


def through_proxy(environment):
    """An independent client that knows only what the variables tell it."""
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.load_verify_locations(environment["NODE_EXTRA_CA_CERTS"])
    return httpx.Client(proxy=environment["HTTPS_PROXY"], verify=trust, trust_env=False)


@pytest.fixture(scope="session")
def host():
    with MockHost() as host:
        yield host


@pytest.fixture
def serve(host):
    """`serve(*cassettes, **options)` gives the mock. The sandbox is served until it is called."""
    serve_on(host)
    return lambda *cassettes, **options: serve_on(host, *cassettes, **options)


@pytest.fixture
def hosted(host, serve):
    """A client for Microsoft's host names."""
    with through_proxy(host.environment({})) as client:
        yield client


@pytest.fixture
def local():
    """A client for loopback."""
    with httpx.Client(verify=False, trust_env=False) as client:
        yield client


@pytest.fixture
def shim(host, serve):
    """Runs a command with nothing in its environment but PATH, as an MCP client would."""
    path = host.environment({"PATH": os.defpath})["PATH"]

    def run(name, *arguments, stdin=""):
        argv = [shutil.which(name, path=path), *arguments]
        environment = bare_environment(PATH=path)
        return subprocess.run(
            argv, input=stdin, env=environment, capture_output=True, encoding="utf-8", timeout=30
        )

    return run


def post_call(client, token, tool="fetch", arguments=ME, url=MCP_URL):
    headers = ACCEPT | ({"authorization": f"Bearer {token}"} if token else {})
    return client.post(url, json=tool_call(tool, arguments), headers=headers)


def result_of(response):
    assert response.status_code == 200, response.text
    return json.loads(response.text.partition("data: ")[2])["result"]


def address_in(result):
    """Whose profile a `fetch` of /me has returned."""
    return result["structuredContent"]["results"][0]["data"]["mail"]


def harness(*arguments, environment=None, **options):
    """The real command, unable to leave loopback."""
    return subprocess.run(
        [*HARNESS, *map(str, arguments)],
        env=guarded(os.environ | (environment or {})),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=90,
        **options,
    )
