"""What a server attaches goes back to it while recording, and never into the cassette."""

import json
import sys

import pytest

from support.hosts import harness as harness_process
from support.quirky_model import calls_in, delta, error, events, piece, turns
from workiq_harness.models.interface import Message, ModelReply, Prompt
from workiq_harness.models.turns import ReplayedModel, Tape, TurnRecorder
from workiq_mock.cassette.format import Cassette

ME = '{"entityUrls": ["/me"]}'
SIGNED = {"extra_content": {"signature": "PLANTED"}}

PROGRAM = """
import openai
client, messages = openai.OpenAI(), [{"role": "user", "content": "Who?"}]
turn = client.chat.completions.create(model="m", messages=messages).choices[0].message
messages += [turn, {"role": "tool", "tool_call_id": turn.tool_calls[0].id, "content": "Ada"}]
print(turn, client.chat.completions.create(model="m", messages=messages).choices[0].message)
"""


def signing(request):
    """Refuses a history in which its turn is not as it wrote it."""
    for turn, call in zip(turns(request), calls_in(request), strict=True):
        given = (turn.get("reasoning_content"), call["id"], call.get("extra_content"))
        if given != ("PLANTED", "Abcdefghi", SIGNED["extra_content"]):
            return error("Function call is missing a thought_signature.")
    if len(request["messages"]) > 2 or "You called" in json.dumps(request):
        return events(delta(content="Ada."))
    call = piece("fetch", ME, index=0, id="Abcdefghi", **SIGNED)
    return events(delta(reasoning_content="PLANTED"), call)


@pytest.mark.slow
def test_the_agents_turns_replay_and_a_recording_goes_on_from_them(harness, server, tmp_path):
    server.answer, path = signing, tmp_path / "c.json"
    record = ["record", path, "--ask", "Who?", "--cassette", "builtin:errors", "--sandbox"]
    assert harness(*record, *server.options).status == 0
    assert len(server.requests) == 2
    stored = path.read_text(encoding="utf-8")
    assert "PLANTED" not in stored
    assert harness("ask", "Who?", "--cassette", path).out.startswith("Ada.")

    cassette = json.loads(stored)
    path.write_text(json.dumps(cassette | {"turns": cassette["turns"][:1]}), encoding="utf-8")
    resumed = harness(*record, "--mode", "missing", *server.options)
    assert (resumed.status, resumed.out[:4]) == (0, "Ada."), resumed.err
    assert "You called fetch" in server.requests[-1]["messages"][-1]["content"]


@pytest.mark.slow
def test_a_program_sees_the_same_turns_while_recording_as_on_replay(server, tmp_path):
    refusal, path = error("Unknown argument: stream_options"), tmp_path / "c.json"
    server.answer = lambda request: refusal if "stream_options" in request else signing(request)
    program = ["--", sys.executable, "-c", PROGRAM]
    recorded = harness_process("record", path, "--model-url", server.url, *program)
    assert recorded.returncode == 0, recorded.stderr
    assert turns(server.requests[-1])[0]["reasoning_content"] == "PLANTED"
    assert ["stream_options" in request for request in server.requests] == [True, False, False]
    assert "PLANTED" not in path.read_text(encoding="utf-8")
    assert harness_process("exec", path, *program).stdout == recorded.stdout


async def test_commentary_is_scrubbed_stored_and_replayed():
    kept = []

    def own_words(value):
        return json.loads(json.dumps(value).replace("PLANTED", "Ada"))

    recorder, prompt = TurnRecorder("salt", own_words, kept.append), Prompt("", [], [])
    recorder.record(prompt, ModelReply(Message("assistant", "Yes.", commentary="Asking PLANTED.")))
    tape = Tape("c.json", Cassette(format=2, salt="salt", turns=kept, calls=[]))
    replayed = await ReplayedModel([tape], "").respond(prompt, lambda text: None)
    assert (replayed.message.commentary, replayed.message.text) == ("Asking Ada.", "Yes.")
