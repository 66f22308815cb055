"""Programs that would get round PATH and the proxy variables, and what keeps them in the run."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.loopback import guarded
from support.namespace import isolated_harness
from support.processes import ON_WINDOWS, bare_environment, posix_only
from support.servers import HARNESS
from workiq_contract.service import CLI_VERSION
from workiq_harness.programs.escapes import kept_in_run
from workiq_harness.programs.hooks import with_hook
from workiq_harness.programs.running import run_program
from workiq_mock.assembly import OfflineMock
from workiq_mock.errors import BadInput
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog

needs_sh = posix_only("runs `env` or `sh`")
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node")

PROGRAMS = Path(__file__).with_name("straying")
LAUNCHER = "node_modules/@microsoft/workiq/bin/workiq.js"
NATIVE = "node_modules/@microsoft/workiq/bin/linux-x64/workiq"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with a stand-in for the real CLI that must leave no mark."""
    mark = tmp_path / "the-real-cli-ran"
    stand_ins = {
        LAUNCHER: f"#!/usr/bin/env node\nrequire('fs').writeFileSync({json.dumps(str(mark))}, '')",
        NATIVE: f"#!/bin/sh\n: > '{mark}'",
    }
    for name, code in stand_ins.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code)
        (tmp_path / name).chmod(0o700)
    (tmp_path / "node_modules/.bin").mkdir()
    if ON_WINDOWS:
        (tmp_path / "node_modules/.bin/workiq.cmd").write_text(f"@node {LAUNCHER} %*")
    else:
        (tmp_path / "node_modules/.bin/workiq").symlink_to(tmp_path / LAUNCHER)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    assert not mark.exists()


def lines_of(ended):
    assert ended.returncode == 0, ended.stderr
    assert "WARNING: no call" not in ended.stderr
    return ended.stdout.splitlines()


@pytest.mark.parametrize(
    "program",
    [
        [NATIVE],
        ["node_modules/.bin/workiq"],
        pytest.param(["env", "A=b", f"./{NATIVE}"], marks=needs_sh),
    ],
)
def test_a_cli_that_is_the_program_is_the_shim_and_draws_no_warning(project, capfd, program):
    assert run_program(OfflineMock(MockOptions(), CallLog()), [*program, "version"]).status == 0
    said = capfd.readouterr()
    assert (said.out, "WARNING" in said.err) == (f"{CLI_VERSION}\n", False)


@pytest.mark.parametrize(
    ("program", "remedy"),
    [
        ("env -i node app.js", "Put it first"),
        ("env -u HTTPS_PROXY node app.js", "Put it first"),
        ("env A=b sudo node app.js", "sudo harness exec"),
        ("docker compose up", "inside it"),
        ("python3 -uI agent.py", "Leave out -uI"),
        ("bash agent.sh", "Write `workiq`"),
        pytest.param("./agent.sh", "Write `workiq`", marks=needs_sh),
    ],
)
def test_a_hole_that_cannot_be_closed_is_refused_with_its_remedy(project, program, remedy):
    (project / "agent.py").write_text("import aiohttp")
    (project / "agent.sh").write_text(f"#!/bin/sh\n{NATIVE} mcp")
    (project / "agent.sh").chmod(0o700)
    with pytest.raises(BadInput, match=remedy):
        kept_in_run(program.split(), os.environ)


@pytest.mark.parametrize(
    "program", ["env -u LANG A=b node -i", "python3 -I other.py", "docker version", "sh -c ls"]
)
def test_other_commands_are_left_as_they_are(program):
    assert kept_in_run(program.split(), os.environ) == program.split()


@needs_sh
@pytest.mark.parametrize("wrapper", [["env", "PYTHONPATH=own"], ["sh", "-c"]])
def test_a_variable_set_on_the_command_line_keeps_the_hook(wrapper):
    command = ["PYTHONPATH=own printenv PYTHONPATH"] if "-c" in wrapper else ["printenv"]
    shown = subprocess.check_output(kept_in_run([*wrapper, *command], os.environ), text=True)
    assert f"{with_hook('PYTHONPATH', 'own')}\n" in shown


def test_the_users_own_python_path_and_sitecustomize_still_work(host, serve, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("owner = 'the user'")
    own = {"PYTHONPATH": str(tmp_path)}
    code = "import sitecustomize, sys; print(sitecustomize.owner, sys.path[1])"
    shown = subprocess.check_output(
        [sys.executable, "-c", code], env=bare_environment(**host.environment(own))
    )
    assert shown.decode().strip() == f"the user {tmp_path}"


@pytest.mark.slow
@needs_node
def test_the_users_own_node_options_still_work(host, serve, tmp_path):
    (tmp_path / "own.cjs").write_text("globalThis.owner = 'the user'")
    own = guarded({"PATH": os.environ["PATH"], "NODE_OPTIONS": f"-r {tmp_path / 'own.cjs'}"})
    assert subprocess.check_output(["node", "-p", "owner"], env=own | host.environment(own)) == (
        b"the user\n"
    )


@pytest.mark.slow
@needs_node
def test_npm_test_gets_the_shim_however_it_starts_the_cli(project):
    script = (
        f"workiq version && {NATIVE} version && NODE_OPTIONS=--no-warnings node {LAUNCHER} version"
        f" && node {PROGRAMS / 'by_path.cjs'}"
    )
    (project / "package.json").write_text(json.dumps({"scripts": {"test": script}}))
    ended = isolated_harness("exec", "--temp-home", "--", "npm", "test", "--silent")
    assert lines_of(ended) == [CLI_VERSION] * 9


@pytest.mark.slow
def test_python_gets_the_shim_however_it_starts_the_cli(project):
    ended = isolated_harness("exec", "--", sys.executable, PROGRAMS / "by_path.py")
    assert lines_of(ended) == [CLI_VERSION] * 6


@pytest.mark.slow
@needs_node
def test_node_reaches_the_mock_without_reading_the_proxy_variables():
    ended = isolated_harness("exec", "--", "node", PROGRAMS / "direct.mjs")
    assert lines_of(ended) == [
        *["fetch 401"] * 2,
        *["https 401"] * 2,
        "tls true",
        "other refused",
        *["child 401"] * 2,
    ]
    assert "Refused hosts: other.example." in ended.stderr


@pytest.mark.slow
def test_python_reaches_the_mock_without_reading_the_proxy_variables():
    ended = isolated_harness("exec", "--", sys.executable, PROGRAMS / "direct.py")
    assert lines_of(ended) == ["http.client 401", "asyncio 401", "other refused", "child 401"]
    assert "Refused hosts: other.example." in ended.stderr


@pytest.mark.slow
def test_the_hooks_of_a_nested_run_lead_to_the_inner_mock(project):
    code = f"import subprocess; subprocess.run(['{NATIVE}', 'ask', '-q', 'Who am I?'], env={{}})"
    inner = [*HARNESS, "exec", "--calls", "inner.json", "--", sys.executable, "-c", code]
    isolated_harness("exec", "--calls", "outer.json", "--", *inner)
    counts = [len(json.loads(Path(name).read_bytes())) for name in ("inner.json", "outer.json")]
    assert counts == [1, 0]
