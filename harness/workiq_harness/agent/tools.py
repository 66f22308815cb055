"""The tools that an agent has: an MCP server's, and Python functions."""

import inspect
import itertools
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, cast

import anyio.to_thread
import pydantic
import pydantic_core
from msgspec import Struct
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.errors import plain_error
from workiq_contract.evidence import Grade
from workiq_contract.profiles import nearest_profile
from workiq_contract.results import text_result
from workiq_contract.tools import CLI_TOOLS, WRITE_TOOLS, Effect, current_name, effect_of
from workiq_harness.connections.connection import Connection
from workiq_harness.models.interface import LONGEST_NAME, ToolSpec, plain_name
from workiq_mock.errors import BadInput

OFFERED_READ_TOOLS = frozenset(
    {"retrieve", "ask", "fetch", "call_function", "search_paths", "get_schema", "list_agents"}
)
WORK_IQ = "workiq"


class Tool(Struct, frozen=True, kw_only=True):
    spec: ToolSpec
    run: Callable[[JsonObject], Awaitable[JsonObject]]
    """Gives an MCP result."""
    server: str | None = None
    """None for a Python function."""
    writes: bool = False
    repeatable: bool = False
    """Whether it may be sent again when nobody knows if it ran."""
    usable: bool = True
    """False for tools that no model gets, even with writes allowed."""
    billed: bool = False
    confidence: Grade = Grade.UNCONFIRMED

    def is_offered(self, *, allow_writes: bool) -> bool:
        return self.usable and (allow_writes or not self.writes)


def function_tool(function: Callable[..., Any], *, writes: bool = False) -> Tool:
    """A Python function, plain or async, described by its signature and docstring."""
    name = getattr(function, "__name__", "")
    try:
        adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(cast(Any, function))
        spec = ToolSpec(name, inspect.getdoc(function) or name, adapter.json_schema())
    except (pydantic.PydanticUserError, TypeError) as error:
        raise BadInput(f"{function!r} cannot be a tool: {str(error).splitlines()[0]}") from None

    async def run(arguments: JsonObject) -> JsonObject:
        try:
            # Validating against a function calls it.
            call = partial(adapter.validate_python, arguments)
            value = await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
            value = await value if inspect.isawaitable(value) else value
        except pydantic.ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return plain_error("; ".join(faults))
        except (Exception, SystemExit) as error:
            return plain_error(f"{type(error).__name__}: {error}")
        is_text = isinstance(value, str)
        return text_result(
            value if is_text else pydantic_core.to_json(value, fallback=str).decode()
        )

    return Tool(spec=spec, run=run, writes=writes)


def server_tools(connection: Connection, timeout: float, added_as: str | None = None) -> list[Tool]:
    """A tool that does not say whether it writes is taken to, unless the user wants it.

    They want every tool of a server that they added by name, and any that takes a question.
    """
    work_iq = connection.is_work_iq
    graded = nearest_profile(connection.tools).tool_evidence if work_iq else {}
    is_live = connection.target.is_tenant and not connection.is_our_mock
    tools = []
    for listed in connection.tools:
        name = current_name(listed["name"])
        effect = effect_of(listed["name"], connection.tools, work_iq=work_iq)
        is_wanted = added_as is not None or name in ("ask", "retrieve")
        writes = effect is Effect.WRITES or (effect is Effect.UNSTATED and not is_wanted)
        usable = name in OFFERED_READ_TOOLS | WRITE_TOOLS if work_iq else name not in CLI_TOOLS
        evidence = graded.get(listed["name"]) or graded.get(name)
        known = evidence.grade if evidence else Grade.UNCONFIRMED
        tools.append(
            Tool(
                spec=ToolSpec(
                    listed["name"], listed.get("description") or "", listed["inputSchema"]
                ),
                run=partial(connection.call, listed["name"], timeout=timeout),
                server=added_as or (WORK_IQ if work_iq else connection.server_info.get("name", "")),
                writes=writes,
                repeatable=effect is Effect.READS and not connection.target.has_fixed_outages,
                usable=usable,
                billed=work_iq,
                confidence=Grade.CONFIRMED if is_live else known,
            )
        )
    return tools


def by_distinct_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    """The first keeps a name. A later one gets its server's as a prefix, or else a number."""
    named: dict[str, Tool] = {}
    numbers = itertools.count(2)
    for tool in tools:
        name = tool.spec.name
        if name in named:
            name = f"{tool.server or 'custom'}_{name}"
        name = stem = plain_name(name)
        while name in named:
            ending = f"_{next(numbers)}"
            name = stem[: LONGEST_NAME - len(ending)] + ending
        named[name] = replace(tool, spec=replace(tool.spec, name=name))
    return named
