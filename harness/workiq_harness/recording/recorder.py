"""One recording run, from taking the cassette to saving it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from workiq_contract.profiles import nearest_profile
from workiq_contract.tools import DISCOVERY_TOOLS, current_name
from workiq_harness.connections.guard import Guard
from workiq_harness.models.interface import Model
from workiq_harness.models.turns import RecordingModel, ReplayedModel, Tape, TurnRecorder, turn_id
from workiq_harness.recording.forwarding import Forwarder
from workiq_harness.recording.journal import (
    Journal,
    cassette_of,
    fingerprint,
    journals_of,
    sole_writer,
)
from workiq_harness.recording.merging import Merge, Worth, best_worth, worth_of
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.provenance import check_source, evidence_from
from workiq_harness.recording.pruning import Footprint
from workiq_harness.recording.slots import call_slots, turn_slots
from workiq_harness.recording.upstream import Upstream
from workiq_harness.scrubbing.scrubber import Scrubber
from workiq_harness.scrubbing.vault import Vault
from workiq_mock.assembly import identity_of
from workiq_mock.cassette.files import BUILTIN, cassette_bytes, load_cassette, save_cassette
from workiq_mock.cassette.format import FORMAT_VERSION, Cassette, Privacy
from workiq_mock.errors import BadInput, Refused
from workiq_mock.mock import Mock, Origin
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.budget import Budget
from workiq_mock.pipeline.calls import IncomingCall, Reply, problem_reply
from workiq_mock.pipeline.graph_stages import graph_while_recording
from workiq_mock.pipeline.log import CallLog
from workiq_mock.replay.player import Player
from workiq_mock.replay.rules import counts_from_now
from workiq_mock.replay.writes import WriteRule
from workiq_mock.terminal import counted
from workiq_mock.user_files import check_writable

_FILLER_NOTICE = (
    "Results are scrubbed before the program gets them, so it and its model will see filler; "
    "--keep-text keeps prose."
)


def check_destination(path: Path) -> None:
    """Refuses a cassette that could not be saved, before anything has been paid for."""
    if str(path).startswith(BUILTIN):
        raise BadInput(f"{path} is bundled, so it cannot be recorded. Name a file.")
    check_writable(path)


def budget_for(upstream: Upstream, options: RecordOptions) -> Budget:
    return Budget(upstream.connection.target.credit_limit(options.max_credits), options.rates)


class Recorder:
    """Serve `mock` on any transport, then call `finish`. Without that, the journal keeps the run.

    `report` gets what a person should know, and `progress` what matters only while they watch.
    The rest is for a run of many recorders, one after another: they share a `budget` and a `vault`,
    wait their turn, and pass a footprint on in `footprint_file`. `served` are the options of
    `mock`, whose cassettes answer before anything is sent.
    """

    def __init__(
        self,
        path: Path,
        upstream: Upstream,
        options: RecordOptions,
        report: Callable[[str], object],
        *,
        progress: Callable[[str], object] | None = None,
        on_problem: Callable[[str], object] | None = None,
        keep_calls: bool = False,
        served: MockOptions = MockOptions(),  # noqa: B008 - it is frozen
        budget: Budget | None = None,
        vault: Vault | None = None,
        footprint_file: Path | None = None,
    ) -> None:
        self.path = path
        self._upstream = upstream
        self._options = options
        self._report = report
        self._progress = progress or report
        self._budget = budget or budget_for(upstream, options)
        keep = None if keep_calls else 0
        self._log = CallLog(keep=keep, on_problem=on_problem, rates=self._budget.rates)
        self._served = served
        self._vault = vault
        self._footprint_file = footprint_file
        self._recorded_slots: list[str] = []
        self._is_saved = False

    def __enter__(self) -> Self:
        check_destination(self.path)
        with ExitStack() as stack:
            stack.enter_context(sole_writer(self.path, wait=self._footprint_file is not None))
            self._began_from = fingerprint(self.path)
            self.earlier = load_cassette(self.path) if self._began_from else None
            if self.earlier:
                check_source(self.path, self.earlier.evidence, self._upstream.connection)
            self.footprint = Footprint.read(self._footprint_file)
            self.now = self.footprint.now = self._present()
            vault = self._vault or stack.enter_context(Vault())
            own_salt = vault.derive("salt", ascii(self.path.resolve()), 16).hex()
            self._salt = (self.earlier and self.earlier.salt) or own_salt
            self._scrubber = self._make_scrubber(vault)
            header = self._header()
            self._give_notices()
            try:
                self._journal = Journal(self.path, header, self._began_from)
            except OSError as error:
                raise BadInput(f"The journal cannot be written: {error.strerror}.") from None
            stack.callback(self._close_journal)
            self.mock = self._make_mock(header)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    @property
    def has_recorded(self) -> bool:
        return len(self._journal.entries) > 1

    def model(self, live: Model) -> Model:
        """A model whose turns go into the cassette."""
        recording = RecordingModel(live, self._turns)
        has_turns = self._replayed_turns or self._served.cassettes
        return ReplayedModel(self._tapes, "", otherwise=recording) if has_turns else recording

    def finish(self, *, cut_short: str | None = None) -> bool:
        """Adds the run to the cassette. False if the run failed.

        `cut_short` says why the program may not have made all its calls, if the caller knows.
        """
        for outage in self.forwarder.lasting_outages():
            self._log.report(outage)
        self.forwarder.scrub_own_words_again()
        if self._scrubber:
            self._scrubber.save()
        fresh = cassette_of(self._journal.entries)
        self._summarize(fresh)
        if self.has_recorded or not (self.earlier or cut_short or self._log.problem_count):
            self._save(fresh)
        elif self.earlier:
            self._progress(f"Nothing new was recorded, so {self.path} was left as it is.")
        self._leave_footprint(fresh, cut_short)
        data_calls = [c for c in fresh.calls if current_name(c.tool) not in DISCOVERY_TOOLS]
        all_failed = bool(data_calls) and all(best_worth(c) < Worth.SUCCESS for c in data_calls)
        if all_failed:
            self._report("Every data call failed.")
        return not (all_failed or self._log.problem_count)

    def _present(self) -> datetime:
        recorded_at = self.earlier.recorded_at if self.earlier else None
        if self._options.mode == "missing" and recorded_at and not self._counts_from_now():
            return recorded_at  # or calls that hold a date would all be new
        real = self._upstream.connection.target.now or datetime.now(UTC).replace(microsecond=0)
        return self.footprint.now or real

    def _counts_from_now(self) -> bool:
        return counts_from_now(self._served.match, [self.earlier] if self.earlier else [])

    def _make_mock(self, header: Cassette) -> Mock:
        earlier = replace(self.earlier or header, salt=self._salt)
        self._slots = [slot for slot, _ in call_slots(earlier)]
        now = self._upstream.connection.target.now if self._counts_from_now() else self.now
        player_of = partial(Player, match=self._served.match, now=now)
        self._player = player_of(str(self.path), earlier, self._replayed_calls(earlier))
        others = [name for name in self._served.cassettes if name != str(self.path)]
        players = [*(player_of(name, load_cassette(name)) for name in others), self._player]
        if self._scrubber:
            for player in players:
                self._scrubber.note_cassette(player.cassette)
        self.forwarder = Forwarder(
            self._upstream,
            header,
            self._scrubber,
            self._journal,
            Guard(self._upstream.connection, self._budget, allow_writes=self._options.allow_writes),
            lambda write: self._player.write_of(write).id,
            lambda: self._turns.scrub_again(),
            self._report,
            self._progress,
        )
        self._turns = self._make_turn_recorder()
        self._replayed_turns = [turn for slot, turn in turn_slots(earlier) if self._replays(slot)]
        self._tapes = [Tape(player.name, player.cassette) for player in players[:-1]]
        self._tapes.append(Tape(str(self.path), replace(earlier, turns=self._replayed_turns)))
        origin = Origin(
            stages=[
                partial(_refuse_moved_dates, players, WriteRule.of(header)),
                self.forwarder.answer,
            ],
            graph=graph_while_recording,
            identity=identity_of([header]),
            profile=header.contract,
            now=self.now,
            recorder=self.forwarder,
            made=self.forwarder.made,
            secret=self._upstream.secret,
        )
        return Mock(self._served, self._log, origin, players)

    def _make_turn_recorder(self) -> TurnRecorder:
        scrubber, keep = self._scrubber, self.forwarder.add_turn
        if scrubber is None:
            return TurnRecorder(self._salt, lambda value: value, keep)
        return TurnRecorder(self._salt, scrubber.own_words, keep, scrubber.stored_model_call)

    def _replays(self, slot: str) -> bool:
        """What this run has recorded already is replayed too: another test's snapshot has it."""
        return self._options.mode == "missing" or slot in self.footprint.used

    def _replayed_calls(self, earlier: Cassette) -> set[int]:
        """The positions that answer. A call whose last answer was a passing failure does not."""
        last_answers = dict(zip(self._slots, earlier.calls, strict=True))
        replayed = {
            slot
            for slot, call in last_answers.items()
            if self._replays(slot) and worth_of(call.failures()) > Worth.PASSING_FAILURE
        }
        return {position for position, slot in enumerate(self._slots) if slot in replayed}

    def _save(self, fresh: Cassette) -> None:
        if fingerprint(self.path) != self._began_from:  # git, or an editor
            self.earlier = load_cassette(self.path) if self.path.exists() else None
        merge = Merge(self.earlier, fresh)
        if merge.spared:
            self._report(
                f"{counted(merge.spared, 'call')} failed that had worked before, "
                f"so {self.path} keeps the earlier answers."
            )
        if self.earlier and cassette_bytes(merge.cassette) == cassette_bytes(self.earlier):
            self._report(f"{self.path} is unchanged.")
        else:
            save_cassette(self.path, merge.cassette)
            kept = max(len(merge.cassette.calls) - len(fresh.calls), 0)
            own = counted(len(merge.cassette.calls) - kept, "call")
            earlier = f", beside {kept:,} from before" if kept else ""
            self._report(f"Saved {self.path}: {own}{earlier}.")
        self._recorded_slots = merge.fresh_slots
        self._is_saved = True

    def _leave_footprint(self, fresh: Cassette, cut_short: str | None) -> None:
        footprint = self.footprint
        played_calls = [self._slots[position] for position in self._player.played]
        played_turns = [turn_id(turn, self._salt) for turn in self._tapes[-1].played.values()]
        footprint.add([*played_calls, *played_turns, *self._recorded_slots])
        if self._options.mode == "all":
            footprint.made_anew = (fresh.privacy, fresh.evidence)
        if self._log.problem_count or any(call.failures() for call in fresh.calls):
            footprint.blemish = "a call failed"
        elif self.forwarder.unanswered or self._log.cancelled_count:
            footprint.blemish = "a call was cancelled or went unanswered"
        footprint.blemish = footprint.blemish or cut_short
        footprint.write(self._footprint_file)

    def _close_journal(self) -> None:
        unsaved = 0 if self._is_saved else len(self._journal.entries) - 1
        with suppress(OSError):  # it has been reported, and there may be room again by now
            self._journal.flush()
        self._journal.close(keep=bool(unsaved))
        if unsaved:
            self._report(f"To keep what this run recorded: harness record {self.path} --recover")

    def _make_scrubber(self, vault: Vault) -> Scrubber | None:
        connection = self._upstream.connection
        if connection.target.is_invented:
            return None
        return Scrubber(
            vault,
            self._salt,
            connection.tools,
            work_iq=connection.is_work_iq,
            keep_text=self._options.keep_text,
            kept_labels=self._options.kept_labels,
        )

    def _header(self) -> Cassette:
        connection = self._upstream.connection
        server, instructions = connection.server_info or None, connection.instructions
        if self._scrubber:
            server = self._scrubber.own_words(server)
            instructions = self._scrubber.instructions(instructions)
        privacy: Privacy = "kept-text" if self._options.keep_text else "scrubbed"
        return Cassette(
            format=FORMAT_VERSION,
            profile=nearest_profile(connection.tools).name if connection.is_work_iq else None,
            evidence=evidence_from(connection),
            privacy=privacy if self._scrubber else "invented",
            recorded_at=self.now,
            salt=self._salt,
            server=server,
            instructions=instructions,
            calls=[],
            tools=connection.tools,
        )

    def _give_notices(self) -> None:
        if self._scrubber and not self._options.keep_text:
            self._report(_FILLER_NOTICE)
        if journals_of(self.path):
            self._report(f"An earlier run left calls: harness record {self.path} --recover")

    def _summarize(self, fresh: Cassette) -> None:
        cost = f", {self.forwarder.spent}" if fresh.profile else ""
        turns = f" and {counted(len(fresh.turns), 'model turn')}" if fresh.turns else ""
        self._progress(f"Recorded {counted(len(fresh.calls), 'call')}{turns}{cost}.")
        if self._scrubber and fresh.calls:
            tally = self._scrubber.tally.most_common()
            replaced = ", ".join(counted(number, kind) for kind, number in tally)
            self._progress(f"Replaced: {replaced or 'nothing'}.")
            self._report("Kept: the program's own words, in its queries and its model's turns.")


def _refuse_moved_dates(
    players: Sequence[Player], is_write: WriteRule, call: IncomingCall
) -> Reply | None:
    """Dates that a rule has moved are ours, and nothing tells them from a program's own."""
    if not (is_write(call) and any(player.has_moved_dates for player in players)):
        return None
    reason = "this run has read dates that relative-dates moved. Record it with --mode all."
    return problem_reply("guard", Refused(f"`{call.tool}` was not sent: {reason}"))
