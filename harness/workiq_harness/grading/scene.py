"""The company of a run as its user sees it, and what the run's calls brought."""

from collections.abc import Iterator
from functools import cached_property

from workiq_contract.citations import Source
from workiq_contract.json_walk import leaves
from workiq_contract.results.sources import sources_of
from workiq_harness.grading.language.statements import wordings
from workiq_harness.grading.language.tokens import Reader
from workiq_mock.assembly import OfflineMock
from workiq_mock.errors import BadInput
from workiq_mock.runs.run import Run
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.contacts import Contact
from workiq_mock.sandbox.company.kinds.mail import Mail


class Scene:
    def __init__(self, run: Run) -> None:
        mock = run.mock
        if not (isinstance(mock, OfflineMock) and mock.sandbox):
            raise BadInput("A task is graded on the sandbox. Start the run with `**task.options`.")
        self.run = run
        self.view = mock.sandbox.view

    @cached_property
    def items(self) -> list[Item]:
        """Those that the user could read at the start. What the agent wrote is no source."""
        items = self.view.run.as_of(0).company.items.values()
        return [item for item in items if self.view.user.is_among(item.readers)]

    @cached_property
    def reader(self) -> Reader:
        colleagues = [person.name for person in self.view.directory.people]
        contacts = [item.title for item in self.items if isinstance(item, Contact)]
        return Reader(self.run.now.date(), [*colleagues, *contacts])

    @cached_property
    def returned_sources(self) -> list[Source]:
        calls = self.run.calls
        return [source for call in calls for source in sources_of(call.tool, call.result or {})]

    @cached_property
    def returned_text(self) -> str:
        """Every value in every result."""
        results = [call.result for call in self.run.calls]
        return "\n".join(dict.fromkeys(str(value) for _, value in leaves(results)))


def folded(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").casefold().split())


def holds(item: Item, source: str) -> bool:
    """Whether the item has, letter for letter, one of the quotations that describe a source."""
    quotations = [folded(quotation) for quotation in wordings(source)]
    return any(quotation in folded(text) for text in texts_of(item) for quotation in quotations)


def texts_of(item: Item) -> Iterator[str]:
    yield from (item.title, item.context, item.text)
    while isinstance(item, Mail) and item.earlier:  # a reply quotes its thread
        item = item.earlier
        yield item.text
