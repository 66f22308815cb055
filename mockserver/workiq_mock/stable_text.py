"""Values as text that reads well in a snapshot and is the same on every run."""

import json
import re
from collections.abc import Iterator, Set
from typing import Any

import msgspec

from workiq_contract.json_text import embedded_json
from workiq_contract.vocabulary import PER_CALL_FIELDS
from workiq_mock.transports.run_secrets import without_secrets

_NEW_ON_EVERY_RUN = PER_CALL_FIELDS | {"at_ms", "duration_ms", "delay_seconds"}
_SENT_BY_THE_CALLER = ("arguments", "jsonBody")
"""Nothing is left out below these, whatever its name."""
_LOOPBACK_PORT = re.compile(r"(?<=127\.0\.0\.1:)\d+|(?<=//localhost:)\d+")


def stable_text(value: Any) -> str:
    """An outline of any JSON, struct or pydantic model, with no timings, ports or per-run ids."""
    plain = msgspec.to_builtins(value, enc_hook=_dump_model, str_keys=True)
    outline = "\n".join(_outline(plain, _NEW_ON_EVERY_RUN))
    return _LOOPBACK_PORT.sub("<port>", without_secrets(outline))


def _dump_model(model: Any) -> Any:
    if not hasattr(model, "model_dump"):
        raise TypeError(f"{type(model).__name__} cannot be shown as JSON")
    return model.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"result_type"})


def _opened(value: Any) -> Any:
    """JSON inside a string is shown as JSON."""
    inner = embedded_json(value) if isinstance(value, str) else None
    return inner or value


def _outline(value: Any, left_out: Set[str]) -> Iterator[str]:
    value = _opened(value)
    if value and isinstance(value, dict):
        for key, member in value.items():
            if key in left_out:
                continue
            lines = list(_outline(member, frozenset() if key in _SENT_BY_THE_CALLER else left_out))
            if member and isinstance(_opened(member), dict | list | tuple):
                yield from (f"{key}:", *(f"  {line}" for line in lines))
            else:
                yield from (f"{key}: {lines[0]}", *lines[1:])
    elif value and isinstance(value, list | tuple):
        for item in value:
            first, *rest = list(_outline(item, left_out)) or ["{}"]
            yield f"- {first}"
            yield from (f"  {line}" for line in rest)
    elif isinstance(value, str) and "\n" in value:
        yield "|"
        yield from (f"  {line}".rstrip() for line in value.split("\n"))
    else:
        yield json.dumps(value, ensure_ascii=False)
