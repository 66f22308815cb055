"""Changes as the arguments of successful writes tell them, where no sandbox kept a journal.

An id says nothing about its item, so such a change has only what its calls said, and a `path`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.graph_paths import split_path
from workiq_contract.json_text import embedded_json
from workiq_contract.json_walk import leaves
from workiq_contract.tools import PATH_ARGUMENTS, WRITE_TOOLS, current_name
from workiq_mock.outcomes.changes import (
    Action,
    AnyChange,
    EventChange,
    FileChange,
    MailChange,
    OtherChange,
    PostChange,
    TaskChange,
)
from workiq_mock.outcomes.write_bodies import filled_from
from workiq_mock.pipeline.log import LoggedCall

_ITEM = r"(?:/(?P<id>[^/]+)(?:/(?P<verb>.+))?)?"
_PATHS: dict[type[AnyChange], str] = {
    PostChange: r"/(?:chats|channels)/[^/]+/messages(?:/[^/]+/replies)?"
    rf"(?:/(?P<creating>replyWithQuote)|{_ITEM})",
    MailChange: rf"/(?:(?P<creating>sendMail)|messages{_ITEM})",
    EventChange: rf"/events{_ITEM}",
    TaskChange: rf"/tasks{_ITEM}",
    FileChange: r"/drives?(?:/[^/]+)?/(?:items/)?(?P<id>root:[^:]*:|(?<=items/)[^/]+|root)"
    r"(?:/(?P<verb>.+))?",
}
_OF_TOOL: dict[str, Action] = {"create_entity": "created", "delete_entity": "deleted"}
_MAKING: dict[str, Action] = {
    **dict.fromkeys(("sendmail", "reply", "replyall", "forward"), "sent"),
    **dict.fromkeys(("createreply", "createreplyall", "createforward"), "drafted"),
    **dict.fromkeys(("copy", "children", "replywithquote"), "created"),
}
"""The verbs that make a new item, and leave the one in their path as it is."""
_CHANGING: dict[str, Action] = {
    "send": "sent",
    "accept": "accepted",
    "tentativelyaccept": "tentative",
    "decline": "declined",
    "cancel": "cancelled",
    "forward": "forwarded",
    "softdelete": "deleted",
    "permanentdelete": "deleted",
}
_SAID_BY_THE_BODY = ("", "move", "details", "invite")
_CHANGES_NOTHING = "createuploadsession"


class _Write(NamedTuple):
    change: AnyChange
    """Its type, action, user and path."""
    body: JsonObject
    item: str | None
    """The id of the item that it changes. None if it makes one."""


class Story(NamedTuple):
    """The writes to one item, which make one change."""

    calls: list[LoggedCall]

    def change(self, *, stored: bool) -> AnyChange | None:
        """None if it came to nothing."""
        first, *later = (
            _read(call, call.arguments if stored else call.call.arguments) for call in self.calls
        )
        change = filled_from(first.change, first.body)
        for write in later:
            change = replace(filled_from(change, write.body), action=_net(change, write.change))
        was_announced = isinstance(change, EventChange) and change.attendees
        is_undone = first.item is None and change.action in ("deleted", "cancelled")
        if is_undone and was_announced:
            return replace(change, action="cancelled")
        return None if is_undone else change


def stories_in(writes: Iterable[LoggedCall]) -> list[Story]:
    stories: list[Story] = []
    by_item: dict[tuple[str | None, str | None], Story] = {}
    for call in writes:
        write = _read(call, call.call.arguments)
        if (write.change.path or "").lower().endswith(_CHANGES_NOTHING):
            continue
        story = by_item.pop((call.user, write.item), None) if write.item else None
        if story is None:
            stories.append(story := Story([]))
        story.calls.append(call)
        if write.change.action != "sent":  # what happens to a sent mail is another change
            is_new = write.item is None or "destinationid" in map(str.lower, write.body)
            by_item[call.user, _id_in(call) if is_new else write.item] = story
    return stories


def _net(earlier: AnyChange, later: AnyChange) -> Action:
    return earlier.action if later.action == "updated" else later.action


def _id_in(call: LoggedCall) -> str | None:
    """That of the item which a write returned."""
    found = leaves(call.result_as_sent)
    return next((str(value) for path, value in found if path[-2:] == ("data", "id")), None)


def _read(call: LoggedCall, arguments: JsonObject) -> _Write:
    tool = current_name(call.tool)
    if tool not in WRITE_TOOLS:  # another server's
        return _Write(OtherChange(action="updated", user=call.user, what=tool), arguments, None)
    sent_to = next((str(arguments[name]) for name in arguments if name in PATH_ARGUMENTS), "")
    path = split_path(sent_to).plain_resource
    body = arguments.get("jsonBody")
    body = embedded_json(body) if isinstance(body, str) else body
    write = _typed(tool, path, body if isinstance(body, dict) else {})
    return write._replace(change=replace(write.change, user=call.user, path=path))


def _typed(tool: str, path: str, body: JsonObject) -> _Write:
    for kind, pattern in _PATHS.items():
        if found := re.search(f"{pattern}$", path, re.IGNORECASE):
            verb = found.groupdict().get("creating") or found["verb"] or ""
            return _write_to(kind, found["id"], verb.removeprefix("microsoft.graph."), tool, body)
    action = _OF_TOOL.get(tool, "updated")
    above, _, last = path.rpartition("/")
    if tool in ("create_entity", "do_action"):
        return _Write(OtherChange(action=action, what=last), body, None)
    return _Write(OtherChange(action=action, what=above.rpartition("/")[2]), body, last)


def _write_to(
    kind: type[AnyChange], item: str | None, verb: str, tool: str, body: JsonObject
) -> _Write:
    name = verb.lower()
    if name in _MAKING and kind is not EventChange:
        return _Write(kind(action=_MAKING[name]), body, None)
    if item is None:
        return _Write(kind(action="drafted" if kind is MailChange else "created"), body, None)
    is_binned = any(str(value).lower() == "deleteditems" for value in body.values())
    if (tool == "delete_entity" and not verb) or (name == "move" and is_binned):
        return _Write(kind(action="deleted"), body, item)
    if name in _CHANGING:
        return _Write(kind(action=_CHANGING[name]), body, item)
    if name == "attachments":
        return _Write(kind(action="updated"), {"attachments": [body]}, item)
    return _Write(kind(action="updated"), body if name in _SAID_BY_THE_BODY else {verb: body}, item)
