"""Knows what we invented and cannot turn back, so that no call carries it to a tenant."""

import base64
import re
from functools import cache

from workiq_contract import vocabulary
from workiq_contract.json_walk import JsonPath
from workiq_harness.scrubbing import filler, invented_names
from workiq_harness.scrubbing.id_pieces import IdPieces
from workiq_harness.scrubbing.old_filler import HOST_WORD
from workiq_harness.scrubbing.people import People
from workiq_harness.scrubbing.placeholders import placeholder
from workiq_harness.scrubbing.spellings import decode
from workiq_harness.scrubbing.stand_ins import SECRET_PREFIX, StandIns
from workiq_harness.scrubbing.stored_stand_ins import StoredStandIns

_RECORD_ALL = "record with --mode all, so that the call that gave it is made again"
FILLER = (
    "filler that cannot be turned back: a piece of a text, or a text that was replayed",
    "Send the text back whole, or record with --keep-text. "
    f"If it came from the cassette, {_RECORD_ALL}.",
)
STAND_IN = (
    "a stand-in that this machine cannot turn back",
    f"It comes from another key or an earlier run: {_RECORD_ALL}.",
)
PART_OF_A_NAME = (
    "part of an invented name, which cannot be turned back by itself",
    "Send the full name or the address, or record with --keep-text. "
    f"If it came from the cassette, {_RECORD_ALL}.",
)
PIECE_OF_AN_ID = (
    "a stand-in id that has been cut or changed, and so cannot be turned back",
    "Send the id exactly as the result gave it.",
)
PIECE_OF_HTML = (
    "a piece of scrubbed HTML, which has lost a link, an image or a style",
    "Add only to the start or the end of a body, or record with --keep-text.",
)
SHORT_NUMBER = (
    "a number that may be a stand-in, and is too short to tell",
    "Leave out the fields that do not change, or record with --keep-text.",
)
PLACEHOLDER = (
    "the placeholder of a scrubbed file",
    "Have the tenant copy the file, or send content of the program's own.",
)
Reason = tuple[str, str]
"""What an argument holds, and the remedy. Neither quotes the value."""

_OUR_SHAPE = re.compile(
    rf"{SECRET_PREFIX}[a-z]{{10}}|scrubbed://|https://files\.example/$"
    rf"|\b{HOST_WORD}-[a-z]{{4}}\.example\b"
    r"|\bexample-[a-z]{6}(?:-my|-admin)?\.(?:example|sharepoint|onmicrosoft|mail|api|crm\d*)\b",
    re.IGNORECASE,
)
_AS_A_NAME = re.compile(r"\b[A-Z][a-z]+\b(?! [A-Z][a-z])|(?<=['\":])[a-z]+(?=['\"])")


class Refusals:
    """Looks at what is left of an argument once all that can be turned back has been taken out."""

    def __init__(self, stored: StoredStandIns, stand_ins: StandIns, people: People) -> None:
        self.stored = stored
        self._stand_ins = stand_ins
        self._people = people

    def is_name_of_another_key(self, stand_in: str) -> bool:
        """Two keys can invent one name, and ours would turn it into the wrong person."""
        if stand_in.lower() not in self.stored.names_of_other_keys:
            return False
        return not any(stand_in.lower() in name.lower() for name in self._people.seen.values())

    def reason_in(self, text: str) -> Reason | None:
        plain = decode(text).text
        if text.strip() in _placeholders() or _placeholder_text() in plain:
            return PLACEHOLDER
        if _OUR_SHAPE.search(plain) or invented_names.FULL_NAME.search(plain):
            return STAND_IN
        if self.stored.is_in(text, plain):
            return STAND_IN
        if filler.holds_filler(plain) or self.stored.old_filler.is_in(plain):
            return FILLER
        if self._holds_name_word(plain):
            return PART_OF_A_NAME
        return PIECE_OF_AN_ID if self.holds_piece_of_an_id(plain) else None

    def holds_piece_of_an_id(self, text: str) -> bool:
        tables = ("real", self._stand_ins.per_call_table)
        ours = (self._stand_ins.vault.index(table, IdPieces) for table in tables)
        return any(pieces.is_in(text) for pieces in (*ours, self.stored.id_pieces))

    def _holds_name_word(self, text: str) -> bool:
        if invented_names.WORD.search(text):
            return True
        # Release 0.1.0 gave out names that real people have, so these must be written as names.
        words = {word.lower() for word in _AS_A_NAME.findall(text)}
        suspects = (words & self.stored.name_words) | (words & self._people.old_style_words)
        return any(not self._is_real_name(word) for word in suspects)

    def _is_real_name(self, word: str) -> bool:
        names = self._people.names_in_vault()
        return any(names.mentions(word.title(), lambda key: False))


def looks_invented(text: str) -> bool:
    """Whether it holds filler, or a stand-in that its shape gives away. This needs no key."""
    plain = decode(text).text
    shapes = (_OUR_SHAPE, invented_names.WORD)
    return filler.holds_filler(plain) or any(shape.search(plain) for shape in shapes)


def place_of(path: JsonPath) -> str:
    """Only the argument's own name, since a key below it may be data."""
    return f"`{path[0]}`" if path else "a key in its arguments"


@cache
def _placeholders() -> set[str]:
    return {*map(placeholder, vocabulary.MEDIA_TYPES - {"application/json"})}


@cache
def _placeholder_text() -> str:
    return base64.b64decode(placeholder("text/plain")).decode()
