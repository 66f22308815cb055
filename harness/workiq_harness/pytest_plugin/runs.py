"""One test's use of the fixture, from choosing its mock to saving what it recorded."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pytest
from msgspec.structs import replace

from workiq_harness.pytest_plugin.cassette_paths import Wanted, wanted_by
from workiq_harness.pytest_plugin.footprints import footprints_of
from workiq_harness.pytest_plugin.summary import TestSummary
from workiq_harness.testing.fixture import WorkIQ
from workiq_harness.testing.servers import Servers
from workiq_mock.cassette.files import BUILTIN
from workiq_mock.errors import HarnessError
from workiq_mock.mock import Mock
from workiq_mock.runs.mocks import empty_mock, missing_cassette, offline_mock
from workiq_mock.terminal import notice

if TYPE_CHECKING:
    from workiq_harness.recording.recorder import Recorder
    from workiq_harness.testing.recording import RecordingRun


class TestRun:
    """Whatever is wrong at set-up is held back, to fail the test itself."""

    __test__ = False

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self.workiq = WorkIQ()
        self.recorder: Recorder | None = None
        self.said: list[str] = []
        self.setup_failure: str | None = None
        self.absent_default: str | None = None
        self.passed = False
        self._judged: list[str] | None = None

    def judge(self, *, passed: bool) -> str:
        """Why the test fails, beside what it asserted."""
        self._judged = self.workiq.problems()
        problems = [self.setup_failure] if self.setup_failure else list(self._judged)
        if self.absent_default and not problems and not self.workiq.brings_own_answers:
            problems.append(f"This test has no cassette.\n{self.absent_default}")
        self.passed = passed and not problems
        return "\n\n".join(problems)

    def summary(self) -> TestSummary:
        late = [] if self._judged is None else self.workiq.problems()
        credits, spent = self.workiq.credits, self.recorder and self.recorder.forwarder.spent
        return TestSummary(
            calls=len(self.workiq.calls),
            credits=(credits.low, credits.high),
            spent=(spent.low, spent.high) if spent else (0, 0),
            said=self.said,
            late_problems=[problem for problem in late if problem not in (self._judged or ())],
        )


class Worker:
    """What one pytest process keeps between tests."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._resources = ExitStack()
        self._servers = self._resources.enter_context(Servers())

    @contextmanager
    def run_for(self, item: pytest.Item) -> Iterator[TestRun]:
        run = TestRun(wanted_by(item))
        with ExitStack() as stack:
            stack.callback(self._servers.end_test)
            try:
                run.workiq = WorkIQ(*run.wanted.cassettes, **run.wanted.options)
                self._start(run, stack)
            except HarnessError as error:
                run.setup_failure = str(error)
                run.workiq = WorkIQ()
                run.workiq.serve(self._servers, empty_mock(run.workiq.options, str(error)))
            yield run
            self._save(run)

    def _start(self, run: TestRun, stack: ExitStack) -> None:
        options = run.workiq.options
        files = [name for name in options.cassettes if not name.startswith(BUILTIN)]
        if self._config.option.workiq_record == "none" or not files or options.uses_sandbox:
            run.workiq.serve(self._servers, _offline(run, files))
            return
        recording = self._recording.test(Path(files[-1]), options, run.said.append)
        with self._talking_to_the_person():
            run.recorder, model = stack.enter_context(recording)
        self._servers.guard_model()
        run.workiq.serve(self._servers, run.recorder.mock, model)

    def _save(self, run: TestRun) -> None:
        if run.recorder is None:
            return
        if run.workiq.brings_own_answers and not (
            run.recorder.has_recorded or run.recorder.earlier
        ):
            return  # such a test needs no cassette
        try:
            run.recorder.finish(cut_short=None if run.passed else "a test failed or was skipped")
        except HarnessError as error:
            run.recorder.mock.log.report(error)

    @cached_property
    def _recording(self) -> "RecordingRun":
        from workiq_harness.recording.options import RecordOptions
        from workiq_harness.settings import load_settings
        from workiq_harness.testing.recording import RecordingRun

        given = self._config.option
        settings = load_settings({"max_credits": given.workiq_max_credits})
        options = RecordOptions(
            mode=given.workiq_record,
            keep_text=given.workiq_keep_text,
            allow_writes=given.workiq_allow_writes,
            max_credits=settings.max_credits,
            rates=settings.rates,
        )
        run = RecordingRun(
            given.workiq_target, options, settings, footprints_of(self._config), notice
        )
        return self._resources.enter_context(run)

    def _talking_to_the_person(self) -> AbstractContextManager[object]:
        """Signing in may show a device code, which pytest's capture would swallow."""
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        return capture.global_and_fixture_disabled() if capture else nullcontext()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()


def _offline(run: TestRun, files: list[str]) -> Mock:
    options = run.workiq.options
    absent = [name for name in files if not os.path.exists(name)]
    if not absent:
        return offline_mock(options)
    if not run.wanted.is_default:
        raise HarnessError(f"A cassette is missing.\n{missing_cassette(absent[0])}")
    if options.uses_sandbox:
        return offline_mock(replace(options, cassettes=()))
    run.absent_default = missing_cassette(absent[0])
    return empty_mock(options, run.absent_default)
