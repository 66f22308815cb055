"""Recording from pytest: one connection and budget for the run, and a recorder for each test."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

from workiq_harness.connections.in_process import OfflineTarget
from workiq_harness.connections.live import live_target
from workiq_harness.models.hosted import OpenAIModel
from workiq_harness.models.interface import Model
from workiq_harness.models.server.requests import ModelRequest
from workiq_harness.models.server.stand_in import ChooseModel
from workiq_harness.recording.journal import stem_of
from workiq_harness.recording.options import RecordOptions
from workiq_harness.recording.recorder import Recorder, budget_for
from workiq_harness.recording.upstream import Upstream
from workiq_harness.scrubbing.vault import Vault
from workiq_harness.settings import Settings
from workiq_mock.errors import HarnessError
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.budget import Budget
from workiq_mock.runs.mocks import TEST_CLOCK


class RecordingRun:
    """`tell` reaches the person at once, for what signing in has to say.

    `footprints` is a folder that every process of the run shares.
    """

    def __init__(
        self,
        target: str,
        options: RecordOptions,
        settings: Settings,
        footprints: Path,
        tell: Callable[[str], object],
    ) -> None:
        self._target = target
        self._options = options
        self._settings = settings
        self._footprints = footprints
        self._tell = tell
        self._budget: Budget | None = None
        self._resources = ExitStack()

    @contextmanager
    def test(
        self, path: Path, options: MockOptions, report: Callable[[str], object]
    ) -> Iterator[tuple[Recorder, ChooseModel]]:
        """Records into `path`. The test's other cassettes answer first."""
        if isinstance(upstream := self._upstream, HarnessError):
            raise upstream
        self._budget = self._budget or budget_for(upstream, self._options)
        live_model = self._live_model  # before the test can change the environment
        with Recorder(
            path,
            upstream,
            self._options,
            report,
            progress=lambda line: None,
            keep_calls=True,
            served=options,
            budget=self._budget,
            vault=self._vault,
            footprint_file=self._footprints / stem_of(path),
        ) as recorder:

            def model(request: ModelRequest) -> Model:
                if isinstance(live_model, HarnessError):
                    raise live_model
                return recorder.model(live_model.asked_as(request.api, request.options))

            yield recorder, model

    @cached_property
    def _vault(self) -> Vault:
        return self._resources.enter_context(Vault())

    @cached_property
    def _upstream(self) -> Upstream | HarnessError:
        """A failure is kept too, so that nobody is asked to sign in once for each test."""
        try:
            if self._target == "sandbox":
                return self._resources.enter_context(Upstream(OfflineTarget(now=TEST_CLOCK)))
            target = live_target(self._target, self._settings, self._tell)
            return self._resources.enter_context(Upstream(target, self._settings.timeout))
        except HarnessError as error:
            return error

    @cached_property
    def _live_model(self) -> OpenAIModel | HarnessError:
        settings = self._settings
        try:
            return OpenAIModel(
                settings.model or "", url=settings.model_url, api_key=settings.model_api_key
            )
        except HarnessError as error:  # which matters only to a test that uses a model
            return error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()
