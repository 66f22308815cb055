"""Finding links in text, and telling whether two spellings lead to one thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

URL = re.compile(
    r"(?<![\w@.-])(?:https?://|www\.(?=[\w-]+\.)"
    r"|(?=[\w.-]{0,80}\b(?:sharepoint|office|office365|microsoft)\.com/))"
    r"(?:[^\s<>\"`|\[\]()【】“”—、。，）]|\([^\s<>\"()]{0,200}\))+",
    re.IGNORECASE,
)
"""With or without its scheme. Punctuation at its end belongs to the sentence: see `trimmed`."""

_SCHEME = re.compile(r"^https?://", re.IGNORECASE)
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_SAYS_ONLY_HOW_TO_OPEN = re.compile(r"(?:web|csf|download|utm_\w+)=|$")


class _Address(NamedTuple):
    place: str
    options: frozenset[str]


def trimmed(url: str) -> str:
    return url.rstrip(".,;:!?'’*_~\\")


def urls_in(text: str) -> Iterator[str]:
    """Those that another link wraps too, as Outlook's Safe Links do."""
    for found in URL.findall(text):
        yield trimmed(found)
        _, _, query = found.partition("?")
        yield from map(trimmed, URL.findall(unquote(query.replace("&", " "))))
    if _SCHEME.match(text) and "\n" not in text:
        yield text  # a field's link may hold spaces


class Links:
    """A set of links, in which encoding, case, a fragment and the order of options do not count."""

    def __init__(self) -> None:
        self._options: dict[str, set[frozenset[str]]] = defaultdict(set)

    def add(self, url: str) -> None:
        address = _address_of(url)
        self._options[address.place].add(address.options)

    def __contains__(self, url: str) -> bool:
        """A link may have lost some of its options, as long as it fits only one."""
        address = _address_of(url)
        known = self._options.get(address.place, set())
        return address.options in known or sum(address.options < each for each in known) == 1


def _address_of(url: str) -> _Address:
    spelled = _MARKDOWN_ESCAPE.sub("", url.strip()).replace("&amp;", "&")
    place, _, query = _SCHEME.sub("", spelled).partition("#")[0].partition("?")
    options = (each for each in query.split("&") if not _SAYS_ONLY_HOW_TO_OPEN.match(each))
    return _Address(unquote(place).rstrip("/").casefold(), frozenset(map(unquote, options)))
