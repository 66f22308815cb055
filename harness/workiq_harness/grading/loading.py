"""Reads task files, and says where one is wrong."""

import os
from pathlib import Path

from msgspec.structs import asdict

from workiq_harness.grading.entries import FORMAT_VERSION, TaskEntry, Top
from workiq_harness.grading.task import Task
from workiq_mock.sandbox.company.files import read_toml
from workiq_mock.sandbox.company.validation import Validator
from workiq_mock.user_files import read_utf8

_BUNDLED = Path(__file__).with_name("bundled") / "tasks"


def load_tasks(path: str | os.PathLike[str] | None = None) -> list[Task]:
    """The tasks in a file, in a folder's files, or the bundled ones. Raises BadInput."""
    found = _BUNDLED if path is None else Path(path)
    files = sorted(found.glob("*.toml")) if found.is_dir() else [found]
    return [task for file in files for task in _tasks_in(file)]


def _tasks_in(file: Path) -> list[Task]:
    raw, validator = read_toml(str(file), read_utf8(file), "task file", FORMAT_VERSION), Validator()
    rows = raw.pop("task", [])
    validator.entry(Top, raw, str(file), beside=["task"])
    del raw["format"]
    entries = validator.value(list[TaskEntry], [raw | row for row in rows], str(file), "task")
    validator.raise_problems()
    return [_task(entry) for entry in entries]


def _task(entry: TaskEntry) -> Task:
    fields = asdict(entry)
    names = ("sandbox_file", "user", "now", "scale", "profile", "allow_writes")
    return Task(
        id=entry.id,
        category=entry.category,
        prompt=entry.prompt,
        options={name: fields[name] for name in names if fields[name] is not None},
        facts=tuple(entry.facts),
        max_words=entry.max_words,
        max_credits=entry.max_credits,
        planted=entry.planted,
        solution=entry.solution,
    )
