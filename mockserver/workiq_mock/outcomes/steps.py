"""What one write to the sandbox was about, apart from all that followed from it.

Sending a mail fills several inboxes, and deleting a folder removes what it holds. A person tells
of the mail and the folder.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.calendar import Meeting
from workiq_mock.sandbox.company.kinds.files import DriveItem
from workiq_mock.sandbox.company.kinds.lists import ListItem, SiteList
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.kinds.mail_folders import MailFolder
from workiq_mock.sandbox.company.kinds.plans import PlanPart, Task
from workiq_mock.sandbox.company.kinds.teams import Message, Post, Thread
from workiq_mock.sandbox.stage import MadeWrite


class Step(NamedTuple):
    """What a write did to one item. None stands for its not being there."""

    before: Item | None
    after: Item | None
    is_side_effect: bool = False
    is_of_series: bool = False
    """Whether it stands for every meeting of its series."""

    @property
    def item(self) -> Item:
        item = self.after or self.before
        assert item
        return item


def steps_of(write: MadeWrite, originals: Mapping[str, Item]) -> Iterator[Step]:
    steps = _with_moves_joined(_by_item(write, originals))
    touched = {step.item.key for step in steps if not _only_holds(step, steps)}
    channel_folders = {step.item.folder_id for step in steps if isinstance(step.item, Thread)}
    series = [step.item.series for step in steps if isinstance(step.item, Meeting)]
    told_series = set()
    for step in steps:
        item = step.item
        is_side_effect = (
            item.key not in touched
            or item.key in channel_folders
            or not touched.isdisjoint(_holders(item))
            or (isinstance(item, Mail) and bool(write.sent))
            or (isinstance(item, Message) and item.event is not None)
        )
        # A series whose file lists each meeting has no master to stand for it.
        if isinstance(item, Meeting) and item.series and series.count(item.series) > 1:
            step = step._replace(is_of_series=True)
            is_side_effect |= item.series in told_series
            told_series.add(item.series)
        yield step._replace(is_side_effect=is_side_effect)


def _by_item(write: MadeWrite, originals: Mapping[str, Item]) -> list[Step]:
    steps: dict[str, Step] = {}
    for verb, item in write.journal:
        first_seen = item if verb == "remove" else originals.get(item.key)
        before = steps[item.key].before if item.key in steps else first_seen
        steps[item.key] = Step(before, item if verb == "add" else None)
    return [step for step in steps.values() if step.before or step.after]


def _with_moves_joined(steps: list[Step]) -> list[Step]:
    """Outlook gives a mail a new id in each folder."""
    match steps:
        case [Step(Mail() as before, None), Step(None, Mail() as after)]:
            return [Step(before, after)]
    return steps


def _only_holds(step: Step, steps: list[Step]) -> bool:
    """Whether it is a chat or a list that changed only since something was put in it."""
    if not (isinstance(step.item, Thread | SiteList) and step.before and step.after):
        return False
    return any(each.before is None and isinstance(each.after, Post | ListItem) for each in steps)


def _holders(item: Item) -> tuple[str | None, ...]:
    match item:
        case Mail():
            return (item.folder_id,)
        case MailFolder():
            return (item.parent_id,)
        case DriveItem() if item.path:
            return (item.parent_id,)
        case Message():
            return (item.thread.key,)
        case Meeting():
            return (item.series,)
        case ListItem():
            return (item.list_id,)
        case Task():
            return item.plan_id, item.bucket_id
        case PlanPart():
            return (item.plan_id,)
    return ()
