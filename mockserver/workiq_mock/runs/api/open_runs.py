"""The runs that a server holds, and the limits that keep forgotten ones from piling up."""

import asyncio
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from starlette.types import ASGIApp

from workiq_mock.errors import HarnessError
from workiq_mock.http_app import http_app
from workiq_mock.limits import MAX_SCALE
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.log import CallLog
from workiq_mock.replay.remedies import COMMAND_LINE
from workiq_mock.runs.api import RUNS_PATH, Limits
from workiq_mock.runs.api.refusals import Reason, RequestRefused
from workiq_mock.runs.mocks import offline_mock
from workiq_mock.runs.run import Run
from workiq_mock.terminal import counted


class OpenRun:
    """A run, and what a server has to know of it besides."""

    def __init__(self, run: Run, limits: Limits) -> None:
        self.id = secrets.token_hex(16)  # no test can come upon another's, or an earlier server's
        self.path = f"{RUNS_PATH}/{self.id}"
        self.run = run
        self._limits = limits
        self._additions = 0
        self._added_bytes = 0
        self._requests_under_way = 0
        self._last_used = time.monotonic()
        self._read_problems: list[str] = []

    def start(self) -> None:
        options = self.run.options
        remedy = COMMAND_LINE._replace(
            use_sandbox='pass "sandbox": true, or add a stub',
            name_rules=lambda rules: f'pass "match": {json.dumps([*options.match, *rules])}',
        )
        self.run.start(offline_mock(options, remedy))

    @cached_property
    def app(self) -> ASGIApp:
        """The run's own ways in."""
        return http_app(self.run.mock)

    @property
    def is_forgotten(self) -> bool:
        idle_minutes = (time.monotonic() - self._last_used) / 60
        return not self._requests_under_way and idle_minutes >= self._limits.idle_minutes

    @property
    def overflow(self) -> str | None:
        """Why it takes no more calls. Dropping its oldest could let a test pass wrongly."""
        if self.run.mock.log.call_count <= self._limits.calls:
            return None
        return f"The run went past the limit of {self._limits.calls:,} calls, and took no more."

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._requests_under_way += 1
        try:
            yield
        finally:
            self._requests_under_way -= 1
            self._last_used = time.monotonic()

    @contextmanager
    def adding(self, size: int, count: int = 1) -> Iterator[None]:
        """Makes room for stubs or faults. One that is refused takes none."""
        additions, added_bytes = self._additions + count, self._added_bytes + size
        if additions > self._limits.additions or added_bytes > self._limits.body_bytes:
            raise RequestRefused(
                Reason.RUN_FULL,
                f"A run holds up to {self._limits.additions:,} stubs and faults, "
                f"of {self._limits.body_bytes:,} bytes in all.",
            )
        yield
        self._additions, self._added_bytes = additions, added_bytes

    def read_problems(self) -> list[str]:
        """From here on they are the reader's to judge."""
        self._read_problems = self._problems(only_calls=False)
        return self._read_problems

    def unread_problems(self) -> list[str]:
        return [each for each in self._problems(only_calls=True) if each not in self._read_problems]

    def _problems(self, *, only_calls: bool) -> list[str]:
        problems = self.run.problems(only_calls=only_calls)
        return [*problems, self.overflow] if self.overflow else problems


class OpenRuns:
    """`log` is the server's own. It gets the unread problems of runs that no test has closed."""

    def __init__(self, limits: Limits, log: CallLog) -> None:
        self.limits = limits
        self._log = log
        self._closed_runs = 0
        self._their_calls = 0
        self._runs: dict[str, OpenRun] = {}
        # One at a time, so that a hundred runs build their company once, and none slips past the
        # limit while another is loading.
        self._opening = asyncio.Lock()

    async def open(self, run: Run, size: int) -> OpenRun:
        """Starts it. A run that is in use never gives way to a new one."""
        async with self._opening:
            self._drop([each for each in self._runs.values() if each.is_forgotten])
            self._check_room(run.options)
            opened = OpenRun(run, self.limits)
            with opened.adding(size, count=len(run.options.faults)):
                await asyncio.to_thread(opened.start)  # other runs are answered meanwhile
            self._runs[opened.id] = opened
            return opened

    def find(self, run_id: str) -> OpenRun:
        if run_id not in self._runs:
            raise RequestRefused(
                Reason.NOT_FOUND,
                f"There is no run {run_id!r}. It was closed, or had no request for "
                f"{self.limits.idle_minutes:g} minutes, or is another server's.",
            )
        return self._runs[run_id]

    def close(self, opened: OpenRun) -> None:
        if self._runs.pop(opened.id, None):
            self._closed_runs += 1
            self._their_calls += opened.run.mock.log.call_count

    def drop_all(self) -> None:
        self._drop(list(self._runs.values()))
        if self._closed_runs:
            runs, calls = counted(self._closed_runs, "run"), counted(self._their_calls, "call")
            self._log.tell(f"{RUNS_PATH}: {runs}, with {calls} apart from the server's own.")

    def _check_room(self, wanted: MockOptions) -> None:
        held = [each.run.options for each in self._runs.values()]
        if len(held) >= self.limits.runs:
            limit = f"{self.limits.runs:,} open runs"
        elif _total_scale([*held, wanted]) > self.limits.scale:
            limit = f"{self.limits.scale:,} different companies, each counted by its scale,"
        else:
            return
        raise RequestRefused(
            Reason.TOO_MANY_RUNS,
            f"The limit of {limit} is reached. "
            f"Close each run with DELETE {RUNS_PATH}/ID when its test ends.",
        )

    def _drop(self, runs: list[OpenRun]) -> None:
        for opened in runs:
            self.close(opened)
            for problem in opened.unread_problems():
                self._log.report(HarnessError(f"In a run that was never closed: {problem}"))


def _total_scale(runs: list[MockOptions]) -> int:
    """Runs with the same file, clock and scale share one company in memory."""
    companies = {(each.sandbox_file, each.now, each.scale) for each in runs if each.uses_sandbox}
    return sum(min(max(scale or 1, 1), MAX_SCALE) for _, _, scale in companies)
