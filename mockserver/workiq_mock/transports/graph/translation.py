"""One Graph request as a call, and the call's reply as Graph's response."""

import re
import uuid
from base64 import b64decode
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from workiq_contract import JsonObject
from workiq_contract.content import text_of
from workiq_contract.errors import THROTTLED, graph_error, read_failure
from workiq_contract.graph_paths import split_path
from workiq_contract.graph_service import GRAPH_ORIGIN
from workiq_contract.graph_types import action_names
from workiq_contract.json_text import embedded_json
from workiq_contract.service import GRAPH_ROOT
from workiq_mock.errors import CassetteMiss, Refused
from workiq_mock.pipeline.calls import GraphRequest, HttpRefusal, IncomingCall, Reply

JSON_TYPE = "application/json;odata.metadata=minimal;odata.streaming=true;charset=utf-8"

_LINKS = ("@odata.context", "@odata.nextLink", "@odata.deltaLink")
_APPLIED = re.compile(
    r'(?:outlook\.timezone|outlook\.body-content-type|odata\.maxpagesize)\s*=\s*(?:"[^"]*"|[\w/]+)',
    re.IGNORECASE | re.ASCII,
)
_MESSAGE_END = 500
"""How many characters of a long message are kept, at its start and at its end."""
_CODES = {400: "BadRequest", 429: THROTTLED, 503: "serviceNotAvailable"}


class Answer(Struct, frozen=True):
    """A response, alone or in a batch."""

    status: int
    body: Any = None
    """JSON, or bytes of the type that the headers name, or nothing."""
    headers: dict[str, str] = {}

    @property
    def is_json(self) -> bool:
        return self.body is not None and not isinstance(self.body, bytes)


def failure(status: int, code: str, message: str) -> Answer:
    return Answer(status, graph_error(code, message))


def refused(refusal: HttpRefusal) -> Answer:
    """What the token check or a fault sends, with a body of Graph's if it has none."""
    headers = {name: value for name, value in refusal.headers.items() if name != "content-type"}
    body = embedded_json(refusal.body.decode())
    if not (isinstance(body, dict) and isinstance(body.get("error"), dict)):
        body = _error_body(refusal.status, f"The request failed with status {refusal.status}.")
    return Answer(refusal.status, body, headers)


def request_ids(headers: Mapping[str, str]) -> dict[str, str]:
    own = str(uuid.uuid4())
    return {"request-id": own, "client-request-id": headers.get("client-request-id", own)}


def traced(answer: Answer, ids: Mapping[str, str]) -> Answer:
    """An error names its request, and when it came."""
    if answer.status < 400:
        return answer
    inner = {"date": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}", **ids}
    error = {name: _abridged(value) for name, value in answer.body["error"].items()}
    return replace(answer, body={"error": error | {"innerError": inner}})


def _abridged(value: Any) -> Any:
    """A message may quote a value of any length, and says what is wrong before or after it."""
    if not isinstance(value, str) or len(value) <= 2 * _MESSAGE_END:
        return value
    return f"{value[:_MESSAGE_END]}…{value[-_MESSAGE_END:]}"


def call_for(sent: GraphRequest, body: Any, user: str) -> IncomingCall:
    last = (split_path(sent.url).segments or [""])[-1].rpartition(".")[2].lower()
    written = {} if body is None else {"jsonBody": body}
    arguments: JsonObject
    if sent.method in ("GET", "HEAD", "OPTIONS"):
        tool, arguments = "fetch", {"entityUrls": [sent.url]}
        if last in ("content", "$value"):
            tool, arguments = "fetch_blob", {"path": sent.url}
    elif sent.method == "DELETE":
        tool, arguments = "delete_entity", {"entityUrl": sent.url}
    elif sent.method != "POST":
        tool, arguments = "update_entity", {"entityUrl": sent.url, **written}
    elif last.endswith(("s", "children")) and last not in map(str.lower, action_names()):
        tool, arguments = "create_entity", {"parentUrl": sent.url, **written}  # a collection
    else:
        tool, arguments = "do_action", {"actionUrl": sent.url, **written}
    return IncomingCall(tool, arguments, user, graph=sent)


def answer_to(sent: GraphRequest, reply: Reply) -> Answer:
    if reply.refusal:
        return refused(reply.refusal)
    if reply.error:
        if isinstance(reply.problem, CassetteMiss):
            return failure(501, "NotImplemented", reply.error.message)
        if isinstance(reply.problem, Refused):
            return failure(403, "Forbidden", reply.error.message)
        return failure(500, "generalException", reply.error.message)
    result = msgspec.json.decode(reply.result)
    outcome = _outcome(result)
    if failed := read_failure(result):
        status, error = max(failed.status or 500, 400), outcome.get("error")
        is_graphs = isinstance(error, dict) and isinstance(error.get("error"), dict)
        delay = {} if failed.retry_after is None else {"retry-after": f"{failed.retry_after:.0f}"}
        return Answer(status, error if is_graphs else _error_body(status, failed.message), delay)
    if "base64Content" in outcome:
        return _content(outcome)
    status, data = outcome.get("statusCode", 200), outcome.get("data")
    if isinstance(data, int):  # what `/$count` gives
        return Answer(status, b"%d" % data, {"content-type": "text/plain"})
    applied = ", ".join(_APPLIED.findall(sent.headers.get("prefer", "")))
    headers = {"preference-applied": applied} if applied else {}
    return Answer(status, _in_version(data, sent.version), headers)


def _outcome(result: JsonObject) -> JsonObject:
    """The part of a tool's result that holds the status. A stub may have given only text."""
    body = result.get("structuredContent") or embedded_json(text_of(result))
    if isinstance(body, dict) and body.get("results"):
        body = body["results"][0]
    return body if isinstance(body, dict) and "statusCode" in body else {"data": body}


def _error_body(status: int, message: str) -> JsonObject:
    return graph_error(_CODES.get(status, "generalException"), message)


def _content(blob: JsonObject) -> Answer:
    headers = {
        "content-type": quote(blob.get("contentType", "application/octet-stream"), "/+;= "),
        "content-disposition": f"attachment; filename*=utf-8''{quote(blob.get('blobName', ''))}",
    }
    return Answer(200, b64decode(blob["base64Content"]), headers)


def _in_version(data: Any, version: str) -> Any:
    """Links stay in the version that was asked."""
    if not isinstance(data, dict):
        return data
    root = f"{GRAPH_ORIGIN}/{version}"
    return data | {name: data[name].replace(GRAPH_ROOT, root, 1) for name in _LINKS if name in data}
