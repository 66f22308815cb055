"""Microsoft Graph paths, as clients really spell them.

Every start of the mock imports this, so patterns are compiled and urllib is loaded at first use.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

_ROOT = r"^https://graph\.microsoft\.com/(?:v1\.0|beta)(?=/)"
_PLUS_OUTSIDE_TIME_OFFSET = r"\+(?!\d\d(?::|%3[Aa])\d\d)"
_KEY_IN_BRACKETS = r"\('([^'/]*)'\)"
_UNCLOSED_FILE_PATH = r"^([^:]*:/[^:]*)$"
_SAFE_IN_SEGMENT = "!$&'()*,:;=@"
_SAFE_IN_OPTION = "!$'()*,/:;@"


class GraphPath(NamedTuple):
    """A path's segments, and the name and value of each option, all decoded."""

    segments: list[str]
    options: list[tuple[str, str]]

    @property
    def plain_resource(self) -> str:
        """In one spelling: `users('a')` is `users/a`, and `root:/name` has its closing colon."""
        resource = re.sub(_KEY_IN_BRACKETS, r"/\1", "/" + "/".join(self.segments))
        return re.sub(_UNCLOSED_FILE_PATH, r"\1:", resource)

    def encoded(self) -> str:
        from urllib.parse import quote

        resource = "".join(f"/{quote(segment, _SAFE_IN_SEGMENT)}" for segment in self.segments)
        query = "&".join(f"{name}={quote(value, _SAFE_IN_OPTION)}" for name, value in self.options)
        return f"{resource}?{query}" if query else resource


def resource_of(path: str) -> str:
    """All that stands before the options, as it was spelled."""
    return path.partition("?")[0]


def rewrite_path(path: str, resource: Callable[[str], str], option: Callable[[str], str]) -> str:
    """`path` with its resource and each `name=value` changed. Nothing is decoded or dropped."""
    before, mark, query = path.partition("?")
    return resource(before) + mark + "&".join(map(option, query.split("&")))


def relative_path(link: str) -> str:
    """A next link without its host and version, which is how `fetch` takes it."""
    return re.sub(_ROOT, "", link)


def split_options(query: str) -> list[str]:
    """The decoded `name=value` options of a query string, in order.

    A `+` is a space, as form encoding has it, unless it starts a time offset or the option spells
    its spaces another way. Clients send raw spaces and `+09:00`.
    """
    options = query.split("&")
    if "%" in query or "+" in query:
        options = [_decode(option) for option in options]
    return [option for option in options if option] if "" in options else options


def _decode(option: str) -> str:
    if "+" in option and " " not in option and "%20" not in option:
        option = re.sub(_PLUS_OUTSIDE_TIME_OFFSET, " ", option)
    return _unquote(option)


def _unquote(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    # Bytes that are not UTF-8 stay distinct from each other.
    return unquote(text, errors="backslashreplace")


def split_path(path: str) -> GraphPath:
    resource, _, query = path.partition("?")
    segments = [_unquote(segment) for segment in resource.split("/") if segment]
    options = (option.partition("=") for option in split_options(query))
    return GraphPath(segments, [(name, value) for name, _, value in options])


def canonical_path(path: str) -> list[str]:
    """The resource, then its sorted options: equal for paths that ask for the same thing."""
    resource, _, query = path.partition("?")
    if "%" in resource:
        resource = "/".join(_unquote(part).replace("/", "%2F") for part in resource.split("/"))
    return [resource, *sorted(split_options(query))]
