"""`--calls FILE`: a mock's call log, saved as JSON when its command ends."""

import os

import msgspec

from workiq_mock.errors import BadInput
from workiq_mock.mock import Mock
from workiq_mock.user_files import check_writable, replace_file


def check_calls_file(path: str | os.PathLike[str], mock: Mock) -> None:
    """Before the first call, so that a bad path costs no run."""
    check_writable(path)
    sources = filter(None, (*mock.options.cassettes, mock.options.sandbox_file))
    if os.path.realpath(path) in map(os.path.realpath, sources):
        raise BadInput(f"--calls would overwrite {path}, which the mock answers from.")


def save_calls(path: str | os.PathLike[str], mock: Mock) -> None:
    calls = msgspec.json.encode([call.as_json() for call in mock.log.calls.copy()])
    replace_file(path, msgspec.json.format(calls) + b"\n")
