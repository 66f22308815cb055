"""Reads sandbox files, and says where one is wrong."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import Any, Literal

from msgspec import Struct

from workiq_mock.errors import BadInput
from workiq_mock.sandbox.company.directory_entries import DIRECTORY_TABLES
from workiq_mock.sandbox.company.entries import Entry, Key, Name
from workiq_mock.sandbox.company.kinds import KINDS
from workiq_mock.sandbox.company.parts import Part
from workiq_mock.sandbox.company.validation import Validator
from workiq_mock.user_files import syntax_error

FORMAT_VERSION = 1
_BUNDLED = Path(__file__).with_name("bundled")
_TABLES = DIRECTORY_TABLES | {table.name: table.entry for kind in KINDS for table in kind.tables}


class Top(Entry, kw_only=True):
    """What a file holds beside its tables."""

    format: Literal[1]
    extends: Literal["bundled"] | None = None
    name: Name | None = None
    domain: Key | None = None
    background: bool = False


class Written(Struct, eq=False):
    """What a company's files say. It is compared by identity, so that it can key a cache."""

    parts: Sequence[Part]
    wants_background: bool


def read_files(path: str | None, data: bytes) -> Written:
    if path is None:
        return Written(_bundled_parts(), wants_background=True)
    top, own = _parse(path, data)
    return Written([*_bundled_parts(), own] if top.extends else [own], top.background)


@cache
def _bundled_parts() -> Sequence[Part]:
    return [_parse(path.name, path.read_bytes())[1] for path in sorted(_BUNDLED.glob("*.toml"))]


def _parse(path: str, data: bytes) -> tuple[Top, Part]:
    raw, validator = read_toml(path, data, "sandbox file", FORMAT_VERSION), Validator()
    fields = {name: raw[name] for name in raw if name not in _TABLES}
    top = validator.entry(Top, fields, path, beside=_TABLES)
    tables = {
        name: validator.value(GenericAlias(list, _TABLES[name]), rows, path, name)
        for name, rows in raw.items()
        if name in _TABLES
    }
    validator.raise_problems()
    return top, Part(path, tables, top.name, top.domain)


def read_toml(path: str, data: bytes, noun: str, newest: int) -> dict[str, Any]:
    """The tables of a file whose `format` is at most `newest`. `noun` names its kind."""
    # Some editors store é as two characters, and a name must match however it was typed.
    text = re.sub("\r\n?", "\n", unicodedata.normalize("NFC", data.decode()))
    try:
        raw = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        reason = "truncated" if "end of document" in str(error) else _with_culprit(str(error), text)
        raise syntax_error(path, data, reason) from None
    except RecursionError:
        raise BadInput(f"{path}: nested too deeply to be a {noun}") from None
    # Inside a multi-line string, conflict markers are valid TOML.
    if re.search(rb"^<{7} ", data, re.MULTILINE) and re.search(rb"^>{7} ", data, re.MULTILINE):
        raise syntax_error(path, data, "a merge conflict")
    version = raw.get("format")
    if version is None:
        raise BadInput(f"{path}, line 1: a {noun} starts with `format = {newest}`")
    if isinstance(version, int) and version > newest:
        raise BadInput(
            f"{path}, `format`: version {version} is newer than this release, which reads "
            f"{newest}. Upgrade workiq-harness."
        )
    return raw


def _with_culprit(reason: str, text: str) -> str:
    """Text that is pasted from a page or a chat brings characters that look right, and are not."""
    place = re.search(r"line (\d+), column (\d+)", reason)
    rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :] if place else ""
    if rest.startswith("```"):
        return f"{reason}. Remove the Markdown fence."
    if not rest[:1].isascii():
        name = unicodedata.name(rest[0], "unnamed character").lower()
        return f"{reason}. There stands U+{ord(rest[0]):04X}, {name}."
    return reason
