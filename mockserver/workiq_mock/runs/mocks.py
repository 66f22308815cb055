"""The mock of a test that does not record."""

import json
import os
from collections.abc import Sequence
from datetime import datetime

from workiq_contract.profiles import NEWEST
from workiq_mock.assembly import OfflineMock, chosen_profile
from workiq_mock.errors import CassetteMiss
from workiq_mock.mock import Mock, Origin
from workiq_mock.options import MockOptions
from workiq_mock.pipeline.calls import Identity, IncomingCall, Reply, problem_reply
from workiq_mock.pipeline.log import CallLog
from workiq_mock.pipeline.rejections import argument_rules
from workiq_mock.replay.misses import show_call
from workiq_mock.replay.remedies import Remedy
from workiq_mock.replay.stored_forms import masker_for

TEST_CLOCK = "2026-11-13T09:00:00Z"
"""The sandbox's time unless a test names another, and the time of the bundled cassettes."""

RECORD_IT = "pytest --workiq-record=missing --workiq-target=local"


def offline_mock(options: MockOptions, remedy: Remedy | None = None) -> Mock:
    """Without a `remedy`, a miss gives its advice in the words of pytest."""

    def name_rules(rules: Sequence[str]) -> str:
        return f"pass match={json.dumps([*options.match, *rules])}"

    in_pytest = Remedy(lambda name: RECORD_IT, "pass sandbox=True, or add a stub", name_rules)
    return OfflineMock(options, CallLog(), remedy or in_pytest, default_now=TEST_CLOCK)


def empty_mock(options: MockOptions, why: str) -> Mock:
    """For a test whose cassette is missing or damaged. Its stubs and faults still work."""
    profile = chosen_profile(options) or NEWEST

    def miss(call: IncomingCall) -> Reply:
        shown = masker_for([]).arguments(call.arguments)
        message = f"No recorded call matches {show_call(call.tool, shown)}.\n{why}"
        return problem_reply("miss", CassetteMiss(message))

    origin = Origin(
        stages=[argument_rules(profile), miss],
        identity=Identity(profile.server_info, profile.tools),
        profile=profile,
        now=datetime.fromisoformat(TEST_CLOCK),
    )
    return Mock(options, CallLog(), origin)


def missing_cassette(path: str | os.PathLike[str]) -> str:
    return f"  cassette  {path} does not exist\n  next      {RECORD_IT}, or pass sandbox=True"
