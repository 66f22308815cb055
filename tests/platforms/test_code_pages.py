"""Text stays whole where the system's own encoding cannot hold it."""

import json
import locale
import subprocess
import sys

import pytest

from support.cassettes import recording, tool_call, write_cassette
from support.processes import windows_only
from support.servers import HARNESS, MOCK, over_stdio

pytestmark = windows_only

TEXT = "Zoë – 日本語 Привет 🙂"


@pytest.fixture(autouse=True)
def legacy_code_page(monkeypatch):
    if locale.getencoding() == "cp65001":
        pytest.skip("this system's code page is UTF-8")
    monkeypatch.setenv("PYTHONUTF8", "0")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)


@pytest.fixture
def cassette(tmp_path):
    return write_cassette(tmp_path / "日本 é.json", recording("ask", {"question": TEXT}, TEXT))


def run(*arguments, stdin=b""):
    ended = subprocess.run([*HARNESS, *arguments], input=stdin, capture_output=True, timeout=90)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.decode()


def test_over_stdio(cassette):
    line = json.dumps(tool_call("ask", {"question": TEXT}), ensure_ascii=False).encode()
    (reply,) = over_stdio([*MOCK, cassette], line).replies
    assert reply["result"]["content"][0]["text"] == TEXT


def test_through_a_shim_and_into_a_file(cassette, tmp_path):
    calls = tmp_path / "Привет.json"
    shown = run("exec", cassette, "--calls", calls, "--", "workiq", "ask", stdin=TEXT.encode())
    assert shown.strip() == TEXT
    assert json.loads(calls.read_bytes())[0]["arguments"] == {"question": TEXT}


def test_from_a_server_into_a_pipe(cassette):
    server = subprocess.list2cmdline([*MOCK, cassette])
    assert run("call", "ask", json.dumps({"question": TEXT}), "--command", server).strip() == TEXT


ON_A_CONSOLE = """
import os, subprocess, sys, win32console
win32console.SetConsoleOutputCP(437)
screen = win32console.CreateConsoleScreenBuffer()
screen.SetConsoleActiveScreenBuffer()
subprocess.run(sys.argv[1:], stdout=os.open("CONOUT$", os.O_RDWR), check=True)
print(ascii(screen.ReadConsoleOutputCharacter(200, win32console.PyCOORDType(0, 0))))
"""


@pytest.mark.parametrize("by_shim", [False, True])
def test_on_a_console(tmp_path, by_shim):
    said = "Zoë – Привет"
    cassette = write_cassette(tmp_path / "c.json", recording("ask", {"question": "Who?"}, said))
    command = ["call", "ask", '{"question": "Who?"}', "--cassette", cassette]
    if by_shim:
        command = ["exec", cassette, "--", "workiq", "ask", "-q", "Who?"]
    argv = [sys.executable, "-c", ON_A_CONSOLE, *HARNESS, *command]
    ended = subprocess.run(
        argv, input=b"", capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW, timeout=90
    )
    assert ascii(said)[1:-1] in ended.stdout.decode(), ended.stderr
