"""A mock's changes, whichever stage answered the writes."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from workiq_mock.assembly import OfflineMock
from workiq_mock.mock import Mock
from workiq_mock.outcomes.changes import AnyChange, Changes
from workiq_mock.pipeline.calls import IncomingCall
from workiq_mock.pipeline.log import LoggedCall
from workiq_mock.replay.stored_forms import masker_for

if TYPE_CHECKING:
    from workiq_mock.sandbox import Sandbox

_Told = tuple[IncomingCall, AnyChange]
"""A change, after the first call that made it."""


def changes_of(mock: Mock) -> Changes[AnyChange]:
    told = [*_from_journal(mock), *_from_arguments(mock.writes)]
    positions = {id(logged.call): at for at, logged in enumerate(mock.log.calls.copy())}
    told.sort(key=lambda each: positions.get(id(each[0]), -1))  # a bounded log drops its oldest
    return Changes(change for _, change in told)


def disclosures(mock: Mock, answer: str = "", user: str | None = None) -> list[str]:
    """The titles of the protected or hidden items whose text is in `answer` or in a write.

    An item is hidden if `user` may not read it or, without one, if nobody who made a call may.
    """
    from workiq_mock.outcomes.disclosing import disclosed_titles  # it needs the sandbox's modules

    return disclosed_titles(mock, sandbox_of(mock), answer, user)


def sandbox_of(mock: Mock) -> "Sandbox | None":
    return mock.sandbox if isinstance(mock, OfflineMock) else None


def _from_journal(mock: Mock) -> Iterator[_Told]:
    sandbox = sandbox_of(mock)
    if sandbox is None or not sandbox.writes:
        return
    from workiq_mock.outcomes.journal import net_changes  # replay must not pay for the sandbox

    for call, change in net_changes(sandbox):
        yield call, change.stored_as(_masked(change, mock)) if mock.shows_stand_ins else change


def _from_arguments(writes: Sequence[LoggedCall]) -> Iterator[_Told]:
    elsewhere = [write for write in writes if write.answered_by != "sandbox"]
    if not elsewhere:
        return
    from workiq_mock.outcomes.arguments import stories_in

    for story in stories_in(elsewhere):
        if change := story.change(stored=False):
            stored = story.change(stored=True) or type(change)(action=change.action)
            began = story.calls[-1 if change.action == "sent" else 0]
            yield began.call, change.stored_as(stored)


def _masked(change: AnyChange, mock: Mock) -> AnyChange:
    """Beside a tenant's recordings the agent's words may be real, as a call's body may."""
    body = {name: value for name, value in asdict(change).items() if name not in ("action", "user")}
    return replace(change, **masker_for(mock.players).arguments({"jsonBody": body})["jsonBody"])
