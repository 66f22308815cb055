"""What every thing that can be found, read and changed has in common.

An item's tags say where it lies. Listing a folder and limiting a search are both look-ups by tag.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from typing import Any, ClassVar, TypeVar
from urllib.parse import unquote

from msgspec import Struct

from workiq_contract.citations import Label
from workiq_contract.graph_paths import resource_of
from workiq_mock.sandbox.company import ids
from workiq_mock.sandbox.company.directory import Person, Readers
from workiq_mock.sandbox.conditions import Condition, Tag, any_of, tagged

WITHHELD = "(protected)"


class Item(Struct, frozen=True, kw_only=True, gc=False):
    is_searched: ClassVar[bool] = True
    """False for what only holds other items, such as a folder."""

    id: str
    title: str
    text: str = ""
    at: datetime
    author: Person | None = None
    readers: Readers
    label: Label | None = None
    protected: bool = False
    revision: int = 1
    unmodelled: dict[str, Any] = {}
    """Graph's properties that a write gave and that no field holds, to be read back."""

    @property
    def key(self) -> str:
        """Unique in the company, which the service's own ids are not for every kind."""
        return self.id

    @property
    def shown_text(self) -> str:
        """For Graph's entities, which have no way to say that a text must not be used."""
        return WITHHELD if self.protected else self.text

    @property
    def etag(self) -> str:
        return f'W/"{ids.hex_id(24, self.key, str(self.revision))}"'

    @property
    def web_url(self) -> str:
        raise NotImplementedError

    @property
    def cited_title(self) -> str:
        """What `retrieve` and `ask` call it."""
        return self.title

    @property
    def context(self) -> str:
        """Words beside its title and text that a search should find it by."""
        return ""

    def tags(self) -> Iterator[Tag]:
        yield "item", self.id
        yield "kind", type(self).__name__
        yield "day", self.at.date().isoformat()
        yield from (("reader", reader) for reader in self.readers or ())
        if self.readers is None:
            yield "reader", "*"
        if self.author:
            yield "author", self.author.address

    def hit_details(self, user: Person, zone: tzinfo) -> dict[str, Any]:
        """The fields of `Found` that differ from kind to kind, for a `retrieve` hit."""
        raise NotImplementedError


Kind = TypeVar("Kind", bound=Item)


def url_tag(url: str) -> Tag:
    return "url", unquote(resource_of(url).partition("#")[0]).rstrip("/").casefold()


def at_url(url: str) -> Condition:
    return tagged(*url_tag(url))


def of_kind(*kinds: type[Item]) -> Condition:
    return any_of(tagged("kind", kind.__name__) for kind in kinds)


def in_link(outlook_id: str) -> str:
    return outlook_id.replace("=", "%3D")


def names_of(people: Iterable[Person]) -> str:
    return ", ".join(person.name for person in people)
