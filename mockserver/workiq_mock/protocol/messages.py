"""JSON-RPC messages as bytes, and the protocol's own error codes."""

from typing import Any

import msgspec

from workiq_contract import JsonObject
from workiq_mock.cassette.format import RpcError

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
HEADER_MISMATCH = -32020
MISSING_CAPABILITY = -32021
UNSUPPORTED_VERSION = -32022

RequestId = int | str

encode = msgspec.json.Encoder().encode


class ProtocolError(Exception):
    """A request that gets a JSON-RPC error, and over HTTP perhaps a status other than 200."""

    def __init__(self, code: int, message: str, *, status: int = 200, data: Any = None) -> None:
        super().__init__(message)
        self.error = RpcError(code, message, data)
        self.status = status


def result_message(request_id: RequestId, result: bytes) -> bytes:
    # The keys are in the service's order.
    return b"".join((b'{"result":', result, b',"id":', encode(request_id), b',"jsonrpc":"2.0"}'))


def error_message(request_id: RequestId | None, error: RpcError) -> bytes:
    return encode({"error": error, "id": request_id, "jsonrpc": "2.0"})


def notification_message(method: str, params: JsonObject) -> bytes:
    return encode({"method": method, "params": params, "jsonrpc": "2.0"})
