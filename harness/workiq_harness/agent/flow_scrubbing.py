"""Scrubs the events of a live run.

Here the model read real mail, so its arguments and answers are no safer than the results.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from workiq_contract import JsonObject
from workiq_contract.citations import Label
from workiq_contract.errors import UNKNOWN_TOOL, read_failures
from workiq_contract.json_walk import JsonPath, rewrite, walk
from workiq_harness.agent.causes import known_causes
from workiq_harness.agent.events import CallFinished
from workiq_harness.agent.tools import Tool
from workiq_harness.connections.target import Target
from workiq_harness.connections.url import UrlTarget
from workiq_harness.scrubbing.filler import holds_filler
from workiq_harness.scrubbing.output_schema import names_in
from workiq_harness.scrubbing.scrubber import Scrubber

_Part = TypeVar("_Part", bound=Struct)

_OUR_OWN_TEXT = ("model", "id", "advice")
# The field of a result that each is scrubbed like. Any other text is prose, as an `answer` is.
_SCRUBBED_LIKE = {"arguments": "arguments", "result": "result", "url": "webUrl"}


class FlowScrubber:
    """Scrubs a run's events, in order: after a restricted item is read, no more text is kept."""

    def __init__(self, scrubber: Scrubber, tools: Mapping[str, Tool], target: Target) -> None:
        self.target_name = target.name if target.is_tenant else "an MCP server"
        """A command or a URL can name somebody."""
        self._target = target
        self._scrubber = scrubber
        self._tools = tools
        self._argument_names = {*names_in([tool.spec.parameters for tool in tools.values()])}
        self._own_texts = {self.target_name, target.why_silent()}
        for name in tools:
            self._own_texts |= {f"`{name}`", UNKNOWN_TOOL.format(name)}
        if isinstance(target, UrlTarget):
            self._own_texts.update(target.status_advice.values())

    def scrub(self, part: _Part) -> _Part:
        """An event, or a struct inside one. A field that is added later is scrubbed too."""
        if isinstance(part, CallFinished) and part.advice:  # which the answer's error repeats
            self._own_texts.add(part.advice)
        fields = asdict(part).items()
        return replace(part, **{name: self._field(part, name, value) for name, value in fields})

    def _field(self, part: Struct, name: str, value: Any) -> Any:
        if not value or isinstance(value, int | float) or name in _OUR_OWN_TEXT:
            return value
        if isinstance(value, list):
            return [self._field(part, name, item) for item in value]
        if isinstance(value, Label):
            scrubbed = self._like("sensitivityLabel", msgspec.to_builtins(value))
            return msgspec.convert(scrubbed, Label)
        if isinstance(value, Struct):
            return self.scrub(value)
        if name in ("tool", "tools_called") and value in self._tools:
            return value
        if name == "error":
            return self._error(value)
        if name == "result" and isinstance(part, CallFinished) and self._is_a_servers(part.tool):
            scrubbed = self._scrubber.result_alone(part.tool, part.arguments, value)
            return self._with_causes(scrubbed, value) if read_failures(value) else scrubbed
        return self._like(_SCRUBBED_LIKE.get(name, "answer"), value)

    def _error(self, error: str) -> str:
        """Filler would hide why a run failed, which is what a flow is most often opened for."""
        if self._scrubber.keeps_derived_text:
            return str(self._like("error", error))
        return known_causes(error.replace(self._target.name, self.target_name), self._own_texts)

    def _with_causes(self, scrubbed: JsonObject, real: JsonObject) -> Any:
        """The reason why one path of a call failed is nowhere but in the result."""
        reasons = {
            path: text
            for path, text in walk(real)
            if isinstance(text, str) and (path[-1] == "error" or path[-2:] == ("error", "message"))
        }

        def with_cause(path: JsonPath, value: Any) -> Any:
            is_lost = path in reasons and holds_filler(str(value))
            return known_causes(reasons[path], self._own_texts) if is_lost else value

        return rewrite(scrubbed, with_cause)

    def _is_a_servers(self, tool: str) -> bool:
        """The result of any other, such as a scratch file's, can quote all that the model read."""
        return tool in self._tools and bool(self._tools[tool].server)

    def _like(self, field: str, value: Any) -> Any:
        return self._scrubber.derived(field, value, self._argument_names)
