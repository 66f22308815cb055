"""The scrubber's front: arguments on their way out, and results on their way back."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from workiq_contract import JsonObject
from workiq_contract.graph_paths import split_path
from workiq_contract.json_walk import as_list
from workiq_contract.reach import only_reads
from workiq_contract.tools import (
    CLI_TOOLS,
    PATH_ARGUMENTS,
    WRITE_TOOLS,
    Effect,
    current_name,
    effect_of,
)
from workiq_contract.vocabulary import PROGRESS, is_fixed_text
from workiq_harness.scrubbing import output_schema
from workiq_harness.scrubbing.holdings import held_in
from workiq_harness.scrubbing.labels import Restrictions
from workiq_harness.scrubbing.links import Links
from workiq_harness.scrubbing.own_words import OwnWords
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.refusing import Refusals
from workiq_harness.scrubbing.restoring import Restoring
from workiq_harness.scrubbing.results import ResultScrubber
from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.stand_ins import StandIns
from workiq_harness.scrubbing.stored_stand_ins import StoredStandIns
from workiq_harness.scrubbing.vault import Tables
from workiq_harness.scrubbing.write_bodies import WriteBody
from workiq_mock.cassette.format import Cassette, Notification, RpcError
from workiq_mock.replay.keys import encode_sorted


class Exchange:
    """One call, seen from both sides. This base changes nothing, which suits invented data."""

    def __init__(self, arguments: JsonObject) -> None:
        self.real_arguments = arguments

    def result(self, result: JsonObject) -> JsonObject:
        return result

    def error(self, error: RpcError) -> RpcError:
        return error

    def notification(self, notification: Notification) -> Notification:
        return notification


class Scrubber:
    """Scrubs the calls of the cassette that `scope` names. Safe to share between threads."""

    def __init__(
        self,
        vault: Tables,
        scope: str,
        tools: Sequence[JsonObject] = (),
        *,
        work_iq: bool = True,
        keep_text: bool = False,
        kept_labels: Iterable[str] = (),
    ) -> None:
        vault.refresh()
        self.tally: Counter[str] = Counter()
        """How many values of each kind have been replaced."""
        self.keep_text = keep_text
        self.work_iq = work_iq
        self.lock = threading.RLock()
        self.stand_ins = StandIns(vault, scope)
        self.people = People(self.stand_ins)
        self.restrictions = Restrictions(kept_labels)
        self.output_schemas = {tool["name"]: tool.get("outputSchema") for tool in tools}
        self._tools = tools
        self._kept_labels = kept_labels
        self._occurrences: Counter[bytes] = Counter()
        self._own_words = OwnWords(self.stand_ins, self.people, keep_text=keep_text)
        self._stored = vault.shared(scope, partial(StoredStandIns, vault.table("real")))
        self._refusals = Refusals(self._stored, self.stand_ins, self.people)
        self._unread_cassettes: list[Cassette] = []
        self._stored_bodies: dict[bytes, JsonObject] = {}

    def exchange(self, tool: str, arguments: JsonObject) -> Exchange:
        """Raises Refused for a call that would show the tenant something that we invented."""
        with self.lock:
            self.stand_ins.vault.refresh()
            while self._unread_cassettes:
                self._read_stand_ins(self._unread_cassettes.pop())
            is_write = bool(self._body_of(tool, arguments))
            restoring = Restoring(tool, self.stand_ins, self._refusals, is_write=is_write)
            real = restoring.arguments(arguments)
            call = encode_sorted((tool, arguments))
            self._occurrences[call] += 1
            place = f"{call.decode()} {self._occurrences[call]}"
            return _ScrubbedExchange(
                self, tool, partial(self.stored_form, tool, arguments), real, place
            )

    def stored_form(self, tool: str, arguments: JsonObject) -> JsonObject:
        """A call's arguments as a cassette may hold them, given all that has been seen so far."""
        with self.lock:
            body = self._body_of(tool, arguments)
            rest = {name: value for name, value in arguments.items() if name not in body}
            stored: JsonObject = self.own_words(rest)
            if not body:
                return stored
            call = encode_sorted((tool, arguments))
            if call not in self._stored_bodies:
                self._stored_bodies[call] = self._stored_body(tool, arguments, body, call.decode())
            stored |= self._stored_bodies[call]
            return (
                {name: stored[name] for name in arguments}
                if stored.keys() == arguments.keys()
                else stored
            )

    def stored_model_call(self, name: str, arguments: JsonObject) -> JsonObject:
        """A model may know a server's tool under a longer name, such as `mcp__workiq__fetch`."""
        tools = [tool["name"] for tool in self._tools]
        fitting = [tool for tool in tools if re.search(rf"(?:^|[\W_]){re.escape(tool)}$", name)]
        return self.stored_form(max(fitting, key=len), arguments) if fitting else arguments

    def own_words(self, value: Any) -> Any:
        """What a program or its model wrote: kept, but for whatever in it names somebody."""
        with self.lock:
            return self._own_words.scrub(value)

    def instructions(self, text: str | None) -> str | None:
        """A server's instructions, which can name its user and the tenant."""
        if text is None or is_fixed_text(text):
            return text
        with self.lock:
            if self.keep_text:
                return str(self.own_words(text))
            walker = self.walker("", set(), "instructions", {}, Counter())
            return str(walker.walk("answer", text, known=False, keep_text=False))

    def note_cassette(self, cassette: Cassette) -> None:
        """Learns of stand-ins and filler that a program may have from an earlier recording."""
        if cassette.privacy in ("scrubbed", "kept-text") and (cassette.calls or cassette.turns):
            self._unread_cassettes.append(cassette)  # a run that only replays never needs them

    def result_alone(self, tool: str, arguments: JsonObject, result: JsonObject) -> JsonObject:
        """For a call whose arguments are no safer than its result, and so vouch for nothing."""
        with self.lock:
            restricted = self.restrictions.restricts_path(_parts_of(arguments))
            walker = self.walker(tool, set(), encode_sorted((tool, arguments)).decode(), {})
            return walker.result(result, self.keep_text and not restricted)

    @property
    def keeps_derived_text(self) -> bool:
        """Once a restricted item has been read, whatever a model writes may quote it."""
        return self.keep_text and not self.restrictions.any_seen

    def derived(self, field: str, value: Any, names: Set[str]) -> Any:
        """For what a model wrote after reading real results. `names` may stay as keys."""
        with self.lock:
            return self.walker("", names, field, {}).walk(
                field, value, known=True, keep_text=self.keeps_derived_text
            )

    def walker(
        self,
        tool: str,
        own_names: Set[str],
        place: str,
        echoes: Mapping[str, str],
        tally: Counter[str] | None = None,
    ) -> ResultScrubber:
        links = Links(self.stand_ins, self.people, place, echoes)
        return ResultScrubber(
            tool if self.work_iq else "",
            own_names,
            self.stand_ins,
            self.people,
            links,
            self.restrictions,
            self.tally if tally is None else tally,
        )

    def save(self) -> None:
        """Makes the new stand-ins last beyond this run."""
        with self.lock:
            self.stand_ins.vault.save()

    def _body_of(self, tool: str, arguments: JsonObject) -> JsonObject:
        """The arguments that say what a write writes. Empty for a read."""
        effect = effect_of(tool, self._tools, work_iq=self.work_iq)
        if effect is not Effect.WRITES or tool in CLI_TOOLS or only_reads(tool, arguments):
            return {}
        if current_name(tool) in WRITE_TOOLS and (self.work_iq or "jsonBody" in arguments):
            return {name: value for name, value in arguments.items() if name == "jsonBody"}
        return arguments

    def _stored_body(
        self, tool: str, arguments: JsonObject, body: JsonObject, place: str
    ) -> JsonObject:
        schemas = [each.get("inputSchema") for each in self._tools if each["name"] == tool]
        own_names = set(output_schema.names_in(schemas))
        walker = self.walker("", own_names, place, {}, Counter())
        real_ids = (
            span.counterpart
            for part in _parts_of(arguments)
            for span in held_in(part, self.stand_ins)
        )
        is_restricted = self.restrictions.restricts_path([*_parts_of(arguments), *real_ids])
        keep_text = self.keep_text and not is_restricted
        return WriteBody(walker, self.stand_ins, keep_text=keep_text).scrub(body)

    def _read_stand_ins(self, cassette: Cassette) -> None:
        """Scrubs a cassette again, only to see what would be replaced."""
        calls = list(self._stored.unread_calls(cassette))
        keep_text = cassette.privacy == "kept-text"
        again = Scrubber(
            Tables(b""),
            "",
            cassette.tools or (),
            work_iq=cassette.profile is not None,
            keep_text=keep_text,
            kept_labels=self._kept_labels,
        )
        for call in calls:
            arguments = call.arguments
            exchange = _ScrubbedExchange(again, call.tool, arguments.copy, arguments, "")
            with suppress(ValueError):  # damage is reported when the call is played
                result = call.read_result()
                exchange.result(result)
                if keep_text:
                    self._stored.old_filler.note_passages(str(result))
            if call.error:
                exchange.error(call.error)
        self._stored.note_results(again.stand_ins, again.people)
        own = Scrubber(Tables(b""), "", keep_text=True)
        own.own_words([call.arguments for call in calls])
        own.own_words([turn.reply for turn in cassette.turns or ()])
        self._stored.note_own_words(own.stand_ins)


class _ScrubbedExchange(Exchange):
    def __init__(
        self,
        scrubber: Scrubber,
        tool: str,
        stored_form: Callable[[], JsonObject],
        real: JsonObject,
        place: str,
    ) -> None:
        self.real_arguments = real
        self._scrubber = scrubber
        self._tool = tool
        self._stored_form = stored_form
        self._place = place
        self._schema = scrubber.output_schemas.get(tool)
        self._real_parts = list(_parts_of(real))
        is_restricted = scrubber.restrictions.restricts_path(self._real_parts)
        self._keep_text = scrubber.keep_text and not is_restricted
        self._follow(stored_form())

    def result(self, result: JsonObject) -> JsonObject:
        scrubber = self._scrubber
        with scrubber.lock:
            tally = dict(scrubber.tally)
            scrubbed = self._results.result(result, self._keep_text)
            has_new_names = len(scrubber.people.seen) > self._names_seen
            if has_new_names and (stored := self._stored_form()) != self._stored:
                # A next link repeats the request, and so a name that only this result has shown.
                self._follow(stored)
                scrubber.tally.clear()
                scrubber.tally.update(tally)
                scrubbed = self._results.result(result, self._keep_text)
            if scrubber.stand_ins.memory.has_short_values_to_place:
                scrubber.stand_ins.memory.place_short_values(result, scrubbed)
        if self._schema and isinstance(structured := scrubbed.get("structuredContent"), dict):
            output_schema.repair(structured, self._schema)
        return scrubbed

    def error(self, error: RpcError) -> RpcError:
        with self._scrubber.lock:
            message = self._walk("message", error.message, known=True)
            data = self._walk("data", error.data, known=False)
        return RpcError(error.code, message, data)

    def notification(self, notification: Notification) -> Notification:
        with self._scrubber.lock:
            params = self._walk(PROGRESS, notification.params, known=True)
        return msgspec.structs.replace(notification, params=params)

    def _follow(self, stored: JsonObject) -> None:
        """Where the reply repeats the request, it is to repeat this form of it."""
        self._stored, self._names_seen = stored, len(self._scrubber.people.seen)
        stored_parts = list(_parts_of(stored))
        in_step = len(self._real_parts) == len(stored_parts)
        echoes = dict(zip(self._real_parts, stored_parts, strict=True)) if in_step else {}
        selected = (name for part in stored_parts for name in part.split(","))
        own_names = {*selected, *output_schema.names_in(self._schema)}
        self._results = self._scrubber.walker(self._tool, own_names, self._place, echoes)
        self._walk = partial(self._results.walk, keep_text=self._keep_text)


def _parts_of(arguments: JsonObject) -> Iterator[str]:
    """The pieces of a request that a reply may repeat."""
    for name, value in arguments.items():
        for text in as_list(value):
            if isinstance(text, str) and name in PATH_ARGUMENTS:
                yield from _parts_of_path(text)
            elif isinstance(text, str):
                yield text


@remembered
def _parts_of_path(path: str) -> tuple[str, ...]:
    segments, options = split_path(path)
    return (*segments, *chain.from_iterable(options))
