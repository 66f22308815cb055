"""The stand-ins for `workiq` and `npx`, run as real processes."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.cassettes import recording, request, tool_call, write_cassette
from support.hosts import ME, QUESTION, address_in, serve_on
from support.processes import bare_environment, posix_only, write_program
from workiq_contract.errors import Cause, read_failure
from workiq_contract.results.ask import build_ask
from workiq_harness.programs.host import MockHost
from workiq_harness.programs.shims.npx import work_iq_arguments
from workiq_mock.errors import BadInput


def over_mcp(shim, message, *options):
    ended = shim("workiq", *options, "mcp", stdin=json.dumps(message))
    assert (ended.returncode, ended.stderr) == (0, "")
    return json.loads(ended.stdout)["result"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "question"),
    [
        (["ask", "-q", "Who?"], "unread", "Who?"),
        (["ask"], "\ufeffQui est là ?\n", "Qui est là ?"),
        (["-t", "T", "--log-level", "Error", "ask", "--question=a=b"], "", "a=b"),
        (
            ["ask", "--question", "- a\n- $(b) 'c' 日本", "--account", "x"],
            "",
            "- a\n- $(b) 'c' 日本",
        ),
        (["ask", "--no-streaming", "-q", "--json"], "", "--json"),
    ],
)
def test_ask_takes_its_question_as_it_was_given(serve, shim, tmp_path, arguments, stdin, question):
    serve(write_cassette(tmp_path / "c.json", recording("ask", {"question": question}, "Priya.")))
    ended = shim("workiq", *arguments, stdin=stdin)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "Priya.\n", "")


@posix_only("arguments on Windows are always text")
def test_bytes_that_are_no_text_become_text(serve, shim):
    mock = serve()
    shim("workiq", "ask", "-q", b"caf\xe9")
    assert mock.log.calls[0].arguments == {"question": "caf\ufffd"}


def test_ask_json_continues_a_conversation(serve, shim, tmp_path):
    asked = {"question": "And?", "conversationId": "c1", "fileUrls": ["u", "v"], "agentId": "a"}
    serve(write_cassette(tmp_path / "c.json", recording("ask", asked, build_ask("\x1b[2J", "c1"))))
    options = ("-q", "And?", "--conversation-id", "c1", "-f", "u", "-f", "v", "--agent-id", "a")
    printed = json.loads(shim("workiq", "ask", "--json", *options).stdout)
    assert printed == {"isError": False, "response": "\x1b[2J", "conversationId": "c1"}
    assert shim("workiq", "ask", *options).stdout == "\\x1b[2J\n"


@pytest.mark.parametrize(
    ("fault", "said"),
    [("not-entitled", "Forbidden"), ("unknown-tool", "Unknown tool"), ("eula-required", "EULA")],
)
def test_a_failed_ask_exits_with_one(serve, shim, fault, said):
    serve(faults=(fault,))
    ended = shim("workiq", "ask", "--json", "-q", QUESTION["question"])
    assert (ended.returncode, json.loads(ended.stdout)["isError"]) == (1, True)
    assert said in ended.stderr


def test_ask_leaves_stdin_to_the_loop_around_it(serve, shim):
    mock = serve()
    loop = "while q := os.read(0, 3): subprocess.run(['workiq', 'ask', '-q', q.decode()])"
    shim(sys.executable, "-S", "-c", f"import os, subprocess\n{loop}", stdin="onetwo")
    assert [call.arguments["question"] for call in mock.log.calls] == ["one", "two"]


def test_signing_out_lasts_until_signing_in_and_costs_nothing(serve, shim):
    mock = serve()
    shim("workiq", "auth", "logout")
    assert over_mcp(shim, request("tools/list"))["tools"]
    failure = read_failure(over_mcp(shim, tool_call("fetch", ME)))
    assert (failure.cause, "workiq auth login" in failure.message) == (Cause.SIGN_IN, True)
    assert mock.log.budget.spent.high == 0
    assert shim("workiq", "auth", "login").returncode == 0
    assert address_in(over_mcp(shim, tool_call("fetch", ME)))


def test_login_fails_without_consent(serve, shim):
    serve(faults=("consent-required",))
    ended = shim("workiq", "auth", "login")
    assert (ended.returncode, "AADSTS65001" in ended.stderr) == (1, True)


def test_accept_eula_is_never_a_miss_and_is_listed_once_it_is_needed(serve, shim):
    mock = serve("builtin:launch")
    assert read_failure(over_mcp(shim, tool_call("accept_eula", {"eulaUrl": "u"}))) is None
    assert "accept_eula" not in str(over_mcp(shim, request("tools/list")))
    mock.faults.add("eula-required")
    assert "accept_eula" in str(over_mcp(shim, request("tools/list")))
    assert mock.log.problems == []


def test_an_account_is_no_way_around_the_eula(serve, shim):
    serve(faults=("eula-required",))
    refused = over_mcp(shim, tool_call("fetch", ME), "--account", "sarah")
    assert read_failure(refused).cause == Cause.EULA


def test_version_and_help(shim):
    assert shim("workiq", "version").stdout == shim("workiq", "--version").stdout == "1.0.1\n"
    assert "accept-eula" in shim("workiq", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["share", "c1"], "no command 'share'"),
        (["auth"], "no command 'auth'"),
        (["ask", "--developer"], "'--developer'"),
        (["ask", "-q", "What?", "Who?"], "'Who?'"),
        (["mcp", "--account"], "expected one argument"),
    ],
)
def test_what_the_shim_cannot_do_fails_the_run(serve, shim, arguments, cause):
    mock = serve()
    ended = shim("workiq", *arguments)
    assert (ended.returncode, ended.stdout) == (2, "")
    assert cause in ended.stderr
    assert list(map(str, mock.log.problems)) == [ended.stderr.strip()]


def test_a_large_message_crosses_the_bridge_both_ways(serve, shim, tmp_path):
    large = "é" * 2**20
    serve(write_cassette(tmp_path / "c.json", recording("ask", {"question": large}, large)))
    assert over_mcp(shim, tool_call("ask", {"question": large}))["content"][0]["text"] == large


@pytest.mark.parametrize(
    "own",
    [
        "@microsoft/workiq",
        "-y @microsoft/workiq@latest",
        "--yes --registry https://registry.example @microsoft/workiq@^1.0",
        "--prefer-offline @Microsoft/WorkIQ --",
        "-y -- npm:@microsoft/workiq",
        "-p @microsoft/workiq workiq",
        "--package=@microsoft/workiq@1 -y workiq",
        "--no-install workiq",
    ],
)
def test_npx_forms_that_mean_the_cli(own):
    assert work_iq_arguments([*own.split(), "ask", "-q", "x"]) == ["ask", "-q", "x"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["-p", "@microsoft/workiq", "node", "main.js"],
        ["-c", "workiq mcp"],
        ["--call=true && workiq mcp"],
        ["alias@npm:@microsoft/workiq", "mcp"],
        ["github:microsoft/work-iq", "mcp"],
        ["https://registry.example/@microsoft%2fworkiq/-/workiq-1.0.0.tgz"],
        ["./microsoft-workiq-1.0.0.tgz"],
        ["./node_modules/.bin/workiq", "mcp"],
        ["some-proxy", "--stdio", "npx -y @microsoft/workiq mcp"],
    ],
)
def test_npx_forms_that_might_mean_the_cli_are_refused(arguments):
    with pytest.raises(BadInput, match="could start the real"):
        work_iq_arguments(arguments)


@pytest.mark.parametrize(
    "line", ["", "--version", "-y tsx workiq/agent.ts --server workiq", "workiq-proxy"]
)
def test_other_npx_forms_are_not_ours(line):
    assert work_iq_arguments(line.split()) is None


def test_npx_passes_on_through_nested_shims_but_never_a_work_iq_call(host, serve, tmp_path):
    show = "print(*(f'[{word}]' for word in [*sys.argv[1:], input()]), sep='', end='')"
    write_program(tmp_path / "npx", f"import sys; {show}; sys.exit(9)")
    with MockHost() as inner:
        serve_on(inner)
        path = inner.environment(host.environment({"PATH": str(tmp_path)}))["PATH"]

        def npx(*arguments):
            given = {
                "env": bare_environment(PATH=path),
                "input": b"typed\n",
                "capture_output": True,
            }
            ended = subprocess.run(
                [shutil.which("npx", path=path), *arguments], **given, timeout=30
            )
            return ended.returncode, ended.stdout

        assert npx("tsx", "a b", "", "$HOME") == (9, b"[tsx][a b][][$HOME][typed]")
        assert npx("-y", "@microsoft/workiq", "version") == (0, b"1.0.1\n")
        assert npx("-c", "workiq mcp") == (2, b"")
        path = path.rpartition(os.pathsep)[0]
        assert npx("tsx") == (127, b"")
