"""Choosing tasks: by id, by category, and as one share of a CI matrix."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from workiq_harness.grading import Task
from workiq_mock.errors import BadInput


def select(
    tasks: Sequence[Task],
    *,
    ids: Sequence[str] = (),
    categories: Sequence[str] = (),
    shard: str | None = None,
) -> list[Task]:
    """A name that selects nothing is refused, since a typo would pass for a green run."""
    wanted_ids = _matching(ids, [task.id for task in tasks], "task")
    wanted_categories = _matching(categories, [task.category for task in tasks], "category")
    chosen = [
        task for task in tasks if task.id in wanted_ids and task.category in wanted_categories
    ]
    if not chosen:
        raise BadInput("None of those tasks is in one of those categories.")
    return chosen if shard is None else _share(chosen, shard)


def _matching(patterns: Sequence[str], names: Sequence[str], noun: str) -> set[str]:
    known = list(dict.fromkeys(names))
    matched: set[str] = set()
    for pattern in patterns or ["*"]:
        found = [name for name in known if name == pattern or fnmatchcase(name, pattern)]
        if not found:
            closest = ", ".join(get_close_matches(pattern, known, cutoff=0))
            raise BadInput(f"No {noun} matches {pattern!r}. The closest: {closest}.")
        matched.update(found)
    return matched


def _share(tasks: list[Task], shard: str) -> list[Task]:
    """Dealt out in turn, so that each share has some of every category."""
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", shard.strip())
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise BadInput(f"A shard is written like 2/4, from 1/4 to 4/4, and not {shard!r}.")
    index, count = int(parts[1]), int(parts[2])
    if count > len(tasks):
        raise BadInput(f"There are more shards ({count}) than tasks ({len(tasks)}).")
    return tasks[index - 1 :: count]
