"""The protected endpoint: its challenge, and each way in which a token can be wrong."""

import sys
import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from support.cassettes import recording, text, tool_call, write_cassette
from support.hosts import ME, address_in, harness, post_call, result_of
from support.servers import ACCEPT, MOCK, http_server
from workiq_contract.service import HOST, MCP_URL, RESOURCE_APP_ID, RESOURCE_URI
from workiq_mock.assembly import OfflineMock
from workiq_mock.http_app import http_app
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog
from workiq_mock.transports.http_server import HttpServer

GOOD = {"aud": RESOURCE_APP_ID, "scp": "WorkIQAgent.Ask", "upn": "alex@larkspur.example"}


@pytest.fixture(scope="module")
def protected(tmp_path_factory):
    path = tmp_path_factory.mktemp("cassettes") / "me.json"
    write_cassette(path, recording("fetch", ME, "mine"))
    mock = OfflineMock(MockOptions(cassettes=(str(path),), auth=True), CallLog())
    with HttpServer(http_app(mock)) as server:
        yield SimpleNamespace(url=server.url, log=mock.log, sign=mock.authority.tokens.sign)


def resigned(token, key, algorithm, **changes):
    claims = jwt.decode(token, options={"verify_signature": False})
    return jwt.encode(claims | changes, key, algorithm)


def edited(token):
    head, _, signature = token.split(".")
    body = resigned(token, None, "none", upn="ingrid@larkspur.example").split(".")[1]
    return f"{head}.{body}.{signature}"


WRONG = {
    "garbage": (lambda sign: "garbage", 401, "well-formed"),
    "three parts of garbage": (lambda sign: "a.b.c", 401, "well-formed"),
    "cut short": (lambda sign: sign(GOOD)[:-10], 401, "not signed"),
    "edited": (lambda sign: edited(sign(GOOD)), 401, "not signed"),
    "unsigned": (lambda sign: resigned(sign(GOOD), None, "none"), 401, "not signed"),
    "symmetric": (lambda sign: resigned(sign(GOOD), "k" * 32, "HS256"), 401, "not signed"),
    "another key": (
        lambda sign: resigned(sign(GOOD), rsa.generate_private_key(65537, 2048), "RS256"),
        401,
        "not signed",
    ),
    "expired": (lambda sign: sign(GOOD, -1), 401, "expired"),
    "early": (lambda sign: sign(GOOD | {"nbf": int(time.time()) + 600}), 401, "not valid yet"),
    "another audience": (lambda sign: sign(GOOD | {"aud": f"https://{HOST}"}), 401, "audience"),
    "a stranger": (lambda sign: sign(GOOD | {"upn": "a@b.example"}), 401, "not in this sandbox"),
    "another scope": (lambda sign: sign(GOOD | {"scp": "WorkIQAgent.Ask.Not"}), 403, "scope"),
    "app-only": (lambda sign: sign({"aud": RESOURCE_APP_ID, "roles": ["All"]}), 403, "a user's"),
}


@pytest.mark.parametrize(("make", "status", "reason"), WRONG.values(), ids=WRONG)
def test_a_wrong_token_is_refused_before_any_call(protected, local, make, status, reason, caplog):
    calls, token = protected.log.call_count, make(protected.sign)
    response = post_call(local, token, url=protected.url)
    assert response.status_code == status
    assert reason in response.json()["error"]["message"]
    assert "resource_metadata=" in response.headers["www-authenticate"]
    assert ("insufficient_scope" in response.headers["www-authenticate"]) == (status == 403)
    assert token not in response.text + caplog.text
    assert protected.log.call_count == calls


@pytest.mark.parametrize("header", [b"Bearer", b"Basic YTpi", b"Bearer \xff\xfe", b"token"])
def test_a_header_with_no_token_in_it_is_refused(protected, local, header):
    headers = {**ACCEPT, "authorization": header}
    response = local.post(protected.url, json=tool_call("fetch", ME), headers=headers)
    assert response.status_code == 401
    assert response.json()["error"]["code"] == "InvalidAuthenticationToken"


@pytest.mark.parametrize("audience", [RESOURCE_APP_ID, RESOURCE_URI])
def test_both_spellings_of_the_audience_pass(protected, local, audience):
    token = protected.sign(GOOD | {"aud": audience, "scp": "Other WorkIQAgent.Ask"})
    assert result_of(post_call(local, token, url=protected.url)) == text("mine")


@pytest.mark.parametrize(
    ("scopes", "status"),
    [(["WorkIQ.Read"], 403), (["WorkIQ.Act"], 200), (["WorkIQ.Read", "WorkIQAgent.Ask"], 200)],
)
def test_the_read_scope_alone_cannot_write(serve, hosted, scopes, status):
    mock = serve(allow_writes=True)
    token = mock.authority.access_token(scope=" ".join(f"{RESOURCE_URI}/{s}" for s in scopes))
    draft = {"parentUrl": "/me/messages", "jsonBody": {"subject": "Notes"}}
    assert address_in(result_of(post_call(hosted, token)))
    response = post_call(hosted, token, "create_entity", draft)
    assert response.status_code == status
    assert ("insufficient_scope" in response.headers.get("www-authenticate", "")) == (status == 403)
    assert (len(mock.writes), mock.log.problem_count) == (int(status == 200), 0)


def test_the_challenge_and_the_metadata_are_the_services(hosted):
    assert post_call(hosted, None).headers["www-authenticate"] == (
        'Bearer authorization_uri="https://login.microsoftonline.com/common/oauth2/authorize", '
        'client_id="fdcc1f02-fc51-4226-8753-f668596af7f7", resource_metadata='
        '"https://workiq.svc.cloud.microsoft/.well-known/oauth-protected-resource/mcp"'
    )
    assert hosted.get(f"https://{HOST}/.well-known/oauth-protected-resource/mcp").json() == {
        "resource": "https://workiq.svc.cloud.microsoft/mcp",
        "authorization_servers": ["https://login.microsoftonline.com/organizations/v2.0"],
        "scopes_supported": ["fdcc1f02-fc51-4226-8753-f668596af7f7/WorkIQAgent.Ask"],
        "bearer_methods_supported": ["header"],
        "resource_name": "Work IQ",
    }
    assert hosted.get(f"https://{HOST}/.well-known/oauth-protected-resource").status_code == 400


@pytest.mark.parametrize("auth", [False, True])
def test_only_loopback_can_do_without_a_token(host, serve, hosted, local, auth):
    serve(auth=auth)
    assert post_call(hosted, None, url=MCP_URL).status_code == 401
    assert post_call(local, None, url=host.url).status_code == (401 if auth else 200)


def test_a_page_from_another_site_gets_no_token(protected, local):
    url = protected.url.replace("/mcp", "/mock/token")
    assert local.get(url, headers={"host": "rebound.example"}).status_code == 403
    assert local.get(url, headers={"origin": "https://site.example"}).status_code == 403


def test_one_request_gives_any_kind_of_token(host, serve, local):
    serve(auth=True)

    def call_with(**query):
        token = local.get(host.url.replace("/mcp", "/mock/token"), params=query)
        return post_call(local, token.text, url=host.url) if token.is_success else token

    assert address_in(result_of(call_with(user="wei"))) == "wei@larkspur.example"
    assert "expired" in call_with(expires_in=-1).text
    assert "audience" in call_with(scope="User.Read").text
    assert "whole number" in call_with(expires_in="soon").text
    assert "no user 'support'" in call_with(user="support").text, "a mailbox cannot sign in"


def test_harness_token_opens_a_served_mock_which_logs_no_token(local):
    with http_server([*MOCK, "--auth", "--user", "sarah"]) as server:
        token = harness("token", server.url).stdout.strip()
        unknown = harness("token", server.url, "--user", "nobody")
        assert address_in(result_of(post_call(local, token, url=server.url))).startswith("sarah@")
        assert post_call(local, token + "x", url=server.url).status_code == 401
    assert token not in server.said
    assert unknown.returncode == 2
    assert "no user 'nobody'" in unknown.stderr


def test_harness_token_says_what_is_wrong_with_its_url(host, serve):
    open_mock, elsewhere = harness("token", host.url), harness("token", MCP_URL)
    assert (open_mock.returncode, elsewhere.returncode) == (1, 2)
    assert "--auth" in open_mock.stderr
    assert "is not a mock's URL" in elsewhere.stderr


def test_a_sign_in_fault_implies_auth(local):
    with http_server([*MOCK, "builtin:launch", "--fault", "token-expired"]) as server:
        assert post_call(local, None, url=server.url).status_code == 401


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--auth"], "--http"), (["--auth", "--http", "0", "--user", "nobody"], "no user 'nobody'")],
)
def test_serving_refuses_options_that_cannot_work(arguments, cause):
    ended = harness("serve", "builtin:launch", *arguments)
    assert ended.returncode == 2
    assert cause in ended.stderr


def test_without_auth_nothing_of_sign_in_is_imported():
    with http_server([sys.executable, "-X", "importtime", *MOCK[1:], "builtin:launch"]) as server:
        pass
    assert "workiq_mock.transports.http" in server.said
    assert "sign_in" not in server.said
