"""Each way in which a request is refused, with its status and its code on the wire."""

from enum import Enum

from workiq_mock.errors import HarnessError


class Reason(Enum):
    BAD_INPUT = 400, "The request is wrong, or names a file that cannot be used."
    WEB_PAGE = 403, "The request may have come from a web page."
    NOT_FOUND = 404, "There is no such run or path."
    WRONG_METHOD = 405, "The path does not take this method."
    RUN_FULL = 409, "The run is at one of its limits."
    TOO_LARGE = 413, "The body is over the limit."
    NOT_JSON = 415, "The body's content type is not application/json."
    TOO_MANY_RUNS = 429, "The server holds as many runs as it can."
    MOCK_FAILED = 500, "The mock has a defect."

    def __init__(self, status: int, meaning: str) -> None:
        self.status = status
        self.meaning = meaning

    @property
    def code(self) -> str:
        return self.name.lower()


class RequestRefused(HarnessError):
    def __init__(self, reason: Reason, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.headers = headers
