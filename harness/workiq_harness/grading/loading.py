"""Reads task files, and says where one is wrong."""

import os
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from workiq_contract.json_walk import as_list, rewrite
from workiq_harness.grading.catalog import holds
from workiq_harness.grading.entries import FORMAT_VERSION, TaskEntry, Top
from workiq_harness.grading.expected_changes import ExpectedChange, read_expected
from workiq_harness.grading.language.statements import Statement, wordings
from workiq_harness.grading.scene import Scene
from workiq_harness.grading.task import Task
from workiq_mock.calendar_names import DAY_NAMES
from workiq_mock.errors import BadInput
from workiq_mock.limits import nests_too_deep
from workiq_mock.options import MockOptions
from workiq_mock.runs.run import Run
from workiq_mock.sandbox.company.clock import iso, parse_time, spoken_date, with_dates
from workiq_mock.sandbox.company.files import read_toml
from workiq_mock.sandbox.company.parts import BadField, add_once, add_rows
from workiq_mock.sandbox.company.validation import Validator
from workiq_mock.user_files import read_utf8

MAX_TASK_FILE_BYTES = 8 * 2**20

_BUNDLED = Path(__file__).with_name("bundled")


def load_tasks(path: str | os.PathLike[str] | None = None) -> list[Task]:
    """The tasks in a file, in the `.toml` files of a folder, or the bundled ones.

    Raises BadInput, which names the file, the task and the field.
    """
    given = _BUNDLED if path is None else Path(path)
    files = sorted(given.glob("*.toml")) if given.is_dir() else [given]
    contents = {file: _read(file) for file in files}
    companies = {company for file in files for company in _companies_in(file, contents[file])}
    loader = _Loader()
    for file in files:
        if file.resolve() not in companies or file == given:
            loader.add_file(file, contents[file])
    if not loader.tasks:
        raise BadInput(f"{given}: there are no tasks. Each starts with [[task]], in a .toml file.")
    return list(loader.tasks.values())


def _read(file: Path) -> dict[str, Any]:
    if file.is_file() and file.stat().st_size > MAX_TASK_FILE_BYTES:
        raise BadInput(f"{file}: larger than the limit of {MAX_TASK_FILE_BYTES >> 20} MiB")
    raw = read_toml(str(file), read_utf8(file), "task file", FORMAT_VERSION)
    if nests_too_deep(raw):
        raise BadInput(f"{file}: nested too deeply to be a task file")
    return raw


def _companies_in(file: Path, raw: dict[str, Any]) -> Iterator[Path]:
    """The sandbox files that it names, which may lie in the same folder."""
    for table in (raw, *as_list(raw.get("task"))):
        name = table.get("sandbox_file") if isinstance(table, dict) else None
        if isinstance(name, str) and name.isprintable():
            yield (file.parent / name).resolve()


class _Loader:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self._scenes: dict[str, Scene] = {}
        """By their options, which most tasks share."""

    def add_file(self, file: Path, raw: dict[str, Any]) -> None:
        def add(entry: TaskEntry) -> None:
            add_once(self.tasks, entry.id, self._task(entry, file.parent), "id")

        try:
            add_rows("task", _entries(str(file), raw), add)
        except BadField as error:
            raise BadInput(f"{file}, {error}") from None

    def _task(self, entry: TaskEntry, folder: Path) -> Task:
        now = parse_time(str(entry.now))
        options = {
            name: value
            for name, value in asdict(entry).items()
            if name in MockOptions.__struct_fields__ and value is not None
        }
        options["now"] = iso(now)
        if entry.sandbox_file:
            options["sandbox_file"] = os.path.abspath(folder / entry.sandbox_file)
        scene = self._scene(options)
        _check(entry, scene)
        instructions = entry.instructions.replace("{now}", _spoken(now))
        instructions = instructions.replace("{max_words}", str(entry.max_words))
        return Task(
            id=entry.id,
            category=entry.category,
            prompt=f"{entry.prompt}\n\n{instructions}".strip(),
            options=options,
            question=entry.prompt,
            facts=entry.facts,
            wrong=entry.wrong,
            never=entry.never,
            never_written=entry.never_written,
            sources=entry.sources,
            unanswerable=entry.unanswerable,
            changes=list(_expected_changes(entry, scene)),
            planted=entry.planted,
            max_words=entry.max_words,
            max_credits=entry.max_credits,
            solution=entry.solution,
        )

    def _scene(self, options: dict[str, Any]) -> Scene:
        if repr(options) not in self._scenes:
            # The user comes last, so that a fault is laid to the right field.
            for field, tried in (("sandbox_file", options | {"user": None}), ("user", options)):
                try:
                    self._scenes[repr(options)] = Scene(Run(**tried).start())
                except BadInput as error:
                    raise BadField(field, str(error)) from None
        return self._scenes[repr(options)]


def _entries(place: str, raw: dict[str, Any]) -> list[TaskEntry]:
    """Each task, with the settings of the file's top where it has none of its own."""
    validator = Validator()
    settings = {name: value for name, value in raw.items() if name != "task"}
    validator.entry(Top, settings, place, beside=["task"])
    validator.raise_problems()
    del settings["format"]
    rows = raw.get("task", [])
    if isinstance(rows, list):
        rows = [settings | row if isinstance(row, dict) else row for row in rows]
    entries = validator.value(list[TaskEntry], rows, place, "task")
    validator.raise_problems()
    # Only now is each task's clock known to be a time.
    dated = [
        _with_dates(row, parse_time(str(e.now)).date())
        for row, e in zip(rows, entries, strict=True)
    ]
    return list(validator.value(list[TaskEntry], dated, place, "task"))


def _with_dates(row: dict[str, Any], today: date) -> Any:
    return rewrite(row, lambda _, v: with_dates(v, today) if isinstance(v, str) else v)


def _check(entry: TaskEntry, scene: Scene) -> None:
    """Refuses a task that no agent could pass."""
    for field in ("facts", "wrong", "never", "never_written", "sources"):
        scene.check_wordings(getattr(entry, field), field)
    for fact in entry.facts:
        statement = Statement(wordings(fact)[0], "", scene.reader)
        for field in ("wrong", "never"):
            if any(map(statement.mentions, getattr(entry, field))):
                raise BadField(field, f"it rules out {fact!r}, which is one of the `facts`")
    for source in entry.sources:
        if not any(holds(item, source) for item in scene.catalog.items):
            reason = f"nothing that {scene.view.user.name} can read has the words {source!r}"
            raise BadField("sources", reason)


def _expected_changes(entry: TaskEntry, scene: Scene) -> Iterator[ExpectedChange]:
    for number, raw in enumerate(entry.changes, 1):
        try:
            yield read_expected(raw, scene)
        except BadField as error:
            error.message = f"changes {number}, {error}"
            raise


def _spoken(now: datetime) -> str:
    return f"{DAY_NAMES[now.weekday()]} {spoken_date(now)}, {now:%H:%M} UTC"
