"""However a program starts the CLI or a browser on Windows, it gets the shim."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.loopback import callback_port, guarded
from support.processes import windows_only, write_program
from workiq_contract.service import CLI_VERSION
from workiq_harness.programs.shims.launchers import Launchers

pytestmark = windows_only
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")

QUESTION = 'Is "R&D" at 100% of %OS% | ^up,\nZoë 日本? C:\\a b\\'
NATIVE = r"node_modules\@microsoft\workiq\bin\win-x64\workiq.exe"


@pytest.fixture
def run(host, serve, tmp_path):
    """Runs a program beside stand-ins for the real commands, which would print no version."""
    project = tmp_path / "My Project"
    for name in ("workiq", "npx", "az"):
        write_program(project / "real" / name, "print('real')")
    (project / NATIVE).parent.mkdir(parents=True)
    for name in (NATIVE, r"real\workiq.exe", r"real\npx.exe"):
        shutil.copy(Path(os.environ["SYSTEMROOT"], "System32", "hostname.exe"), project / name)
    base = guarded() | {"PATH": os.pathsep.join([str(project / "real"), os.environ["PATH"]])}

    def run(*argv, **variables):
        environment = base | host.environment(base) | variables
        ended = subprocess.run(
            argv, env=environment, cwd=project, input=b"", capture_output=True, timeout=120
        )
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.decode().splitlines()

    return run


@pytest.mark.parametrize("command", [["workiq"], ["npx", "-y", "@microsoft/workiq"]])
def test_no_shell_reads_the_arguments_even_with_no_hook(run, serve, command):
    mock = serve()
    argv = [*command, "ask", "-q", QUESTION]
    run(sys.executable, "-I", "-c", f"import subprocess; subprocess.check_call({argv!a})")
    assert [call.arguments["question"] for call in mock.log.calls] == [QUESTION]


FROM_PYTHON = f"""
import os, shutil, subprocess
native = os.path.abspath({NATIVE!r})
for command in ("workiq", "workiq.exe", "workiq.cmd", shutil.which("workiq"), native):
    subprocess.check_call([command, "version"])
for command in ("npx", "npx.cmd", shutil.which("npx")):
    subprocess.check_call([command, "@microsoft/workiq", "version"])
for command in ("workiq", '"workiq.cmd"', "npx @microsoft/workiq", f'"{{native}}"'):
    subprocess.check_call(f"{{command}} version", shell=True)
subprocess.check_call(f'"{{native}}" version')
"""


@pytest.mark.parametrize("extensions", [".COM;.EXE;.BAT;.CMD", ".CMD;.BAT;.EXE"])
def test_python_gets_the_shim_in_any_order_of_extensions(run, extensions):
    assert run(sys.executable, "-c", FROM_PYTHON, PATHEXT=extensions) == [CLI_VERSION] * 13


FROM_NODE = f"""
const {{ spawn, spawnSync }} = require("node:child_process");
const native = require("node:path").resolve({json.dumps(NATIVE)});
const npx = ["-y", "@microsoft/workiq", "version"];
const starts = [
  ["workiq", ["version"], {{}}], ["workiq", ["version"], {{ shell: true }}],
  ["npx", npx, {{}}], ["npx", npx, {{ shell: true }}], ["npx.cmd", npx, {{ shell: true }}],
  ["npx", npx, {{ env: {{ SystemRoot: process.env.SystemRoot, Path: "real" }} }}],
  [native, ["version"], {{}}], [`"${{native}}"`, ["version"], {{ shell: true }}],
];
for (const start of starts) {{
  process.stdout.write(spawnSync(...start).stdout);
  spawn(...start).stdout.on("data", (data) => process.stdout.write(data));
}}
"""


@needs_node
def test_node_gets_the_shim_with_and_without_a_shell(run):
    assert run("node", "-e", FROM_NODE) == [CLI_VERSION] * 16


def test_a_cli_in_the_current_folder_does_not_win(harness, tmp_path, monkeypatch):
    monkeypatch.chdir(write_program(tmp_path / "workiq", "raise SystemExit(9)").parent)
    assert harness("exec", "--", "workiq", "version").status == 0


def test_the_batch_form_hands_on_the_status_from_a_folder_of_any_name(tmp_path):
    launchers = Launchers(tmp_path / "Zoë 日本", port=0, secret="unused")
    (launchers.folder / "settings").unlink()
    for name in ("az.exe", "az.cmd"):
        ended = subprocess.run([launchers.folder / name], input=b"", capture_output=True)
        assert (ended.returncode, b"has stopped" in ended.stderr) == (1, True)


SIGN_IN = """
import os, subprocess, webbrowser, msal

def by_node(url, code):
    subprocess.run(["node", "-e", f"const c = require('child_process'); {{code}}", url], check=True)

class Opener:
    def open(self, url, *_):
        {opening}
        return True

webbrowser.register("opener", None, Opener(), preferred={preferred})
app = msal.PublicClientApplication("ba081686-5d24-4bc6-a0d6-d034ecffed87")
scopes = ["api://workiq.svc.cloud.microsoft/WorkIQAgent.Ask"]
print(app.acquire_token_interactive(scopes, port=12798, timeout=60)["token_type"])
"""
LIKE_THE_OPEN_PACKAGE = (
    "const start = Buffer.from(`Start ${JSON.stringify(process.argv[1])}`, 'utf16le');"
    "c.spawn('powershell', ['-NoProfile', '-EncodedCommand', start.toString('base64')],"
    "{ windowsVerbatimArguments: true })"
)


@pytest.mark.parametrize(
    "opening",
    [
        pytest.param(None, id="BROWSER"),
        pytest.param("os.startfile(url)", id="startfile"),
        pytest.param(f"by_node(url, {LIKE_THE_OPEN_PACKAGE!r})", id="open", marks=needs_node),
    ],
)
def test_a_browser_sign_in_completes(run, opening):
    program = SIGN_IN.format(opening=opening, preferred=opening is not None)
    with callback_port():
        assert run(sys.executable, "-c", program) == ["Bearer"]


def test_start_gives_a_page_to_the_mock_browser(run):
    with socket.create_server(("127.0.0.1", 0)) as site:
        command = f'start "" "http://127.0.0.1:{site.getsockname()[1]}/?a=1&b=2"'
        run(sys.executable, "-c", f"import subprocess; subprocess.run({command!r}, shell=True)")
        site.settimeout(30)
        with site.accept()[0] as visit:
            assert visit.recv(2**16).startswith(b"GET /?a=1&b=2 ")
