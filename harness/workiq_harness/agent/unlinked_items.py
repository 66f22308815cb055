"""Markers for fetched items that came with no link, as a list of mail does at Work IQ.

They go into a reading aid, since recorded turns match on the result's own text.
"""

from typing import Any

from workiq_contract import JsonObject
from workiq_contract.citations import Source
from workiq_contract.json_walk import JsonPath, walk
from workiq_contract.results.sources import graph_source, title_of
from workiq_harness.agent.citing import Sources
from workiq_harness.agent.presenting import Presented

_SERIES = "i"
_ID_END = 10
_HEADING = "The markers by which to cite the items that have none:"


def unlinked_items(result: JsonObject, sources: Sources) -> Presented:
    lines, passages = [], []
    for path, item in walk(result.get("structuredContent")):
        if _is_item(path, item) and not graph_source(item):
            title = " ".join(title_of(item).split()) or "An item with no title"
            passages.append(sources.add(Source(id=item["id"], title=title), series=_SERIES))
            lines.append(f"[^{passages[-1].id}] {title} (its id ends in {item['id'][-_ID_END:]})")
    return Presented("\n".join([_HEADING, *lines]) if lines else "", passages)


def _is_item(path: JsonPath, value: Any) -> bool:
    """What a path returned, or a member of it, and nothing that lies inside one."""
    is_returned = path[-1:] == ("data",) or path[-3:-1] == ("data", "value")
    if not (is_returned and isinstance(value, dict) and isinstance(value.get("id"), str)):
        return False
    return value.get("contentProtection") in (None, "allowed")
