"""A paid call is never lost, and a good cassette is never destroyed."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import pytest

from support.cassettes import recording, text, tool_call, write_cassette
from support.processes import INTERRUPTIBLE, press_ctrl_c
from support.recording import everything_on_disk, record, replay, stored_calls, tenant
from support.servers import HARNESS, MOCK
from workiq_contract import errors
from workiq_contract.citations import Source
from workiq_contract.profiles import NEWEST
from workiq_contract.results.ask import build_ask, cite, read_ask
from workiq_contract.results.fetch import build_fetch, failed_entry, found_entry, read_fetch
from workiq_mock.errors import BadInput


@pytest.fixture
def path(tmp_path):
    """A cassette that already holds a call for /old."""
    (tmp_path / "project").mkdir()
    path = tmp_path / "project" / "c.json"
    with record(path, tenant(text("Old news."))) as call:
        call("fetch", entityUrls=["/old"])
    return path


def paths_in(cassette):
    return [call["arguments"]["entityUrls"][0] for call in stored_calls(cassette)]


@contextmanager
def recorder_process(path, *entity_urls, **popen):
    """A real recorder on stdio, with the replies to some calls in `.replies`."""
    answers = (recording("fetch", {"entityUrls": [url]}, "Falcon " * 600) for url in entity_urls)
    upstream = write_cassette(path.parent.parent / "upstream.json", *answers, tools=[])
    argv = [*HARNESS, "record", path, "--command", subprocess.list2cmdline([*MOCK, upstream])]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(argv, bufsize=0, **pipes, **popen) as process:
        process.replies = []
        for url in entity_urls:
            process.stdin.write(
                json.dumps(tool_call("fetch", {"entityUrls": [url]})).encode() + b"\n"
            )
            process.replies.append(json.loads(process.stdout.readline()))
        yield process


def test_calls_outlive_kill_9_and_a_later_run(path, harness):
    before = path.read_bytes()
    with recorder_process(path, "/a", "/b") as process:
        with pytest.raises(BadInput, match="Another recorder"), record(path, tenant(text("x"))):
            pass
        process.kill()
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == ["c.json"]
    assert "Falcon" not in everything_on_disk(path.parent)
    with record(path, tenant(text("Newer.")), mode="missing") as call:
        newer = call("fetch", entityUrls=["/b"])
    assert "--recover" in call.said
    assert "Recovered 2 calls" in harness("record", path, "--recover").err
    assert paths_in(path) == ["/old", "/b", "/a"]
    assert replay(path)("fetch", entityUrls=["/a"]) == process.replies[0]["result"]
    assert replay(path)("fetch", entityUrls=["/b"]) == newer
    assert "nothing to recover" in harness("record", path, "--recover").err


def test_ctrl_c_adds_to_the_cassette_and_drops_nothing(path):
    with recorder_process(path, "/a", **INTERRUPTIBLE) as process:
        press_ctrl_c(process)
        assert process.wait(20) == 0
    assert paths_in(path) == ["/old", "/a"]


def test_a_full_disk_stops_the_run_and_loses_no_answered_call(path, harness):
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    urls = [f"/{number}" for number in range(5)]

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (11_000, 11_000))

    with recorder_process(path, *urls, preexec_fn=limit_files) as process:
        process.stdin.close()
        assert process.wait(20) == 2
        assert b"The journal cannot be written" in process.stderr.read()
    assert ["result" in reply for reply in process.replies] == [True, True, False, False, False]
    assert "was not sent" in process.replies[-1]["error"]["message"]
    assert harness("record", path, "--recover").status == 0
    assert paths_in(path) == ["/old", "/0", "/1"]


def test_pruning_drops_what_was_not_used_and_keeps_what_a_person_wrote(path):
    edited = json.loads(path.read_bytes()) | {"description": "Mine", "match": {"ignore": ["query"]}}
    edited["calls"] = [
        edited["calls"][0] | {"match": {"ignore": ["agentId"]}},
        recording("fetch", {"entityUrls": ["/unused"]}, "x"),
    ]
    path.write_text(json.dumps(edited))
    for prune, left in ((False, ["/old", "/unused"]), (True, ["/old"])):
        with record(path, tenant(text("Other news, and longer.")), prune=prune) as call:
            seen = call("fetch", entityUrls=["/old"])
        assert paths_in(path) == left
    assert f"Pruned 1 call from {path}, which now holds 1 call." in call.said
    assert replay(path)("fetch", entityUrls=["/old"], query="x", agentId="y") == seen
    assert json.loads(path.read_bytes())["description"] == "Mine"


def test_a_run_in_which_every_data_call_failed_harms_nothing(path):
    upstream = tenant(text("schema"), errors.plain_error(errors.NOT_ENTITLED))
    with record(path, upstream, prune=True) as call:
        call("get_schema", path="/me", operationType="fetch")
        call("fetch", entityUrls=["/old"])
    assert not call.succeeded
    assert "The cause is billing" in call.said
    assert "isError" not in replay(path)("fetch", entityUrls=["/old"])


def test_a_killed_run_is_recoverable_under_a_colleagues_salt(path, harness):
    with recorder_process(path, "/users/ola@contoso.com") as process:
        process.kill()
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"salt": "theirs"}))
    harness("record", path, "--recover")
    replayed = replay(path)("fetch", entityUrls=["/users/ola@contoso.com"])
    assert replayed == process.replies[0]["result"]


def test_a_run_with_no_calls_keeps_the_cassette(path):
    before = path.read_bytes()
    with record(path, tenant(text("x"))):
        pass
    assert path.read_bytes() == before


def test_a_file_that_changed_meanwhile_keeps_the_change(path):
    with record(path, tenant(text("x"))) as call:
        call("fetch", entityUrls=["/a"])
        write_cassette(path, recording("fetch", {"entityUrls": ["/theirs"]}, "x"))
    assert (paths_in(path), call.succeeded) == (["/theirs", "/a"], True)


def test_a_file_that_is_no_cassette_is_not_overwritten(tmp_path, harness):
    (other := tmp_path / "package.json").write_text('{"name": "mine"}')
    assert harness("record", other, "--ask", "Who?").status == 2
    assert other.read_text() == '{"name": "mine"}'


def test_recording_the_same_again_changes_no_line(tmp_path):
    def run(order):
        source = Source(id=uuid.uuid4().hex[:6], url="https://contoso.sharepoint.com/plan.docx")
        answer = build_ask(f"May. {cite(1, source)}", uuid.uuid4().hex, [source])
        not_found = [
            errors.structured_error(
                404,
                {
                    "error": {
                        "innerError": {"date": str(time.time()), "request-id": str(uuid.uuid4())}
                    }
                },
                requestId=str(uuid.uuid4()),
            )
            for _ in order
        ]
        with record(path, tenant(answer, answer, *not_found)) as call:
            conversation = read_ask(call("ask", question="When, ola@contoso.com?"))
            call("ask", question="Sure?", conversationId=conversation.conversation_id)
            seen = {url: call("fetch", entityUrls=[url]) for url in order}
        return path.read_bytes(), seen

    path = tmp_path / "c.json"
    first = run(["/a", "/b"])
    slower = json.loads(first[0]) | {"recorded_at": "2026-01-01T00:00:00Z"}
    slower["calls"][0]["duration_ms"] = 9000
    path.write_text(json.dumps(slower))
    edited = path.read_bytes()
    assert run(["/b", "/a"]) == (edited, first[1])


def test_mixing_levels_keeps_the_mark_of_the_weaker(path):
    with record(path, tenant(text("Real prose.")), mode="missing", keep_text=True) as call:
        call("fetch", entityUrls=["/a"])
    with record(path, tenant(text("More.")), mode="missing") as call:
        call("fetch", entityUrls=["/b"])
    assert json.loads(path.read_bytes())["privacy"] == "kept-text"
    for prune, privacy in ((False, "kept-text"), (True, "scrubbed")):
        with record(path, tenant(text("Real prose.")), prune=prune) as call:
            call("fetch", entityUrls=["/a"])
        assert json.loads(path.read_bytes())["privacy"] == privacy
    assert "Real prose" not in path.read_text()
    assert call.said.splitlines()[0].endswith("will see filler; --keep-text keeps prose.")


READS = {"name": "listen", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}


@pytest.mark.parametrize(
    ("tool", "is_sent"),
    [
        ("ask", True),
        ("listen", True),
        ("create_entity", False),
        ("do_action_work_iq", False),
        ("accept_eula", False),
    ],
)
def test_only_reads_reach_a_tenant_by_default(tmp_path, tool, is_sent):
    upstream = tenant(text("done"), tools=[*NEWEST.tools, READS])
    with record(tmp_path / "c.json", upstream) as call:
        reply = call(tool)
    assert (len(upstream.log.calls), call.succeeded) == (is_sent, is_sent)
    assert is_sent or "--allow-writes" in reply["message"]
    with record(tmp_path / "c.json", upstream, allow_writes=True) as call:
        assert "content" in call(tool)


def test_a_run_stops_at_500_estimated_credits(tmp_path):
    with record(path := tmp_path / "c.json", upstream := tenant(text("x"))) as call:
        replies = [call("ask", question=str(number)) for number in range(7)]
    assert len(upstream.log.calls) == len(stored_calls(path)) == 5
    assert "past the limit of 500" in replies[5]["message"]
    assert "Recorded 5 calls, an estimated 75-500 credits" in call.said


@pytest.mark.parametrize("status", [429, 503, 404])
def test_no_failure_replaces_a_recording_that_worked(path, status):
    worked = replay(path)("fetch", entityUrls=["/old"])
    with record(path, tenant(text("Fine."), errors.structured_error(status, "No."))) as call:
        call("fetch", entityUrls=["/a"])
        for _ in range(2):
            call("fetch", entityUrls=["/old"])
    again = replay(path)
    assert [again("fetch", entityUrls=["/old"]) for _ in range(3)] == [worked] * 3
    assert paths_in(path) == ["/old", "/a"]
    assert "2 calls failed that had worked before" in call.said


def pages(*statuses, size=1):
    entries = (
        found_entry({"size": size}) if status == 200 else failed_entry(status, errors.THROTTLED)
        for status in statuses
    )
    return build_fetch(NEWEST, list(entries))


def test_each_path_of_a_fetch_keeps_its_best_answer(path):
    for answer in (pages(200, 200, 429), pages(429, 200, 200, size=2), pages(429, 429, 429)):
        with record(path, tenant(answer)) as call:
            call("fetch", entityUrls=["/a", "/b", "/c"])
    result = replay(path)("fetch", entityUrls=["/a", "/b", "/c"])
    assert [page.data["size"] for page in read_fetch(result).pages] == [1, 2, 2]
    assert not result["isError"]


@pytest.mark.parametrize(
    ("first", "is_tried_again"),
    [(pages(429), True), (pages(200, 429), True), (errors.structured_error(404, "No."), False)],
)
def test_a_passing_failure_counts_as_missing(path, first, is_tried_again):
    with record(path, tenant(first)) as call:
        for _ in range(2):
            call("fetch", entityUrls=["/a"])
    with record(path, upstream := tenant(pages(200, 200)), mode="missing") as call:
        seen = call("fetch", entityUrls=["/a"])
    again = replay(path)
    assert [again("fetch", entityUrls=["/a"]) for _ in range(2)] == [seen, seen]
    assert (len(upstream.log.calls), seen["isError"]) == (is_tried_again, not is_tried_again)


def test_a_cassette_of_one_call_is_short(tmp_path):
    with record(path := tmp_path / "c.json", tenant(pages(200))) as call:
        call("fetch", entityUrls=["/me"])
    assert len(path.read_bytes().splitlines()) < 120
    assert json.loads(path.read_bytes())["tools"] == list(NEWEST.tools)


def test_a_kept_call_keeps_its_own_time(path):
    long_ago = "2026-01-01T00:00:00Z"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"recorded_at": long_ago}))
    with record(path, tenant(text("x"))) as call:
        call("fetch", entityUrls=["/a"])
    assert [call.get("recorded_at") for call in stored_calls(path)] == [long_ago, None]


def test_no_draft_outlives_a_writer_that_was_killed(path, harness):
    die_while_writing = (
        "import os, sys; from workiq_mock.user_files import replace_file;"
        "os.fsync = lambda descriptor: os._exit(9); replace_file(sys.argv[1], b'half')"
    )
    assert subprocess.call([sys.executable, "-c", die_while_writing, path]) == 9
    assert sys.platform != "linux" or os.listdir(path.parent) == ["c.json"]
    (path.parent / ".c.json.0123abcd.tmp").write_text("half")
    harness("record", path, "--recover")
    assert (os.listdir(path.parent), paths_in(path)) == (["c.json"], ["/old"])


def test_a_run_that_only_looks_around_drops_nothing(path):
    with record(path, tenant(text("[]"))) as call:
        call("list_agents")
    assert [call["tool"] for call in stored_calls(path)] == ["fetch", "list_agents"]


def test_a_path_that_keeps_its_success_keeps_it_in_the_text_copy_too(path):
    def fetched(*entries):
        data = {"results": list(entries)}
        return {"content": [{"type": "text", "text": json.dumps(data)}], "structuredContent": data}

    found, busy = found_entry({"value": []}), {"statusCode": 503, "data": None}
    for result in (fetched(found, found), fetched(found, busy)):
        with record(path, tenant(result)) as call:
            call("fetch", entityUrls=["/me/events", "/users"])
    assert replay(path)("fetch", entityUrls=["/me/events", "/users"]) == fetched(found, found)


@pytest.mark.parametrize(
    "evidence",
    [
        {"grade": "CONFIRMED", "note": "Recorded from a live tenant."},
        {
            "grade": "UNCONFIRMED",
            "note": "Recorded from a server that is not known to be a live tenant.",
        },
    ],
)
def test_a_forgotten_target_does_not_replace_paid_answers_with_invented_ones(
    path, harness, evidence
):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"evidence": evidence}), "utf-8")
    before = path.read_bytes()
    ended = harness("record", str(path), "--ask", "Who owns the launch?")
    assert (ended.status, path.read_bytes()) == (2, before)
    assert "recorded from a real server" in ended.err
