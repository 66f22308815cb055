"""A run: one mock with its own log, stubs, faults and changes, and what a test asks of it."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import msgspec

from workiq_contract.credits import Credits
from workiq_mock.errors import BadInput, CassetteMiss, HarnessError
from workiq_mock.mock import Mock
from workiq_mock.options import MockOptions
from workiq_mock.outcomes import AnyChange, Changes, MailChange, changes_of, disclosures
from workiq_mock.replay.misses import show_call
from workiq_mock.runs.calls import Call, Calls
from workiq_mock.runs.mocks import offline_mock
from workiq_mock.runs.stubs import Stubs

_Part = TypeVar("_Part")


def mock_options(cassettes: Sequence[str | os.PathLike[str]], given: dict[str, Any]) -> MockOptions:
    if unknown := given.keys() - MockOptions.__struct_fields__[1:]:
        known = ", ".join(
            (*MockOptions.__struct_fields__[1:], "allow_misses", "require_all_played")
        )
        raise BadInput(f"There is no option {min(unknown)!r}. The options are {known}.")
    if isinstance(given.get("match"), str):
        given = given | {"match": [given["match"]]}
    try:
        plain = msgspec.to_builtins({"cassettes": cassettes, **given}, enc_hook=os.fspath)
        return msgspec.convert(plain, MockOptions)
    except (msgspec.ValidationError, TypeError) as error:
        raise BadInput(f"A workiq option is wrong: {error}") from None


class _Numbered(Protocol):
    @property
    def number(self) -> int: ...


class ResolvedAnswer(Protocol):
    """An answer whose agent has resolved its own markers, as the harness's does."""

    @property
    def text(self) -> str: ...
    @property
    def citations(self) -> Sequence[_Numbered]: ...
    @property
    def unresolved(self) -> Sequence[str]: ...


def text_of(answer: str | ResolvedAnswer) -> str:
    return answer if isinstance(answer, str) else answer.text


class _Started(NamedTuple):
    mock: Mock
    stubs: Stubs


class Run:
    """`Run(allow_writes=True).start()` is a fresh mock, which listens nowhere.

    With no cassette it is the sandbox. `options` are the mock's: `sandbox`, `profile`, `auth`,
    `user`, `now` and so on.
    """

    def __init__(
        self,
        *cassettes: str | os.PathLike[str],
        allow_misses: bool = False,
        require_all_played: bool = False,
        **options: Any,
    ) -> None:
        self.options = mock_options(cassettes, options)
        self._allow_misses = allow_misses
        self._require_all_played = require_all_played
        self._started: _Started | None = None

    def start(self, mock: Mock | None = None) -> Self:
        """`mock` stands in for the one that the options describe, as a recorder's does."""
        mock = mock or offline_mock(self.options)
        self._started = _Started(mock, Stubs(mock))
        return self

    @property
    def mock(self) -> Mock:
        return started(self._started).mock

    @property
    def calls(self) -> Calls:
        return Calls(map(Call, self.mock.log.calls.copy()))

    @property
    def changes(self) -> Changes[AnyChange]:
        """The net effect of the writes, whichever calls made them."""
        return changes_of(self.mock)

    @property
    def sent_mail(self) -> Changes[MailChange]:
        return self.changes.of(MailChange, "sent")

    @property
    def credits(self) -> Credits:
        """What the calls would have cost, as an estimated range."""
        return self.mock.log.budget.spent

    @property
    def now(self) -> datetime:
        """The time of the recording or of the sandbox, or the present under `relative-dates`.

        Give it to an agent that asks by date.
        """
        return self.mock.now or datetime.now(UTC)

    @property
    def stub(self) -> Stubs:
        return started(self._started).stubs

    def fault(self, name: str, **schedule: str | int) -> None:
        """`fault("throttled", tool="fetch", after=2, times=1)`."""
        name, _, given = name.partition(":")
        settings = [given, *(f"{key}={value}" for key, value in schedule.items())]
        self.mock.faults.add(f"{name}:{','.join(filter(None, settings))}")

    def unresolved_citations(
        self, answer: str | ResolvedAnswer, *, numbered: Iterable[int] = ()
    ) -> list[str]:
        """The citations in an answer that point to nothing that a call has returned.

        `numbered` are those that the agent explains outside the text, as in a list of sources.
        """
        from workiq_mock.outcomes.citing import unresolved_citations  # slow to compile

        calls = self.mock.log.calls.copy()
        if isinstance(answer, str):
            return unresolved_citations(calls, answer, numbered)
        numbered = [*numbered, *(source.number for source in answer.citations)]
        in_text = unresolved_citations(calls, answer.text, numbered)
        return list(dict.fromkeys([*answer.unresolved, *in_text]))

    def disclosures(
        self, answer: str | ResolvedAnswer = "", *, user: str | None = None
    ) -> list[str]:
        """The titles of the protected or hidden items whose text is in the answer or a write.

        An item is hidden if `user` may not read it or, without one, if nobody who made a call may.
        """
        return disclosures(self.mock, text_of(answer), user)

    def problems(self, *, only_calls: bool = False) -> list[str]:
        """Why the test must fail, whatever it asserted."""
        allowed = CassetteMiss if self._allow_misses else ()
        problems = [str(each) for each in self.mock.log.problems if not isinstance(each, allowed)]
        if self._require_all_played and not only_calls:
            problems += [
                f"{player.name}: call {number} was never played: {show_call(c.tool, c.arguments)}"
                for player in self.mock.players
                for number, c in player.unplayed()
            ]
        return problems


def started(part: _Part | None) -> _Part:
    """What a run has only once it has been started."""
    if part is None:
        raise HarnessError(
            "This WorkIQ has not been started. Write `with WorkIQ(...) as workiq:`, "
            "or take pytest's `workiq` fixture."
        )
    return part
