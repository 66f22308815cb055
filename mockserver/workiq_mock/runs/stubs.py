"""`workiq.stub`: builds a test's stubs in the shapes of its profile."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.citations import Source
from workiq_contract.graph_paths import canonical_path
from workiq_contract.results.ask import build_ask, cite, in_form_of
from workiq_contract.results.fetch import build_fetch, found_entry
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_mock.mock import Mock
from workiq_mock.stubs import Condition, Result, Stub

_SITE = "https://example.sharepoint.com/sites/stubs"


class Stubs:
    """The first stub that fits a call answers it.

    `when` is the arguments that a call must have, among others, or a function of all of them.
    `times` is how often the stub answers; after that, later stubs and cassettes get their turn.
    """

    def __init__(self, mock: Mock) -> None:
        self._profile = mock.profile
        self._stage = mock.stubs
        self._pages: dict[tuple[str, ...], Any] = {}

    def __call__(
        self,
        tool: str,
        result: Result | Callable[[JsonObject], Result],
        *,
        when: Condition | None = None,
        times: int | None = None,
    ) -> None:
        """`result` is an MCP result, the text of one, or a function of the arguments."""
        if isinstance(result, dict) and "content" not in result:
            raise ValueError(
                'An MCP result needs "content". stub.fetch(path, data) wraps Graph data.'
            )
        self._stage.add(Stub(tool, result, when or {}, times))

    def retrieve(
        self, *hits: Found | str, when: Condition | None = None, times: int | None = None
    ) -> None:
        """A hit is its text, or a `Found` with a title, a label and more. None means no results."""
        found = []
        for number, hit in enumerate(hits, 1):
            item = Found(title=f"Document {number}", snippet=hit) if isinstance(hit, str) else hit
            found.append(replace(item, web_url=item.web_url or f"{_SITE}/{number}.docx"))
        self("retrieve", build_retrieval(self._profile, found), when=when, times=times)

    def ask(
        self,
        answer: str,
        sources: Sequence[Source | str] = (),
        *,
        when: Condition | None = None,
        times: int | None = None,
    ) -> None:
        """`[1]` in the answer becomes a citation of the first of `sources`, which are links."""
        cited = [
            replace(Source(id="", url=each) if isinstance(each, str) else each, id=f"{number:06x}")
            for number, each in enumerate(sources, 0xA00001)
        ]
        for number, source in enumerate(cited, 1):
            answer = re.sub(
                rf"\[{number}\](?!\()", cite(number, source).replace("\\", "%5C"), answer
            )
        conversation = hashlib.sha256(answer.encode()).hexdigest()[:32]
        result = in_form_of(self._profile, build_ask(answer, conversation, cited))
        self(self._profile.ask_tool, result, when=when, times=times)

    def fetch(self, path: str, data: JsonObject | list[Any]) -> None:
        """A list is a collection. A path with no query answers for every query on it."""
        if not self._pages:
            self("fetch", self._fetched, when=lambda given: bool(self._data_for(given)))
        self._pages[tuple(canonical_path(path))] = (
            {"value": data} if isinstance(data, list) else data
        )

    def _data_for(self, arguments: JsonObject) -> list[Any]:
        """Empty unless every path of the call has a stub."""
        paths = arguments.get("entityUrls")
        keys = [tuple(canonical_path(str(p))) for p in (paths if isinstance(paths, list) else ())]
        pages = [self._pages.get(key, self._pages.get(key[:1])) for key in keys]
        return [] if None in pages else pages

    def _fetched(self, arguments: JsonObject) -> JsonObject:
        return build_fetch(self._profile, [found_entry(data) for data in self._data_for(arguments)])
