"""Reads the JSON body of a request, and says what is wrong with one that cannot be read."""

import json
from typing import Any

import msgspec

from workiq_contract.surrogates import decode_mending
from workiq_mock.limits import MAX_MESSAGE_BYTES, MAX_NESTING, could_nest_too_deep, nests_too_deep

TOO_LARGE = f"The request is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB."
COMPRESSED = "The mock reads no compressed body."
_TOO_DEEP = f"It nests deeper than the limit of {MAX_NESTING} levels"


def read_json(body: bytes, if_empty: Any = None) -> Any:
    """In whichever Unicode encoding a shell left it. Raises ValueError with the reason."""
    try:
        utf8 = body.decode(json.detect_encoding(body)).encode().strip()
        value = decode_mending(msgspec.json.decode, utf8) if utf8 else if_empty
    except UnicodeError:
        raise ValueError("It is not valid text. Send it as UTF-8") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if could_nest_too_deep(utf8) and nests_too_deep(value):
        raise ValueError(_TOO_DEEP)
    return value


def is_compressed(headers: dict[bytes, bytes]) -> bool:
    return headers.get(b"content-encoding", b"identity").lower() != b"identity"
