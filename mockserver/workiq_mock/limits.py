"""Sizes past which input is refused. Each is well above real use."""

from typing import Any

MAX_MESSAGE_BYTES = 64 * 2**20  # the largest reply seen from the service is 7.7 MB
MAX_FILE_BYTES = 2**30
MAX_NESTING = 128
MAX_SCALE = 100
CONVERSATIONS_KEPT = 10_000
TASKS_KEPT = 1_000
MASK_SECONDS = 1.0


def nests_too_deep(value: Any) -> bool:
    """Goes level by level: every result that is read passes here, and `walk` is slower."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return False
        level = []
        for container in containers:
            level += container.values() if isinstance(container, dict) else container
    return True


def check_nesting(value: Any) -> None:
    if nests_too_deep(value):
        raise ValueError(f"nested deeper than the limit of {MAX_NESTING} levels")


def could_nest_too_deep(json_text: bytes) -> bool:
    """A quick test that spares nearly every message the walk."""
    has_room = len(json_text) > 2 * MAX_NESTING  # each level opens and closes
    return has_room and json_text.count(b"{") + json_text.count(b"[") > MAX_NESTING
