"""From a command line to an agent: its model, its own tools and its limits."""

import importlib
import os
import runpy
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, redirect_stdout
from typing import Any

from workiq_harness.agent.agent import Agent
from workiq_harness.agent.calling import Confirm
from workiq_harness.agent.loop import Limits
from workiq_harness.cli.option_groups import OwnTools
from workiq_harness.connections.connection import Connection
from workiq_harness.connections.live import live_target
from workiq_harness.connections.target import Target
from workiq_harness.models.interface import Model
from workiq_harness.models.offline import OfflineModel
from workiq_harness.settings import Settings
from workiq_mock.errors import BadInput
from workiq_mock.terminal import notice


def configured_model(settings: Settings, *, retries: int = 2) -> Model | None:
    if settings.model == OfflineModel.name:
        return None
    if not settings.model:
        if settings.model_url:
            raise BadInput("A model URL is set, but no model. Name one with --model.")
        return None
    from workiq_harness.models.hosted import OpenAIModel  # `openai` takes long to import

    return OpenAIModel(
        settings.model,
        url=settings.model_url,
        api=settings.model_api,
        api_key=settings.model_api_key,
        reasoning=settings.reasoning,
        retries=retries,
        tell=notice,
    )


@asynccontextmanager
async def open_agent(
    target: Target,
    model: Model | None,
    settings: Settings,
    own: OwnTools,
    *,
    allow_writes: bool,
    confirm: Confirm | None,
) -> AsyncIterator[Agent]:
    functions = [_load_function(reference) for reference in own.functions]
    async with AsyncExitStack() as stack:

        async def connect(to: Target) -> Connection:
            return await stack.enter_async_context(Connection(to, connect_seconds=settings.timeout))

        yield Agent(
            await connect(target),
            model,
            tools=functions,
            servers={name: await connect(to) for name, to in _servers(own, settings).items()},
            limits=Limits(**{name: getattr(settings, name) for name in Limits.__struct_fields__}),
            allow_writes=allow_writes,
            confirm=confirm,
            time_zone=settings.time_zone,
        )


def _servers(own: OwnTools, settings: Settings) -> dict[str, Target]:
    servers = {}
    for given in own.servers:
        name, equals, where = given.partition("=")
        if not (equals and name.replace("-", "_").isidentifier()) or where in ("local", "remote"):
            raise BadInput(f"--mcp takes NAME=COMMAND or NAME=URL, not {given!r}.")
        servers[name] = live_target(where, settings)
        servers[name].name = f"The server {name}"
    return servers


def _load_function(reference: str) -> Callable[..., Any]:
    where, _, name = reference.rpartition(":")
    if not where:
        raise BadInput(f"--function takes MODULE:NAME or FILE.py:NAME, not {reference!r}.")
    is_file = where.endswith(".py")
    sys.path.append(os.path.dirname(os.path.abspath(where)) if is_file else os.getcwd())
    try:
        with redirect_stdout(sys.stderr):
            members = runpy.run_path(where) if is_file else vars(importlib.import_module(where))
    except Exception as error:
        raise BadInput(f"Cannot load {where}: {type(error).__name__}: {error}") from None
    if not callable(function := members.get(name)):
        raise BadInput(f"{where} has no function called {name}.")
    loaded: Callable[..., Any] = function
    return loaded
