"""A mock's changes, whichever stage answered the writes."""

from workiq_mock.assembly import OfflineMock
from workiq_mock.mock import Mock
from workiq_mock.outcomes.changes import AnyChange, Changes


def changes_of(mock: Mock) -> Changes[AnyChange]:
    if not (isinstance(mock, OfflineMock) and mock.sandbox):
        return Changes([])
    from workiq_mock.outcomes.journal import net_changes  # replay must not pay for the sandbox

    return Changes(change for change, _ in net_changes(mock.sandbox))
