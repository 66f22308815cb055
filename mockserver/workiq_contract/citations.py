"""Citations in an answer, and the sources that they point to."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec import Struct

MARKER = re.compile(r"\[\^([\w.-]{1,40})\]")
"""`[^h1]`, as `retrieve` and models write it."""
NUMBERED_LINK = re.compile(r"\[(\d{1,4})\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)")
"""`[1](url#a1b2c3)`, as `ask` writes it."""
CITATION = re.compile(f"{MARKER.pattern}|{NUMBERED_LINK.pattern}")

_LOOSE_MARKERS = re.compile(r"[\[【](?:\^?h|\^i)\d{1,4}(?:[,; ]{1,3}\^?[hi]\d{1,4})*[\]】](?!\()")
_HOST_AND_FILE = re.compile(r"\w+://([^/?#]*)(?:[^?#]*/([^/?#]+\.\w+)(?:[?#]|$))?")
_REFERENCE_KEY = re.compile(r"#([0-9a-f]{6})$")


class Label(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A sensitivity label. A higher priority is more restrictive."""

    id: str | None = None
    display_name: str | None = None
    tooltip: str | None = None
    priority: int | None = None
    color: str | None = None
    is_encrypted: bool | None = None


class Source(Struct, frozen=True, kw_only=True):
    """Something that an answer can cite."""

    id: str
    title: str = ""
    url: str | None = None
    label: Label | None = None


class Citation(Struct, frozen=True):
    """One citation in a text. `source` is None if it points to nothing."""

    text: str
    source: Source | None


def with_plain_markers(text: str) -> str:
    """Models also write `[h1]`, `【h1】` and `[^h1, ^h2]`."""
    return _LOOSE_MARKERS.sub(
        lambda loose: "".join(f"[^{name}]" for name in re.findall(r"[hi]\d+", loose[0])), text
    )


def split_reference(link: str) -> tuple[str, str | None]:
    """An `ask` citation's target, and its key in the reference map if it has one."""
    match = _REFERENCE_KEY.search(link)
    return (link[: match.start()], match[1]) if match else (link, None)


def name_in_link(url: str) -> str:
    """`ask` gives no titles, so a file's name or else the host stands for one."""
    found = _HOST_AND_FILE.match(url)
    return unquote(found[2] or found[1]) if found else ""


def find_citations(text: str, sources: Iterable[Source]) -> Iterator[Citation]:
    """Each citation in `text`, in order: a marker by its id, a link by its key or its target."""
    sources = list(sources)
    by_id = {source.id: source for source in sources}
    by_url = {source.url: source for source in sources}
    for match in CITATION.finditer(with_plain_markers(text)):
        if match[1]:
            yield Citation(match[0], by_id.get(match[1]))
        else:
            url, key = split_reference(match[3])
            yield Citation(match[0], by_id.get(key or "") or by_url.get(url))


def unresolved_citations(text: str, sources: Iterable[Source]) -> list[str]:
    """The citations in `text` that point to none of `sources`, each once."""
    found = find_citations(text, sources)
    return list(dict.fromkeys(citation.text for citation in found if citation.source is None))


def most_restrictive(labels: Iterable[Label | None]) -> Label | None:
    return max(
        filter(None, labels),
        key=lambda label: (label.priority or 0, bool(label.is_encrypted)),
        default=None,
    )
