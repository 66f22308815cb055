"""Both model APIs against a scripted server, and model turns in cassettes."""

import json
import re
from types import SimpleNamespace

import pytest

from support.model import CutShort, offered, scripted_model, tool_results
from workiq_harness.models.endpoint import Endpoint

SARAH = "What did Sarah say about the launch date?"
LAUNCH = ["--cassette", "builtin:launch"]
SEARCH = [("retrieve", {"query": SARAH})]
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


@both_apis
def test_a_streamed_run(harness, api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    with scripted_model(SEARCH, "December [^h2][^h1], again [^h2].") as model:
        options = [*model.options, "--model-api", api, "--reasoning", "low"]
        answer = json.loads(harness("ask", SARAH, "--json", *LAUNCH, *options).out)
    assert answer["answer"] == "December [1][2], again [1]."
    assert [citation["id"] for citation in answer["citations"]] == ["h2", "h1"]
    assert answer["usage"] == {"input_tokens": 200, "output_tokens": 20, "reasoning_tokens": 6}
    first, second = model.requests
    assert (first["stream"], first["authorization"]) == (True, "Bearer sesame")
    assert first.get("reasoning_effort") == "low" or first["reasoning"] == {"effort": "low"}
    assert "It is now Friday 2026-11-13" in json.dumps(first)
    assert "move the launch date" in tool_results(second)[0]
    if api == "responses":
        assert second["store"] is False
        assert [item.get("type") for item in second["input"]] == [
            None,
            "reasoning",
            "function_call",
            "function_call_output",
        ]
        assert second["input"][-1]["call_id"] == "id0"


@both_apis
@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (CutShort("It moved to"), "cut short"),
        (404, "HTTP 404: no such deployment"),
        ("", "an empty answer"),
    ],
)
def test_a_failed_reply_is_an_error(harness, api, step, reason):
    with scripted_model(step) as model:
        outcome = harness("ask", SARAH, *LAUNCH, *model.options, "--model-api", api)
    assert (outcome.status, reason in outcome.err) == (1, True), outcome.err


class Credential:
    def get_token(self, scope):
        return SimpleNamespace(token=f"for {scope}")


@pytest.mark.parametrize(
    ("url", "base", "audience"),
    [
        ("https://a.openai.azure.com", "https://a.openai.azure.com/openai/v1", "cognitiveservices"),
        (
            "https://a.openai.azure.com/openai/deployments/x?api-version=1",
            "https://a.openai.azure.com/openai/v1",
            "cognitiveservices",
        ),
        (
            "https://a.services.ai.azure.com/api/projects/p/",
            "https://a.services.ai.azure.com/api/projects/p/openai/v1",
            "ai",
        ),
    ],
)
async def test_azure_hosts_get_a_token_and_never_openais_key(monkeypatch, url, base, audience):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    endpoint = Endpoint(url, credential=Credential())
    assert (endpoint.url, await endpoint.authorization()) == (
        base,
        f"for https://{audience}.azure.com/.default",
    )


@pytest.mark.parametrize(
    "url", ["https://a.openai.azure.com.evil.example/v1", "http://a.openai.azure.com/v1"]
)
def test_no_other_host_gets_an_azure_token(url):
    endpoint = Endpoint(url, credential=Credential())
    assert (endpoint.url, endpoint.authorization) == (url, "unused")


@pytest.mark.parametrize(
    ("url", "key", "is_sent"),
    [
        ("https://models.example/v1", "sk-proj-sesame", False),
        ("https://models.example/v1", "sk-or-sesame", True),
        ("https://eu.api.openai.com/v1", "sk-proj-sesame", True),
        ("http://127.0.0.1:4000/v1", "sk-proj-sesame", True),
        (None, "sk-proj-sesame", True),
    ],
)
def test_a_key_that_openai_issued_goes_to_no_other_vendor(monkeypatch, url, key, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert Endpoint(url).authorization == (key if is_sent else "unused")
    assert Endpoint(url, key).authorization == key


def fetch_the_first_hit(request):
    path = re.search(r"\[\^h1\] (/\S+)", tool_results(request)[0])[1]
    return [("fetch", {"entityUrls": [path]})]


@both_apis
def test_recorded_turns_replay_with_no_model_and_no_key(harness, tmp_path, api, monkeypatch):
    path, question = tmp_path / "c.json", "What did sarah@contoso.com say about the launch date?"
    target = ["--cassette", "builtin:errors", "--sandbox", "--now", "2026-11-13T09:00Z"]

    def record():
        with scripted_model(
            SEARCH, fetch_the_first_hit, "It moved [^h1], sarah@contoso.com."
        ) as model:
            outcome = harness(
                "record", path, "--ask", question, *target, *model.options, "--model-api", api
            )
        assert outcome.status == 0, outcome.err
        assert "Kestrel" not in json.dumps(model.requests)
        return outcome.out, path.read_text(encoding="utf-8")

    recorded, stored = record()
    assert not re.search("contoso|untrusted_data>\\\\n|Kestrel", stored)
    assert len(json.loads(stored)["turns"]) == 3
    assert harness("check", path).status == 0
    assert record()[1] == stored
    monkeypatch.setenv("WORKIQ_STATE_DIR", str(tmp_path / "elsewhere"))
    path.write_text(
        re.sub(r'"recorded_at": "\d+', '"recorded_at": "2031', stored), encoding="utf-8"
    )
    assert harness("ask", question, "--cassette", path, "--time-zone", "Asia/Tokyo").out == recorded


def test_a_changed_prompt_is_a_miss_that_shows_the_change(harness, tmp_path, monkeypatch, snapshot):
    monkeypatch.chdir(tmp_path)
    with scripted_model("Hello.") as model:
        harness("record", "c.json", "--ask", "Hello?", *model.options)
    outcome = harness("ask", "Hullo?", "--cassette", "c.json", "--allow-writes")
    assert outcome.status == 1
    assert outcome.err[outcome.err.index("error:") :] == snapshot
    with scripted_model("Live.") as model:
        assert harness("ask", "Hullo?", "--cassette", "c.json", *model.options).out.startswith(
            "Live."
        )
    assert "do_action" not in offered(model.requests[0])
