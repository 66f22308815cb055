"""Lists what a sandbox holds, for a person to read."""

from collections.abc import Iterator

from workiq_contract.profiles import NEWEST
from workiq_mock.sandbox.company.clock import iso
from workiq_mock.sandbox.company.item_kind import Section
from workiq_mock.sandbox.company.kinds import KINDS
from workiq_mock.sandbox.stage import Sandbox
from workiq_mock.sandbox.view import View
from workiq_mock.terminal import printable

_MOST_ROWS = 50
"""A longer listing is no overview."""


class Overview:
    """What one user can see: all of it if that is little, or else its people and some counts.

    Raises BadInput.
    """

    def __init__(
        self,
        sandbox_file: str | None,
        user: str | None,
        now: str | None,
        scale: int | None,
        *,
        list_all: bool,
    ) -> None:
        view = Sandbox(NEWEST, file=sandbox_file, user=user, now=now, scale=scale).view
        who = f"{view.user.name} <{view.user.address}>"
        self.title = f"{view.directory.name}, as {who} sees it at {iso(view.run.now)}"
        sections = [(name, rows) for name, rows in _sections(view) if rows]
        self.is_whole = list_all or sum(len(rows) for _, rows in sections) <= _MOST_ROWS
        if self.is_whole:
            self.sections = {_heading(name, len(rows)): rows for name, rows in sections}
        else:
            others = dict(sections)
            people = others.pop("People")
            self.sections = {_heading("People", len(people)): people[:_MOST_ROWS]}
            if others:
                self.sections["Items"] = [
                    (f"{len(rows):>6,}", name) for name, rows in others.items()
                ]

    def as_text(self) -> str:
        """Safe to print."""
        lines = [self.title]
        for heading, rows in self.sections.items():
            lines += ["", heading]
            lines += ["".join(f"  {cell}" for cell in row if cell) for row in rows]
        return printable("\n".join(lines))


def describe_sandbox(
    sandbox_file: str | None = None,
    user: str | None = None,
    now: str | None = None,
    scale: int | None = None,
) -> str:
    """Every item that one user can see, as text that is safe to print."""
    return Overview(sandbox_file, user, now, scale, list_all=True).as_text()


def _heading(name: str, count: int) -> str:
    return f"{name} ({count:,})"


def _sections(view: View) -> Iterator[Section]:
    for kind in KINDS:
        yield from kind.overview(view)
    yield "Agents", [(agent.id, agent.name) for agent in view.directory.agents.values()]
