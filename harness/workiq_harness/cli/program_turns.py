"""The model behind `harness record -- PROGRAM`, whose turns go into the cassette."""

from functools import lru_cache
from typing import TYPE_CHECKING

from workiq_harness.cli.option_groups import ProgramOptions, RecordingOptions
from workiq_harness.connections.url import checked_url
from workiq_harness.models.hosts import is_model_host
from workiq_harness.models.interface import Model
from workiq_harness.models.server.requests import ModelRequest
from workiq_harness.models.turns import ReplayedModel
from workiq_harness.programs.destinations import split_host
from workiq_harness.programs.model import ProgramModel, offline_model, remedy_for
from workiq_harness.recording.recorder import Recorder
from workiq_harness.settings import Settings
from workiq_mock.errors import BadInput
from workiq_mock.mock import Mock
from workiq_mock.transports import LOOPBACK_HOSTS
from workiq_mock.transports.run_secrets import new_secret

if TYPE_CHECKING:
    from workiq_harness.models.hosted import OpenAIModel

_KEYLESS = "unused"
"""Given none, an endpoint would send OPENAI_API_KEY, whatever its host."""


class ProgramTurns:
    """Only a flag leads to a real model: neither a variable nor a project's file does."""

    def __init__(
        self, given: RecordingOptions, program: ProgramOptions, settings: Settings
    ) -> None:
        self._hosts = {_model_host(text) for text in given.model_hosts}
        for text in program.allowed_hosts:
            if (address := split_host(text)) and address[0] in self._hosts:
                raise BadInput(f"{address[0]} cannot be both allowed and recorded.")
        self._allows_hosts = bool(program.allowed_hosts)
        flags = given.agent.models
        self._name = flags.model
        self._url = flags.model_url
        self._key = settings.model_api_key
        if self._name and self._name != "offline":
            self._url = settings.model_url
            if not self._url:
                raise BadInput(
                    "A program names its own model. To store its turns: --record-model HOST, "
                    "or --model-url URL for another server in its place."
                )
        if self._url:
            url = checked_url(self._url)
            if self._key and url.scheme != "https" and url.host not in LOOPBACK_HOSTS:
                raise BadInput("WORKIQ_MODEL_API_KEY is sent only over HTTPS, or to loopback.")

    def model(self, recorder: Recorder) -> ProgramModel:
        mock = recorder.mock
        if self._hosts or self._url:  # a real model costs money, even with no tenant
            mock.secret = mock.secret or new_secret()
        has_stand_in = self._name or self._url
        return ProgramModel(
            lambda request: recorder.model(self._live(request, mock)),
            wants_real_key=bool(self._hosts or (self._allows_hosts and not has_stand_in)),
        )

    def _live(self, request: ModelRequest, mock: Mock) -> Model:
        if request.host in self._hosts:
            return _at_its_own_host(request, mock)
        if self._name == "offline":
            return offline_model(request)
        if self._url:
            return _real(request, self._url, self._key, self._name)
        return ReplayedModel([], remedy_for(request.host))


def _model_host(text: str) -> str:
    host, port = split_host(text) or ("", None)
    if not is_model_host(host) or port not in (None, 443):
        raise BadInput(
            f"--record-model takes a host of OpenAI, Azure OpenAI or Foundry, such as "
            f"api.openai.com, not {text!r}. For any other server: --model-url URL"
        )
    return host


def _at_its_own_host(request: ModelRequest, mock: Mock) -> Model:
    """A token from the mock's sign-in is good for nothing there, so we sign in ourselves."""
    from workiq_mock.sign_in.tokens import BadToken

    key: str | None = None
    try:
        mock.authority.tokens.verify(request.key)
    except BadToken:
        key = request.key
    return _real(request, f"https://{request.host}{request.base_path}", key, None)


def _real(request: ModelRequest, url: str, key: str | None, name: str | None) -> Model:
    options = request.options | ({"model": name} if name else {})
    return _served_at(url, key).asked_as(request.api, options)


@lru_cache(maxsize=16)
def _served_at(url: str, key: str | None) -> "OpenAIModel":
    """One for all of a program's requests, so that it remembers what its server has refused."""
    from workiq_harness.models.endpoint import is_azure  # `openai` takes long to import
    from workiq_harness.models.hosted import OpenAIModel

    if not key and not is_azure(checked_url(url)):
        key = _KEYLESS
    return OpenAIModel("", url=url, api_key=key)
