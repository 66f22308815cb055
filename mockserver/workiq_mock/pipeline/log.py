"""The call log: every call, who answered it, and what it would have cost."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.credits import DEFAULT_RATES, Rates
from workiq_contract.errors import read_failure
from workiq_mock.errors import CassetteMiss, HarnessError
from workiq_mock.pipeline.budget import Budget
from workiq_mock.pipeline.calls import IncomingCall, Reply
from workiq_mock.terminal import counted

_PROBLEMS_KEPT_OF_A_TYPE = 100


class Shown(Struct):
    """A call as logs and snapshots may show it."""

    arguments: JsonObject
    mask: Callable[[Any], Any] = lambda reply: reply
    """Takes out of the call's reply whatever was taken out of its arguments."""


class LoggedCall(Struct):
    """The stored form is worked out when it is read, since a later call can change it."""

    call: IncomingCall
    answered_by: str
    show: Callable[["LoggedCall"], Shown]
    user: str | None = None
    """The address of the sandbox's person who made it. A cassette without a token has none."""
    reply: Reply | None = None
    """None while the call runs, and after it was cancelled."""
    cancelled: bool = False

    @property
    def tool(self) -> str:
        return self.call.tool

    @property
    def arguments(self) -> JsonObject:
        return (self.reply and self.reply.stored_arguments) or self.show(self).arguments

    @property
    def recording(self) -> str | None:
        """Which recording answered, such as `tests/x.json, call 3 (similar)`."""
        return self.reply.recording if self.reply else None

    @property
    def result(self) -> JsonObject | None:
        sent = self.result_as_sent
        return sent and self.show(self).mask(sent)

    @property
    def result_as_sent(self) -> JsonObject | None:
        """It may quote what is private in the call, so it is only to be compared."""
        if self.reply is None or not self.reply.result:
            return None
        result: JsonObject = msgspec.json.decode(self.reply.result)
        return result

    @property
    def error(self) -> str | None:
        """Why it brought nothing, in whichever form it failed."""
        if self.reply is None or self.reply.disconnect:
            return "not answered"
        if self.reply.error:
            return str(self.show(self).mask(self.reply.error.message))
        failure = read_failure(self.result or {})
        return failure.message if failure else None

    def as_json(self) -> JsonObject:
        outcome = {"result": self.result}
        if self.reply and self.reply.error:
            outcome = {"error": self.show(self).mask(msgspec.to_builtins(self.reply.error))}
        return {
            "tool": self.tool,
            "arguments": self.arguments,
            "answered_by": self.answered_by,
            **({"user": self.user} if self.user else {}),
            **({"graph": self.call.graph.method} if self.call.graph else {}),
            **({"recording": self.recording} if self.recording else {}),
            **({"cancelled": True} if self.cancelled else outcome),
        }


class CallLog:
    """`keep` bounds the calls held, for servers that run for long. The totals count them all.

    `on_notice` hears once of each recording that answers by `similar` or `relative-dates`.
    """

    def __init__(
        self,
        *,
        keep: int | None = None,
        on_problem: Callable[[str], object] | None = None,
        on_notice: Callable[[str], object] | None = None,
        rates: Rates = DEFAULT_RATES,
    ) -> None:
        self.calls: deque[LoggedCall] = deque(maxlen=keep)
        self.call_count = 0
        self.cancelled_count = 0
        self.budget = Budget(rates=rates)
        """What the calls would have cost."""
        self.problems: list[HarnessError] = []
        """Whatever fails the run, each once."""
        self.problem_count = 0
        self._messages: dict[type[HarnessError], set[str]] = defaultdict(set)
        self._on_problem = on_problem
        self._on_notice = on_notice
        self._noticed: set[str | None] = set()
        self._lock = threading.Lock()

    @property
    def shows_problems(self) -> bool:
        """Whether the person hears of each problem as it happens."""
        return self._on_problem is not None

    def summary(self) -> str:
        failed = f" ({self.problem_count:,} unanswered)" if self.problem_count else ""
        return f"{counted(self.call_count, 'call')}{failed}, {self.budget.spent}"

    def add(self, entry: LoggedCall) -> None:
        """Logs a call as it arrives."""
        with self._lock:
            self.calls.append(entry)
            self.call_count += 1

    def finish(self, entry: LoggedCall, reply: Reply | None) -> None:
        if reply is None:
            entry.cancelled = True
            self.cancelled_count += 1
            return
        entry.reply, entry.answered_by = reply, reply.answered_by
        if reply.problem:
            self.report(reply.problem)
        if reply.lacking:
            self.report(_lacking(entry, reply.lacking))
        if reply.is_by_rule and reply.recording not in self._noticed:
            self._noticed.add(reply.recording)
            self.tell(f"{entry.tool} was answered by {reply.recording}.")

    def tell(self, text: str) -> None:
        """Something for the person to know, which fails nothing."""
        if self._on_notice:
            self._on_notice(text)

    def report(self, problem: HarnessError) -> None:
        with self._lock:
            self.problem_count += 1
            known = self._messages[type(problem)]
            if len(known) < _PROBLEMS_KEPT_OF_A_TYPE and str(problem) not in known:
                known.add(str(problem))
                self.problems.append(problem)
        if self._on_problem:
            self._on_problem(str(problem))


def _lacking(entry: LoggedCall, reasons: Sequence[str]) -> CassetteMiss:
    lines = [
        f"The sandbox cannot answer this call to `{entry.tool}`.",
        *(f"  reason    {reason}" for reason in dict.fromkeys(reasons)),
        "  next      change the call, or answer it with a stub or a cassette",
    ]
    return CassetteMiss(entry.show(entry).mask("\n".join(lines)))
