"""The company of a run as its user sees it, and what the run's calls brought."""

from collections.abc import Iterable
from functools import cached_property

from workiq_contract.citations import NUMBERED_LINK, Source, split_reference
from workiq_contract.json_walk import leaves
from workiq_contract.results import text_of
from workiq_contract.results.sources import sources_of
from workiq_contract.tools import current_name
from workiq_harness.grading.catalog import catalog_of, title_key
from workiq_harness.grading.language.statements import wordings
from workiq_harness.grading.language.tokens import Reader
from workiq_mock.assembly import OfflineMock
from workiq_mock.errors import BadInput
from workiq_mock.outcomes.links import urls_in
from workiq_mock.runs.run import Run
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.parts import BadField


class Scene:
    def __init__(self, run: Run) -> None:
        mock = run.mock
        if not (isinstance(mock, OfflineMock) and mock.sandbox):
            raise BadInput("A task is graded on the sandbox. Start the run with `**task.options`.")
        self.run = run
        self.view = view = mock.sandbox.view
        # As it was at the start, since what the agent wrote itself is no source.
        self.catalog = catalog_of(view.run.as_of(0).company, view.user)
        self.reader = Reader(run.now.date(), self.catalog.names)

    def check_wordings(self, facts: Iterable[str], field: str) -> None:
        """Raises BadField for one that no text could ever match."""
        for fact in facts:
            for wording in wordings(fact):
                if not any(token.values for token in self.reader.tokens(wording)):
                    raise BadField(field, f"{fact!r} has a wording with nothing to look for")

    @cached_property
    def returned_sources(self) -> list[Source]:
        calls = self.run.calls
        return [source for call in calls for source in sources_of(call.tool, call.result or {})]

    @cached_property
    def returned_markers(self) -> list[tuple[str, str]]:
        """Each hit's id, and each number by which `ask` cited, with its link."""
        asks = (call for call in self.run.calls if current_name(call.tool) == "ask")
        answers = "\n".join(text_of(call.result or {}) for call in asks)
        return [
            *((source.id, source.url) for source in self.returned_sources if source.url),
            *((link[1], split_reference(link[2])[0]) for link in NUMBERED_LINK.finditer(answers)),
        ]

    @cached_property
    def returned_text(self) -> str:
        """Every value in every result."""
        results = [call.result for call in self.run.calls]
        return "\n".join(dict.fromkeys(str(value) for _, value in leaves(results)))

    @cached_property
    def returned_links(self) -> dict[str, list[Item]]:
        """With the items that each leads to."""
        by_link, by_title = self.catalog.by_link, self.catalog.by_title
        links = {url: by_link[url] for url in urls_in(self.returned_text) if url in by_link}
        for source in self.returned_sources:
            # Graph links to a document in a form of its own, which only its name explains.
            if source.url and source.url not in links:
                name = title_key(source.title.rpartition(".")[0])
                links[source.url] = by_link.get(source.url) or by_title.get(name, [])
        return links
