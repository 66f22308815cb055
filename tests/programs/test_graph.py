"""graph.microsoft.com behind the proxy: the sandbox's data under Graph's own rules."""

from base64 import b64decode

import httpx
import pytest

from support.hosts import post_call, result_of, through_proxy
from support.recording import everything_on_disk, tenant
from workiq_contract.service import LOGIN_ORIGIN
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.errors import CassetteMiss, Refused
from workiq_mock.pipeline.log import CallLog
from workiq_mock.stubs import Stub

ROOT = "https://graph.microsoft.com/v1.0"
DRAFT = {"subject": "Written at Graph", "body": {"contentType": "text", "content": "Hello"}}
JSON = {"Content-Type": "application/json"}
VIEW = "/me/calendarView?startDateTime=2026-07-01T00:00:00Z&endDateTime=2026-08-01T00:00:00Z"


def signed_in(client, mock):
    client.base_url = ROOT
    token = mock.authority.access_token(scope="https://graph.microsoft.com/.default")
    client.headers["authorization"] = f"Bearer {token}"
    client.mock = mock
    return client


@pytest.fixture
def graph(hosted, serve):
    """`graph(*cassettes, **options)` gives a client with a Graph token, and its `mock`."""
    return lambda *cassettes, **options: signed_in(hosted, serve(*cassettes, **options))


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def batch(client, *steps):
    numbered = [{"id": str(n), "method": "GET"} | step for n, step in enumerate(steps)]
    return client.post("/$batch", json={"requests": numbered})


def test_a_write_on_one_side_is_seen_on_the_other_and_only_work_iq_is_billed(graph, host):
    client = graph(allow_writes=True)
    made = client.post("/me/messages", json=DRAFT)
    assert made.status_code == 201
    path = f"/me/messages/{made.json()['id']}"
    assert client.mock.log.budget.spent == CallLog().budget.spent
    change = {"entityUrl": path, "jsonBody": {"subject": "Changed"}}
    assert not result_of(post_call(client, host.token(), "update_entity", change))["isError"]
    assert client.get(path).json()["subject"] == "Changed"
    deleted = client.delete(path)
    assert (deleted.status_code, deleted.content) == (204, b"")
    changes = [change.as_json() for change in client.mock.writes]
    assert [(change["tool"], change.get("graph")) for change in changes] == [
        ("create_entity", "POST"),
        ("update_entity", None),
        ("delete_entity", "DELETE"),
    ]


def test_a_token_is_good_only_for_its_own_service(graph, host):
    client = graph()
    assert post_call(client, None).status_code == 401
    refused = client.get("/me", headers={"authorization": f"Bearer {host.token()}"})
    assert code_of(refused) == (401, "InvalidAuthenticationToken")
    assert "00000003-0000-0000-c000-000000000000" in refused.headers["www-authenticate"]
    assert not client.mock.log.call_count


def test_work_iqs_limits_do_not_hold(graph):
    client = graph()
    assert "bodyPreview" in client.get("/me/messages?$top=1").json()["value"][0]
    page = client.get("https://graph.microsoft.com/beta/me/messages?$top=150&$select=id").json()
    assert len(page["value"]) == 150
    assert page["@odata.nextLink"].startswith("https://graph.microsoft.com/beta/me/messages?")
    assert client.get(page["@odata.nextLink"]).json()["value"][0] not in page["value"]


def test_an_error_is_graphs_and_names_its_request(graph):
    client = graph()
    response = client.get("/me/messages/nothing", headers={"client-request-id": "mine"})
    assert response.status_code in (400, 404)
    inner = response.json()["error"]["innerError"]
    assert inner["request-id"] == response.headers["request-id"]
    assert inner["client-request-id"] == "mine"
    assert not client.mock.log.problems


def test_what_the_sandbox_lacks_is_a_problem_that_names_the_path(graph):
    client = graph()
    assert code_of(client.get("/me/todo/lists")) == (501, "NotImplemented")
    [problem] = client.mock.log.problems
    assert isinstance(problem, CassetteMiss)
    assert f"GET {ROOT}/me/todo/lists" in str(problem)


@pytest.mark.slow
class TestInDetail:
    def test_a_write_needs_the_flag_and_a_query_by_post_does_not(self, graph):
        client = graph()
        refused = client.post("/me/messages", json=DRAFT)
        assert code_of(refused) == (403, "ErrorAccessDenied")
        assert "--allow-writes" in refused.text
        query = {"requests": [{"entityTypes": ["message"], "query": {"queryString": "launch"}}]}
        assert client.post("/search/query", json=query).status_code == 200

    @pytest.mark.parametrize(
        ("path", "expected"),
        [
            ("/users?$top=1000", (400, "Request_UnsupportedQuery")),
            ('/users?$search="displayName:a"', (400, "Request_UnsupportedQuery")),
            ("/users/$count", (400, "Request_BadRequest")),
            ("/me/chats?$top=51", (400, "BadRequest")),
            ("/me/messages?$top=many", (400, "BadRequest")),
            ("https://graph.microsoft.com/v2/me", (404, "ResourceNotFound")),
        ],
    )
    def test_graphs_own_limits_hold(self, graph, path, expected):
        assert code_of(graph().get(path)) == expected

    def test_a_count_is_plain_text(self, graph):
        client = graph()
        count = client.get("/users/$count", headers={"ConsistencyLevel": "eventual"})
        assert count.text == str(len(client.get("/users?$top=999").json()["value"]))

    def test_preferences_are_applied(self, graph):
        client = graph()
        client.headers["prefer"] = (
            'outlook.timezone="Tokyo Standard Time", outlook.body-content-type="text", '
            "odata.maxpagesize=3"
        )
        for path in (VIEW, "/me/events", VIEW.replace("?", "/delta?")):
            response = client.get(path)
            first, _, _ = response.json()["value"]
            assert first["start"]["timeZone"] == "Tokyo Standard Time"
            assert first["body"]["contentType"] == "text"
            assert response.headers["preference-applied"] == client.headers["prefer"]
        assert client.get("/me/messages").json()["value"][0]["body"]["contentType"] == "text"

    def test_content_is_raw_whatever_its_size(self, graph, tmp_path):
        company = tmp_path / "company.toml"
        company.write_text(
            'format = 1\nextends = "bundled"\n'
            '[[file]]\nname = "Big.mp4"\nauthor = "sarah"\nat = "-1d 09:00"\nsize = 5_000_000\n'
        )
        client = graph(sandbox_file=str(company), user="sarah")
        content = client.get("/me/drive/root:/Big.mp4:/content")
        assert (content.headers["content-type"], len(content.content)) == ("video/mp4", 5_000_000)

    def test_a_batch_answers_each_request_after_those_it_depends_on(self, graph):
        client = graph(allow_writes=True)
        written = "me/messages?$filter=subject eq 'Written at Graph'"
        response = batch(
            client,
            {"url": written, "dependsOn": ["1"]},
            {"url": "/me/messages", "method": "POST", "body": DRAFT, "headers": JSON},
            {"url": "/users/nobody"},
            {"url": "/me", "dependsOn": ["2"]},
            {"url": "/me/photo/$value"},
        )
        answers = sorted(response.json()["responses"], key=lambda answer: answer["id"])
        assert [answer["status"] for answer in answers] == [200, 201, 404, 424, 200]
        assert len(answers[0]["body"]["value"]) == 1
        assert b64decode(answers[4]["body"]) == client.get("/me/photo/$value").content

    @pytest.mark.parametrize(
        "steps",
        [
            [],
            [{"url": "/me"}] * 21,
            [{"url": "/me", "id": "a"}, {"url": "/me", "id": "A"}],
            [{"url": "/me", "dependsOn": ["0"]}],
            [{"url": "/me", "dependsOn": ["9"]}],
            [{"url": "/me/messages", "method": "POST", "body": DRAFT}],
            [{"url": 7}],
        ],
    )
    def test_a_bad_batch_is_refused_whole(self, graph, steps):
        client = graph()
        assert code_of(batch(client, *steps)) == (400, "BadRequest")
        assert not client.mock.log.call_count

    @pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b"[" * 5000, b'{"subject": 1}'])
    def test_a_bad_body_is_a_bad_request(self, graph, body):
        client = graph(allow_writes=True)
        assert client.post("/me/messages", content=body, headers=JSON).status_code == 400
        assert not client.mock.log.problems

    def test_an_application_reads_as_the_user_whom_the_path_names(self, graph):
        client = graph()
        other = client.mock.users.named("sarah").address
        form = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "any"}
        form["scope"] = "https://graph.microsoft.com/.default"
        assert client.get(f"/users/{other}/messages").status_code == 403
        token = client.post(f"{LOGIN_ORIGIN}/common/oauth2/v2.0/token", data=form).json()
        client.headers["authorization"] = f"Bearer {token['access_token']}"
        assert client.get(f"/users/{other}/messages").json()["value"]
        assert code_of(client.get("/me")) == (400, "BadRequest")

    @pytest.mark.parametrize(
        ("fault", "status"),
        [("throttled", 429), ("http-429", 429), ("http-503", 503), ("token-expired", 401)],
    )
    def test_faults_strike_in_graphs_form(self, graph, fault, status):
        response = graph(faults=(fault,)).get("/me")
        assert code_of(response)[0] == status
        assert ("retry-after" in response.headers) == (status != 401)

    def test_a_connection_can_be_dropped(self, graph):
        with pytest.raises(httpx.TransportError):
            graph(faults=("dropped-connection",)).get("/me")

    def test_work_iqs_own_faults_pass_it_by(self, graph):
        client = graph(faults=("policy-denied", "not-entitled", "credits-spent"))
        assert client.get("/me").status_code == 200

    def test_copilot_retrieval_searches_one_source_and_changes_nothing(self, graph):
        client = graph()

        def retrieved(**fields):
            asked = {"queryString": "launch", "dataSource": "sharePoint"} | fields
            return client.post("/copilot/retrieval", json=asked)

        docx = {"filterExpression": "filetype:docx", "resourceMetadata": ["title"]}
        [hit] = retrieved(**docx, maximumNumberOfResults=1).json()["retrievalHits"]
        assert "/sites/" in hit["webUrl"]
        assert hit["webUrl"].endswith(".docx")
        assert hit["resourceMetadata"]["title"]
        assert hit["extracts"][0]["text"]
        external = retrieved(dataSource="externalItem", queryString="VPN").json()["retrievalHits"]
        assert {hit["resourceType"] for hit in external} == {"externalItem"}
        assert code_of(retrieved(maximumNumberOfResults=26)) == (400, "BadRequest")
        assert not client.mock.writes

    def test_a_stub_answers(self, graph):
        client = graph()
        client.mock.stubs.add(Stub("fetch", '{"value": []}', {"entityUrls": ["/me/todo"]}, None))
        assert client.get("/me/todo").json() == {"value": []}

    def test_behind_a_cassette_only_the_sandbox_flag_lets_it_answer(self, graph):
        client = graph("builtin:launch")
        assert client.get("/users/jane@contoso.com").status_code == 501
        assert "jane" not in str(client.mock.log.calls[0].as_json())
        assert "--sandbox" in str(client.mock.log.problems[0])
        assert graph("builtin:launch", sandbox=True).get("/me").status_code == 200

    def test_while_recording_it_reaches_neither_tenant_nor_file(self, host, tmp_path):
        behind = tenant({})
        with (
            Upstream(MockTarget(behind)) as upstream,
            Recorder(tmp_path / "c.json", upstream, RecordOptions(), print) as recorder,
        ):
            host.serve(recorder.mock)
            with through_proxy(host.environment({})) as client:
                assert signed_in(client, recorder.mock).get("/me/people").status_code == 403
            [problem] = recorder.mock.log.problems
            host.end_run()
        assert isinstance(problem, Refused)
        assert "never recorded" in str(problem)
        assert not behind.log.calls
        assert "/me/people" not in str(everything_on_disk(tmp_path))


def test_an_error_quotes_only_the_ends_of_a_long_value(graph):
    client, path = graph(), f"/me/messages?$top={'x' * 5000}"
    (in_batch,) = batch(client, {"url": path}).json()["responses"]
    for body in (client.get(path).json(), in_batch["body"]):
        start, end = body["error"]["message"].split("…")
        assert (len(start), len(end)) == (500, 500)
        assert start.startswith("Invalid value 'xx")
        assert end.endswith("xx' for $top query option.")
