"""Joins the streamed pieces of whatever a server attaches to its turn, without knowing what."""

import re
from collections.abc import Container
from typing import Any

from workiq_contract import JsonObject

_PROSE_KEY = re.compile(r"(?:reasoning|thinking|thought|text|summary|content)\Z")
"""Prose comes in pieces. Any other value, such as a signature or a type, comes whole."""


def with_piece(so_far: JsonObject, piece: JsonObject, *, but: Container[str] = ()) -> JsonObject:
    joined = dict(so_far)
    for key, value in piece.items():
        if key not in but and value not in (None, [], {}):
            joined[key] = _joined(key, joined.get(key), value)
    return joined


def _joined(key: str, old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return with_piece(old, new)
    if isinstance(old, list) and isinstance(new, list):
        blocks = list(old)
        for block in new:
            if blocks and _continues(blocks[-1], block):
                blocks[-1] = with_piece(blocks[-1], block)
            else:
                blocks.append(block)
        return blocks
    if isinstance(old, str) and isinstance(new, str):
        return old + new if _PROSE_KEY.search(key) else new or old
    return new


def _continues(block: Any, piece: Any) -> bool:
    """Whether they differ in nothing but their prose, and in what only one of them has."""
    if not (isinstance(block, dict) and isinstance(piece, dict)):
        return False
    return all(
        block[key] == piece[key] or block[key] in (None, "") or piece[key] in (None, "")
        for key in block.keys() & piece.keys()
        if not _PROSE_KEY.search(key)
    )
