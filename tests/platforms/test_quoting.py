"""A command's words reach its program as they were meant."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import hosts
from support.processes import not_under_wine, windows_only, write_program
from support.servers import script
from workiq_harness.command_lines import split_windows_words

HOSTILE = ["a&echo b", 'say "hi" & go', "x|y>z", "C:\\a b\\", "", "^!x!", "(a),;=", "é 日本"]
EXPANDED = pytest.param(
    ["%OS%", "100%", "%1"], marks=not_under_wine("expands a % again where cmd.exe does not")
)
SHOW_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\tools\server.exe  \\host\share\ ", [r"C:\tools\server.exe", "\\\\host\\share\\"]),
        (r'"C:\Program Files\node.exe" a.js', [r"C:\Program Files\node.exe", "a.js"]),
        (r"'C:\Program Files\node.exe' ''", [r"C:\Program Files\node.exe", ""]),
        (r'x --root="C:\My Files" ""', ["x", r"--root=C:\My Files", ""]),
        (r'x "{\"a\": 1}" "b""c" "d\\"', ["x", '{"a": 1}', 'b"c', "d\\"]),
        ("""x '{"a": 1}'""", ["x", '{"a": 1}']),
        (r"C:\Users\O'Neil\x.exe O'Neil's #1", [r"C:\Users\O'Neil\x.exe", "O'Neil's", "#1"]),
    ],
)
def test_a_windows_command_is_split_as_windows_would(command, words):
    assert split_windows_words(command) == words


@given(st.lists(st.text(' \t\\"a&%é')))
def test_splitting_undoes_pythons_own_quoting(words):
    assert split_windows_words(subprocess.list2cmdline(words)) == words


@windows_only
@pytest.mark.parametrize("by_batch_file", [False, True])
def test_command_starts_a_server_with_spaces_and_quotes(harness, tmp_path, by_batch_file):
    said = 'R&D said "50 | 50" in C:\\a b\\'
    server = script("odd_server")
    if by_batch_file:
        code = f"exec(open({server[1]!r}, encoding='utf-8').read())"
        server = [write_program(tmp_path / "My Tools" / "server", code).with_suffix("")]
    result = json.dumps({"content": [{"type": "text", "text": said}]})
    command = subprocess.list2cmdline([*server, "answers", result])
    assert harness("call", "first", "--command", command).out == f"{said}\n"


@windows_only
@pytest.mark.parametrize("words", [HOSTILE, EXPANDED])
def test_a_batch_file_gets_text_as_the_program_and_behind_the_npx_shim(tmp_path, words):
    real = write_program(tmp_path / "My Tools" / "npx", SHOW_ARGUMENTS)
    path = {"PATH": os.pathsep.join([str(real.parent), os.environ["PATH"]])}
    for program in (real, "npx"):
        ended = hosts.harness("exec", "--", program, "tsx", *words, environment=path)
        assert json.loads(ended.stdout) == ["tsx", *words]


@windows_only
def test_a_line_break_is_refused_only_for_a_batch_file(harness, tmp_path):
    outcome = harness("exec", "--", write_program(tmp_path / "agent", ""), "a\nb")
    assert (outcome.status, "line break" in outcome.err) == (2, True)
    without_suffix = sys.executable.removesuffix(".exe")
    assert harness("exec", "--", without_suffix, "-c", "pass\nexit(5)").status == 5
