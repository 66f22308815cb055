"""Plays a cassette: a hash look-up from a call to its recording."""

from collections.abc import Callable, Container, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.reach import may_show
from workiq_mock.cassette.files import damaged
from workiq_mock.cassette.format import Cassette, Recording, Rules
from workiq_mock.errors import BadInput
from workiq_mock.pipeline.calls import IncomingCall, Reply, Stage
from workiq_mock.replay.keys import CallKeys, digest, key_of
from workiq_mock.replay.rules import Hit, LooseIndex, Queue, combined
from workiq_mock.replay.writes import History, MadeWrites, State, Write, WriteRule, states_in

if TYPE_CHECKING:  # their patterns take long to compile, so each is imported once it is named
    from workiq_mock.replay.relative_dates import Reading, RelativeDates
    from workiq_mock.replay.similar import SimilarIndex

_REPEATS_KEPT = 256
"""Only the replies to repeated calls are kept, so that a large cassette is not held twice."""

_Find = Callable[[str, JsonObject], list[Hit]]
"""One way to look up a tool and its canonical arguments."""


class Doubt(NamedTuple):
    """Why a call that has recordings got none."""

    call: IncomingCall
    rule: str
    queues: list[Queue]
    is_unclear: bool
    """If not, they were all recorded after other writes."""


class Player:
    """One cassette and how far it has been played. Only the `usable` positions answer, if given.

    `match` names rules for the whole run, and `now` is its time if that is not the real one.
    """

    def __init__(
        self,
        name: str,
        cassette: Cassette,
        usable: Container[int] | None = None,
        *,
        match: Sequence[str] = (),
        now: datetime | None = None,
    ) -> None:
        self.name = name
        self.cassette = cassette
        self.match = match
        self.now = now
        self.keys = CallKeys(cassette)
        self.states = states_in(cassette, self.keys)
        self.made = MadeWrites()
        """A mock gives all its players one."""
        self.played: set[int] = set()
        self.has_moved_dates = False
        self.doubt: Doubt | None = None
        self._is_write = WriteRule.of(cassette)
        self._reply_again = lru_cache(_REPEATS_KEPT)(self._new_reply)
        self._by_key: dict[bytes, Queue] = {}
        self._by_digest: dict[str, dict[str, Queue]] = {}
        self._by_stored_form: dict[bytes, Queue] = {}
        self._loose: dict[tuple[object, ...], LooseIndex] = {}
        self._similar: dict[LooseIndex, SimilarIndex] = {}
        self._dates: RelativeDates | None = None
        self._relative_call: IncomingCall | None = None
        """The last one whose dates count from now. It must not pass for one with fixed dates."""
        self._narrowed_queues: dict[tuple[int, int], Queue] = {}
        self._split_queues: dict[int, dict[int, Queue]] = {}
        self.moved_writes: dict[int, tuple[IncomingCall, int]] = {}
        """Each write that matched by its relative dates, and its position, by the call's `id`."""
        self._history, self._history_of = History(), self.made.calls
        shared_rules = combined(match, cassette.match) if match or cassette.match else None
        for position in reversed(range(len(cassette.calls))):
            if usable is None or position in usable:
                recording = cassette.calls[position]
                self._index(position, recording)
                rules = combined(shared_rules, recording.match) if recording.match else shared_rules
                if rules:
                    self._index_by_rules(position, recording, rules)

    def _index(self, position: int, recording: Recording) -> None:
        key = self.keys.learn(recording)
        if recording.digest:
            salt = recording.salt or self.keys.salt
            self._by_digest.setdefault(salt, {}).setdefault(recording.digest, []).append(position)
            self._by_stored_form.setdefault(key, []).append(position)
        else:
            self._by_key.setdefault(key, []).append(position)

    def _index_by_rules(self, position: int, recording: Recording, rules: Rules) -> None:
        tool, canonical = recording.tool, self.keys.canonical(recording.tool, recording.arguments)
        settings = (rules.ignore, rules.mask, rules.words)
        if settings not in self._loose:
            self._loose[settings] = LooseIndex(self.name, rules)
        loose, is_loose = self._loose[settings], any(settings)
        if is_loose:
            loose.add(tool, canonical, position)
        if rules.similar:
            from workiq_mock.replay.similar import SimilarIndex, is_worded

            if loose not in self._similar:
                self._similar[loose] = SimilarIndex(loose.what_counts)
            salt = recording.salt or self.keys.salt
            secret = (salt, recording.digest) if recording.digest else None
            self._similar[loose].add(tool, canonical, position, secret)
            is_loose |= is_worded(tool)
        if rules.relative_dates:
            from workiq_mock.replay.relative_dates import RelativeDates

            self._dates = self._dates or RelativeDates(self.now)
            self._dates.add(
                position,
                tool,
                canonical,
                self._time_of(recording),
                is_scrubbed=recording.digest is not None,
                is_loose=is_loose,
                is_write=self._is_write(recording),
            )

    def _time_of(self, recording: Recording) -> datetime:
        if recorded_at := recording.recorded_at or self.cassette.recorded_at:
            return recorded_at
        raise BadInput(
            f"{self.name}: the rule relative-dates counts from the time of recording, which this "
            'cassette does not give. Add it, as in "recorded_at": "2026-11-13T09:00:00Z".'
        )

    @property
    def moves_dates(self) -> bool:
        return self._dates is not None

    @property
    def takes_rewording(self) -> bool:
        return bool(self._similar)

    def play_relative(self, call: IncomingCall) -> Reply | None:
        """As the call would have been made on the day of a recording, and of the newest first."""
        readings = self._readings(call)
        unusable: list[Queue] = []
        for find in (self._exact_hits, self._similar_hits, self._loose_hits):
            found = [(each, self._hits_of(each, call.tool, find)) for each in readings]
            found = [(reading, hits) for reading, hits in found if hits]
            if found:
                self._relative_call = call
            if len({reading.in_local_zone for reading, _ in found}) > 1:
                queues = [hit.queue for _, hits in found for hit in hits]
                self.doubt = Doubt(call, "relative-dates", queues, is_unclear=True)
                return None
            for (days, follows_clock), alike in groupby(found, lambda pair: pair[0].precedence):
                hits = [hit for _, hits in alike for hit in hits]
                is_similar = find == self._similar_hits
                position = self._choose(hits, call, must_be_clear=is_similar)
                if position is not None:
                    if self._is_write(call):
                        self.moved_writes[id(call)] = (call, position)
                    return self._by_rule(
                        position, days, is_similar=is_similar, follows_clock=follows_clock
                    )
                if self.doubt and self.doubt.call is call:
                    return None
                unusable += [hit.queue for hit in hits]
        if unusable:
            self.doubt = Doubt(call, "relative-dates", unusable, is_unclear=False)
        return None

    def play_exact(self, call: IncomingCall) -> Reply | None:
        for queue in self.exact_queues(call):
            if (position := self._next_in(queue, call)) is not None:
                return self._as_it_stands(position, call)
        return None

    def play_loose(self, call: IncomingCall) -> Reply | None:
        if not self._loose:
            return None
        hits = self._loose_hits(call.tool, self.keys.canonical(call.tool, call.arguments))
        position = self._choose(hits, call)
        return None if position is None else self._as_it_stands(position, call)

    def play_similar(self, call: IncomingCall) -> Reply | None:
        hits = self._similar_hits(call.tool, self.keys.canonical(call.tool, call.arguments))
        position = self._choose(hits, call, must_be_clear=True)
        return None if position is None else self._as_it_stands(position, call, is_similar=True)

    def exact_queues(self, call: IncomingCall) -> list[Queue]:
        """The recordings of this very call, in whatever state. The likeliest come first."""
        return self._queues_of(self.keys.key(call.tool, call.arguments))

    def stored_form(self, call: IncomingCall) -> JsonObject | None:
        """The arguments with which this very call is stored, if it is."""
        for queue in self.exact_queues(call):
            recording = self.cassette.calls[queue[0]]
            return recording.arguments if recording.digest else call.arguments
        return None

    @property
    def recordings(self) -> Sequence[Recording]:
        return self.cassette.calls

    @property
    def is_scrubbed(self) -> bool:
        return self.cassette.privacy in ("scrubbed", "kept-text")

    def keys_of(self, tool: str) -> Iterator[tuple[bytes, int]]:
        """The key of each distinct recorded call to a tool, and a position that has it."""
        for index in (self._by_key, self._by_stored_form):
            for key, queue in index.items():
                if self.cassette.calls[queue[-1]].tool == tool:
                    yield key, queue[-1]

    def unplayed(self) -> list[tuple[int, Recording]]:
        """The recordings that no call has asked for, each after its number."""
        numbered = enumerate(self.cassette.calls, 1)
        return [(number, call) for number, call in numbered if number - 1 not in self.played]

    def write_of(self, call: IncomingCall) -> Write:
        """A write of this run, under the id that this cassette gives it."""
        canonical = self.keys.canonical(call.tool, call.arguments)
        loose = sorted(self._loose_hits(call.tool, canonical), key=lambda hit: -hit.rank)
        moved = [[self.moved_writes[id(call)][1]]] if id(call) in self.moved_writes else []
        for queue in (*moved, *self.exact_queues(call), *(hit.queue for hit in loose)):
            recording = self.cassette.calls[queue[0]]
            return Write(self.keys.id_of(recording), recording.tool, recording.arguments)
        return Write(self.keys.id_of(call), call.tool, call.arguments)

    @property
    def state(self) -> State:
        """What this run has written so far."""
        if self._history_of is not self.made.calls:
            self._history, self._history_of = History(), self.made.calls
        for call in self._history_of[len(self._history.writes) :]:
            self._history.add(self.write_of(call))
        return self._history.state

    def state_at(self, position: int) -> State:
        return self.states.get(position) or History().state

    def _queues_of(self, key: bytes) -> list[Queue]:
        queues = [self._by_key[key]] if key in self._by_key else []
        for salt, by_digest in self._by_digest.items():
            queues += filter(
                None, (by_digest.get(digest(salt, key)), self._by_stored_form.get(key))
            )
        return queues

    def _exact_hits(self, tool: str, canonical: JsonObject) -> list[Hit]:
        return [Hit(0, queue) for queue in self._queues_of(key_of(tool, canonical))]

    def _loose_hits(self, tool: str, canonical: JsonObject) -> list[Hit]:
        return [hit for index in self._loose.values() for hit in index.find(tool, canonical)]

    def _similar_hits(self, tool: str, canonical: JsonObject) -> list[Hit]:
        """A rewording is nearer than one that only has the `words`, but not than the same text."""
        if any(hit.rank == 0 for hit in self._loose_hits(tool, canonical)):
            return []
        return [hit for index in self._similar.values() for hit in index.find(tool, canonical)]

    def _readings(self, call: IncomingCall) -> "list[Reading]":
        if self._dates is None:
            return []
        canonical = self.keys.canonical(call.tool, call.arguments)
        readings = self._dates.readings(call.tool, canonical, is_write=self._is_write(call))
        return sorted(readings, key=lambda reading: reading.precedence)

    def _hits_of(self, reading: "Reading", tool: str, find: _Find) -> list[Hit]:
        """The same dates, recorded on another day, were another call."""
        hits = []
        for rank, queue in find(tool, reading.canonical):
            own = [position for position in queue if position in reading.positions]
            own = self._narrowed_queues.setdefault((id(queue), id(reading.positions)), own)
            hits += [Hit(rank, own)] if own else []
        return hits

    def _choose(
        self, hits: list[Hit], call: IncomingCall, *, must_be_clear: bool = False
    ) -> int | None:
        """Of those that fit the state, the highest in rank; then in the file's order."""
        offers = [(hit, self._next_in(hit.queue, call)) for hit in hits]
        fitting = [(hit.rank, position) for hit, position in offers if position is not None]
        if not fitting:
            return None
        highest = max(rank for rank, _ in fitting)
        positions = {position for rank, position in fitting if rank == highest}
        if must_be_clear and len(positions) > 1:
            self.doubt = Doubt(call, "similar", [[each] for each in positions], is_unclear=True)
            return None
        return min(positions - self.played, default=max(positions))

    def _next_in(self, queue: Queue, call: IncomingCall) -> int | None:
        """Repeats play in order, and then the last one repeats. None if none fits the state."""
        if (self.states or self.made.calls) and not self._is_write(call):
            queue = self._in_this_state(queue, call)
        while len(queue) > 1 and queue[-1] in self.played:
            queue.pop()
        return queue[-1] if queue else None

    def _in_this_state(self, queue: Queue, call: IncomingCall) -> Queue:
        """The recordings made after this run's writes, give or take any that cannot show."""
        now, by_state = self.state, self._split_by_state(queue)
        if now.fingerprint in by_state or self.made.reached_upstream:
            return by_state.get(now.fingerprint, [])
        near = []
        for part in by_state.values():
            then, recording = self.state_at(part[0]), self.cassette.calls[part[0]]
            not_made, not_recorded = then.beyond(now), now.beyond(then)
            can_show = self.cassette.profile is None or any(
                may_show(write.arguments, call.tool, read.arguments)
                for write in (*not_made, *not_recorded)
                for read in (call, recording)
            )
            if not can_show:
                near.append((len(not_made), len(not_recorded), part))
        return min(near)[-1] if near else []

    def _split_by_state(self, queue: Queue) -> dict[int, Queue]:
        if id(queue) not in self._split_queues:
            parts = self._split_queues[id(queue)] = {}
            for position in queue:
                parts.setdefault(self.state_at(position).fingerprint, []).append(position)
        return self._split_queues[id(queue)]

    def _as_it_stands(
        self, position: int, call: IncomingCall, *, is_similar: bool = False
    ) -> Reply | None:
        """For a call that matched with its dates, if it has any, as they are."""
        if call is self._relative_call:
            return None
        if self._dates is None and not is_similar:
            return self._reply(position)
        canonical = self.keys.canonical(call.tool, call.arguments)
        days = self._dates.days_since(position, canonical) if self._dates else 0
        return self._by_rule(position, days, is_similar=is_similar)

    def _by_rule(
        self, position: int, days: int, *, is_similar: bool, follows_clock: bool = False
    ) -> Reply:
        reply, recording = self._reply(position), self.cassette.calls[position]
        if self._dates and position in self._dates and reply.result:
            moved = self._dates.moved(reply.result, position, days)
            self.has_moved_dates |= moved != reply.result
            reply = replace(reply, result=moved)
        applied = {"similar": is_similar, "relative-dates": days or follows_clock}
        if not (names := ", ".join(name for name, applies in applied.items() if applies)):
            return reply
        return replace(
            reply,
            recording=f"{reply.recording} ({names})",
            is_by_rule=True,
            stored_arguments=recording.arguments if recording.digest else None,
        )

    def _reply(self, position: int) -> Reply:
        return self._reply_again(position) if position in self.played else self._new_reply(position)

    def _new_reply(self, position: int) -> Reply:
        recording = self.cassette.calls[position]
        try:
            result = b"" if recording.error else recording.wire_result()
        except ValueError as error:
            raise damaged(self.name, position + 1, error) from None
        self.played.add(position)
        return Reply(
            answered_by="cassette",
            recording=f"{self.name}, call {position + 1}",
            result=result,
            error=recording.error,
            notifications=recording.notifications,
            duration_ms=recording.duration_ms,
        )


def replay_stages(players: Sequence[Player]) -> list[Stage]:
    """A call's own recording, in any cassette, comes before a loose match in any.

    Today's dates were tomorrow's at the recording, so a relative match comes even before that.
    """
    stages: list[Stage] = [
        *(player.play_relative for player in players if player.moves_dates),
        *(player.play_exact for player in players),
        *(player.play_similar for player in players if player.takes_rewording),
        *(player.play_loose for player in players),
    ]

    def play_in_another_zone(call: IncomingCall) -> Reply | None:
        has_chosen_zone = call.arguments.get("timeZone") and not call.zone_is_hint
        if call.tool != "ask" or has_chosen_zone:
            return None
        from workiq_mock.replay.other_zones import play_in_other_zones

        return play_in_other_zones(call, players, stages)

    return [*stages, play_in_another_zone] if players else []
