"""While a tenant may be behind it, a listener serves only whoever has the run's secret."""

import json
import re
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import anyio
import httpx
import pytest

from support import hosts
from support.cassettes import text
from support.hosts import ME, post_call, result_of, serve_on, through_proxy
from support.loopback import callback_port
from support.model import scripted_model
from support.official import Client, needs_oauth
from support.recording import everything_on_disk, tenant
from support.servers import HARNESS, MOCK, as_json, http_server
from workiq_contract.service import HOST, METADATA_PATH
from workiq_harness.connections.in_process import MockTarget, OfflineTarget
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.options import MockOptions
from workiq_mock.stable_text import stable_text

PROGRAMS = Path(__file__).with_name("unmodified")
A_SERVER = ["--command", shlex.join(MOCK)]
CHOSEN = "chosen-for-a-fixed-url"
FINE = text("fine")


@pytest.fixture
def record(host, tmp_path):
    """`record(**mock_options)` puts a recorder of a made-up tenant behind the host."""
    with ExitStack() as stack:

        def start(**served):
            behind = tenant(FINE)
            upstream = stack.enter_context(Upstream(MockTarget(behind)))
            options = RecordOptions(keep_text=True)
            recorder = Recorder(
                tmp_path / "c.json",
                upstream,
                options,
                print,
                keep_calls=True,
                served=MockOptions(**served),
            )
            host.serve(stack.enter_context(recorder).mock)
            return SimpleNamespace(recorder=recorder, sent=behind.log.calls, secret=upstream.secret)

        yield start
        host.end_run()


def test_only_the_whole_secret_opens_the_url(host, record, local):
    run = record()
    origin = host.url.removesuffix(f"/{run.secret}/mcp")
    for prefix in ("", "/", "/é", f"/{run.secret[:-1]}", f"/{run.secret}0", f"/x/{run.secret}"):
        refusal = post_call(local, None, url=f"{origin}{prefix}/mcp")
        assert (refusal.status_code, "Use the whole URL" in refusal.text) == (403, True)
        assert run.secret not in refusal.text
    assert not run.sent
    assert result_of(post_call(local, None, url=host.url)) == FINE
    assert run.recorder.finish()


def test_the_proxy_wants_it_as_a_password(host, record):
    run, environment = record(), host.environment({})
    for credentials in ("", "workiq:wrong@", "workiq:é@"):
        proxy = re.sub(r"workiq:\w+@", credentials, environment["HTTPS_PROXY"])
        with through_proxy(environment | {"HTTPS_PROXY": proxy}) as stranger:
            with pytest.raises(httpx.ProxyError, match="407"):
                post_call(stranger, host.token())
            assert "with its user and password" in stranger.get(host.url).text
    assert not run.sent
    with through_proxy(environment) as client:
        assert result_of(post_call(client, host.token())) == FINE
        assert client.get(f"https://{HOST}{METADATA_PATH}").json()["resource"].endswith("soft/mcp")
    assert run.recorder.finish()


def test_the_port_behind_the_proxy_gives_neither_tokens_nor_answers(host, record, local):
    run, origin = record(), host._hosted_server().origin
    assert local.get(f"{origin}/mock/token").status_code == 403
    assert post_call(local, host.token(), url=f"{origin}/mcp").status_code == 403
    assert not run.sent


def test_a_tunnel_from_an_offline_test_does_not_reach_the_next_tests_tenant(host, hosted, record):
    assert post_call(hosted, host.token()).is_success
    run = record()
    assert (post_call(hosted, host.token()).status_code, len(run.sent)) == (403, 0)


def test_offline_urls_are_plain_and_a_snapshot_cannot_tell_the_difference(host, record):
    def urls():
        environment = host.environment({})
        return [environment["WORKIQ_MCP_URL"], environment["HTTPS_PROXY"]]

    record()
    guarded = urls()
    serve_on(host)
    assert re.fullmatch(r"http://127.0.0.1:\d+/mcp http://127.0.0.1:\d+", " ".join(urls()))
    assert (guarded != urls(), stable_text(guarded)) == (True, stable_text(urls()))
    assert Upstream(OfflineTarget()).secret is None


def test_the_environment_of_an_offline_test_does_not_make_the_proxy_loop(host, record, serve):
    offline = host.environment({})
    record()
    host.environment(offline)
    assert host._destinations.next_proxy("https", "models.example", 443) is None


def test_a_call_that_quotes_the_secret_leaves_it_nowhere(host, record, local, shim, tmp_path):
    run = record()
    words = f"{host.url} {host.environment({})['HTTPS_PROXY']} {run.secret}"
    post_call(local, None, "retrieve", {"query": words}, url=host.url)
    shim("workiq", "ask", "-q", words)
    kept = [everything_on_disk(tmp_path), *host.command]  # with the journal, which then goes
    run.recorder.finish()
    logs = [call.as_json() for call in (*run.sent, *run.recorder.mock.log.calls)]
    assert len(run.sent) == 2
    assert run.secret not in repr([kept, logs, everything_on_disk(tmp_path)])


def test_sign_in_stands_behind_it_too(host, record, local, harness):
    record(auth=True)
    assert local.get(httpx.URL(host.url).join("/mock/token")).status_code == 403
    assert post_call(local, None, url=host.url).status_code == 401
    token = harness("token", host.url).out.strip()
    assert result_of(post_call(local, token, url=host.url)) == FINE


@needs_oauth
async def test_an_mcp_host_still_signs_in_by_discovery(host, record):
    from mcp.client.oauth import BrowserAuth

    record(auth=True)

    async def open_url(url):
        await anyio.run_process([host.environment({})["BROWSER"], url])

    async with Client(host.url, auth=BrowserAuth("a host", open_url=open_url)) as client:
        assert as_json(await client.call_tool("fetch", ME))["content"] == FINE["content"]


def test_each_run_has_its_own_unless_the_user_chooses(monkeypatch):
    target = MockTarget(tenant(FINE))
    assert Upstream(target).secret != Upstream(target).secret
    monkeypatch.setenv("WORKIQ_RECORD_SECRET", CHOSEN)
    assert Upstream(target).secret == CHOSEN


@pytest.mark.parametrize("secret", ["too-short", "long/enough/but/a/path", "ñ" * 20])
def test_an_unfit_secret_is_refused_and_not_shown(secret, harness, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKIQ_RECORD_SECRET", secret)
    done = harness("record", tmp_path / "c.json", *A_SERVER, "--http", 0)
    assert (done.status, "at least 16" in done.err, secret in done.err) == (2, True, False)


def test_record_prints_the_url_that_works(local, harness, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKIQ_RECORD_SECRET", CHOSEN)
    with http_server([*HARNESS, "record", tmp_path / "c.json", *A_SERVER]) as recorder:
        assert recorder.url.endswith(f"/{CHOSEN}/mcp")
        refused = harness("tools", "--url", recorder.url.replace(f"/{CHOSEN}", ""))
        assert "wants the whole URL" in refused.err
        assert post_call(local, None, url=recorder.url).is_success
    assert recorder.returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [
        [sys.executable, PROGRAMS / "msal_httpx.py"],
        [sys.executable, PROGRAMS / "standard_library.py"],
        [sys.executable, PROGRAMS / "stdio_client.py"],
        pytest.param([sys.executable, PROGRAMS / "msal_official_client.py"], marks=needs_oauth),
        ["node", PROGRAMS.parents[1] / "node" / "hosted.js", "device"],
        ["node", PROGRAMS.parents[1] / "node" / "hosted.js", "browser"],
        [*HARNESS, "call", "fetch", json.dumps(ME), "--remote", "--device-code"],
    ],
    ids=["httpx", "urllib", "shims", "official", "node", "node-browser", "harness"],
)
def test_unmodified_programs_are_recorded(program, tmp_path):
    calls = tmp_path / "calls.json"
    with callback_port():
        ended = hosts.harness(
            *("record", tmp_path / "c.json", *A_SERVER, "--calls", calls, "--", *program),
            environment={"WORKIQ_RECORD_SECRET": CHOSEN, "WORKIQ_TOKEN_CACHE": "memory"},
        )
    assert ended.returncode == 0, ended.stderr
    assert json.loads(calls.read_bytes())[0]["answered_by"] == "upstream"
    assert CHOSEN not in everything_on_disk(tmp_path) + ended.stderr


@pytest.mark.slow
def test_an_inner_run_gives_the_outer_proxy_its_password(tmp_path):
    """The outer run refuses the host, which it tells only to a client that it has let in."""
    visit = "import httpx; print(httpx.get('http://models.example').status_code)"
    inner = [*HARNESS, "exec", "--allow-host", "models.example", "--", sys.executable, "-c", visit]
    ended = hosts.harness("record", tmp_path / "c.json", *A_SERVER, "--", *inner)
    assert (ended.stdout, "Refused hosts: models.example" in ended.stderr) == ("403\n", True)


TEST_THAT_RECORDS = """
import json, os, httpx, pytest
from workiq_harness.testing import stable

def test_records(workiq, snapshot):
    model, secret = workiq.model(), os.environ["WORKIQ_RECORD_SECRET"]
    asked = {"model": "m", "messages": [{"role": "user", "content": f"Use {model.url} \\ud83d"}]}
    body = json.dumps(asked)
    url = f"{model.url}/chat/completions"
    assert httpx.post(url.replace(f"/{secret}", ""), content=body).status_code == 403
    assert httpx.post(url, content=body).status_code == 200
    assert (secret in workiq.url) == (secret in workiq.env["HTTPS_PROXY"]) == HAS_TENANT
    assert stable([workiq.url, model.env]) == snapshot

@pytest.mark.workiq("builtin:launch")
def test_replays(workiq):
    assert os.environ["WORKIQ_RECORD_SECRET"] not in workiq.url + workiq.model().url
"""


@pytest.mark.slow
@pytest.mark.parametrize("target", ["sandbox", shlex.join(MOCK)], ids=["sandbox", "server"])
def test_pytest_guards_the_live_model_whatever_the_target(target, pytester, monkeypatch):
    pytester.makepyfile(f"{TEST_THAT_RECORDS}\nHAS_TENANT = {target != 'sandbox'}")
    with scripted_model("Done.") as model:
        monkeypatch.setenv("WORKIQ_MODEL_URL", model.url)
        monkeypatch.setenv("WORKIQ_RECORD_SECRET", CHOSEN)
        recording = ["--workiq-record=all", "--workiq-target", target, "--snapshot-update"]
        pytester.runpytest_subprocess(*recording).assert_outcomes(passed=2)
    written = everything_on_disk(pytester.path)
    assert ("Use http://127.0.0.1" in written, CHOSEN in written) == (True, False)
