"""What the page's script shows when a row is opened. All of it is untrusted text."""

from typing import Any

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.citations import Label
from workiq_contract.json_walk import JsonPath


class Card(Struct, kw_only=True, omit_defaults=True):
    """A hit or another source. A citation names it by `id`."""

    id: str
    title: str = ""
    url: str | None = None
    label: Label | None = None
    kind: str | None = None
    passage: str = ""
    """The item's own words. They are not Markdown."""
    hit: str = ""
    """All that the service says about it, which is shown folded."""
    item: JsonObject | None = None
    """A Graph item, from which the script reads what the card does not state."""
    origin: tuple[str, str] | None = None
    """The id and the name of the row whose call found it."""


class ShownFinding(Struct):
    field: str
    problem: str
    excerpts: list[tuple[str, str, str]]
    """Each piece at fault, between the text before it and the text after it."""


class Record(Struct, kw_only=True, omit_defaults=True):
    findings: list[ShownFinding] = []
    errors: list[str] = []
    advice: str | None = None
    markdown: str = ""
    code: str = ""
    cards: list[Card] = []
    items: list[JsonPath] = []
    """Where the `Result` payload has Graph items. Each becomes a card, with no second copy."""
    payloads: dict[str, Any] = {}
    """JSON values by heading, each shown folded."""
