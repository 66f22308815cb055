"""The fence around a tool's result, and the reading aid that may follow it."""

import re

_TAG = "untrusted_data"
_END = f"</{_TAG}>"
_AID = "\nTo help you read that:\n"

CITE_KEY = "cite"
"""Where the agent puts a Graph item's marker."""
UNLINKED = "i"
"""Starts the marker of an item with no link. Recorded turns lack these, so they count as aids."""
_UNLINKED_MARKER = re.compile(rf', "{CITE_KEY}": "\[\^{UNLINKED}\d+\]"')


def untrusted(text: str) -> str:
    """Fenced so that nothing inside can close the fence."""
    return f"<{_TAG}>\n{defused(text)}\n{_END}"


def defused(text: str) -> str:
    return re.sub(f"(?i)<(?=\\s*/?\\s*{_TAG})", "&lt;", text)


def with_aid(fenced: str, aid: str) -> str:
    """An aid is worked out from results. It may change between releases, and a result may not."""
    return f"{fenced}{_AID}{untrusted(aid)}" if aid else fenced


def without_aid(text: str) -> str:
    """What a recorded turn matches on."""
    result, aid, _ = text.partition(_END + _AID)
    return without_unlinked_markers(result + _END if aid else result)


def without_unlinked_markers(text: str) -> str:
    return _UNLINKED_MARKER.sub("", text)
