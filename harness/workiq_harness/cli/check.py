"""`harness check`."""

from workiq_harness.checking.examining import findings_and_report, findings_in
from workiq_harness.checking.report import Report
from workiq_mock.cassette.files import load_cassette
from workiq_mock.errors import BadInput
from workiq_mock.terminal import counted, notice, printable


def check_cassette(name: str, *, allow_text: bool, report: bool) -> int:
    """Gives an exit status and raises nothing, so that the next file is checked too."""
    try:
        cassette = load_cassette(name)
        if report:
            findings, holdings = findings_and_report(name, cassette, allow_text=allow_text)
        else:
            findings, holdings = findings_in(name, cassette, allow_text=allow_text), None
    except BadInput as error:
        notice(f"error: {error}")
        return error.exit_status
    for line in list(map(str, findings)) or [f"ok, {counted(len(cassette.calls), 'call')}"]:
        print(printable(f"{name}: {line}"))
    if holdings:
        print(printable(_as_text(holdings)))
    return int(bool(findings))


def _as_text(report: Report) -> str:
    lines = [
        f"  Privacy is {report.privacy}.",
        f"  {counted(report.calls, 'call')}, {counted(report.turns, 'model turn')}, "
        f"{counted(report.digests, 'digest')} of real arguments, and the server's tool list.",
        "  The header:",
        *(f"    {text}" for text in report.header or ["(no text)"]),
        "  The program's own words, all of them:",
        *(f"    {text}" for text in report.own_words or ["(none)"]),
        "  Fields of results, with their number of distinct values and the first few "
        "(kept text in full):",
        *(f"    {f.name} ({f.distinct_values:,}): {' | '.join(f.samples)}" for f in report.fields),
    ]
    return "\n".join(lines)
