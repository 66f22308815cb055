"""One reading of a cassette, for its findings and its report."""

from collections.abc import Callable

from workiq_harness.checking.contents import Batch, batches_of
from workiq_harness.checking.findings import Finding, Search
from workiq_harness.checking.report import Inventory, Report
from workiq_mock.cassette.format import Cassette


def findings_in(name: str, cassette: Cassette, *, allow_text: bool = False) -> list[Finding]:
    """Raises BadInput if the cassette could not be replayed."""
    search = Search(name, cassette, allow_text=allow_text)
    _read(name, cassette, search.read)
    return search.findings()


def findings_and_report(
    name: str, cassette: Cassette, *, allow_text: bool = False
) -> tuple[list[Finding], Report]:
    """The report hides each value that a finding calls private."""
    search, inventory = Search(name, cassette, allow_text=allow_text), Inventory(cassette)
    _read(name, cassette, search.read, inventory.read)
    return search.findings(), inventory.report(search.private_values)


def _read(name: str, cassette: Cassette, *readers: Callable[[Batch], None]) -> None:
    for batch in batches_of(name, cassette):
        for read in readers:
            read(batch)
