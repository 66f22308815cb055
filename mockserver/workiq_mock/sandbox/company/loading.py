"""Builds a company from its files and its background."""

from datetime import datetime
from functools import lru_cache, partial

from workiq_mock.errors import BadInput
from workiq_mock.limits import MAX_SCALE
from workiq_mock.sandbox.company.background import background, day_so_far
from workiq_mock.sandbox.company.contents import Contents
from workiq_mock.sandbox.company.directory import Directory
from workiq_mock.sandbox.company.files import Written, read_files
from workiq_mock.sandbox.company.kinds import KINDS
from workiq_mock.sandbox.company.parts import add_each
from workiq_mock.sandbox.company.store import Company
from workiq_mock.user_files import read_utf8


def load_company(path: str | None, now: datetime, scale: int | None = None) -> Company:
    """The company in a file, or the bundled one. An unchanged file is not built twice.

    Without a `scale`, the file says whether there is a background.
    """
    if scale is not None and not 0 <= scale <= MAX_SCALE:
        raise BadInput(f"The scale must be a whole number from 0 to {MAX_SCALE}, not {scale}.")
    written, directory = _load(path)
    if scale is None:
        scale = 1 if written.wants_background else 0
    hour = now.hour if scale else 0  # only the background follows the hour
    start = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    return _build(written, directory, start, scale)


def load_directory(path: str | None) -> Directory:
    """The one that the file's company has on every day and at every scale."""
    return _load(path)[1]


def _load(path: str | None) -> tuple[Written, Directory]:
    return _read(path, b"" if path is None else read_utf8(path))


@lru_cache(maxsize=8)
def _read(path: str | None, data: bytes) -> tuple[Written, Directory]:
    written = read_files(path, data)
    return written, Directory(written.parts)


@lru_cache(maxsize=8)
def _build(written: Written, directory: Directory, hour: datetime, scale: int) -> Company:
    parts, today = written.parts, hour.date()
    if scale:
        # Last, so that the written items have the same ids at every scale.
        parts = [*parts, background(directory, parts, today, scale), day_so_far(directory, hour)]
    contents = Contents(directory, today)
    for kind in KINDS:
        if kind.prepare:
            kind.prepare(contents)
        for table in kind.tables:
            add_each(parts, table.name, partial(table.add, contents))
    return Company(directory, contents.items)
