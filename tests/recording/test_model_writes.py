"""A write's words are not stored, also where a model's turn asks for the write."""

import json

import pytest

from support.cassettes import text
from support.recording import Client, everything_on_disk, replay, tenant
from workiq_harness.connections.in_process import MockTarget
from workiq_harness.models.interface import Message, ModelReply, Prompt, ToolCall
from workiq_harness.models.turns import ReplayedModel, Tape
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder
from workiq_harness.recording.upstream import Upstream
from workiq_mock.cassette.files import load_cassette

MAIL = {
    "message": {
        "subject": "Falcon closes",
        "body": {"contentType": "html", "content": "<p>Falcon loses forty people.</p>"},
        "toRecipients": [{"emailAddress": {"address": "ola@contoso.com"}}],
    }
}


class Writer:
    name = "writer"

    def __init__(self, tool, body):
        arguments = json.dumps({"actionUrl": "/me/sendMail", "jsonBody": body})
        self._call = ToolCall("1", tool, arguments)

    async def respond(self, prompt, on_text):
        if len(prompt.messages) > 1:
            return ModelReply(Message("assistant", "Sent."))
        return ModelReply(Message("assistant", "", [self._call]))


async def converse(model, call):
    messages = [Message("user", "Tell the team.")]
    turn = (await model.respond(Prompt("", messages, []), lambda piece: None)).message
    result = call("do_action", **json.loads(turn.calls[0].arguments))
    messages += [turn, Message("tool", json.dumps(result), call_id=turn.calls[0].id)]
    return (await model.respond(Prompt("", messages, []), lambda piece: None)).message.text


@pytest.mark.parametrize(
    ("tool", "body"), [("do_action", MAIL), ("mcp__workiq__do_action", json.dumps(MAIL))]
)
async def test_the_tenant_gets_the_words_and_no_file_does(tmp_path, harness, tool, body):
    path, real = tmp_path / "c.json", tenant(text("Fine."))
    with (
        Upstream(MockTarget(real)) as upstream,
        Recorder(path, upstream, RecordOptions(allow_writes=True), print) as recorder,
    ):
        await converse(recorder.model(Writer(tool, body)), Client(recorder.mock))
        journalled = everything_on_disk(tmp_path)
        assert recorder.finish()
    assert real.log.calls[0].call.arguments["jsonBody"] == body
    assert "Falcon" not in journalled + everything_on_disk(tmp_path)
    recorded = ReplayedModel([Tape(path.name, load_cassette(path))], "")
    assert await converse(recorded, replay(path)) == "Sent."
    assert harness("check", path).status == 0
