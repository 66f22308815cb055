"""The items that a user can read and an answer can cite, by link, id and title."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from workiq_harness.grading.language.statements import wordings
from workiq_mock.sandbox.company.directory import Person
from workiq_mock.sandbox.company.items import Item
from workiq_mock.sandbox.company.kinds.contacts import Contact
from workiq_mock.sandbox.company.kinds.mail import Mail
from workiq_mock.sandbox.company.kinds.people import PersonCard
from workiq_mock.sandbox.company.kinds.teams import Message
from workiq_mock.sandbox.company.store import Company
from workiq_mock.sandbox.words import words

_REPLY_PREFIX = re.compile(r"^(?:(?:re|fwd?): *)+", re.IGNORECASE)


class Catalog:
    def __init__(self, company: Company, user: Person) -> None:
        self.items = [item for item in company.items.values() if user.is_among(item.readers)]
        self.names = [person.name for person in company.directory.people]
        """Of the user's colleagues and contacts."""
        self.by_id: dict[str, list[Item]] = defaultdict(list)
        self.by_link: dict[str, list[Item]] = defaultdict(list)
        self.by_title: dict[str, list[Item]] = defaultdict(list)
        """In the form that `title_key` gives."""
        for item in self.items:
            self._add(item)

    def _add(self, item: Item) -> None:
        self.by_id[item.id].append(item)
        with suppress(NotImplementedError):  # a task or a list's row has no link
            self.by_link[item.web_url].append(item)
        titles = [item.cited_title]
        if isinstance(item, Message):
            self.by_link[item.thread.web_url].append(item)
            titles.append(item.subject or "")
        if isinstance(item, Contact):
            self.names.append(item.title)
        if not isinstance(item, Contact | PersonCard):  # to name a person is not to cite them
            for key in filter(str.strip, map(title_key, titles)):
                self.by_title[key].append(item)


catalog_of = lru_cache(maxsize=8)(Catalog)


def bare_title(title: str) -> str:
    return _REPLY_PREFIX.sub("", title)


def title_key(text: str) -> str:
    """With a space at each end, so that one is in another only by whole words."""
    return f" {' '.join(words(bare_title(text)))} "


def folded(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").casefold().split())


def holds(item: Item, source: str) -> bool:
    """Whether the item has, letter for letter, one of the quotations that describe a source."""
    quotations = [folded(quotation) for quotation in wordings(source)]
    return any(quotation in folded(text) for text in texts_of(item) for quotation in quotations)


def texts_of(item: Item) -> Iterator[str]:
    yield from (item.title, item.context, item.text)
    while isinstance(item, Mail) and item.earlier:  # a reply quotes its thread
        item = item.earlier
        yield item.text
