"""What a chat remembers: its messages, its sources and the model's workspace."""

from msgspec.structs import replace

from workiq_contract.errors import Failure
from workiq_contract.results import UnexpectedShape
from workiq_harness.agent.calling import Outcome
from workiq_harness.agent.citing import Sources
from workiq_harness.agent.presenting import Presented, present, untrusted
from workiq_harness.agent.workspace import Workspace
from workiq_harness.models.interface import Message

LARGE_RESULT_CHARACTERS = 40_000
MEMORY_CHARACTERS = 240_000
_PREVIEW_CHARACTERS = 4_000


class Conversation:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.sources = Sources()
        self.workspace = Workspace()

    def add_outcome(self, outcome: Outcome) -> Message:
        """Sets the outcome's `failure` if its result cannot be shown safely."""
        self.sources.begin_result()
        text, passages = Presented("", [])
        try:
            if outcome.failure is None and outcome.result is not None:
                text, passages = present(outcome.call.name, outcome.result, self.sources)
        except UnexpectedShape as error:
            outcome.failure = Failure(str(error))
        if outcome.failure:
            text = outcome.failure.message
        if len(text) > LARGE_RESULT_CHARACTERS:
            text = self.workspace.put_aside(text, _PREVIEW_CHARACTERS)
        failed = outcome.failure is not None
        shown = f"Error: the call failed.\n{untrusted(text)}" if failed else untrusted(text)
        self.messages.append(
            Message("tool", shown, call_id=outcome.call.id, passages=passages, failed=failed)
        )
        return self.messages[-1]

    def make_room(self) -> None:
        """Moves the oldest results to files, so that a long chat still fits in a model."""
        excess = sum(len(message.text) for message in self.messages) - MEMORY_CHARACTERS
        for index, message in enumerate(self.messages):
            if excess > 0 and message.role == "tool" and len(message.text) > _PREVIEW_CHARACTERS:
                self.messages[index] = replace(
                    message, text=self.workspace.put_aside(message.text, 0)
                )
                excess -= len(message.text)
