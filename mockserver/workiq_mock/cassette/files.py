"""Finding, loading and saving cassettes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from workiq_contract.profiles import PROFILES
from workiq_contract.surrogates import decode_mending
from workiq_mock.cassette.format import FORMAT_VERSION, Cassette, Recording
from workiq_mock.cassette.readable import fold, unfold
from workiq_mock.errors import BadInput
from workiq_mock.limits import MAX_NESTING, check_nesting
from workiq_mock.user_files import read_utf8, refuse_newer_format, replace_file, syntax_error

BUILTIN = "builtin:"
SCHEMA_FILE = "cassette.schema.json"

# Results are parsed as they are played. In a file this small, parsing them all costs less than
# a millisecond or two, so damage is reported before any client connects.
_CHECKED_AT_LOAD_BYTES = 2**16


def bundled_folder() -> str:
    here = os.path.dirname(__file__)
    in_wheel = os.path.join(here, "bundled")
    in_checkout = os.path.normpath(os.path.join(here, "..", "..", "..", "cassettes"))
    return in_wheel if os.path.isdir(in_wheel) else in_checkout


def bundled_names() -> list[str]:
    files = os.listdir(bundled_folder())
    return sorted(
        f.removesuffix(".json") for f in files if f.endswith(".json") and f != SCHEMA_FILE
    )


def locate(name: str) -> str:
    """The path of a cassette given as a path or as `builtin:NAME`."""
    if not name.startswith(BUILTIN):
        return name
    if name.removeprefix(BUILTIN) not in bundled_names():
        known = ", ".join(BUILTIN + bundled for bundled in bundled_names())
        raise BadInput(f"There is no {name}. The bundled cassettes are {known}.")
    return os.path.join(bundled_folder(), name.removeprefix(BUILTIN) + ".json")


def load_cassette(name: str | os.PathLike[str]) -> Cassette:
    """Reads a path or `builtin:NAME`. Raises BadInput, with the place, if it is not sound."""
    name = os.fspath(name)
    data = read_utf8(locate(name))
    try:
        cassette = decode_mending(msgspec.json.Decoder(Cassette).decode, data)
    except msgspec.ValidationError as error:
        refuse_newer_format(name, data, "format", FORMAT_VERSION)
        raise BadInput(f"{name}: {error}") from None
    except msgspec.DecodeError as error:
        raise syntax_error(name, data, str(error)) from None
    except RecursionError:
        raise BadInput(f"{name}: nested deeper than the limit of {MAX_NESTING} levels") from None
    if fault := _fault_in(cassette):
        raise BadInput(f"{name}: {fault}")
    _unfold_arguments(name, cassette.calls)
    if len(data) <= _CHECKED_AT_LOAD_BYTES:
        for number, call in enumerate(cassette.calls, 1):
            with blaming(name, number):
                call.read_result()
    return cassette


@contextmanager
def blaming(name: str, number: int, part: str = "call") -> Iterator[None]:
    """Reports damage that is found inside one call or model turn."""
    try:
        yield
    except ValueError as error:
        raise damaged(name, number, error, part) from None


def damaged(name: str, number: int, error: ValueError, part: str = "call") -> BadInput:
    return BadInput(f"{name}: {part} {number} is damaged: {error}")


def _fault_in(cassette: Cassette) -> str | None:
    if cassette.profile is not None and cassette.profile not in PROFILES:
        return f"`profile` must be {', '.join(PROFILES)} or null, not {cassette.profile!r}"
    for number, tool in enumerate(cassette.tools or (), 1):
        schema = tool.get("inputSchema")
        if not isinstance(tool.get("name"), str) or not isinstance(schema, dict):
            return f"tool {number} needs a `name` and an `inputSchema`"
        if not isinstance(schema.get("properties") or {}, dict):
            return f"the `properties` of tool {number} must be an object"
    for number, call in enumerate(cassette.calls, 1):
        if bool(call.result) == (call.error is not None):
            return f"call {number} needs either a `result` or an `error`"
        if call.result and memoryview(call.result)[0] != ord("{"):
            return f"the `result` of call {number} must be an object"
        if call.digest and not (call.salt or cassette.salt):
            return f"call {number} has a `digest`, but the cassette has no `salt`"
    return None


def _unfold_arguments(name: str, calls: list[Recording]) -> None:
    for number, call in enumerate(calls, 1):
        if all(map(_is_flat, call.arguments.values())):
            continue
        with blaming(name, number):
            check_nesting(call.arguments)
            call.arguments = {key: unfold(value) for key, value in call.arguments.items()}


def _is_flat(value: Any) -> bool:
    if type(value) is list:
        return {dict, list}.isdisjoint(map(type, value))
    return type(value) is not dict


def cassette_bytes(cassette: Cassette) -> bytes:
    calls = [
        replace(call, arguments={key: fold(value) for key, value in call.arguments.items()})
        for call in cassette.calls
    ]
    members = asdict(replace(cassette, calls=calls))
    # The profile and the grade are always written: a default may change, a stored file must not.
    written = {
        "$schema" if key == "schema" else key: value
        for key, value in members.items()
        if value is not None or key == "profile"
    }
    tools = written.pop("tools", None)
    text = msgspec.json.format(msgspec.json.encode(written), indent=2)
    if tools is None:
        return text + b"\n"
    # Indented, the schemas would be over a thousand lines that nobody reads in a review.
    lines = b",".join(b"\n    " + msgspec.json.encode(tool) for tool in tools)
    return b'%b,\n  "tools": [%b\n  ]\n}\n' % (text.removesuffix(b"\n}"), lines)


def save_cassette(path: str | os.PathLike[str], cassette: Cassette) -> None:
    replace_file(path, cassette_bytes(cassette))
