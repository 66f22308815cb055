"""Where a cassette's answers come from."""

from pathlib import Path

from workiq_contract.evidence import Evidence, Grade, unconfirmed
from workiq_harness.connections.connection import Connection
from workiq_mock.errors import BadInput

_MOCK = unconfirmed(note="Recorded from the workiq-harness mock.")
_TENANT = Evidence(Grade.CONFIRMED, note="Recorded from a live tenant.")
_OTHER = unconfirmed(note="Recorded from a server that is not known to be a live tenant.")


def evidence_from(connection: Connection) -> Evidence:
    if connection.is_our_mock:
        return _MOCK
    return _TENANT if connection.target.is_tenant else _OTHER


def check_source(path: Path, earlier: Evidence, connection: Connection) -> None:
    """A forgotten --local must not put invented answers in the place of paid ones."""
    if connection.target.is_invented and earlier in (_TENANT, _OTHER):
        raise BadInput(
            f"{path} was recorded from a real server, so the sandbox's answers cannot go into it. "
            "Name that server again, as with --local or --remote, or record to another file."
        )
