"""The harness's expected failures."""

from workiq_mock.cassette.format import RpcError
from workiq_mock.errors import CassetteMiss, HarnessError, Refused


class ConnectionFailed(HarnessError):
    """No MCP reply came: the server is unreachable, gone, garbled or refusing at the HTTP level."""

    def __init__(
        self,
        summary: str,
        *,
        quoting: str = "",
        status: int | None = None,
        retry_after: float | None = None,
        was_dropped: bool = False,
    ) -> None:
        super().__init__(summary + quoting)
        self.summary = summary
        """Without the server's own words, which may be private."""
        self.status = status
        self.retry_after = retry_after
        self.was_dropped = was_dropped
        """Whether an HTTP server took the request, and then cut the connection."""


class CallFailed(HarnessError):
    """The server answered with a JSON-RPC error. A result with `isError` is not one."""

    def __init__(self, error: RpcError) -> None:
        super().__init__(f"{error.message} (JSON-RPC error {error.code})")
        self.error = error

    @property
    def problem(self) -> HarnessError | None:
        """The miss or refusal that it carries, if it came from a mock or a recorder of ours."""
        for kind in (CassetteMiss, Refused):
            if self.error.code == kind.rpc_code:
                return kind(self.error.message)
        return None


class ModelFailed(HarnessError):
    """The model's endpoint failed, or its reply was cut short."""
