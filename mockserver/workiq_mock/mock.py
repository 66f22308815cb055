"""The running mock, which every front end makes from options and every way in calls."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from workiq_contract.profiles import NEWEST, Profile
from workiq_contract.tools import ACCEPT_EULA
from workiq_mock.errors import CassetteMiss, HarnessError
from workiq_mock.faults.stage import EULA_FAULTS, SIGN_IN_FAULTS, Faults
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import (
    Cancellation,
    Identity,
    IncomingCall,
    Notify,
    Pending,
    Reply,
    Stage,
    problem_reply,
)
from workiq_mock.pipeline.graph_stages import graph_without_sandbox
from workiq_mock.pipeline.log import CallLog, LoggedCall
from workiq_mock.replay.player import Player, replay_stages
from workiq_mock.replay.stored_forms import Store, shown_form
from workiq_mock.replay.writes import MadeWrites, WriteRule
from workiq_mock.stubs import StubStage
from workiq_mock.transports.run_secrets import without_secrets
from workiq_mock.users import Users

if TYPE_CHECKING:
    from workiq_mock.sign_in.authority import Authority


class Origin(Struct, frozen=True, kw_only=True):
    """What stands behind the recordings: the sandbox, an upstream server, or a miss."""

    stages: Sequence[Stage]
    """The last must always answer."""
    graph: Stage = graph_without_sandbox
    """Answers what was sent to Graph, in place of the recordings and the stages."""
    identity: Identity
    profile: Profile | None = NEWEST
    """None for a server that is not Work IQ, whose calls cost no credits."""
    now: datetime | None = None
    """The time that the answers were made for, if that is not the present."""
    user: Callable[[], str | None] = lambda: None
    """Gives the address of whoever acts when a call names nobody, if that is known."""
    recorder: Store | None = None
    made: MadeWrites = field(default_factory=MadeWrites)
    """A stage whose write takes time notes it here itself."""
    secret: str | None = None
    """What every listener asks for, if the answers may come from a tenant."""


class Mock:
    """Faults, then stubs, then recordings, then the origin: the first that can answers a call.

    Any number of ways in and threads can share one.
    """

    def __init__(
        self, options: MockOptions, log: CallLog, origin: Origin, players: Sequence[Player] = ()
    ) -> None:
        self.options = options
        self.log = log
        self.players = players
        self.profile = origin.profile or NEWEST
        self.secret = origin.secret
        self.users = Users(options)
        served = [tool["name"] for tool in origin.identity.tools]
        self.faults = Faults(self.profile, served, options.faults)
        self.stubs = StubStage(self.profile, self._recording_of, self._answer_without_stubs)
        self._origin = origin
        self._is_work_iq = origin.profile is not None
        self._authority: Authority | None = None
        self._replay = replay_stages(players)
        self._in_front = [self._check_scope, self.faults.answer, self.stubs.answer]
        self._behind_stubs = [*self._replay, *origin.stages]
        self._is_write = WriteRule(origin.identity.tools, work_iq=self._is_work_iq)
        self._stores: Sequence[Store] = [origin.recorder, *players] if origin.recorder else players
        self._show = partial(shown_form, self._stores)
        for player in players:
            player.made = origin.made
        self._lock = threading.Lock()

    @property
    def identity(self) -> Identity:
        identity = self._origin.identity
        is_listed = any(tool["name"] == ACCEPT_EULA["name"] for tool in identity.tools)
        if self.faults.has(*EULA_FAULTS) and not is_listed:
            return replace(identity, tools=[*identity.tools, ACCEPT_EULA])
        return identity

    @property
    def now(self) -> datetime | None:
        """The time that the answers are made for. None if they take no notice of it."""
        if self._origin.now is None and any(player.moves_dates for player in self.players):
            return datetime.now(UTC)
        return self._origin.now

    @property
    def shows_stand_ins(self) -> bool:
        """Whether a result may have another name or id than the caller knows a thing by."""
        return any(store.is_scrubbed for store in self._stores)

    @property
    def wants_token(self) -> bool:
        """Over HTTP. A sign-in fault implies it."""
        return self.options.auth or self.faults.has(*SIGN_IN_FAULTS)

    @property
    def authority(self) -> "Authority":
        """The sign-in service whose tokens this mock takes."""
        from workiq_mock.sign_in.authority import Authority  # its cryptography is slow to import

        with self._lock:
            self._authority = self._authority or Authority(self.users, self.faults)
            return self._authority

    @property
    def writes(self) -> list[LoggedCall]:
        """The logged writes that succeeded."""
        calls = self.log.calls.copy()
        return [logged for logged in calls if self._is_write(logged.call) and not logged.error]

    def refuse_handshake(self) -> Reply | None:
        return self.faults.refuse_handshake()

    def answer(self, call: IncomingCall, ahead: Sequence[Stage] = ()) -> Reply | Pending:
        """`ahead` are stages of a way in's own, such as the CLI's being signed out."""
        if self.secret:  # a program may quote its URL, and neither tenant nor file is to get that
            call.arguments = json.loads(without_secrets(json.dumps(call.arguments)))
        with self._lock:
            answer = _first_answer([*ahead, *self._in_front] if ahead else self._in_front, call)
            if answer is None:
                answer = self._real_answer(call)
            if call.is_optional and _is_miss(answer):
                return answer
            user = call.user or self._origin.user()
            entry = LoggedCall(call, answer.answered_by, self._show, user)
            self.log.add(entry)
        if answer.billed:
            self._bill(call)
        if isinstance(answer, Pending):
            return replace(answer, work=partial(self._finish, entry, answer))
        self.log.finish(entry, answer)
        return answer

    def _check_scope(self, call: IncomingCall) -> Reply | None:
        """The part of the token check that has to know the call."""
        if call.may_write or not self._is_write(call):
            return None
        from workiq_mock.sign_in.token_check import refused_write

        return refused_write()

    def _bill(self, call: IncomingCall) -> None:
        if self._is_work_iq and not call.graph:
            self.log.budget.spend(call.tool)

    def _recording_of(self, call: IncomingCall) -> Reply | None:
        with self._lock:
            answer = None if call.graph else _first_answer(self._replay, call)
        return answer if isinstance(answer, Reply) else None

    def _answer_without_stubs(self, call: IncomingCall) -> Reply | Pending:
        with self._lock:
            return self._real_answer(call)

    def _real_answer(self, call: IncomingCall) -> Reply | Pending:
        """A write that is answered from here on has been made. One that a stub answers has not."""
        answer = _first_answer([self._origin.graph] if call.graph else self._behind_stubs, call)
        if answer is None:
            return _failure(HarnessError(f"Nothing is set up to answer `{call.tool}`."))
        if isinstance(answer, Pending):
            return answer
        if self._is_write(call) and answer.has_succeeded:
            self._origin.made.add(call)
        if self.options.latency and answer.duration_ms:
            return Pending(answer.answered_by, partial(self._pace, answer))
        return answer

    def _finish(
        self, entry: LoggedCall, pending: Pending, notify: Notify, cancellation: Cancellation
    ) -> Reply | None:
        try:
            reply = pending.work(notify, cancellation)
        except BaseException as error:  # what `pytest.fail` raises in a stub is no Exception
            reply = _failure(error)
        if reply and reply.billed and not pending.billed:
            self._bill(entry.call)
        self.log.finish(entry, reply)
        return reply

    def _pace(self, reply: Reply, notify: Notify, cancellation: Cancellation) -> Reply | None:
        start = time.monotonic()

        def cancelled_before(milliseconds: float) -> bool:
            due = start + milliseconds * self.options.latency / 1000
            return cancellation.wait(due - time.monotonic())

        for notification in reply.notifications:
            if cancelled_before(notification.at_ms):
                return None
            notify(notification)
        return None if cancelled_before(reply.duration_ms) else replace(reply, notifications=())


def _first_answer(stages: Sequence[Stage], call: IncomingCall) -> Reply | Pending | None:
    try:
        for stage in stages:
            if (answer := stage(call)) is not None:
                return answer
    except Exception as error:
        return _failure(error)
    return None


def _is_miss(answer: Reply | Pending) -> bool:
    return isinstance(answer, Reply) and isinstance(answer.problem, CassetteMiss)


def _failure(error: BaseException) -> Reply:
    """One call's failure must neither stop the server nor pass unnoticed."""
    if not isinstance(error, HarnessError):
        error = HarnessError(f"The mock failed: {error!r}")
    return problem_reply("failure", error)
