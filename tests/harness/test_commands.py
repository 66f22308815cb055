"""ask, call and tools with no model, and what they say when a server misbehaves."""

import json
import re
import shlex
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest

import workiq_harness
from support.cassettes import recording, write_cassette
from support.servers import HARNESS, MOCK, http_server, over_stdio, script
from workiq_contract.citations import Source
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.ask import build_ask, cite
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_harness.cli.app import parse
from workiq_harness.cli.option_groups import ProgramOptions
from workiq_mock.options import MockOptions

SARAH = "What did Sarah say about the launch date?"


def untimed(text):
    return re.sub(r"\d+ ms|\d+\.\d s", "<time>", text)


@pytest.mark.parametrize("cassette", ["builtin:launch", "builtin:launch-2026-11"])
def test_the_offline_answer(harness, snapshot, cassette):
    outcome = harness("ask", SARAH, "--cassette", cassette)
    assert outcome.status == 0
    assert outcome.out == snapshot(name="stdout")
    assert untimed(outcome.err) == snapshot(name="stderr")


def test_every_kind_of_target_gives_the_same_answer(harness):
    command = [*MOCK, "builtin:launch"]
    with http_server(command) as server:
        targets = [
            ("--cassette", "builtin:launch"),
            ("--command", shlex.join(command)),
            ("--url", server.url),
        ]
        answers = [json.loads(harness("ask", SARAH, "--json", *target).out) for target in targets]
    assert len({answer["answer"] for answer in answers}) == 1
    assert answers[0]["citations"][0]["url"].startswith("https://")
    assert [(c["tool"], c["arguments"]) for c in answers[0]["calls"]] == [
        ("retrieve", {"query": SARAH})
    ]
    assert (answers[0]["credits"]["low"], answers[0]["credits"]["high"]) == (15, 100)


def test_with_no_target_the_sandbox_answers_and_says_so(harness):
    outcome = harness("ask", "Who owns the launch follow-up?")
    assert (outcome.status, "[1]" in outcome.out, "data is invented" in outcome.err) == (
        0,
        True,
        True,
    )
    assert "found nothing to quote" in harness("ask", "xylophone zeppelin").out


def test_the_offline_model_asks_where_there_is_no_retrieve(harness, tmp_path):
    source = Source(id="a1b2c3", url="https://a.example/plan")
    call = recording(
        "ask", {"question": "When?"}, build_ask(f"May. {cite(4, source)}", "c" * 32, [source])
    )
    tools = [tool for tool in NOVEMBER.tools if tool["name"] != "retrieve"]
    outcome = harness(
        "ask", "When?", "--cassette", write_cassette(tmp_path / "c.json", call, tools=tools)
    )
    assert outcome.out.startswith("May. [1]\n\nSources\n  [1] https://a.example/plan\n")


def test_a_miss_fails_the_run(harness, snapshot):
    outcome = harness("ask", "Who keeps bees?", "--cassette", "builtin:launch")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err[outcome.err.index("error:") :] == snapshot
    assert (
        harness("ask", "Who keeps bees?", "--cassette", "builtin:launch", "--sandbox").status == 0
    )


def test_a_tenants_text_cannot_drive_the_terminal(harness, tmp_path):
    hostile = "\x1b]0;owned\x07\x9b2J\u202e"
    found = Found(
        title=f"Plan{hostile}", snippet=f"May{hostile}", web_url=f"https://a.example/\n{hostile}"
    )
    call = recording("retrieve", {"query": "When?"}, build_retrieval(NOVEMBER, [found]))
    target = ["--cassette", write_cassette(tmp_path / "c.json", call)]
    for command in (
        ["ask", "When?"],
        ["ask", "When?", "--json"],
        ["call", "retrieve", '{"query": "When?"}'],
    ):
        outcome = harness(*command, *target)
        assert "May" in outcome.out
        assert not set(outcome.out + outcome.err) & set("\x1b\x07\x9b\u202e")


def test_call_prints_the_raw_result(harness, tmp_path):
    result = {"content": [], "structuredContent": {"a": None}, "unknown": [None]}
    path = write_cassette(tmp_path / "c.json", recording("fetch", {"entityUrls": ["/me"]}, result))
    outcome = harness("call", "fetch", "--json", '{"entityUrls": ["/me"]}', "--cassette", path)
    assert (outcome.status, json.loads(outcome.out)) == (0, result)


def test_call_names_the_cause_of_a_failure(harness):
    outcome = harness(
        "call", "fetch", '{"entityUrls": ["/me/messages"]}', "--cassette", "builtin:errors"
    )
    assert (outcome.status, "The cause is billing" in outcome.err) == (1, True)


def test_call_sends_no_write_without_the_flag(harness):
    write = ["call", "do_action", '{"actionUrl": "/me/sendMail", "jsonBody": {}}']
    target = ["--command", shlex.join([*MOCK, "builtin:errors"])]
    assert "was not sent" in harness(*write, *target).err
    assert "policy allowlist" in harness(*write, *target, "--allow-writes").err


def test_tools_says_which_are_offered(harness, snapshot):
    assert harness("tools").out == snapshot
    tools = {tool["name"]: tool for tool in json.loads(harness("tools", "--json").out)}
    shown = ("catalog", "mcpServer", "confidence", "offered")
    assert [tools["fetch"][key] for key in shown] == ["mcp", "workiq", "SOURCE-INSPECTED", True]
    assert [tools["read_file"].get(key) for key in shown] == ["custom", None, "UNCONFIRMED", True]


@pytest.mark.parametrize(
    ("manner", "reason"),
    [
        ("dies-at-start", "exited after writing: cannot find its settings"),
        ("dies", "exited after writing: out of memory"),
        ("truncates", "sent a malformed MCP message: Invalid JSON"),
        ("off-spec", "sent a malformed MCP message: content"),
        ("mute", "timed out: no answer to the handshake in 0.5 s"),
    ],
)
def test_a_broken_server_is_explained(harness, manner, reason):
    timeout = 0.5 if manner == "mute" else 30
    outcome = harness(
        "call", "first", "--timeout", timeout, "--command", shlex.join(script("odd_server", manner))
    )
    assert (outcome.status, reason in outcome.err) == (1, True), outcome.err


def test_a_server_that_is_not_there_is_explained(harness):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp"
        outcome = harness("tools", "--url", url)
    assert (outcome.status, f"The connection to {url} failed" in outcome.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["ask", " "], "The question is empty"),
        (["ask", "x" * 12_001], "limit of 12,000 characters"),
        (["ask", "q", "--command", "no-such-server"], "no such program"),
        (["ask", "q", "--command", '"open'], "No closing quotation"),
        (["ask", "q", "--url", "localhost:80"], "not an http:// or https:// URL"),
        (["ask", "q", "--local", "--remote"], "not allowed with"),
        (["ask", "q", "--remote", "--fault", "throttled"], "do not apply to this target"),
        (["ask", "q", "--model", "gpt"], "OpenAI needs a key"),
        (["ask", "q", "--time-zone", "Mars"], "not an IANA time zone"),
        (["ask", "q", "--credit-range", "9-1"], "like 15-100"),
        (["ask", "q", "--flow", "."], "it is a folder"),
        (["call", "ask", "{question: 1}"], "must be a JSON object"),
        (["record", "builtin:launch"], "cannot be recorded"),
        (["frobnicate"], "No such command"),
        ([], "Usage: harness"),
        (["ask"], "Missing argument 'QUESTION'"),
        (["ask", "q", "--cass", "builtin:launch"], "No such option"),
        (["ask", "q", "--flow", "--json"], "--flow needs a value"),
        (["ask", "q", "--profile", "1999"], "not one of 2026-02"),
        (["ask", "q", "--latency", "nan"], "nan is not a number from 0 up"),
        (["ask", "q", "--max-steps", "1.5"], "not a whole number from 1 up"),
        (["ask", "q", "--url", "", "--cassette", "builtin:launch"], "not allowed with --url"),
        (["record", "c.json", "--http", "0", "--recover"], "not allowed with --http"),
        (["doctor", "--local", "--remote"], "not allowed with --local"),
        (["serve", "--http", "65536"], "from 0 to 65535"),
        (["exec", "python", "agent.py"], "Name the program last"),
        (["check"], "Missing argument"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage_exits_2_with_the_reason(harness, arguments, reason):
    outcome = harness(*arguments)
    assert (outcome.status, reason in outcome.err) == (2, True), outcome.err


def test_serve_is_the_mock():
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert over_stdio([*HARNESS, "serve", "builtin:launch"], ping).replies[0]["result"] == {}


def modules_after(code, *arguments):
    """What a fresh interpreter has imported when it exits."""
    report = "atexit.register(lambda: print('\\n', *sys.modules, file=sys.stderr))"
    argv = [sys.executable, "-c", f"import atexit, sys; {report}; {code}", *arguments]
    done = subprocess.run(argv, input=b"", capture_output=True, check=True)
    return set(done.stderr.splitlines()[-1].decode().split())


def imported_by_harness(*arguments):
    """Beyond what typer imports, which before 0.17 is rich too."""
    imported = modules_after("from workiq_harness.cli import main; main()", *arguments)
    return imported - modules_after("import typer")


HEAVY = {"mcp", "openai", "msal", "starlette", "asyncio", "rich"}


def test_the_plugin_and_the_mock_import_nothing_heavy():
    plugin = modules_after("import workiq_harness.pytest_plugin") - modules_after("import pytest")
    mock = modules_after("from workiq_mock.cli import main; main()", "builtin:launch")
    assert not (plugin | mock) & {*HEAVY, "typer", "pydantic"}


@pytest.mark.parametrize("arguments", ["--help", "record --help", "faults"])
def test_help_imports_nothing_heavy(arguments):
    assert not imported_by_harness(*arguments.split()) & HEAVY


@pytest.mark.parametrize(
    "arguments", [["check", "builtin:launch"], ["exec", "--", sys.executable, "-V"]]
)
def test_a_command_loads_no_server_or_validator_that_it_does_not_use(arguments):
    assert not imported_by_harness(*arguments) & {"pydantic", "uvicorn", "asyncio", "httpx2"}


def test_a_piped_answer_needs_no_rich():
    """httpx, which mcp 1 uses, imports other parts of rich wherever that is installed."""
    imported = imported_by_harness("ask", SARAH, "--cassette", "builtin:launch")
    assert "workiq_harness.cli.progress" in imported
    assert not imported & {"workiq_harness.cli.live_progress", "rich.markdown"}


def test_options_may_stand_between_cassettes_and_the_program_is_untouched():
    command = parse(["exec", "a.json", "--fault", "timeout", "b.json", "--", "x", "-h", "--", ""])
    assert command.keywords == {
        "options": MockOptions(cassettes=("a.json", "b.json"), faults=("timeout",)),
        "program": ProgramOptions(after_dashes=("x", "-h", "--", "")),
    }


@pytest.mark.parametrize("question", ["--json", "-5 degrees?", "not UTF-8 \udcff"])
def test_any_question_can_follow_two_dashes(question):
    assert parse(["ask", "--", question]).keywords["question"] == question


def test_a_value_after_an_equals_sign_may_look_like_a_flag():
    command = parse(["record", "x.json", "--ask=--local", "--local"])
    assert command.keywords["recording"].questions == ("--local",)


def test_zero_is_a_value():
    assert parse(["serve", "--http", "0"]).keywords["http"] == 0


def test_the_version(harness):
    outcome = harness("--version")
    assert (outcome.status, outcome.out) == (0, f"workiq-harness {version('workiq-harness')}\n")


def test_piped_help_is_plain_and_grouped(harness, snapshot, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    outcome = harness("exec", "-h")
    assert (outcome.status, outcome.out) == (0, snapshot)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", ["chat", "check"]),
        ("ask --max-s", ["--max-steps", "--max-seconds"]),
        ("ask q --profile ", ["2026-02", "2026-08", "2026-10", "2026-11"]),
        ("record c.json --mode m", ["missing"]),
        ("exec --fault timeout --fault eula", ["eula-required", "eula-hang"]),
    ],
)
def test_completion(harness, monkeypatch, typed, offered):
    monkeypatch.setenv("_HARNESS_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"harness {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split(" "))))
    assert harness().out.split() == offered


def test_the_public_names(snapshot):
    assert workiq_harness.__all__ == snapshot
    assert all(getattr(workiq_harness, name) for name in workiq_harness.__all__)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("redirection", "status"), [("<&- >&- 2>&-", 0), (">/dev/full", 1)])
def test_closed_and_full_streams_give_no_traceback(redirection, status):
    command = f"{shlex.join(HARNESS)} faults {redirection}"
    done = subprocess.run(command, shell=True, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)
