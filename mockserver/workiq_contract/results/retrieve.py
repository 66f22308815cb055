"""`retrieve` results: the launch shape and the November shape, read into one type."""

import re
from collections import defaultdict

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.citations import MARKER, Label, Source
from workiq_contract.results import UnexpectedShape, read_as
from workiq_contract.results.ask import present
from workiq_contract.service import UNTRUSTED_NOTICE

PAYLOAD_KEY = "application/vnd.ms-workiq.retrieval"
KINDS_WITHOUT_PROTECTION = ("People", "ThirdParty")
WITHHELD_NOTE = "(text withheld by content protection)"

_BLOCK_START = re.compile(r"^(?=[-*] |#|\[\^[\w.-]+\]:)|(?<=\n\n)(?=\S)", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^[\w.-]+\]:")
_BOLD_TITLE = re.compile(r"^[-*] \*\*(.+)\*\*", re.MULTILINE)
_SNIPPET = re.compile(r"\*\*snippet:\*\* ?(.*?)(?=\n\s*- \*\*\w+:\*\*|\Z)", re.DOTALL)


class Hit(Source, frozen=True, kw_only=True):
    """One item that a search found."""

    markdown: str = ""
    """All that the service says about it. Empty if `withheld`."""
    entity_type: str | None = None
    entity_url: str | None = None
    """The path at which `fetch` reads the whole item."""
    resource_id: str | None = None
    withheld: bool = False
    """Whether `contentProtection` forbids using its text."""

    @property
    def own_words(self) -> str:
        """What the item says, without the fields around it or the hit's marker."""
        snippet = _SNIPPET.search(self.markdown)
        text = snippet[1] if snippet else _BOLD_TITLE.sub("", self.markdown)
        return text.replace(f"[^{self.id}]", "").strip()

    @property
    def passage(self) -> str:
        """Its own words, without any that could pass for a citation."""
        return MARKER.sub("", self.own_words).strip()


class Retrieval(Struct, frozen=True):
    hits: list[Hit]
    markdown: str
    """Text to ground a model on, in either shape: every hit has its marker, none is withheld."""
    stopped_reason: str | None


class _WireHit(Struct, rename="camel"):
    id: str | None = None
    markdown: str | None = None
    web_url: str | None = None
    entity_type: str | None = None
    entity_url: str | None = None
    resource_id: str | None = None
    resource_metadata: JsonObject | None = None
    sensitivity_label: Label | None = None


class _Payload(Struct, rename="camel"):
    results: list[JsonObject] | None = None
    retrieval_hits: list[JsonObject] | None = None
    markdown: str | None = None
    stopped_reason: str | None = None


def is_withheld(hit: JsonObject, *, launch_shape: bool) -> bool:
    """Anything but an explicit allow withholds, except where the service never states one."""
    protection = hit.get("contentProtection")
    if protection is not None:
        return bool(protection != "allowed")
    return not launch_shape and hit.get("entityType") not in KINDS_WITHOUT_PROTECTION


def markdown_blocks(markdown: str) -> list[str]:
    """Launch-shape Markdown, cut before each heading, item, paragraph and footnote."""
    return [block for block in _BLOCK_START.split(markdown) if block]


def read_retrieval(result: JsonObject) -> Retrieval:
    """Reads either shape. Raises UnexpectedShape if the call failed: try `read_failure` first."""
    structured = read_as(JsonObject, result.get("structuredContent"), "retrieve")
    payload = read_as(_Payload, structured.get(PAYLOAD_KEY), "retrieve")
    if payload.results is not None:
        hits = [_read_hit(hit, number, None) for number, hit in enumerate(payload.results, 1)]
        return Retrieval(hits, _grounding(hits), payload.stopped_reason)
    if payload.retrieval_hits is None and payload.markdown is None:
        raise UnexpectedShape("Not a known `retrieve` result: no `results` or `retrievalHits`")
    markdown = payload.markdown or ""
    wire_hits = payload.retrieval_hits or []
    withheld_ids = {hit.get("id") for hit in wire_hits if is_withheld(hit, launch_shape=True)}
    sections: dict[str, str] = defaultdict(str)
    for block in markdown_blocks(markdown):
        ids = set(MARKER.findall(block))
        if not _FOOTNOTE.match(block) and not ids & withheld_ids:
            for hit_id in ids:
                sections[hit_id] += block
    hits = [_read_hit(hit, number, sections) for number, hit in enumerate(wire_hits, 1)]
    # Text that names no hit could be a withheld one's, so then only named text is kept.
    return Retrieval(hits, _grounding(hits) if withheld_ids else markdown, payload.stopped_reason)


def _read_hit(fields: JsonObject, number: int, sections: dict[str, str] | None) -> Hit:
    wire = read_as(_WireHit, fields, "retrieve")
    hit_id = wire.id or f"h{number}"
    withheld = is_withheld(fields, launch_shape=sections is not None)
    markdown = (wire.markdown or "") if sections is None else sections[hit_id]
    markdown = "" if withheld else markdown.removeprefix(UNTRUSTED_NOTICE).strip()
    return Hit(
        id=hit_id,
        title=_title(wire.resource_metadata or {}, markdown),
        url=wire.web_url,
        label=present(wire.sensitivity_label),
        markdown=markdown,
        entity_type=wire.entity_type,
        entity_url=wire.entity_url,
        resource_id=wire.resource_id,
        withheld=withheld,
    )


def _title(metadata: JsonObject, markdown: str) -> str:
    for facet in (metadata, *metadata.values()):
        if isinstance(facet, dict) and (title := facet.get("title") or facet.get("subject")):
            return str(title).removeprefix("<Email>").removesuffix("</Email>")
    bold = _BOLD_TITLE.search(markdown)
    return bold[1] if bold else ""


def _grounding(hits: list[Hit]) -> str:
    return "\n\n".join(
        f"[^{hit.id}]\n" + (WITHHELD_NOTE if hit.withheld else hit.markdown) for hit in hits
    )
