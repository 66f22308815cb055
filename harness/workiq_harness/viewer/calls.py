"""A tool call as a row: what it brought, and why any of it failed."""

from http.client import responses

from workiq_contract import JsonObject
from workiq_contract.citations import Source, name_in_link
from workiq_contract.errors import Failure, read_failure
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import as_list
from workiq_contract.results import text_of
from workiq_contract.results.partial import FailedPart, failed_parts, read_partial_failure
from workiq_contract.results.retrieve import WITHHELD_NOTE, Hit
from workiq_contract.results.sources import sources_of
from workiq_contract.tools import current_name
from workiq_harness.agent.graph_items import items_in
from workiq_harness.viewer.records import Card, Record
from workiq_harness.viewer.rows import Row, shortened
from workiq_mock.terminal import counted


def call_row(
    number: int,
    tool: str,
    arguments: JsonObject,
    result: JsonObject | None,
    error: str | None = None,
) -> Row:
    """`error` is what the caller reported, which is all there is if no result came."""
    record = Record(payloads={"Arguments": arguments} | ({"Result": result} if result else {}))
    row = Row(tool, _texts_among(arguments), record, "call", number=number)
    result = result or {}
    whole = read_failure(result)
    partial = None if whole else read_partial_failure(arguments, result)
    if whole or partial or error is not None:
        record.errors = _reasons(failed_parts(arguments, result), whole, error)
    if whole is None:
        _add_content(record, tool, result)
    if partial:
        row.style, row.outcome = "partly failed", str(partial)
    elif record.errors:
        row.style, row.outcome = "failed", "failed"
    else:
        row.outcome = _what_it_brought(tool, record)
    row.trouble = shortened(" · ".join(record.errors))
    return row


def _texts_among(arguments: JsonObject) -> str:
    """They say most about a call in little room."""
    values = (value for argument in arguments.values() for value in as_list(argument))
    return shortened(" · ".join(value for value in values if isinstance(value, str)))


def _reasons(parts: list[FailedPart], whole: Failure | None, error: str | None) -> list[str]:
    """The call's one reason, or else one for each path that failed."""
    if whole and len(parts) <= 1:
        stated = [_with_status(whole.status, whole.message)]
    else:
        stated = [f"{part.name}: {_with_status(part.status, part.message)}" for part in parts]
    if error is None or any(error in reason for reason in stated):
        return stated
    return [error or "no reason given", *stated]


def _with_status(status: int | None, message: str) -> str:
    """Scrubbing keeps the status even where the message becomes filler."""
    if status is None or status < 400:
        return message
    return f"{status} {responses.get(status, '')}".strip() + f": {message}"


def _add_content(record: Record, tool: str, result: JsonObject) -> None:
    for path, item in items_in(result):
        if item.get("contentProtection") in (None, "allowed"):
            record.items.append(path)
        else:
            record.cards.append(Card(id="", passage=WITHHELD_NOTE))
    if record.items or record.cards:
        return
    sources = sources_of(tool, result)
    record.cards = list(map(_card, sources))
    text = text_of(result)
    if current_name(tool) == "get_schema" or embedded_json(text) is not None:
        record.code = text
    elif not any(isinstance(source, Hit) for source in sources):  # or it would only repeat them
        record.markdown = text


def _card(source: Source) -> Card:
    title = source.title or name_in_link(source.url or "")
    card = Card(id=source.id, title=title, url=source.url, label=source.label)
    if isinstance(source, Hit):
        card.kind, card.hit = source.entity_type, source.markdown
        card.passage = WITHHELD_NOTE if source.withheld else source.own_words
    return card


def _what_it_brought(tool: str, record: Record) -> str:
    if record.items:
        return counted(len(record.items) + len(record.cards), "item")
    if record.cards or current_name(tool) == "retrieve":
        return counted(len(record.cards), "source")
    return "ok"
