"""`workiq.stub`: builds a test's stubs in the shapes of its profile."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence, Set
from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.citations import Source
from workiq_contract.profiles import PROFILES
from workiq_contract.results.ask import build_ask, cite, in_form_of
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_contract.tools import CLI_TOOLS, argument_schemas
from workiq_mock.errors import BadInput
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
        self._mock = mock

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
                'An MCP result needs "content". For Graph data, stub its path with `fetch`.'
            )
        self._check_names(tool, when if isinstance(when, dict) else ())
        self._mock.stubs.add(Stub(tool, result, when or {}, times))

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
        """Graph's data at one path, for `fetch` and `call_function`. A list is a collection.

        A path with no query answers for every query on it.
        """
        self._mock.stubs.add_path(path, {"value": data} if isinstance(data, list) else data)

    def _check_names(self, tool: str, arguments: Iterable[str]) -> None:
        """A stub with a misspelt name would never answer, and nothing would say why."""
        of_any_date = (listed for profile in PROFILES.values() for listed in profile.tools)
        tools = [*self._mock.identity.tools, *of_any_date]
        _require_known(tool, {listed["name"] for listed in tools} | CLI_TOOLS, "There is no tool")
        declared = {name for listed in tools for name in argument_schemas(tool, [listed])}
        for name in arguments if declared else ():
            _require_known(name, declared, f"`{tool}` has no argument")


def _require_known(name: str, known: Set[str], problem: str) -> None:
    if name not in known:
        close = get_close_matches(name, known, n=1)
        hint = (
            f"The nearest is {close[0]!r}." if close else f"There are: {', '.join(sorted(known))}."
        )
        raise BadInput(f"{problem} {name!r} to stub. {hint}")
