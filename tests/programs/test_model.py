"""The stand-in model at the hosts of real ones. The "real" model is a server of the test's."""

import json
import shutil
import socket
import ssl
import sys
import threading
from contextlib import suppress
from pathlib import Path

import openai
import pytest
import trustme
from starlette.requests import Request
from starlette.responses import JSONResponse

from support.hosts import QUESTION, harness, through_proxy
from workiq_contract.results.retrieve import PAYLOAD_KEY
from workiq_contract.service import LOGIN_ORIGIN
from workiq_harness.models.endpoint import http
from workiq_harness.models.server.conversations import Conversations
from workiq_harness.models.server.stand_in import ModelStandIn
from workiq_harness.programs.destinations import Destinations
from workiq_harness.programs.listener import Listener, cut
from workiq_harness.programs.model import ProgramModel, offline_model
from workiq_mock.transports.http_server import HttpServer

AGENT = [sys.executable, Path(__file__).with_name("unmodified") / "model_agent.py"]
AZURE = "fernhill-test.openai.azure.com"
FOUNDRY = "https://fernhill-test.services.ai.azure.com"
KEY = "PLANTED-0123456789abcdef"
ASKED = [{"role": "user", "content": "When?"}]
CITED = "In May. [1](https://example.com/plan#a1b2c3)"
TEXT = {"type": "string"}


def tool(name, description="", required=None, **properties):
    schema = {"type": "object", "properties": properties, "required": required or []}
    return {"name": name, "description": description, "parameters": schema}


ASK = tool("ask", question=TEXT, required=["question"])


@pytest.fixture
def mock(host, serve):
    mock = serve()
    host.serve_model(ProgramModel(offline_model).app)
    return mock


@pytest.fixture
def client_for(host, mock):
    environment = host.environment({})
    trust = ssl.create_default_context(cafile=environment["NODE_EXTRA_CA_CERTS"])
    with http.Client(proxy=environment["HTTPS_PROXY"], verify=trust, trust_env=False) as proxied:

        def client(url="https://api.openai.com/v1"):
            given = {"api_key": KEY, "http_client": proxied, "max_retries": 0}
            if url == AZURE:
                return openai.AzureOpenAI(azure_endpoint=f"https://{url}", api_version="1", **given)
            return openai.OpenAI(base_url=url, **given)

        yield client


def say(client, messages, *tools):
    offered = [{"type": "function", "function": each} for each in tools]
    reply = client.chat.completions.create(model="m", messages=messages, tools=offered)
    return reply.choices[0].message


@pytest.mark.parametrize(
    "url",
    [
        "https://api.openai.com/v1",
        AZURE,
        f"https://{AZURE}/openai/v1",
        f"{FOUNDRY}/models",
        f"{FOUNDRY}/api/projects/kestrel/openai/v1",
    ],
)
def test_both_apis_answer_in_every_path_form_streamed_or_not(client_for, mock, url):
    client = client_for(url)
    assert say(client, ASKED, ASK).tool_calls[0].function.arguments == '{"question": "When?"}'
    result = [*ASKED, {"role": "tool", "tool_call_id": "1", "content": CITED}]
    chunks = client.chat.completions.create(model="m", messages=result, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == CITED

    first = client.responses.create(model="m", input="When?", tools=[{"type": "function", **ASK}])
    output = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": CITED}
    with client.responses.stream(model="m", input=[output], previous_response_id=first.id) as last:
        assert last.get_final_response().output_text == CITED
    assert not mock.log.problems


RETRIEVE = tool("workiq-retrieve", query=TEXT, required=["query"])
PATHS = tool("workiq-search_paths", query=TEXT, required=["query"])
WEB = tool("web_search", query=TEXT)
NULLABLE = {"anyOf": [TEXT, {"type": "null"}]}


@pytest.mark.parametrize(
    ("chosen", "arguments", "others"),
    [
        (tool("mcp__workiq__ask", id=TEXT, question=TEXT), {"question": "When?"}, [RETRIEVE, ASK]),
        (RETRIEVE, {"query": "When?"}, [PATHS, WEB, tool("ask_user", question=TEXT)]),
        (tool("retrieve", query={"type": "array"}), {"query": ["When?"]}, []),
        (tool("askWorkIQ", topic=TEXT), {"topic": "When?"}, [WEB]),
        (tool("context", "Reads Work IQ.", about=TEXT), {"about": "When?"}, [WEB]),
        (tool("colleague", question=TEXT), {"question": "When?"}, [tool("weather", city=TEXT)]),
        (
            tool("ask", required=["id", "question"], id=NULLABLE, question=TEXT),
            {"question": "When?", "id": None},
            [tool("workiq_send_mail", text=TEXT)],
        ),
    ],
)
def test_the_offline_model_finds_the_programs_work_iq_tool(client_for, chosen, arguments, others):
    (call,) = say(client_for(), ASKED, *others, chosen).tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == (chosen["name"], arguments)


def test_it_calls_no_tool_that_acts(client_for, mock):
    with pytest.raises(openai.BadRequestError, match="offered: run_query, workiq-search_paths"):
        say(client_for(), ASKED, tool("run_query", query=TEXT), PATHS)
    assert mock.log.problem_count == 1


def test_it_quotes_a_result_in_any_wrapping(client_for):
    def quoted(result):
        text = result if isinstance(result, str) else json.dumps(result)
        messages = [*ASKED, {"role": "tool", "tool_call_id": "1", "content": text}]
        return say(client_for(), messages).content

    block = {"type": "text", "text": json.dumps({"response": CITED, "conversationId": "1"})}
    assert quoted(block) == quoted([block]) == quoted({"content": [block]}) == CITED
    hit = {"markdown": "In May.", "webUrl": "https://example.com/1", "contentProtection": "allowed"}
    withheld = {"markdown": "PLANTED", "contentProtection": "blocked"}
    found = {"structuredContent": {PAYLOAD_KEY: {"results": [withheld, hit]}}}
    assert quoted(found) == '- "In May." [^h2]\n\n[^h2]: https://example.com/1'
    assert say(client_for(), [{"role": "user", "content": f"Sum up:\n{CITED}"}]).content == CITED


def test_a_miss_says_what_to_do(client_for, serve):
    mock = serve()
    with pytest.raises(openai.BadRequestError, match=f"(?s)offline.*-model {AZURE}.*--allow"):
        say(client_for(AZURE), ASKED)
    with pytest.raises(openai.NotFoundError, match=r"POST https://api.openai.com/v1/embeddings"):
        client_for().embeddings.create(model="m", input="When?")
    with pytest.raises(openai.BadRequestError, match="resp_9 is not among"):
        client_for().responses.create(model="m", input="When?", previous_response_id="resp_9")
    assert mock.log.problem_count == 3


def test_a_key_that_a_prompt_quotes_is_taken_out(client_for):
    result = {"role": "tool", "tool_call_id": "1", "content": f"It is {KEY}."}
    assert say(client_for(), [*ASKED, result]).content == "It is <key>."


def test_only_so_many_responses_are_kept():
    conversations = Conversations()
    for number in range(300):
        conversations.keep({"id": f"resp_{number}", "output": [{"id": f"msg_{number}"}]}, ASKED)
        conversations.whole_input({"previous_response_id": "resp_0"})
    reference = {"type": "item_reference", "id": "msg_299"}
    whole = conversations.whole_input({"previous_response_id": "resp_0", "input": [reference]})
    assert whole == [*ASKED, {"id": "msg_0"}, {"id": "msg_299"}]
    with pytest.raises(ValueError, match="resp_1 is not among"):
        conversations.whole_input({"previous_response_id": "resp_1"})


def test_an_allowed_host_is_real_and_gets_no_placeholder(mock):
    destinations, model = Destinations([AZURE]), ProgramModel(offline_model)
    assert not destinations.is_served(AZURE, 443)
    assert destinations.is_served("api.openai.com", 443)
    assert not model.missing_keys(mock, {}, [AZURE])
    assert not ProgramModel().missing_keys(mock, {}, ["models.example"])
    assert list(model.missing_keys(mock, {"OPENAI_API_KEY": KEY}, ["telemetry.example"])) == [
        "AZURE_OPENAI_API_KEY"
    ]


def test_a_tests_script_answers_at_the_model_hosts_too(workiq):
    model = workiq.model("In May.")
    with through_proxy(workiq.env) as client:
        reply = client.post("https://api.openai.com/v1/chat/completions", json={"messages": ASKED})
    assert reply.json()["choices"][0]["message"]["content"] == "In May."
    assert model.prompts[0].messages[0].text == "When?"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_node_program_that_may_sign_in_to_azure_gets_a_blank_key(tmp_path):
    (package := tmp_path / "node_modules/@azure/identity").mkdir(parents=True)
    (package / "index.js").touch()
    run = harness("exec", "--", "node", "-p", "process.env.AZURE_OPENAI_API_KEY", cwd=tmp_path)
    assert run.stdout == "\N{NO-BREAK SPACE}\n", run.stderr


class RealModel:
    """Behind a proxy of its own, which joins every tunnel to it."""

    def __init__(self, folder):
        self.seen = []
        self.refuses = False
        self._stand_in = ModelStandIn("", offline_model, print)
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(AZURE, "api.openai.com").configure_cert(tls)
        authority.cert_pem.write_to_path(folder / "root.pem")
        self.secure, self.plain = HttpServer(self._app, tls=tls), HttpServer(self._app)
        self.proxy = Listener(self._tunnel)
        self.environment = dict.fromkeys(("NO_PROXY", "no_proxy"), "") | {
            **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://127.0.0.1:{self.proxy.port}"),
            "SSL_CERT_FILE": str(folder / "root.pem"),
            "OPENAI_API_KEY": f"{KEY}-openai",
            "AZURE_OPENAI_API_KEY": f"{KEY}-azure",
        }

    async def _app(self, scope, receive, send):
        request = Request(scope, receive)
        key = request.headers["authorization"].removeprefix("Bearer ")
        self.seen.append((str(request.url), key))
        refusal = JSONResponse({"error": {"message": f"Wrong key: {key}"}}, 401)
        response = refusal if self.refuses else await self._stand_in.answer(request)
        await response(scope, receive, send)

    def _tunnel(self, client):
        def relay(source, sink):
            with suppress(OSError):
                while data := source.recv(2**16):
                    sink.sendall(data)
            cut(sink)

        client.recv(2**16)
        with socket.create_connection(("127.0.0.1", self.secure.port)) as server:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=relay, args=(server, client), daemon=True).start()
            relay(client, server)


@pytest.fixture
def real(tmp_path):
    model = RealModel(tmp_path)
    with model.secure, model.plain:
        yield model
    model.proxy.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("client", "api", "name", "path"),
    [
        ("azure", "chat", AZURE, "/openai/v1/chat/completions"),
        ("openai", "responses", "api.openai.com", "/v1/responses"),
    ],
)
def test_a_programs_turns_are_stored_and_replayed_with_no_key(
    real, tmp_path, client, api, name, path
):
    cassette = tmp_path / "turns.json"
    program = ["--", *AGENT, client, api, QUESTION["question"]]
    flags = ["--record-model", name]
    recorded = harness("record", cassette, *flags, *program, environment=real.environment)
    assert recorded.returncode == 0, recorded.stderr
    assert real.seen == [(f"https://{name}{path}", f"{KEY}-{client}")] * 2
    assert KEY not in cassette.read_text("utf-8") + recorded.stderr
    replayed = harness("exec", cassette, *program)
    assert (replayed.returncode, replayed.stdout) == (0, recorded.stdout), replayed.stderr
    assert "[1](https://" in replayed.stdout


THREE_HOSTS = f"""
import httpx
body = dict(model="m", messages={ASKED})
form = dict(grant_type="client_credentials", client_id="app", client_secret="any")
form["scope"] = "https://cognitiveservices.azure.com/.default"
token = httpx.post("{LOGIN_ORIGIN}/larkspur.example/oauth2/v2.0/token", data=form).json()
for base, key in [
    ("https://api.openai.com/v1", "{KEY}"),
    ("{FOUNDRY}/models", "{KEY}"),
    ("https://{AZURE}/openai/deployments/m", token["access_token"]),
]:
    headers = dict(authorization="Bearer " + key)
    httpx.post(base + "/chat/completions", json=body, headers=headers, timeout=60)
"""


@pytest.mark.slow
def test_a_key_goes_to_no_other_host_and_into_no_message(real, tmp_path):
    real.refuses = True
    flags = ["--record-model", "api.openai.com", "--record-model", AZURE]
    flags += ["--model-url", f"{real.plain.origin}/v1"]
    program = ["--", sys.executable, "-c", THREE_HOSTS]
    run = harness("record", tmp_path / "t.json", *flags, *program, environment=real.environment)
    assert real.seen == [
        ("https://api.openai.com/v1/chat/completions", KEY),
        (f"{real.plain.origin}/v1/chat/completions", "unused"),
        (f"https://{AZURE}/openai/v1/chat/completions", f"{KEY}-azure"),  # not the mock's token
    ]
    assert (run.returncode, KEY in run.stderr) == (1, False)
    assert "Wrong key: <key>" in run.stderr
