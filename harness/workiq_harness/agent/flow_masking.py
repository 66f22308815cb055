"""Takes out of a replayed run's events what its scrubbed cassette does not show either.

The results are safe as they are. The question, and what repeats it, were typed with real values.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from workiq_contract.json_walk import JsonPath, rewrite, walk
from workiq_harness.agent.events import Asked, CallFinished, Event
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.replay.stored_forms import Store, masker_for


def masked_events(
    events: Sequence[Event], stores: Sequence[Store], stored_texts: Mapping[str, str]
) -> list[Event]:
    """`stored_texts` are the stored forms of the questions that recorded turns have answered."""
    masker, shown = masker_for(stores), dict(stored_texts)
    for event in events:
        if isinstance(event, CallFinished):
            call = IncomingCall(event.tool, event.arguments)
            stored = next(filter(None, (store.stored_form(call) for store in stores)), None)
            forms = dict(walk(stored or masker.arguments(event.arguments)))
            for path, sent in walk(event.arguments):
                if isinstance(sent, str) and isinstance(form := forms.get(path), str):
                    shown.setdefault(sent, form)
    for event in events:
        if isinstance(event, Asked) and event.question not in shown:
            shown[event.question] = masker.arguments({"question": event.question})["question"]
    changed = sorted((sent for sent in shown if shown[sent] != sent), key=len, reverse=True)

    def as_shown(_: JsonPath, value: Any) -> Any:
        for sent in changed if isinstance(value, str) else ():
            value = value.replace(sent, shown[sent])
        return value

    plain = masker.reply(rewrite(msgspec.to_builtins(events), as_shown))
    return msgspec.convert(plain, list[Event])
