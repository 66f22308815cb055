"""The model's plan and files. Both live in memory only."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from workiq_harness.agent.events import PlanStep

PAGE_CHARACTERS = 12_000
_EXCERPTS = 20
_EXCERPT_MARGIN = 200


class Place(NamedTuple):
    """The stretch of a file that one source takes up."""

    start: int
    end: int
    source: str
    """Its marker and title."""


class Workspace:
    """The plan and scratch files, with tools for them whose docstrings the model reads."""

    def __init__(self) -> None:
        self.plan: list[PlanStep] = []
        self.files: dict[str, str] = {}
        self._places: dict[str, Sequence[Place]] = {}
        self._aids: dict[str, str] = {}

    @property
    def tools(self) -> list[Callable[..., Any]]:
        return [self.update_plan, self.write_file, self.read_file, self.search_file]

    def put_aside(self, text: str, shown: int, places: Sequence[Place]) -> str:
        """Moves a long result to a file, and gives what the model sees in its place."""
        name = f"result-{len(self.files) + 1}.txt"
        self.files[name], self._places[name] = text, places
        return (
            f"This result has {len(text):,} characters. It is in the file {name}: use search_file "
            f"and read_file." + (f" It begins:\n{text[:shown]}" if shown else "")
        )

    def aid_for(self, excerpt: str) -> str:
        """Names the sources of what a file tool gave, since an excerpt has no markers."""
        return self._aids.get(excerpt, "")

    async def update_plan(self, steps: list[str], done: int = 0) -> str:
        """Set your plan, for a question that takes several steps. `done` counts finished ones."""
        self.plan = [PlanStep(step, index < done) for index, step in enumerate(steps)]
        return "The plan is noted."

    async def write_file(self, name: str, text: str) -> str:
        """Keep notes in a scratch file. It lasts for this conversation and is never on disk."""
        self.files[name], self._places[name] = text, ()
        return f"{name} is written."

    async def read_file(self, name: str, offset: int = 0) -> str:
        """Read one page of a scratch file, from a character offset."""
        text, start = self._file(name), max(offset, 0)
        end = start + PAGE_CHARACTERS
        page = text[start:end] + (f"\n(more from offset {end})" if end < len(text) else "")
        return self._noting_sources(page, name, [(start, end)])

    async def search_file(self, name: str, text: str) -> str:
        """Find a text in a scratch file, ignoring case. Gives each place's offset and context."""
        content = self._file(name)
        found = re.finditer(re.escape(text), content, re.IGNORECASE)
        shown = list(itertools.islice(found, _EXCERPTS))
        excerpts = [
            f"offset {at.start()}: "
            + content[max(at.start() - _EXCERPT_MARGIN, 0) : at.end() + _EXCERPT_MARGIN]
            for at in shown
        ]
        more = ["(there are more; search for something narrower)"] if next(found, None) else []
        said = "\n".join(excerpts + more) or "Not found."
        return self._noting_sources(said, name, [at.span() for at in shown])

    def _noting_sources(self, excerpt: str, name: str, spans: Sequence[tuple[int, int]]) -> str:
        self._aids[excerpt] = "\n".join(
            f"Offsets {place.start} to {place.end} are from {place.source}"
            for place in self._places[name]
            if any(start < place.end and place.start < end for start, end in spans)
        )
        return excerpt

    def _file(self, name: str) -> str:
        if name not in self.files:
            raise FileNotFoundError(f"{name}. The files are: {', '.join(self.files) or 'none'}")
        return self.files[name]
