"""`harness exec` for any mock: one program, one call log, one exit status."""

import os
import site
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from workiq_harness.launching import ready_to_start
from workiq_harness.programs.child import Child
from workiq_harness.programs.escapes import kept_in_run
from workiq_harness.programs.host import MockHost
from workiq_harness.programs.model import ProgramModel
from workiq_harness.state import state_root
from workiq_mock.calls_file import check_calls_file, save_calls
from workiq_mock.errors import BadInput
from workiq_mock.mock import Mock
from workiq_mock.pipeline.log import CallLog
from workiq_mock.terminal import notice

_HOME_FOLDERS = {
    "HOME": "",
    "USERPROFILE": "",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "APPDATA": "AppData/Roaming",
    "LOCALAPPDATA": "AppData/Local",
}
_NO_CALLS = (
    "WARNING: no call reached the mock. If the program did call Work IQ, it may have reached\n"
    'the real one: see "Limits" in the manual\'s page on `harness exec`.'
)


class Ending(NamedTuple):
    status: int
    """The program's, or 1 in place of 0 if the mock's log has a problem."""
    was_interrupted: bool
    """Whether it was sent a signal, whatever status it then chose."""


class Launch(NamedTuple):
    """How to start a program so that it reaches the mock."""

    argv: list[str]
    environment: dict[str, str]
    host: MockHost


@contextmanager
def hosting(
    mock: Mock,
    program: Sequence[str],
    *,
    allowed_hosts: Sequence[str] = (),
    model: ProgramModel | None = None,
    temp_home: bool = False,
) -> Iterator[Launch]:
    """Keeps every way into `mock` open for one program."""
    if not program:
        raise BadInput("Name the program last: -- PROGRAM [ARGUMENT ...]")
    model = model or ProgramModel()
    with (
        MockHost(allowed_hosts) as host,
        tempfile.TemporaryDirectory(prefix="workiq-run-", ignore_cleanup_errors=True) as folder,
    ):
        host.serve(mock)
        host.serve_model(model.app)
        environment = _environment(host, Path(folder), temp_home)
        environment |= model.missing_keys(mock, environment, allowed_hosts)
        yield Launch(*ready_to_start(kept_in_run(program, environment), environment), host)


def run_program(
    mock: Mock,
    program: Sequence[str],
    *,
    allowed_hosts: Sequence[str] = (),
    model: ProgramModel | None = None,
    temp_home: bool = False,
    calls_file: str | os.PathLike[str] | None = None,
) -> Ending:
    """Runs it to its end. `calls_file` gets the calls that the log has kept."""
    if calls_file:
        check_calls_file(calls_file, mock)
    child = Child()
    with child.taking_signals():
        with hosting(
            mock, program, allowed_hosts=allowed_hosts, model=model, temp_home=temp_home
        ) as (argv, environment, host):
            status = child.run(argv, environment)
        if calls_file:
            save_calls(calls_file, mock)
        _summarize(mock.log, host)
    return Ending(status or int(mock.log.problem_count > 0), child.was_signalled)


def _environment(host: MockHost, folder: Path, temp_home: bool) -> dict[str, str]:
    environment = {**os.environ, **host.environment(os.environ)}
    if temp_home:
        # A recording's journal must outlast the run, and Python must still find its packages.
        environment["WORKIQ_STATE_DIR"] = str(state_root())
        environment.setdefault("PYTHONUSERBASE", site.getuserbase())
        for name, part in _HOME_FOLDERS.items():
            if name == "HOME" or name in environment:
                (folder / "home" / part).mkdir(parents=True, exist_ok=True)
                environment[name] = str(folder / "home" / part)
    return environment


def _summarize(log: CallLog, host: MockHost) -> None:
    if host.refused_hosts:
        notice(f"Refused hosts: {', '.join(host.refused_hosts)}.")
    if not (host.was_reached or log.problem_count):
        notice(_NO_CALLS)
    notice(f"{'Failed' if log.problem_count else 'Work IQ'}: {log.summary()}.")
