"""The mock that options alone describe: cassettes, with the sandbox or a miss behind them."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from workiq_contract import JsonObject
from workiq_contract.profiles import NEWEST, PROFILES, Profile
from workiq_mock.cassette.files import load_cassette
from workiq_mock.cassette.format import Cassette
from workiq_mock.errors import BadInput
from workiq_mock.mock import Mock, Origin
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import Identity, Stage
from workiq_mock.pipeline.graph_stages import graph_without_sandbox
from workiq_mock.pipeline.log import CallLog
from workiq_mock.replay.player import Player
from workiq_mock.replay.remedies import COMMAND_LINE, Remedy
from workiq_mock.replay.rules import counts_from_now

if TYPE_CHECKING:
    from workiq_mock.sandbox import Sandbox


class OfflineMock(Mock):
    """A mock none of whose stages can reach a network.

    `default_now` stands in for the present, where neither the options nor a cassette name a time.
    Under the rule `relative-dates`, only the options can name one.
    """

    def __init__(
        self,
        options: MockOptions,
        log: CallLog,
        remedy: Remedy = COMMAND_LINE,
        default_now: str | None = None,
    ) -> None:
        cassettes = [load_cassette(name) for name in options.cassettes]
        is_relative = counts_from_now(options.match, cassettes) and bool(cassettes)
        named_now = _named_time(options.now) if cassettes else None
        players = [
            Player(name, cassette, match=options.match, now=named_now)
            for name, cassette in zip(options.cassettes, cassettes, strict=True)
        ]
        if is_relative:
            default_now = None
        profile = chosen_profile(options, cassettes)
        self.sandbox: Sandbox | None = None
        if options.uses_sandbox:
            profile = profile or NEWEST
            self.sandbox = _sandbox(options, profile, options.now or default_now)
        rules = [_on_first_call(lambda: _argument_rules(profile))] if profile else []
        miss = _on_first_call(lambda: _miss_stage(players, remedy))
        origin = Origin(
            stages=[*rules, self.sandbox.answer if self.sandbox else miss],
            graph=self.sandbox.answer if self.sandbox else graph_without_sandbox,
            identity=identity_of(cassettes, profile if self.sandbox else None),
            profile=profile,
            user=lambda: self.sandbox.view.user.address if self.sandbox else None,
            now=named_now if is_relative else self._clock(options, cassettes, default_now),
        )
        super().__init__(options, log, origin, players)

    def _clock(
        self, options: MockOptions, cassettes: Sequence[Cassette], default_now: str | None
    ) -> datetime | None:
        recorded = [cassette.recorded_at for cassette in cassettes if cassette.recorded_at]
        if recorded and options.now is None:
            return recorded[0]
        if self.sandbox:
            return self.sandbox.now
        named = _named_time(options.now or default_now)
        return named and named.astimezone(UTC)


def _on_first_call(make: Callable[[], Stage]) -> Stage:
    """A replay that has every call never reaches such a stage, and need not import it."""
    made = cache(make)
    return lambda call: made()(call)


def _argument_rules(profile: Profile) -> Stage:
    from workiq_mock.pipeline.rejections import argument_rules

    return argument_rules(profile)


def _miss_stage(players: Sequence[Player], remedy: Remedy) -> Stage:
    from workiq_mock.replay.misses import miss_stage

    return miss_stage(players, remedy)


def _named_time(text: str | None) -> datetime | None:
    """It keeps its offset, which says where the program's day begins."""
    if text is None:
        return None
    from workiq_mock.sandbox.company.clock import read_clock

    return read_clock(text).astimezone(datetime.fromisoformat(text).tzinfo or UTC)


def _sandbox(options: MockOptions, profile: Profile, now: str | None) -> "Sandbox":
    from workiq_mock.sandbox import Sandbox  # replay alone must not pay for the company

    return Sandbox(
        profile,
        file=options.sandbox_file,
        user=options.user,
        now=now,
        scale=options.scale,
        allow_writes=options.allow_writes,
    )


def chosen_profile(options: MockOptions, cassettes: Sequence[Cassette] = ()) -> Profile | None:
    """None for the cassette of a server that is not Work IQ."""
    if options.profile is None:
        return cassettes[0].contract if cassettes else NEWEST
    if options.profile not in PROFILES:
        raise BadInput(
            f"The profile must be one of {', '.join(PROFILES)}, not {options.profile!r}."
        )
    return PROFILES[options.profile]


def identity_of(cassettes: Sequence[Cassette], sandbox_profile: Profile | None = None) -> Identity:
    """The first cassette's server, with the tools of all, and those of the sandbox behind them."""
    more_tools = sandbox_profile.tools if sandbox_profile else ()
    recorded_tools = [tool for cassette in cassettes for tool in cassette.served_tools]
    tools: dict[str, JsonObject] = {}
    for tool in (*recorded_tools, *more_tools):
        tools.setdefault(tool["name"], tool)
    server = next((cassette.server for cassette in cassettes if cassette.server), {})
    instructions = cassettes[0].instructions if cassettes else None
    profile = sandbox_profile or (cassettes[0].contract if cassettes else None) or NEWEST
    return Identity(profile.server_info | server, list(tools.values()), instructions)
