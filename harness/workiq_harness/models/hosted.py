"""A language model on OpenAI, Azure OpenAI or any compatible server."""

import asyncio
import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import aclosing
from typing import Self

import openai
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import rewrite
from workiq_harness.connections.reasons import brief
from workiq_harness.errors import ModelFailed
from workiq_harness.models import history
from workiq_harness.models.call_pieces import arguments_text
from workiq_harness.models.endpoint import Credential, Endpoint, http
from workiq_harness.models.failures import Setback, refused
from workiq_harness.models.hosts import without_key
from workiq_harness.models.interface import Api, ModelReply, OnText, Prompt, ToolCall, ToolSpec
from workiq_harness.models.schemas import shape_of
from workiq_harness.models.speech import CLOSING_TAG, Speech, whole
from workiq_harness.models.stream import read_events
from workiq_harness.models.wording import DIALECTS, Wording

_FIRST_DELAY_SECONDS = 0.1
_DELAY_GROWTH = 10
_LONGEST_DELAY_SECONDS = 10


class OpenAIModel:
    """`options` are added to each request's body, for such things as `temperature`.

    `tell` hears when a server's refusal costs an option, or a part of the conversation.
    """

    def __init__(
        self,
        name: str,
        *,
        url: str | None = None,
        api: Api = "chat",
        api_key: str | None = None,
        reasoning: str | None = None,
        options: JsonObject | None = None,
        credential: Credential | None = None,
        retries: int = 2,
        tell: Callable[[str], object] = lambda text: None,
    ) -> None:
        self.name = name
        self.endpoint = Endpoint(url, api_key, credential=credential, retries=retries)
        self._retries = retries
        self._tell = tell
        self._told: set[str] = set()
        effort = DIALECTS[api].reasoning_options(reasoning) if reasoning else {}
        self._wording = Wording(api=api, options={"model": name, **effort, **(options or {})})
        self._taken: dict[tuple[Api, str, bool], Wording] = {}
        """What the server last took, by API, model and author. Copies share it."""
        self._opens_in_thought = False

    def asked_as(self, api: Api, options: JsonObject) -> Self:
        """The same endpoint, for a request that somebody else has worded."""
        other = copy.copy(self)
        other._wording = Wording(api=api, options={"model": self.name, **options}, is_ours=False)
        return other

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        """A wording that the server has taken is kept for the next request."""
        asked = self._wording
        kind = (asked.api, str(asked.options["model"]), asked.is_ours)
        wording = first = replace(self._taken.get(kind, asked), options=asked.options)
        # A tag that stands in a question or in somebody's mail may come back as a quotation.
        is_quotable = any(CLOSING_TAG in m.text for m in prompt.messages if m.role != "assistant")
        retried = 0
        while True:
            speech = Speech(
                on_text, may_open_in_thought=not is_quotable, waits=self._opens_in_thought
            )
            try:
                reply = await self._attempt(wording, prompt, speech)
                break
            except Setback as setback:
                if speech.text:  # it cannot be taken back
                    raise self._failure(setback) from None
                if setback.is_passing and retried < self._retries:
                    delay = _FIRST_DELAY_SECONDS * _DELAY_GROWTH**retried
                    await asyncio.sleep(min(delay, _LONGEST_DELAY_SECONDS))
                    retried += 1
                elif plainer := wording.after(setback, prompt):
                    wording = plainer
                else:
                    raise self._failure(setback) from None
        for loss in wording.losses_since(first):
            if loss not in self._told:
                self._told.add(loss)
                self._tell(loss)
        self._opens_in_thought |= speech.opened_in_thought
        self._taken[kind] = replace(wording, questions_forgotten=0)  # the next may be a new chat
        return reply

    async def _attempt(self, wording: Wording, prompt: Prompt, speech: Speech) -> ModelReply:
        offered = {history.wire_name(tool.name): tool for tool in prompt.tools}
        body = wording.body(prompt)
        try:
            response = await self.endpoint.client.post(
                wording.dialect.PATH, cast_to=http.Response, body=body, stream=True
            )
            async with aclosing(response), aclosing(read_events(response.aiter_bytes())) as events:
                reply: ModelReply = await wording.dialect.read(events, speech, offered)
        except openai.APIStatusError as error:
            raise refused(error.status_code, error.response.text) from None
        except openai.APIConnectionError as error:
            raise Setback(f"cannot be reached: {error.__cause__ or error}") from None
        except http.HTTPError as error:
            raise Setback(f"sent a reply that was cut short: {error!r}", is_passing=True) from None
        except (KeyError, TypeError, AttributeError, RecursionError) as error:
            # A reply is not validated, so an odd one fails only where it is used.
            raise Setback(f"sent a garbled reply: {error!r}") from None
        except openai.OpenAIError as error:
            raise Setback(f"failed: {error}") from None
        calls = reply.message.calls or speech.take_calls(offered)
        speech.end()
        usable = _usable(calls, offered, len(prompt.messages), wording.has_plain_schemas)
        message = replace(
            reply.message,
            text=speech.text,
            calls=list(usable),
            commentary=whole(reply.message.commentary) + speech.thoughts,
            attached=_mended(reply.message.attached or {}),
        )
        return replace(reply, message=message)

    def _failure(self, setback: Setback) -> ModelFailed:
        url, reason = self.endpoint.url, str(setback)
        if isinstance(key := self.endpoint.authorization, str):  # a refusal may quote it
            reason = without_key(reason, key)
        where = url.copy_with(userinfo=b"", query=None)
        hint = "\nThe URL has no path. Most servers want /v1." if url.path == "/" else ""
        is_lost = setback.status in (404, 405) or "endpoint" in setback.reason
        return ModelFailed(f"The model at {where} {brief(reason)}{hint if is_lost else ''}")


def _usable(
    calls: Sequence[ToolCall], offered: Mapping[str, ToolSpec], position: int, restore: bool
) -> Iterator[ToolCall]:
    """Each with an id of its own, and with its name and arguments as the tool knows them."""
    ids = {""}
    for index, call in enumerate(calls):
        call_id = history.call_id(position, index) if call.id in ids else whole(call.id)
        ids.add(call.id)
        name, arguments = whole(call.name), whole(call.arguments)
        # A model may add to a name, as in `functions.fetch` or `fetch<|channel|>`.
        named = offered.keys() & ({name} if name in offered else re.findall(r"[\w-]+", name))
        if len(named) == 1:
            tool = offered[named.pop()]
            name, written = tool.name, embedded_json(arguments)
            if restore and (meant := shape_of(tool.parameters).restored(written)) != written:
                arguments = arguments_text(meant)
        yield ToolCall(call_id, name, arguments, _mended(call.attached))


def _mended(attached: JsonObject) -> JsonObject:
    return dict(rewrite(attached, lambda _, value: whole(value) if type(value) is str else value))
