"""The commands of the `workiq` shim: in process, and as real processes where that matters."""

import io
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from support.cassettes import recording, request, tool_call, write_cassette
from support.hosts import ME, QUESTION, harness
from support.processes import posix_only
from support.sandbox import Tenant
from workiq_contract.results.ask import build_ask
from workiq_harness.programs.shims import client
from workiq_harness.programs.shims.cli import MockCli
from workiq_harness.programs.shims.npx import names_old_cli, work_iq_arguments
from workiq_harness.programs.shims.process import ShimProcess
from workiq_mock.errors import BadInput
from workiq_mock.runs.stubs import Stubs

OLD = ("-y", "@microsoft/workiq@0.2.8")


class Cli:
    def __init__(self, *cassettes, **options):
        self.mock = Tenant(cassettes=tuple(map(str, cassettes)), **options).mock
        self._cli = MockCli(self.mock)

    def __call__(self, *arguments, stdin="", npx=()):
        frames = []
        argv = ["npx", *npx, *arguments] if npx else ["workiq", *arguments]
        reader = io.BufferedReader(io.BytesIO(stdin.encode()))
        process = ShimProcess(SimpleNamespace(sendall=frames.append), reader, argv)
        status = self._cli.run(process, work_iq_arguments(argv[1:]) if npx else arguments)

        def sent(kind):
            return b"".join(each[client.HEAD_BYTES :] for each in frames if each[:1] == kind)

        out, err = sent(client.OUTPUT).decode(), sent(client.ERROR).decode()
        return SimpleNamespace(status=status, out=out, err=err, saved=sent(client.SAVE))

    def mcp(self, message, npx=OLD):
        return json.loads(self("mcp", stdin=json.dumps(message), npx=npx).out)

    @property
    def calls(self):
        return [(call.tool, call.call.arguments) for call in self.mock.log.calls]


@pytest.mark.parametrize(
    ("line", "tool", "arguments"),
    [
        ("ask Who is it?", "ask", {"question": "Who is it?"}),
        ("-q fetch ask", "ask", {"question": "fetch"}),
        ("-l None fetch --urls /a /b -u /c", "fetch", {"entityUrls": ["/a", "/b", "/c"]}),
        ("call-function --url /f", "call_function", {"functionUrl": "/f"}),
        ('create -u /a -b {"n":1}', "create_entity", {"parentUrl": "/a", "jsonBody": {"n": 1}}),
        ("update -u /a -b {", "update_entity", {"entityUrl": "/a", "jsonBody": "{"}),
        (
            "-H if-match:W/1 delete -u /a -H X:y",
            "delete_entity",
            {"entityUrl": "/a", "headers": {"If-Match": "W/1"}},
        ),
        ("do-action -u /a", "do_action", {"actionUrl": "/a", "jsonBody": {}}),
        ("search-paths -f mail -b graph-v1", "search_paths", {"query": "mail"}),
        ("get-schema -p /me -v v1.0", "get_schema", {"path": "/me", "operationType": "fetch"}),
        ("fetch-blob -u /a", "fetch_blob", {"path": "/a"}),
        ("agents --account x list", "list_agents", {}),
        ("list-agents", "list_agents", {}),
    ],
)
def test_a_command_replays_the_call_that_it_stands_for(tmp_path, line, tool, arguments):
    cli = Cli(write_cassette(tmp_path / "c.json", recording(tool, arguments, "[]")))
    cli(*line.split())
    assert (cli.calls, cli.mock.log.problems) == ([(tool, arguments)], [])


@pytest.mark.parametrize(
    "path", ["/me/events", "/me/drive/root/children", "/me/sendMail", "/me/findMeetingTimes"]
)
def test_post_means_an_action_or_a_new_item_as_the_path_has_it(path):
    assert Cli()("get-schema", "--path", path, "--method", "POST").status == 0


@pytest.mark.parametrize("profile", ["2026-10", "2026-11"])
def test_search_paths_names_its_argument_as_the_profile_does(profile):
    printed = Cli(profile=profile)("search-paths", "-f", ".*calendarView.*").out
    assert "/me/calendarView" in [each["path"] for each in json.loads(printed)["paths"]]


def test_fetch_prints_bare_json_for_one_path_and_entries_for_more():
    cli = Cli()
    assert "@odata.nextLink" in json.loads(cli("fetch", "-u", "/me/messages?$top=1").out)
    entries = json.loads(cli("fetch", "-u", "/me", "/me/messages/none").out)["results"]
    assert [entry["data"] is None for entry in entries] == [False, True]


def test_a_refused_fetch_exits_with_zero_and_prints_only_to_stderr():
    ended = Cli()("fetch", "-u", "/me/drive/root:/none.txt")
    refusal = json.loads(ended.err)
    assert (ended.status, ended.out, refusal["results"][0]["statusCode"]) == (0, "", 404)
    inner = refusal["results"][0]["error"]["error"]["innerError"]
    assert refusal["requestId"] == inner["client-request-id"]


def test_any_other_failure_exits_with_one():
    assert Cli(faults=("not-entitled",))("fetch", "-u", "/me").status == 1
    missing = Cli("builtin:launch")
    assert (missing("fetch", "-u", "/none").status, len(missing.mock.log.problems)) == (1, 1)
    denied = Cli()("create", "-u", "/me/messages", "-b", "{}")
    assert (denied.status, denied.out, "policy allowlist" in denied.err) == (1, "", True)


def test_a_write_prints_a_receipt_and_then_the_entity():
    cli = Cli(allow_writes=True)
    receipt, entity = cli("create", "-u", "/me/messages", "-b", '{"subject":"A"}').out.split(
        "\n", 1
    )
    assert receipt == "Created (HTTP 201):"
    path = f"/me/messages/{json.loads(entity)['id']}"
    assert '"subject": "B"' in cli("update", "-u", path, "-b", '{"subject":"B"}').out
    assert cli("delete", "-u", path).out == "Deleted (HTTP 204).\n"


def test_a_blobs_name_cannot_leave_the_folder(tmp_path):
    blob = {"statusCode": 200, "blobName": "../..\\.profile", "base64Content": "aGk="}
    result = {"content": [], "structuredContent": blob}
    cli = Cli(write_cassette(tmp_path / "c.json", recording("fetch_blob", {"path": "/a"}, result)))
    path = os.path.join("out", "profile")
    assert cli("fetch-blob", "-u", "/a", "-o", "out").saved == f"{path}\0hi".encode()


def test_the_prompt_keeps_one_conversation_until_exit(tmp_path):
    first = recording("ask", {"question": "When?"}, build_ask("May.", "c1"))
    second = recording("ask", {"question": "Why?", "conversationId": "c1"}, build_ask("So.", "c1"))
    cli = Cli(write_cassette(tmp_path / "c.json", first, second))
    ended = cli("ask", stdin="When?\r\n\nWhy?\nexit\nUnasked?\n")
    assert (ended.status, ended.out, ended.err) == (0, "May.\nSo.\n", "")


def test_piped_lines_that_were_recorded_as_one_question_stay_one(tmp_path):
    cli = Cli(write_cassette(tmp_path / "c.json", recording("ask", {"question": "A\nB"}, "C")))
    assert cli("ask", stdin="A\nB\n").out == "C\n"


def test_a_failed_ask_has_its_message_as_the_response():
    printed = json.loads(Cli(faults=("not-entitled",))("ask", "--json", stdin="A\nB").out)
    assert (printed["isError"], "Forbidden" in printed["response"]) == (True, True)


def test_an_agent_can_be_named():
    cli = Cli()
    agent = json.loads(cli("agents", "list", "--json").out)[-1]
    assert f"\n  {agent['agentId']}\n" in cli("agents", "list").out
    assert cli("ask", "Who?", "--agent-name", agent["name"].upper()).status == 0
    assert cli.calls[-1] == ("ask", {"question": "Who?", "agentId": agent["agentId"]})
    assert cli("ask", "Who?", "--agent-name", "nobody").status == 1


def test_an_agent_has_a_card():
    cli = Cli()
    assert json.loads(cli("agents", "get-card").out)["name"] == "Microsoft Copilot"
    assert (
        json.loads(cli("agents", "get-card", "--agent-id", "help-desk").out)["name"] == "Help Desk"
    )
    assert cli("agents", "get-card", "--agent-id", "nobody").status == 1


def test_settings_and_sign_in_last_for_the_run():
    cli = Cli(faults=("eula-required",))
    cli("config", "set", "defaultAccount", "sarah")
    cli("config", "set", "I-accept-EULA=true", "other=a=b")
    cli("config", "unset", "I-accept-EULA")
    assert cli("config", "show").out == "defaultAccount=sarah\nother=a=b\n"
    assert json.loads(cli("fetch", "-u", "/me").out)["givenName"] == "Sarah"
    assert "sarah" in cli("auth", "status").out
    cli("config", "reset")
    assert "sarah" not in cli("auth", "status").out
    assert cli("auth", "consent", "--scopes", "Mail.Read", "Chat.Read").status == 0
    cli("auth", "logout")
    assert cli("auth", "status").status == 1


def test_help_has_an_indented_line_for_each_command():
    cli = Cli()
    for command in ("ask", "fetch", "create"):
        assert re.search(rf"(?m)^\s+{command}\s", cli("--help").out)
    assert "--body" in cli("create", "-?").out


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("fetch", "--urls"),
        ("upload-blob -u /a", "upload-blob"),
        ("config frob", "config frob"),
        ("config set lonely", "KEY=VALUE"),
        ("search-paths -b dataverse", "dataverse"),
        ("get-schema -p /me -v beta", "beta"),
    ],
)
def test_what_is_not_served_is_named(line, named):
    with pytest.raises(BadInput, match=named):
        Cli()(*line.split())


@pytest.mark.parametrize(
    ("version", "is_old"),
    [("@0.2", True), ("@^0.2.3", True), ("@0.2.x", True), ("@0.20.1", False), ("", False)],
)
def test_which_versions_are_the_old_cli(version, is_old):
    package = f"@microsoft/workiq{version}"
    assert names_old_cli(["-y", package, "ask", "@microsoft/workiq@0.2"]) is is_old
    assert names_old_cli([f"--package={package}", "workiq"]) is is_old


def test_npx_serves_february_for_that_version_alone(tmp_path, capsys):
    cli = Cli(write_cassette(tmp_path / "c.json", recording("ask", QUESTION, build_ask("A", "c"))))
    tools = cli.mcp(request("tools/list"))["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["accept_eula", "ask_work_iq"]
    (block,) = cli.mcp(tool_call("ask_work_iq", QUESTION))["result"]["content"]
    assert json.loads(block["text"]) == {"response": "A", "conversationId": "c"}
    assert cli.mcp(tool_call("fetch", ME))["error"]["message"] == "Unknown tool: fetch"
    assert "2026-11" in capsys.readouterr().err
    assert (cli("version", npx=OLD).out, cli("version").out) == ("0.2.8\n", "1.0.1\n")
    assert cli("ask", QUESTION["question"], npx=OLD).out == "A\n"


def test_the_old_cli_gets_a_stub_under_either_name():
    cli = Cli()
    Stubs(cli.mock).ask("New.")
    assert '\\"response\\":\\"New.' in json.dumps(cli.mcp(tool_call("ask_work_iq", QUESTION)))
    Stubs(cli.mock)("ask_work_iq", "Old.")
    assert cli.mcp(tool_call("ask_work_iq", QUESTION))["result"]["content"][0]["text"] == "Old."


def test_a_named_profile_comes_before_the_version():
    assert "result" in Cli(profile="2026-11").mcp(tool_call("fetch", ME))
    listed = Cli("builtin:launch", profile="2026-02").mcp(request("tools/list"))
    assert "ask_work_iq" in str(listed)


@pytest.mark.slow
def test_fetch_blob_saves_where_the_program_is(shim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ended = shim("workiq", "fetch-blob", "-u", "/me/photo/$value", "-o", "new")
    assert (tmp_path / ended.stdout.strip()).stat().st_size > 0
    blocked = shim("workiq", "fetch-blob", "-u", "/me/photo/$value", "-o", ended.stdout.strip())
    assert (blocked.returncode, blocked.stdout) == (1, "")


@posix_only("needs a pseudo-terminal")
@pytest.mark.slow
def test_a_terminal_gets_a_prompt(host, serve):
    keyboard, terminal = os.openpty()
    argv = [*host.command[:-1], "ask"]
    with subprocess.Popen(argv, stdin=terminal, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(2) == b"> "
        os.write(keyboard, b"When is the launch?\nquit\n")
        assert process.stdout.read().endswith(b"\n> ")
    os.close(keyboard)
    os.close(terminal)
    assert process.returncode == 0


CONVERSATION = """
import json, shutil, subprocess
def workiq(*arguments, typed=None):
    argv = [shutil.which("workiq"), *arguments]
    return subprocess.run(argv, input=typed, stdout=subprocess.PIPE, check=True).stdout
first = json.loads(workiq("ask", "When is the launch?", "--json"))
print(first, workiq("ask", "-c", first["conversationId"], typed=b"Who owns it?\\nWhy?\\n"))
mail = json.loads(workiq("fetch", "-u", "/me/messages?$top=1"))["value"][0]
print(json.loads(workiq("fetch", "-u", "/me/messages/" + mail["id"]))["subject"])
"""


@pytest.mark.slow
def test_a_scrubbed_conversation_is_recorded_and_replayed(tmp_path):
    cassette, program = tmp_path / "c.json", ("--", sys.executable, "-c", CONVERSATION)
    upstream = f'"{sys.executable}" -m workiq_mock'
    recorded = harness("record", cassette, "--command", upstream, *program)
    assert recorded.returncode == 0, recorded.stderr
    assert len(json.loads(cassette.read_bytes())["calls"]) == 5
    replayed = harness("exec", cassette, *program)
    assert (replayed.returncode, replayed.stdout) == (0, recorded.stdout), replayed.stderr
