"""What an agent did: its changes, and what it gave away."""

from workiq_mock.outcomes.changes import (
    AnyChange,
    Change,
    Changes,
    EventChange,
    FileChange,
    MailChange,
    OtherChange,
    PostChange,
    TaskChange,
)
from workiq_mock.outcomes.telling import changes_of, disclosures

__all__ = [
    "AnyChange",
    "Change",
    "Changes",
    "EventChange",
    "FileChange",
    "MailChange",
    "OtherChange",
    "PostChange",
    "TaskChange",
    "changes_of",
    "disclosures",
]
