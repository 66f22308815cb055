"""The ways in which the sandbox declines a call."""

from workiq_contract import JsonObject
from workiq_contract.errors import graph_error

OWN_VOICE = "workiq-harness sandbox:"


class Refusal(Exception):
    """`error` is a sentence of Work IQ's, or Graph's error object."""

    def __init__(self, status: int, error: str | JsonObject) -> None:
        super().__init__(error)
        self.status = status
        self.error = error


class GraphRefusal(Refusal):
    """What Graph itself would answer."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, graph_error(code, message))


class Lacking(Refusal):
    """Something that the service may well do, said so that nobody takes it for the service."""

    STATUS = 501

    def __init__(self, what: str) -> None:
        super().__init__(self.STATUS, f"{OWN_VOICE} {what}")


class Invalid(Refusal):
    """A mistake for which the service's own words are not known."""

    def __init__(self, what: str) -> None:
        super().__init__(400, f"{OWN_VOICE} {what}")
