"""--local and --remote: their production code, against what `harness exec` puts in its way."""

import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

from support.cassettes import text
from support.loopback import callback_port, guarded
from support.model import scripted_model
from support.permissions import is_private
from support.recording import everything_on_disk, tenant
from support.servers import HARNESS
from workiq_contract.service import CALLBACK_PORT
from workiq_harness import Connection, HarnessError, RemoteTarget, Settings
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.programs.host import MockHost
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.assembly import OfflineMock
from workiq_mock.faults.catalog import FAULTS
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

OWNER = "Who owns the launch follow-up?"
ROUTES = {"local": ["--local"], "remote": ["--remote", "--device-code"]}
both_routes = pytest.mark.parametrize("route", ROUTES)


@pytest.fixture(scope="module")
def host():
    with MockHost() as host:
        yield host


@pytest.fixture
def service(host, monkeypatch, tmp_path):
    """`service(*faults)` points this process at the mock, as `harness exec` does a child."""

    def serve(*faults):
        mock = OfflineMock(MockOptions(faults=faults), CallLog())
        host.serve(mock, faults=mock.faults)
        for name, value in host.environment(os.environ).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("WORKIQ_TOKEN_CACHE_DIR", str(tmp_path))
        return mock

    return serve


def under_exec(*arguments):
    argv = [*HARNESS, "exec", "--", *map(str, arguments)]
    with callback_port():
        return subprocess.run(
            argv, env=guarded(), capture_output=True, encoding="utf-8", timeout=90
        )


@both_routes
def test_a_tenant_is_recorded_checked_and_replayed(harness, tmp_path, route):
    path = tmp_path / "c.json"
    done = under_exec(*HARNESS, "record", path, f"--{route}", "--ask", OWNER)
    assert done.returncode == 0, done.stderr
    cassette = json.loads(path.read_bytes())
    assert (cassette["evidence"]["grade"], cassette["privacy"]) == ("UNCONFIRMED", "scrubbed")
    # A long invented id may hold a token's first three letters by chance.
    assert not re.search(r"eyJ[\w-]+\.eyJ", done.stderr + path.read_text(encoding="utf-8"))
    assert "Kestrel" not in everything_on_disk(tmp_path)
    assert harness("check", path).status == 0
    assert harness("ask", OWNER, "--cassette", path).out == done.stdout


def test_a_wrapped_program_is_recorded_without_the_recorder_meeting_its_own_shims(tmp_path):
    path = tmp_path / "c.json"
    done = under_exec(*HARNESS, "record", path, "--local", "--", "workiq", "ask", "-q", OWNER)
    assert done.returncode == 0, done.stderr
    assert [call["arguments"] for call in json.loads(path.read_bytes())["calls"]] == [
        {"question": OWNER}
    ]
    assert done.stdout.strip()
    assert "Kestrel" not in done.stdout


def test_only_a_tenant_that_is_not_our_mock_is_confirmed(tmp_path, monkeypatch):
    monkeypatch.setattr("workiq_mock.protocol.dispatcher._CAPABILITIES", {"tools": {}})
    grades = []
    for is_tenant in (True, False):
        target = MockTarget(tenant(text("x")))
        target.is_tenant = is_tenant
        with (
            Upstream(target) as up,
            Recorder(tmp_path / f"{is_tenant}.json", up, RecordOptions(), print) as recorder,
        ):
            recorder.finish()
        grades.append(json.loads(recorder.path.read_bytes())["evidence"]["grade"])
    assert grades == ["CONFIRMED", "UNCONFIRMED"]


RECOVERS = None
OUTCOMES = {
    "throttled:times=1,retry_after=0": (RECOVERS, RECOVERS),
    "http-429:times=1,retry_after=0": (RECOVERS, RECOVERS),
    "http-500": ("An internal error occurred", "HTTP 500"),
    "http-503": ("An internal error occurred", "HTTP 503"),
    "credits-spent": ("The cause is billing",) * 2,
    "not-entitled": ("The cause is billing",) * 2,
    "policy-denied": ("the tenant's policy",) * 2,
    "internal-error": ("An internal error occurred",) * 2,
    "retrieve-error": ("An internal error occurred",) * 2,
    "unknown-tool": ("Unknown tool: retrieve",) * 2,
    "timeout": ("timed out",) * 2,
    "dropped-connection": ("The Work IQ CLI exited", "The connection to https://workiq"),
    "broken-next-link": ("$skip",) * 2,
    "redirect": ("Network error", "is never followed"),
    "stdout-noise": (RECOVERS, RECOVERS),
    "eula-required": ("workiq accept-eula", RECOVERS),
    "eula-hang": ("workiq accept-eula", RECOVERS),
    "token-expired": ("workiq auth login", RECOVERS),
    "consent-required": ("The cause is consent",) * 2,
    "refresh-revoked token-expired": ("workiq auth login", "AADSTS50173"),
}


def test_every_fault_has_an_expected_outcome():
    assert [spec.split()[0].partition(":")[0] for spec in OUTCOMES] == list(FAULTS)


@pytest.mark.slow
@both_routes
@pytest.mark.parametrize("faults", OUTCOMES)
def test_each_fault_ends_in_recovery_or_names_its_cause(harness, service, route, faults):
    mock = service(*faults.split())
    expected = OUTCOMES[faults][route == "remote"]
    hangs = faults == "timeout" or (faults, route) == ("eula-hang", "local")
    needs_path = faults in ("policy-denied", "broken-next-link")
    call = (
        ("fetch", {"entityUrls": ["/me/messages?$skip=10"]})
        if needs_path
        else ("retrieve", {"query": OWNER})
    )
    with scripted_model([call], "Done.") as model:
        outcome = harness(
            "ask", OWNER, *ROUTES[route], *model.options, "--timeout", 2 if hangs else 60
        )
    if expected is RECOVERS:
        assert (outcome.status, mock.log.calls[-1].answered_by) == (0, "sandbox"), outcome.err
    else:
        assert (outcome.status, expected in outcome.err.partition("error: ")[2]) == (1, True), (
            outcome.err
        )
    assert not mock.faults.eula_accepted


def test_login_lasts_until_logout(harness, service, tmp_path):
    service()
    assert "Signed in as alex@larkspur.example" in harness("login", "--device-code").err
    assert is_private(tmp_path / "tokens.json")
    outcome = harness("tools", "--remote", "--device-code")
    assert (outcome.status, outcome.err) == (0, "")
    assert "Signed out" in harness("logout").err
    assert "code" in harness("tools", "--remote", "--device-code").err


def test_with_no_encrypted_store_tokens_stay_in_memory(harness, service, monkeypatch):
    service()
    monkeypatch.delenv("WORKIQ_TOKEN_CACHE_DIR")
    outcome = harness("login", "--device-code")
    if "encrypted store." in outcome.err:
        harness("logout")
        pytest.skip("this system has a keyring")
    assert "Nothing was saved" in outcome.err
    assert not list(Path(os.environ["WORKIQ_STATE_DIR"]).glob("tokens*"))
    assert harness("login", "--device-code", "--token-cache", "encrypted").status == 2


def test_a_busy_callback_port_is_named(harness, service):
    service()
    with callback_port(), socket.create_server(("127.0.0.1", CALLBACK_PORT)):
        assert "port 12798, which is in use" in harness("login").err


def test_url_gets_no_token_even_for_the_real_host(harness, service):
    service()
    harness("login", "--device-code")
    outcome = harness("tools", "--url", "https://workiq.svc.cloud.microsoft/mcp")
    assert (outcome.status, "HTTP 401" in outcome.err, "use --remote" in outcome.err) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    "url", ["http://workiq.svc.cloud.microsoft/mcp", "https://login.microsoftonline.com/mcp"]
)
async def test_a_token_goes_nowhere_but_the_service(service, url):
    service()
    target = RemoteTarget(Settings(device_code=True), tell=lambda text: None)
    target.url = httpx2.URL(url)
    with pytest.raises(HarnessError, match=r"goes to https://workiq\.svc\.cloud\.microsoft only"):
        async with Connection(target):
            pass


def test_the_cli_is_given_the_account_and_says_when_it_needs_a_sign_in(harness, service):
    service()
    me = ["call", "fetch", '{"entityUrls": ["/me"]}', "--local"]
    assert "Sarah" in harness(*me, "--account", "sarah@larkspur.example").out
    subprocess.run(shlex.split("workiq auth logout"), check=True, capture_output=True)
    assert "Run: workiq auth login" in harness(*me).err


def test_a_missing_cli_says_how_to_install_it(harness, monkeypatch, tmp_path):
    (planted := tmp_path / "workiq").write_text("#!/bin/sh\n")
    planted.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    for variable in ("APPDATA", "NPM_CONFIG_PREFIX", "NVM_BIN"):
        monkeypatch.delenv(variable, raising=False)
    assert "npm install -g @microsoft/workiq" in harness("ask", OWNER, "--local").err
    assert harness("doctor").out.startswith("FAIL cli")


@pytest.mark.parametrize(
    ("route", "fault", "cause"),
    [
        ("local", "eula-required", "workiq accept-eula"),
        ("local", "not-entitled", "billing"),
        ("remote", "consent-required", "consent"),
        ("remote", "policy-denied", "policy"),
    ],
)
def test_doctor_tells_the_causes_apart(harness, service, route, fault, cause):
    service(fault)
    outcome = harness("doctor", *ROUTES[route])
    assert (outcome.status, cause in outcome.out.partition("FAIL data")[2]) == (1, True)


def test_doctor_spends_only_when_told_to_and_says_so_first(harness, service):
    mock = service()
    with scripted_model([("ping", {})], "I would rather not.") as model:
        healthy = harness("doctor", "--local", *model.options)
        no_tool_call = harness("doctor", *model.options)
    assert (healthy.status, "costs an estimated 0.1 credits" in healthy.err) == (0, True)
    assert (no_tool_call.status, "made no tool call" in no_tool_call.out) == (1, True)
    assert mock.log.call_count == 1
