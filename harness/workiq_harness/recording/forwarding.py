"""The recorder's last stage: guards a call, sends it upstream, scrubs and journals the answer."""

import itertools
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import msgspec

from workiq_contract import JsonObject
from workiq_contract.credits import Credits
from workiq_contract.errors import Failure, read_failure
from workiq_harness.connections.guard import Guard
from workiq_harness.connections.retrying import OUTAGE_STATUSES, THROTTLING_STATUS
from workiq_harness.errors import CallFailed, ConnectionFailed
from workiq_harness.recording.journal import Entry, Journal
from workiq_harness.recording.late_names import LateNames
from workiq_harness.recording.upstream import Upstream
from workiq_harness.scrubbing.scrubber import Exchange, Scrubber
from workiq_mock.cassette.format import (
    Cassette,
    Notification,
    Recording,
    RpcError,
    Turn,
    stored_result,
)
from workiq_mock.errors import INTERNAL_ERROR, HarnessError, Refused
from workiq_mock.limits import MAX_NESTING, could_nest_too_deep, nests_too_deep
from workiq_mock.pipeline.calls import (
    Cancellation,
    HttpRefusal,
    IncomingCall,
    Notify,
    Pending,
    Reply,
    Work,
    problem_reply,
)
from workiq_mock.replay.keys import CallKeys, digest
from workiq_mock.replay.writes import MadeWrites, WriteRule
from workiq_mock.terminal import duration

_Forward = Callable[[int, tuple[str, ...] | None, Notify, Cancellation], Reply | None]
"""Sends one call, given its place in the run and the writes before it."""


class Forwarder:
    """`scrubber` is None only for the bundled sandbox, whose data is invented.

    `write_id` gives the id under which the cassette knows a write of this run, and
    `scrub_turns_again` replaces in its model turns the names that have been seen since.
    """

    def __init__(
        self,
        upstream: Upstream,
        header: Cassette,
        scrubber: Scrubber | None,
        journal: Journal,
        guard: Guard,
        write_id: Callable[[IncomingCall], str],
        scrub_turns_again: Callable[[], object],
        report: Callable[[str], object],
        progress: Callable[[str], object],
    ) -> None:
        self.spent = Credits()
        self.made = MadeWrites()
        self.recordings: list[Recording] = []
        self.unanswered = 0
        """How many calls were sent and have no recording: they were cancelled, or are under way."""
        self._outages: dict[bytes, HarnessError] = {}
        self._upstream = upstream
        self._keys = CallKeys(header)
        self._is_write = WriteRule.of(header)
        self._scrubber = scrubber
        self._journal = journal
        self._guard = guard
        self._write_id = write_id
        self._scrub_turns_again = scrub_turns_again
        self._late_names = LateNames(scrubber) if scrubber else None
        self._report = report
        self._progress = progress
        self._order = itertools.count(1)
        self._seen: set[bytes] = set()
        self._as_sent: list[tuple[IncomingCall, Recording]] = []
        self._writes_under_way: set[threading.Event] = set()
        self._advised: set[str] = set()
        self._disk_failure: str | None = None
        self._lock = threading.RLock()

    @property
    def is_scrubbed(self) -> bool:
        return self._scrubber is not None

    def stored_form(self, call: IncomingCall) -> JsonObject | None:
        is_seen = self._keys.key(call.tool, call.arguments) in self._seen
        return self._stored_arguments(call) if is_seen else None

    def answer(self, call: IncomingCall) -> Reply | Pending:
        self._seen.add(self._keys.key(call.tool, call.arguments))
        try:
            exchange = self._admit(call)
        except Refused as refusal:
            return problem_reply("guard", refusal)
        with self._lock:
            self.unanswered += 1
        send = self._write if self._is_write(call) else self._read
        return Pending("upstream", send(call, partial(self._forward, call, exchange)))

    def add_turn(self, turn: Turn) -> None:
        self._keep(Entry(order=next(self._order), turn=turn))

    def scrub_own_words_again(self) -> None:
        """A name that an early call or turn holds may have turned up only in a later result."""
        with self._lock:
            for call, recording in self._as_sent:
                self._store_arguments(call, recording)
            self._scrub_turns_again()

    def lasting_outages(self) -> list[HarnessError]:
        """Those that left a read with no recording, since no other try of it was answered."""
        with self._lock:
            calls = [call for call, _ in self._as_sent] if self._outages else []
            answered = {self._keys.key(call.tool, call.arguments) for call in calls}
            return [outage for key, outage in self._outages.items() if key not in answered]

    def _admit(self, call: IncomingCall) -> Exchange:
        if self._disk_failure:
            raise Refused(f"`{call.tool}` was not sent. {self._disk_failure}")
        exchange = Exchange(call.arguments)
        if self._scrubber:
            exchange = self._scrubber.exchange(call.tool, call.arguments)
        self.spent += self._guard.admit(call.tool)
        return exchange

    def _write(self, call: IncomingCall, forward: _Forward) -> Work:
        """It counts as made from now on, and also if nobody learns how it ended."""
        order, has_ended = next(self._order), threading.Event()
        self.made.add(call)
        self.made.reached_upstream = True
        self._writes_under_way.add(has_ended)

        def work(notify: Notify, cancellation: Cancellation) -> Reply | None:
            try:
                reply = forward(order, None, notify, cancellation)
                if reply and not reply.problem and not reply.has_succeeded:
                    self.made.take_back(call)
                return reply
            finally:
                has_ended.set()
                self._writes_under_way.discard(has_ended)

        return work

    def _read(self, call: IncomingCall, forward: _Forward) -> Work:
        """It waits for the writes that arrived before it, since on replay they take no time."""
        order, awaited = next(self._order), self._writes_under_way.copy()
        earlier_writes = [(write, self._write_id(write)) for write in self.made.calls]

        def work(notify: Notify, cancellation: Cancellation) -> Reply | None:
            for has_ended in awaited:
                has_ended.wait()
            standing = set(map(id, self.made.calls))
            after = tuple(name for write, name in earlier_writes if id(write) in standing)
            return forward(order, after, notify, cancellation)

        return work

    def _forward(
        self,
        call: IncomingCall,
        exchange: Exchange,
        order: int,
        after: tuple[str, ...] | None,
        notify: Notify,
        cancellation: Cancellation,
    ) -> Reply | None:
        now = self._upstream.connection.target.now or datetime.now(UTC).replace(microsecond=0)
        recording = Recording(call.tool, after=after, recorded_at=now)
        recording.zone_is_hint = call.zone_is_hint and "timeZone" in call.arguments
        notifications: list[Notification] = []

        def pass_on(notification: Notification) -> None:
            notifications.append(exchange.notification(notification))
            notify(notifications[-1])

        began = time.monotonic()
        line = b""
        try:
            result = self._upstream.call(call.tool, exchange.real_arguments, pass_on, cancellation)
        except CallFailed as failed:
            recording.duration_ms = _milliseconds_since(began)
            recording.error = exchange.error(failed.error)
            failure: Failure | None = Failure(failed.error.message)
        except ConnectionFailed as failed:
            return self._unrecorded(call, failed)
        else:
            if result is None:
                return None
            recording.duration_ms = _milliseconds_since(began)
            failure = read_failure(result)
            scrubbed = exchange.result(result)
            recording.result, line = stored_result(scrubbed), msgspec.json.encode(scrubbed)
            if could_nest_too_deep(line) and nests_too_deep(scrubbed):
                raise HarnessError(f"The result is nested deeper than {MAX_NESTING} levels.")
        recording.notifications = tuple(notifications)
        self._store_arguments(call, recording)  # only now, since the result may hold its names
        with self._lock:
            self._as_sent.append((call, recording))
            self.recordings.append(recording)
            self.unanswered -= 1
        self._keep(Entry(order=order, call=recording))
        self._show_progress(order, recording, failure)
        return Reply(answered_by="upstream", result=line, error=recording.error)

    def _unrecorded(self, call: IncomingCall, failed: ConnectionFailed) -> Reply:
        """A transport's failure is no answer of the server's, so no cassette holds one."""
        message = self._scrubber.own_words(failed.summary) if self._scrubber else failed.summary
        if failed.status in OUTAGE_STATUSES and not self._is_write(call):  # a write may have run
            with self._lock:
                self._outages[self._keys.key(call.tool, call.arguments)] = HarnessError(message)
        elif failed.status != THROTTLING_STATUS:
            return problem_reply("upstream", HarnessError(message))
        # The client may well try again and succeed, so it gets the status and the run goes on.
        delay = round(failed.retry_after or 1)
        details = {"statusCode": failed.status, "retryAfterSeconds": delay}
        refusal = HttpRefusal(failed.status, {"retry-after": str(delay)})
        error = RpcError(INTERNAL_ERROR, message, details)
        return Reply(answered_by="upstream", error=error, refusal=refusal)

    def _stored_arguments(self, call: IncomingCall) -> JsonObject:
        if self._scrubber is None:
            return call.arguments
        return self._scrubber.stored_form(call.tool, call.arguments)

    def _store_arguments(self, call: IncomingCall, recording: Recording) -> None:
        recording.arguments = self._stored_arguments(call)
        if recording.arguments != call.arguments:
            recording.digest = digest(self._keys.salt, self._keys.key(call.tool, call.arguments))

    def _keep(self, entry: Entry) -> None:
        with self._lock:
            try:
                try:
                    self._journal.add(entry)
                    self._remove_late_names(entry)
                finally:
                    if self._scrubber:
                        self._scrubber.save()
            except OSError as error:
                self._disk_failure = f"The journal cannot be written: {error.strerror}."
                raise HarnessError(self._disk_failure) from None

    def _remove_late_names(self, added: Entry) -> None:
        """The journal of a run that is killed is recovered as it stands."""
        if self._late_names is None:
            return
        if self._late_names.have_turned_up():
            self.scrub_own_words_again()
            self._journal.rewrite()
        self._late_names.note_journalled(added.call.arguments if added.call else added.turn)

    def _show_progress(self, order: int, recording: Recording, failure: Failure | None) -> None:
        """Neither arguments nor the error's text are shown: MCP hosts save stderr to disk."""
        outcome = "failed" if failure else "ok"
        self._progress(
            f"  {order:>3}  {recording.tool}  {outcome}, {duration(recording.duration_ms)}"
        )
        advice = failure and self._upstream.connection.target.advice(failure)
        if advice and advice not in self._advised:
            self._advised.add(advice)
            self._report(advice)


def _milliseconds_since(began: float) -> int:
    return round((time.monotonic() - began) * 1000)
