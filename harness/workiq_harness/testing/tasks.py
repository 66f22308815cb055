"""The tasks of `harness eval` as pytest parameters."""

import os
from collections.abc import Sequence
from typing import Any

import pytest

from workiq_harness.evaluation.selection import select
from workiq_harness.grading import Task, grade, load_tasks

__all__ = ["Task", "grade", "task_params"]


def task_params(
    path: str | os.PathLike[str] | None = None,
    *,
    ids: str | Sequence[str] = (),
    categories: str | Sequence[str] = (),
    shard: str | None = None,
) -> list[Any]:
    """For `pytest.mark.parametrize`. Each is a task, and sets the `workiq` fixture up for it.

    `shard="2/4"` gives the second of four shares. An empty one, as from CI, gives them all.
    """
    tasks = select(
        load_tasks(path), ids=_listed(ids), categories=_listed(categories), shard=shard or None
    )
    # `grade` judges the calls that the sandbox lacks, as it does for `harness eval`.
    on_the_sandbox = pytest.mark.workiq(sandbox=True, allow_misses=True)
    return [pytest.param(task, id=task.id, marks=on_the_sandbox(**task.options)) for task in tasks]


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
