"""All the text that a call's arguments or its result hold."""

from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from workiq_contract.json_walk import field_name, leaves

_ENCODED_FIELDS = ("contentBytes", "base64Content")


def texts_in(value: Any) -> Iterator[str]:
    """Each string, also inside JSON that a string spells, and each attached file that is text."""
    for path, leaf in leaves(value):
        if isinstance(leaf, str):
            yield _decoded_text(leaf) if field_name(path) in _ENCODED_FIELDS else leaf


def _decoded_text(encoded: str) -> str:
    """Empty unless it is the base64 of UTF-8."""
    try:
        return b64decode(encoded).decode()
    except ValueError:
        return ""
