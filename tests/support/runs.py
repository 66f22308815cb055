"""A client of `/mock/runs` that knows only the wire, and holds each reply to the description."""

from contextlib import closing, contextmanager
from functools import cache

import httpx
import pytest
from jsonschema import Draft202012Validator

from support.hosts import ME, post_call
from workiq_mock.runs.api import Limits
from workiq_mock.runs.api.openapi import description
from workiq_mock.runs.api.server import ServerApp
from workiq_mock.runs.run import Run
from workiq_mock.transports.http_server import HttpServer


@cache
def validator_of(name):
    return Draft202012Validator({"$ref": f"#/components/schemas/{name}", **description()})


def described(response, status, name):
    assert response.status_code == status, response.text
    validator_of(name).validate(response.json())
    return response.json()


def refusal(response, status):
    """The message of a refusal."""
    return described(response, status, "Refusal")["error"]["message"]


class RemoteRun:
    def __init__(self, client, **options):
        self.client = client
        opened = described(client.post("/mock/runs", json=options), 201, "OpenedRun")
        self.url, self.now = opened["url"], opened["now"]
        self.path = f"/mock/runs/{opened['id']}"

    def post(self, path, /, **body):
        return self.client.post(f"{self.path}/{path}", json=body)

    def add(self, path, /, **body):
        described(self.post(path, **body), 201, "OpenedRun")

    def call(self, tool="fetch", arguments=ME, token=None):
        return post_call(self.client, token, tool, arguments, self.url)

    def report(self, **query):
        return described(self.client.get(self.path, params=query), 200, "Report")

    def close(self):
        return described(self.client.delete(self.path), 200, "Report")


def client_of(url):
    return httpx.Client(base_url=url.removesuffix("/mcp"), verify=False, timeout=60)


@contextmanager
def serving(**limits):
    """A client of a new server, with that server's own `.log`."""
    mock = Run("builtin:errors").start().mock
    with (
        closing(ServerApp(mock, Limits(**limits))) as app,
        HttpServer(app) as server,
        client_of(server.url) as client,
    ):
        client.log = mock.log
        yield client


@pytest.fixture(scope="session")
def client():
    with serving() as client:
        yield client
