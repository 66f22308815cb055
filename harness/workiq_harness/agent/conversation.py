"""What a chat remembers: its messages, its sources and the model's workspace."""

from msgspec.structs import replace

from workiq_contract.errors import Failure
from workiq_contract.results import UnexpectedShape, text_of
from workiq_harness.agent.calling import Outcome
from workiq_harness.agent.citing import Sources
from workiq_harness.agent.presenting import Presented, places_in, present
from workiq_harness.agent.workspace import Workspace
from workiq_harness.models.abridging import abridged
from workiq_harness.models.fence import untrusted, with_aid, without_aid, without_unlinked_markers
from workiq_harness.models.interface import Message

LARGE_RESULT_CHARACTERS = 40_000
MEMORY_CHARACTERS = 240_000
_PREVIEW_CHARACTERS = 4_000
_OUTLINE_CHARACTERS = 20_000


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
        aid = self.workspace.aid_for(text_of(outcome.result or {}))
        if len(kept := without_unlinked_markers(text)) > LARGE_RESULT_CHARACTERS:
            aid = f"The whole result, shortened:\n{abridged(text, _OUTLINE_CHARACTERS)}"
            text = self.workspace.put_aside(kept, _PREVIEW_CHARACTERS, places_in(text, passages))
        failed = outcome.failure is not None
        shown = f"Error: the call failed.\n{untrusted(text)}" if failed else untrusted(text)
        shown = with_aid(shown, aid)
        self.messages.append(
            Message("tool", shown, call_id=outcome.call.id, passages=passages, failed=failed)
        )
        return self.messages[-1]

    def make_room(self) -> None:
        """So that a long chat still fits in a model."""
        self._move_oldest_results_to_files()
        self._drop_oldest_aids()

    def _move_oldest_results_to_files(self) -> None:
        """Aids do not count here, or a change to them would change what recorded turns match on."""
        texts = [without_aid(message.text) for message in self.messages]
        excess = sum(map(len, texts)) - MEMORY_CHARACTERS
        for index, (message, text) in enumerate(zip(self.messages, texts, strict=True)):
            if excess > 0 and message.role == "tool" and len(text) > _PREVIEW_CHARACTERS:
                places = places_in(message.text, message.passages)
                notice = self.workspace.put_aside(text, 0, places)
                self.messages[index] = replace(message, text=notice)
                excess -= len(text)

    def _drop_oldest_aids(self) -> None:
        excess = sum(len(message.text) for message in self.messages) - MEMORY_CHARACTERS
        for index, message in enumerate(self.messages):
            aid_length = len(message.text) - len(without_aid(message.text))
            if excess > 0 and message.role == "tool" and aid_length > _PREVIEW_CHARACTERS:
                self.messages[index] = replace(message, text=without_aid(message.text))
                excess -= aid_length
