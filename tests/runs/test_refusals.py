"""What `/mock/runs` refuses: bad bodies, files outside its folder, and web pages."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.cassettes import recording, text, write_cassette
from support.hosts import result_of
from support.processes import posix_only
from support.runs import RemoteRun, refusal, validator_of
from workiq_mock.runs.api.operations import OPERATIONS

AS_JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cassette": "x.json"}, "unknown field `cassette`. Its fields are cassettes, "),
        ({"cassettes": "x.json"}, "Expected `array`, got `str` - at `$.cassettes`"),
        ({"cassettes": ["builtin:../pyproject"]}, "The bundled cassettes are"),
        ({"cassettes": ["builtin:launch"] * 101}, "length <= 100"),
        ({"allow_misses": "no"}, "Expected `bool`"),
        ({"profile": "2020"}, "The profile must be one of"),
        ({"match": "alike"}, "'alike'"),
        ({"latency": -1}, "latency"),
        ({"faults": ["flood"]}, "There is no fault 'flood'"),
        ({"user": "nobody"}, "no user 'nobody'"),
        ({"now": "soon"}, "'soon'"),
        ({"scale": 101}, "from 0 to 100"),
        ([], "Expected `object`"),
    ],
)
def test_a_bad_option_is_named(client, options, reason):
    assert reason in refusal(client.post("/mock/runs", json=options), 400)


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("stubs", {"tool": "ask"}, "missing required field `result`"),
        ("stubs", {"tool": "ask", "result": {"value": []}}, 'needs "content"'),
        ("stubs", {"tool": "ask", "result": "x", "times": 0}, ">= 1"),
        ("stubs", {"tool": "ask", "result": "x", "if": {}}, "unknown field `if`"),
        ("stubs/retrieve", {"hits": [{"title": "", "snippet": "", "url": ""}]}, "field `url`"),
        ("stubs/retrieve", {"hits": [{"title": "", "snippet": "", "entity_type": ""}]}, "Emails"),
        ("stubs/ask", {"answer": "", "sources": [{"url": "", "label": {"name": ""}}]}, "`name`"),
        ("faults", {"fault": "throttled:tool=fecth"}, "'fecth', which is not served"),
    ],
)
def test_a_bad_stub_or_fault_is_named_and_changes_nothing(client, path, body, reason):
    run = RemoteRun(client, cassettes=["builtin:launch"], allow_misses=True)
    assert reason in refusal(run.post(path, **body), 400)
    run.call("ask", {"question": "Why?"})
    assert [each["answered_by"] for each in run.close()["calls"]] == ["miss"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"user": ', "truncated"),
        (b"{user: 1}", "malformed"),
        (b'{"user": "\xe9"}', "Send it as UTF-8"),
        (b"[" * 200 + b"]" * 200, "limit of 128 levels"),
        (b"[" * 100_000, "limit of 128 levels"),
    ],
    ids=["cut off", "not JSON", "Latin-1", "deep", "deeper"],
)
def test_a_body_that_cannot_be_read(client, content, reason):
    assert reason in refusal(client.post("/mock/runs", content=content, headers=AS_JSON), 400)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_as_powershell_saves_it_reads_as_a_clean_one(client, encoding):
    run = RemoteRun(client)
    body = '{"tool": "ask",\r\n "result": "Zoë \\ud83d"}\r\n'.encode(encoding)
    client.post(
        f"{run.path}/stubs", content=body, headers={"content-type": "Application/JSON; a=b"}
    )
    assert result_of(run.call("ask", {"question": "Who?"})) == text("Zoë \ufffd")


def test_a_wrong_path_or_method_names_the_right_ones(client):
    run = RemoteRun(client)
    assert "/mock/runs/{id}/stubs" in refusal(run.post("stub"), 404)
    assert "has no /mock/runs" in refusal(run.post("mock/runs"), 404)
    assert refusal(client.get("/mock/runs"), 405) == "This path takes POST."
    assert client.put(run.path).headers["allow"] == "GET, DELETE"


WORDS = st.sampled_from(["ask", "fetch", "/me", "throttled", "content", "entityUrls", "2026-10"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | WORDS | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
SOUND = {
    "RunOptions": {"cassettes": ["builtin:errors"]},
    "Stub": {"tool": "fetch", "result": "x"},
    "AskStub": {"answer": "x [1]"},
    "FetchStub": {"path": "/me", "data": {}},
    "Fault": {"fault": "throttled"},
    "Answer": {"answer": "x"},
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "operation", [each for each in OPERATIONS if each.body], ids=lambda each: each.handler.__name__
)
@settings(max_examples=60)
@given(data=st.data())
def test_any_body_is_taken_as_described_or_refused_and_breaks_no_call(client, operation, data):
    name, fields = operation.body.__name__, st.sampled_from(operation.body.__struct_fields__)
    body = SOUND.get(name, {}) | data.draw(st.dictionaries(fields, VALUES, max_size=2))
    run = RemoteRun(client)
    path = "/mock/runs" + operation.path.replace("{id}", run.path.rpartition("/")[2])
    response = client.post(path, json=body)
    if response.is_success:
        validator_of(name).validate(body)
    else:
        assert refusal(response, 400)
    run.call()
    assert run.close()["problems"] == []


@pytest.mark.slow
@given(st.binary(max_size=30))
@settings(max_examples=40)
def test_any_bytes_are_refused_in_json(client, content):
    assert refusal(client.post("/mock/runs", content=b"[" + content, headers=AS_JSON), 400)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, beside another whose name starts the same. Each has a cassette."""
    for name in ("work", "work-private"):
        (tmp_path / name / "inner").mkdir(parents=True)
        write_cassette(tmp_path / name / "c.json", recording("ask", {"question": "Where?"}, name))
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def opening(client, name):
    bodies = ({"cassettes": ["builtin:launch", str(name)]}, {"sandbox_file": str(name)})
    return [refusal(client.post("/mock/runs", json=body), 400) for body in bodies]


def test_a_file_inside_is_read_however_it_is_named(client, folder):
    for name in ("c.json", "./inner/../c.json", "../work/c.json", str(folder / "c.json")):
        run = RemoteRun(client, cassettes=[name])
        assert result_of(run.call("ask", {"question": "Where?"})) == text("work")
        assert run.close()["calls"][0]["recording"] == "c.json, call 1"


def test_a_company_inside_is_read(client, folder):
    company = 'format = 1\nextends = "bundled"\n[[person]]\nkey = "zed"\nname = "Zed Quill"\n'
    (folder / "inner" / "company.toml").write_text(company, encoding="utf-8")
    run = RemoteRun(client, sandbox_file="inner/company.toml", user="zed")
    assert "Zed Quill" in run.call().text


@pytest.mark.parametrize("file", ["c.json", "absent.json"])
def test_a_file_outside_is_refused_alike_whether_or_not_it_exists(client, folder, file):
    other = folder.with_name("work-private")
    for name in (f"../work-private/{file}", f"inner/../../work-private/{file}", other / file):
        for message in opening(client, name):
            assert message.startswith(f"{name} is outside the server's working folder")


@posix_only("making a link takes a privilege on Windows")
def test_a_link_does_not_lead_outside(client, folder):
    (folder / "file").symlink_to("../work-private/c.json")
    (folder / "folder").symlink_to("../work-private/inner")
    (folder / "loop").symlink_to("loop")
    for name in ("file", "folder/../c.json", "loop/../file"):
        assert all("the server's working folder" in message for message in opening(client, name))


@posix_only("needs a named pipe in a folder")
def test_what_is_no_file_is_not_opened(client, folder):
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to("loop")
    for name in ("pipe", "loop", "inner", "", "absent.json", "x" * 5000, "~/c.json"):
        assert all("There is no file" in message for message in opening(client, name))
    assert all("not a file's name" in message for message in opening(client, "c.json\0"))


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://page.example"},
        {"origin": "http://localhost:3000"},
        {"origin": "null"},
        {"host": "rebound.example"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
    ids=str,
)
def test_a_web_page_is_refused(client, headers):
    run = RemoteRun(client)
    for method, path in [
        ("POST", "/mock/runs"),
        ("OPTIONS", "/mock/runs"),
        ("GET", "/mock/runs/openapi.json"),
        ("POST", f"{run.path}/faults"),
        ("GET", run.path),
        ("DELETE", run.path),
    ]:
        response = client.request(method, path, headers=headers)
        assert refusal(response, 403)
        assert "access-control-allow-origin" not in response.headers
    run.close()


def test_a_foreign_page_does_not_reach_a_runs_mcp(client):
    response = client.post(RemoteRun(client).url, headers={"origin": "https://page.example"})
    assert "Origin" in refusal(response, 403)


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded", None])
def test_a_body_that_a_form_could_send_is_refused(client, kind):
    response = client.post(
        "/mock/runs", content="{}", headers={"content-type": kind} if kind else {}
    )
    assert "Content-Type: application/json" in refusal(response, 415)


@pytest.mark.parametrize("headers", [{"sec-fetch-mode": "cors"}, {"sec-fetch-site": "none"}])
def test_nodes_fetch_and_a_typed_address_are_no_pages(client, headers):
    assert client.get(RemoteRun(client).path, headers=headers).status_code == 200
