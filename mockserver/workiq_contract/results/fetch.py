"""`fetch` results: one entry for each path, in the order of the paths."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.errors import Failure, failure_in
from workiq_contract.graph_paths import relative_path
from workiq_contract.profiles import Profile
from workiq_contract.results import data_result, read_as

TOP_NOTE = (
    "Results limited to {} items per collection. "
    "If you need different results, refine your $filter or $search parameters."
)
NEXT_LINK = "@odata.nextLink"


class Page(Struct, frozen=True):
    """What one path returned."""

    status: int | None
    data: Any
    failure: Failure | None

    @property
    def items(self) -> list[Any]:
        """The members of a collection, or the one item, or nothing after a failure."""
        if isinstance(self.data, dict) and isinstance(members := self.data.get("value"), list):
            return members
        return [] if self.data is None else [self.data]

    @property
    def next_path(self) -> str | None:
        """The path that fetches the next page."""
        link = self.data.get(NEXT_LINK) if isinstance(self.data, dict) else None
        return relative_path(link) if isinstance(link, str) else None


class Fetched(Struct, frozen=True):
    pages: list[Page]
    note: str | None = None


class _Body(Struct):
    results: list[JsonObject]
    note: str | None = None


def read_fetch(result: JsonObject) -> Fetched:
    """A page a path. Raises UnexpectedShape if the call failed: try `read_failure` first."""
    body = read_as(_Body, result.get("structuredContent"), "fetch")
    pages = [Page(e.get("statusCode"), e.get("data"), failure_in(e)) for e in body.results]
    return Fetched(pages, body.note)


def found_entry(data: Any) -> JsonObject:
    return {"data": data, "statusCode": 200}


def failed_entry(status: int, error: str | JsonObject, **fields: Any) -> JsonObject:
    return {"data": None, "statusCode": status, "error": error, **fields}


def build_fetch(
    profile: Profile, entries: Sequence[JsonObject], top: int | None = None
) -> JsonObject:
    """A whole result. `top` is the effective `$top`, which the service notes if one was sent."""
    note = {} if top is None else {"note": TOP_NOTE.format(top)}
    failed = any(failure_in(entry) for entry in entries)
    return data_result(profile, {"results": list(entries), **note}, failed=failed)


def with_entries(result: JsonObject, entries: Mapping[int, JsonObject], paths: int) -> JsonObject:
    """A result for all `paths`, or for only the others, with `entries` in their positions.

    One that failed as a whole has no positions, and stays as it is.
    """
    body = result.get("structuredContent")
    given = body.get("results") if isinstance(body, dict) else None
    if not isinstance(given, list) or len(given) not in (paths, paths - len(entries)):
        return result
    if len(given) == paths:
        given = [entry for at, entry in enumerate(given) if at not in entries]
    others = iter(given)
    merged = [entries[at] if at in entries else next(others) for at in range(paths)]
    failed = any(failure_in(entry) for entry in merged)
    return result | {
        "structuredContent": {**result["structuredContent"], "results": merged},
        "isError": failed,
    }
