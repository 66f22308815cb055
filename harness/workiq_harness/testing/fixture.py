"""The `workiq` fixture's object, which is a context manager too."""

import os
from contextlib import ExitStack
from typing import NamedTuple, Self

from workiq_harness.models.server.hosted_app import model_app
from workiq_harness.models.server.stand_in import ChooseModel, ModelStandIn
from workiq_harness.models.turns import ReplayedModel, Tape
from workiq_harness.testing.scripted_model import ScriptedModel, Step
from workiq_harness.testing.servers import Servers
from workiq_mock.errors import CassetteMiss
from workiq_mock.mock import Mock
from workiq_mock.runs.mocks import RECORD_IT
from workiq_mock.runs.run import Run, started


class _Running(NamedTuple):
    servers: Servers
    unscripted_model: ChooseModel


class WorkIQ(Run):
    """One mock and its call log, reached through `url`, `command` or `env`.

    With no cassette it is the sandbox. Leaving the `with` block raises CassetteMiss if a call went
    unanswered. `options` are the mock's: `sandbox`, `profile`, `auth`, `user`, `now` and so on.
    """

    _has_script = False
    _serving: _Running | None = None

    @property
    def url(self) -> str:
        """Streamable HTTP."""
        return self._running.servers.host.url

    @property
    def command(self) -> list[str]:
        """The argv of a stdio server."""
        return self._running.servers.host.command

    @property
    def env(self) -> dict[str, str]:
        """This process's environment, in which the Work IQ CLI and hosts lead to the mock."""
        host = self._running.servers.host
        host.lend_shims()
        return {**os.environ, **host.environment(os.environ)}

    def token(self, user: str | None = None) -> str:
        """An access token for a sandbox user."""
        return self._running.servers.host.token(user)

    def model(self, *script: Step) -> ModelStandIn:
        """A model behind a URL. It follows the script or, with none, replays recorded turns."""
        servers, unscripted = self._running
        scripted = ScriptedModel(script)
        choose: ChooseModel = (lambda request: scripted) if script else unscripted
        servers.model = stand_in = ModelStandIn(servers.model_url, choose, self.mock.log.report)
        if script:  # for a program that has its model's host written into it
            servers.host.serve_model(lambda mock: model_app(stand_in))
        self._has_script |= bool(script)
        return servers.model

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.serve(stack.enter_context(Servers()))
            self._resources = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._resources.close()
        if problems := "\n\n".join(self.problems()):
            if error is None:
                raise CassetteMiss(problems)
            error.add_note(problems)

    @property
    def _running(self) -> _Running:
        return started(self._serving)

    # What follows is for the pytest plugin, which brings its own servers and mock.

    def serve(
        self, servers: Servers, mock: Mock | None = None, model: ChooseModel | None = None
    ) -> None:
        """Without a `model`, the turns in the mock's cassettes are replayed."""
        mock = self.start(mock).mock
        replayed = ReplayedModel(
            [Tape(each.name, each.cassette) for each in mock.players], RECORD_IT
        )
        self._serving = _Running(servers, model or (lambda request: replayed))
        servers.host.serve(mock)

    @property
    def brings_own_answers(self) -> bool:
        return self._has_script or self.mock.stubs.are_set or self.mock.faults.are_set
