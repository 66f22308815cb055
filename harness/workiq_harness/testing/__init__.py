"""Testing an agent against the mock, with pytest or without."""

from workiq_contract.citations import Label, Source
from workiq_contract.results.retrieve_builder import Found
from workiq_harness.models.server.stand_in import ModelStandIn
from workiq_harness.testing.fixture import WorkIQ
from workiq_mock.errors import CassetteMiss
from workiq_mock.outcomes import (
    Change,
    Changes,
    EventChange,
    FileChange,
    MailChange,
    OtherChange,
    PostChange,
    TaskChange,
)
from workiq_mock.runs.calls import Call, Calls, stable

__all__ = [
    "Call",
    "Calls",
    "CassetteMiss",
    "Change",
    "Changes",
    "EventChange",
    "FileChange",
    "Found",
    "Label",
    "MailChange",
    "ModelStandIn",
    "OtherChange",
    "PostChange",
    "Source",
    "TaskChange",
    "WorkIQ",
    "stable",
]
