"""The sandbox as the mock's last stage."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

import msgspec

from workiq_contract import JsonObject, errors
from workiq_contract.observed import typical_duration_ms
from workiq_contract.profiles import Profile
from workiq_contract.results.fetch import build_fetch, failed_entry
from workiq_contract.tools import CLI_TOOLS, current_name
from workiq_mock.errors import BadInput
from workiq_mock.pipeline.calls import IncomingCall, Reply, unknown_tool_reply
from workiq_mock.sandbox.company.clock import read_clock
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.loading import load_company
from workiq_mock.sandbox.refusals import OWN_VOICE, Lacking, Refusal
from workiq_mock.sandbox.tools import scopes
from workiq_mock.sandbox.view import Run, View

TOOLS = {
    "retrieve": "retrieve:retrieve",
    "ask": "ask:ask",
    "ask_work_iq": "ask:ask_work_iq",
    "accept_eula": "eula:accept_eula",
    "fetch": "reads:fetch",
    "call_function": "reads:call_function",
    "fetch_blob": "reads:fetch_blob",
    "search_paths": "discovery:search_paths",
    "get_schema": "discovery:get_schema",
    "list_agents": "discovery:list_agents",
    "discover": "discovery:discover",
    "create_entity": "writes:CREATE.run",
    "update_entity": "writes:UPDATE.run",
    "delete_entity": "writes:DELETE.run",
    "do_action": "writes:ACT.run",
}
"""Where in `tools` each is. A search must not wait for Graph's modules, nor the reverse."""


@cache
def _loaded(place: str) -> Any:
    return resolve_name(f"workiq_mock.sandbox.tools.{place}")


class MadeWrite(NamedTuple):
    """One call, with its part of the run's journal and outbox."""

    call: IncomingCall
    user: Person
    journal: Sequence[tuple[str, Item]]
    sent: Sequence[Mail]


class Sandbox:
    """Answers calls whose arguments have passed the profile's rules.

    Raises BadInput for a file, a user, a time or a scale that it cannot use.
    """

    def __init__(
        self,
        profile: Profile,
        *,
        file: str | None = None,
        user: str | None = None,
        now: str | None = None,
        scale: int | None = None,
        allow_writes: bool = False,
    ) -> None:
        self.now = read_clock(now)
        """In UTC. It stands still during a run, so that equal calls get equal answers."""

        def start() -> View:
            run = Run(load_company(file, self.now, scale), profile, self.now, allow_writes)
            return _view_of(run, user)

        self._start = start
        self._lock = threading.Lock()
        # The defaults cannot be wrong, so their company can wait until somebody looks at it.
        self._view = None if (file, user, scale) == (None, None, None) else start()
        self._profile = profile
        self._schemas = {tool["name"]: tool["inputSchema"] for tool in profile.tools}
        self.writes: list[MadeWrite] = []
        """The calls that changed something, in order."""

    @property
    def view(self) -> View:
        """The company as the acting user sees it."""
        with self._lock:
            self._view = self._view or self._start()
            return self._view

    def answer(self, call: IncomingCall) -> Reply:
        view = _view_of(self.view.run, call.user) if call.user else self.view
        journal, outbox = view.run.journal, view.run.outbox
        written, sent = len(journal), len(outbox)
        try:
            return self._answer(view, call)
        finally:
            if journal[written:] or outbox[sent:]:
                self.writes.append(MadeWrite(call, view.user, journal[written:], outbox[sent:]))

    def _answer(self, view: View, call: IncomingCall) -> Reply:
        if call.graph:
            answer_graph: Callable[..., Reply] = _loaded("graph_host:answer_graph")
            return answer_graph(view, call.tool, call.arguments, call.graph)
        if call.tool not in self._schemas:
            return unknown_tool_reply("sandbox", call.tool)
        try:
            if "agentId" in self._schemas[call.tool]["properties"]:
                scopes.agent_of(view, call.arguments)
            result = _loaded(TOOLS[call.tool])(view, call.arguments)
            lacking = _lacked_paths(result) if call.tool == "fetch" else ()
        except Refusal as refusal:
            result = self._refused(call, refusal)
            lacking = (str(refusal.error),) if isinstance(refusal, Lacking) else ()
        return Reply(
            answered_by="sandbox",
            result=msgspec.json.encode(result),
            duration_ms=typical_duration_ms(current_name(call.tool)),
            billed=call.tool not in CLI_TOOLS,
            lacking=tuple(reason.removeprefix(OWN_VOICE).strip() for reason in lacking),
        )

    def _refused(self, call: IncomingCall, refusal: Refusal) -> JsonObject:
        """In the form in which the service fails that tool."""
        if current_name(call.tool) == "ask":
            return errors.ask_error(str(refusal.error))
        if call.tool in ("retrieve", "search_paths", "discover"):
            return errors.json_text_error(str(refusal.error))
        if call.tool == "get_schema":
            return errors.plain_error(str(refusal.error))
        if call.tool == "fetch":
            entries = [failed_entry(refusal.status, refusal.error)]
            return build_fetch(self._profile, entries * (len(call.arguments["entityUrls"]) or 1))
        return errors.structured_error(refusal.status, refusal.error)


def _view_of(run: Run, name: str | None) -> View:
    people = run.company.directory.people
    if name is None:
        return View(run, people[0])
    person = run.company.directory.accounts.get(name.casefold())
    if person is None or person not in people:
        known = ", ".join(person.address for person in people[:20])
        raise BadInput(f"{OWN_VOICE} there is no user {name!r}. The users are {known}.")
    return View(run, person)


def _lacked_paths(fetched: JsonObject) -> tuple[str, ...]:
    """Each path of a `fetch` fails by itself, inside the result."""
    failures = errors.read_failures(fetched)
    return tuple(failure.message for failure in failures if failure.status == Lacking.STATUS)
