"""What `ask`, `chat` and `record --ask` share: putting questions to an agent, and the flow file."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout
from pathlib import Path

from workiq_harness.agent.agent import Agent
from workiq_harness.agent.events import Answer, Asked, CallFinished, CallStarted, Event, TextWritten
from workiq_harness.agent.flow import Flow, save_flow
from workiq_harness.agent.flow_masking import masked_events
from workiq_harness.cli.agent_setup import configured_model, open_agent
from workiq_harness.cli.keyboard import confirmation
from workiq_harness.cli.option_groups import ChatOptions, PrivacyOptions, settings_from
from workiq_harness.cli.output import at_terminal
from workiq_harness.cli.progress import Progress
from workiq_harness.cli.spending import Spending
from workiq_harness.cli.targets import target_from
from workiq_harness.connections.in_process import OfflineTarget
from workiq_harness.connections.target import Target
from workiq_harness.models.turns import ReplayedModel, Tape
from workiq_harness.recording.options import DEFAULT_KEPT_LABELS
from workiq_mock.terminal import notice
from workiq_mock.user_files import check_writable


class Interview:
    def __init__(self, agent: Agent, progress: Progress, *, keep_events: bool = False) -> None:
        self.agent = agent
        self.progress = progress
        self.events: list[Event] = []
        self.spending: list[Spending] = []
        """For each question, even one that was cut off."""
        self.failed = False
        self._keep_events = keep_events

    async def ask(self, question: str) -> None:
        stdout = sys.stdout
        # What a user's function prints is no part of the answer.
        with self.progress.running(), redirect_stdout(sys.stderr):
            async for event in self.agent.run(question, on_unread=self._keep_unshown):
                self._keep(event)
                with redirect_stdout(stdout):
                    self.progress.show(event)
                if isinstance(event, Answer) and event.error is not None:
                    self.failed = True

    def _keep_unshown(self, event: Event) -> None:
        self._keep(event)
        self.progress.note(event)

    def _keep(self, event: Event) -> None:
        if self._keep_events and not isinstance(event, TextWritten | CallStarted):
            self.events.append(event)
        match event:
            case Asked():
                self.spending.append(Spending())
            case CallFinished():
                self.spending[-1] += Spending(calls=1)
            case Answer():
                self.spending[-1] += Spending(credits=event.credits, usage=event.usage)


def choose_progress(*, as_json: bool = False) -> Progress:
    if as_json or not at_terminal():
        return Progress(as_json=as_json)
    from workiq_harness.cli.live_progress import LiveProgress

    return LiveProgress()


@asynccontextmanager
async def interview(options: ChatOptions, *, as_json: bool = False) -> AsyncIterator[Interview]:
    """The flow is saved however the run ends."""
    if options.flow:
        check_writable(Path(options.flow))
    settings = settings_from(options)
    target = target_from(options.target, settings)
    recorded = None if options.agent.models.model else _recorded_model(target)
    progress = choose_progress(as_json=as_json)
    async with open_agent(
        target,
        recorded or configured_model(settings),
        settings,
        options.agent.own_tools,
        allow_writes=options.target.mock.allow_writes,
        confirm=confirmation(progress.paused),
    ) as agent:
        session = Interview(agent, progress, keep_events=bool(options.flow))
        try:
            yield session
        finally:
            if options.flow and session.events:
                save_flow(options.flow, _flow(options.privacy, target, session, recorded))
                notice(f"Saved {options.flow}. To see it: harness view {options.flow}")


def _recorded_model(target: Target) -> ReplayedModel | None:
    players = target.mock.players if isinstance(target, OfflineTarget) else []
    with_turns = [(player.name, player.cassette) for player in players if player.cassette.turns]
    if not with_turns:
        return None
    remedy = (
        f"harness record {with_turns[0][0]} --mode missing --model NAME --ask QUESTION TARGET, "
        "or answer now with --model NAME or --model offline"
    )
    return ReplayedModel([Tape(*named) for named in with_turns], remedy)


def _flow(
    privacy: PrivacyOptions, target: Target, session: Interview, recorded: ReplayedModel | None
) -> Flow:
    if isinstance(target, OfflineTarget):
        events = session.events
        if target.mock.shows_stand_ins:
            stored_texts = recorded.stored_texts if recorded else {}
            events = masked_events(events, target.mock.players, stored_texts)
        return Flow(flow_format=1, target=target.name, privacy=None, events=events)
    from workiq_harness.agent.flow_scrubbing import FlowScrubber
    from workiq_harness.scrubbing.scrubber import Scrubber
    from workiq_harness.scrubbing.vault import Vault

    with Vault() as vault:
        labels = privacy.kept_labels or DEFAULT_KEPT_LABELS
        scrubber = Scrubber(vault, "flow", keep_text=privacy.keep_text, kept_labels=labels)
        flow_scrubber = FlowScrubber(scrubber, session.agent.tools, target)
        events = [flow_scrubber.scrub(event) for event in session.events]
    return Flow(
        flow_format=1,
        target=flow_scrubber.target_name,
        privacy="kept-text" if privacy.keep_text else "scrubbed",
        events=events,
    )
