"""Rewrites a conversation into forms that more servers take. The meaning stays the same."""

import re
from collections.abc import Callable, Container, Iterator, Sequence

from msgspec.structs import replace

from workiq_contract.json_text import embedded_json
from workiq_harness.models.abridging import abridged
from workiq_harness.models.interface import Message, ToolCall, plain_name

Messages = Sequence[Message]

_LEAST_ROOM = 200


def wire_name(name: str) -> str:
    """Some servers also refuse a name that starts with a digit."""
    return plain_name(name if re.match("[A-Za-z_]", name) else f"_{name}")


def call_id(position: int, index: int) -> str:
    """Nine letters and digits, which is all that the strictest servers take."""
    return f"c{position:04x}{index:04x}"


def with_valid_calls(messages: Messages, *, keep_ids: bool) -> list[Message]:
    """A server parses the calls in a history, and one that it cannot would fail every request.

    With `keep_ids`, a server gets back the ids that it gave.
    """
    valid: list[Message] = []
    ids: dict[str, str] = {}
    for position, message in enumerate(messages):
        calls = []
        for index, call in enumerate(message.calls):
            is_kept = keep_ids and message.attached is not None
            ids[call.id] = call.id if is_kept else call_id(position, index)
            arguments = call.arguments if isinstance(embedded_json(call.arguments), dict) else "{}"
            calls.append(ToolCall(ids[call.id], wire_name(call.name), arguments, call.attached))
        answered = ids.get(message.call_id, message.call_id)
        valid.append(replace(message, calls=calls, call_id=answered))
    return valid


def attached_names(messages: Messages) -> set[str]:
    holders: list[Message | ToolCall] = [*messages, *(c for m in messages for c in m.calls)]
    return {name for holder in holders for name in holder.attached or ()}


def without_attached(messages: Messages, names: Container[str]) -> list[Message]:
    def kept(attached: dict[str, object]) -> dict[str, object]:
        return {name: value for name, value in attached.items() if name not in names}

    return [
        replace(
            message,
            attached=message.attached and kept(message.attached),
            calls=[replace(call, attached=kept(call.attached)) for call in message.calls],
        )
        for message in messages
    ]


def one_call_a_turn(messages: Messages) -> list[Message]:
    def apart(turn: Message, results: Messages) -> Iterator[Message]:
        for index, call in enumerate(turn.calls):
            yield replace(turn, calls=[call], text="" if index else turn.text)
            yield from (result for result in results if result.call_id == call.id)

    return _with_each_exchange(messages, apart)


def with_replayed_turns_retold(messages: Messages) -> list[Message]:
    """A server that signs its calls refuses unsigned ones, so those become a user's report."""

    def retold(turn: Message, results: Messages) -> Iterator[Message]:
        if turn.attached is not None:
            yield from (turn, *results)
            return
        texts = {result.call_id: result.text for result in results}
        for call in turn.calls:
            told = f"You called {call.name} with {call.arguments}, which gave:"
            yield Message("user", f"{told}\n{texts.get(call.id, '')}")

    return with_user_messages_joined(_with_each_exchange(messages, retold))


def with_user_messages_joined(messages: Messages) -> list[Message]:
    """Many chat templates want the roles to alternate."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role == "user":
            message = Message("user", f"{joined.pop().text}\n\n{message.text}")
        joined.append(message)
    return joined


def size_of_results(messages: Messages) -> int:
    return sum(len(message.text) for message in messages if message.role == "tool")


def within(messages: Messages, room: int) -> list[Message]:
    """The results share `room` characters. Those of the last step come first, with most of it."""
    if size_of_results(messages) <= room:
        return list(messages)
    turns = [index for index, message in enumerate(messages) if message.role == "assistant"]
    older, newest = messages[: turns[-1] if turns else 0], messages[turns[-1] if turns else 0 :]
    newest = _sharing(newest, room - min(size_of_results(older), room // 3))
    return [*_sharing(older, room - size_of_results(newest)), *newest]


def _sharing(messages: Messages, room: int) -> list[Message]:
    """Equal shares, and what a short result leaves goes to the longer ones."""
    shared = list(messages)
    results = [index for index, message in enumerate(shared) if message.role == "tool"]
    results.sort(key=lambda index: len(shared[index].text))
    for done, index in enumerate(results):
        text = abridged(shared[index].text, max(room // (len(results) - done), _LEAST_ROOM))
        shared[index] = replace(shared[index], text=text)
        room -= len(text)
    return shared


def without_oldest_questions(messages: Messages, count: int) -> list[Message]:
    """With their calls and answers. The last question always stays."""
    starts = [index for index, message in enumerate(messages) if message.role == "user"]
    return list(messages[starts[min(count, len(starts) - 1)] if count and starts else 0 :])


def _with_each_exchange(
    messages: Messages, rewritten: Callable[[Message, Messages], Iterator[Message]]
) -> list[Message]:
    """An exchange is a turn with calls, and their results."""
    groups: list[list[Message]] = []
    for message in messages:
        if message.role == "tool" and groups:
            groups[-1].append(message)
        else:
            groups.append([message])
    return [
        message
        for first, *results in groups
        for message in (rewritten(first, results) if first.calls else (first, *results))
    ]
