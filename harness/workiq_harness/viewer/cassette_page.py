"""A cassette as the page that a reviewer signs off."""

import hashlib
from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.credits import DEFAULT_RATES
from workiq_harness.checking.examining import findings_and_report
from workiq_harness.viewer.calls import call_row
from workiq_harness.viewer.page import render
from workiq_harness.viewer.records import Record
from workiq_harness.viewer.review import Review
from workiq_harness.viewer.rows import Row, shortened
from workiq_mock.cassette.files import load_cassette, locate
from workiq_mock.cassette.format import Cassette
from workiq_mock.cassette.readable import unfold


def cassette_page(name: str, title: str) -> bytes:
    cassette = load_cassette(name)
    findings, report = findings_and_report(name, cassette)  # first, since it names any damage
    review = Review(findings)
    with open(locate(name), "rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    calls_by_tool = Counter(call.tool for call in cassette.calls)
    return render(
        "cassette.html",
        title=title,
        cassette=cassette,
        checksum=checksum,
        review=review,
        report=report,
        calls_by_tool=calls_by_tool,
        credits=DEFAULT_RATES.total(calls_by_tool),
        calls=map(review.marked, _call_rows(cassette)),
        others=map(review.marked, _other_rows(cassette)),
    )


def _call_rows(cassette: Cassette) -> Iterator[Row]:
    """One at a time, so that only one result is ever held parsed."""
    for number, call in enumerate(cassette.calls, 1):
        error = f"JSON-RPC error {call.error.code}: {call.error.message}" if call.error else None
        row = call_row(number, call.tool, call.arguments, call.read_result(), error)
        row.id, row.duration_ms = f"call-{number}", call.duration_ms or None
        if rest := _members(replace(call, result=msgspec.UNSET), but=("tool", "arguments")):
            row.record.payloads["The rest of the recording"] = rest
        yield row


def _other_rows(cassette: Cassette) -> Iterator[Row]:
    """The model turns, header and tool list: a reviewer must be able to see all of the file."""
    for number, turn in enumerate(cassette.turns or (), 1):
        payloads = {key.title(): unfold(value) for key, value in _members(turn).items()}
        said = turn.reply.get("text") and unfold(turn.reply["text"])
        text = said if isinstance(said, str) else ""
        record = Record(markdown=text, payloads=payloads)
        yield Row("model", shortened(text), record, "model", id=f"turn-{number}", number=number)
    header = _members(replace(cassette, calls=[], turns=None, tools=None), but=("calls",))
    summary = "What the file says about the server and itself"
    yield Row("header", summary, Record(payloads={"Header": header}), id="header")
    if cassette.tools:
        record = Record(payloads={"Tools": cassette.tools})
        yield Row("tools", "The server's tool list", record, id="tools")


def _members(part: msgspec.Struct, but: tuple[str, ...] = ()) -> JsonObject:
    """Whatever it states, so that a key which the format gains is shown too."""
    return {key: value for key, value in msgspec.to_builtins(part).items() if key not in but}
