"""The call log as a test sees it."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

from workiq_contract import JsonObject
from workiq_mock.pipeline.log import LoggedCall
from workiq_mock.replay.keys import encode_sorted
from workiq_mock.stable_text import stable_text


class Call:
    """One call that the mock got, and what came of it."""

    def __init__(self, logged: LoggedCall) -> None:
        self.tool = logged.tool
        self.arguments = logged.arguments
        """In their stored form, in which nothing is private."""
        self.sent = logged.call.arguments
        """The arguments as the agent sent them. No snapshot shows these."""
        self.answered_by = logged.answered_by
        self.user = logged.user
        """The address of the person who made it. A call to a cassette has one only by a token."""
        self._logged = logged

    @property
    def recording(self) -> str | None:
        """Which recording answered, such as `tests/x.json, call 3 (similar)`. In no snapshot."""
        return self._logged.recording

    @property
    def result(self) -> JsonObject | None:
        return self._logged.result

    @property
    def error(self) -> str | None:
        """Why it brought nothing, in whichever form it failed."""
        return self._logged.error

    def summary(self, *, with_result: bool = False, with_user: bool = False) -> JsonObject:
        user = {"user": self.user} if with_user else {}
        outcome = {"error": self.error} if self.error else {}
        shown = {
            "tool": self.tool,
            **user,
            "arguments": dict(sorted(self.arguments.items())),
            **outcome,
        }
        return shown | {"result": self.result} if with_result else shown

    def __repr__(self) -> str:
        return stable_text(self.summary())


class Calls(Sequence[Call]):
    """In the order of arrival. A snapshot has them sorted, since parallel calls arrive in any."""

    def __init__(self, calls: Iterable[Call], *, show_results: bool = False) -> None:
        self._calls = list(calls)
        self._show_results = show_results

    def to(self, tool: str) -> "Calls":
        return Calls((c for c in self._calls if c.tool == tool), show_results=self._show_results)

    def with_results(self) -> "Calls":
        """The same calls, whose snapshot holds each whole result too."""
        return Calls(self._calls, show_results=True)

    @overload
    def __getitem__(self, index: int) -> Call: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Call]: ...
    def __getitem__(self, index: int | slice) -> Call | Sequence[Call]:
        return self._calls[index]

    def __len__(self) -> int:
        return len(self._calls)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Calls | list):
            return list(map(repr, self)) == list(map(repr, other))
        return NotImplemented  # a snapshot then does the comparing

    def __repr__(self) -> str:
        ordered = sorted(self._calls, key=lambda c: encode_sorted((c.tool, c.arguments, c.user)))
        has_several_users = len({call.user for call in ordered} - {None}) > 1
        return stable_text(
            [
                call.summary(with_result=self._show_results, with_user=has_several_users)
                for call in ordered
            ]
        )


class _Stable:
    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def stable(value: Any) -> object:
    """`assert stable(result) == snapshot`, for raw results and the official client's own."""
    return _Stable(stable_text(value))
