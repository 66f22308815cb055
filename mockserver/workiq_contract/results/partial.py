"""A call that brought some of what was asked, such as a `fetch` of which one path failed."""

from msgspec import Struct

from workiq_contract import JsonObject
from workiq_contract.errors import failures_by_part
from workiq_contract.json_walk import as_list


class FailedPart(Struct, frozen=True):
    name: str
    """Its path, or else its place among the parts."""
    status: int | None
    message: str

    def __str__(self) -> str:
        status = f" ({self.status})" if self.status else ""
        return f"{self.name}{status}: {self.message}"


class PartialFailure(Struct, frozen=True):
    parts: int
    failed: list[FailedPart]

    def __str__(self) -> str:
        return f"{len(self.failed)} of {self.parts} failed"


def read_partial_failure(arguments: JsonObject, result: JsonObject) -> PartialFailure | None:
    """None if no part failed, and also if all did, which `read_failure` reports."""
    failures = failures_by_part(result)
    if all(failures) or not any(failures):
        return None
    return PartialFailure(len(failures), failed_parts(arguments, result))


def failed_parts(arguments: JsonObject, result: JsonObject) -> list[FailedPart]:
    failures = failures_by_part(result)
    names = as_list(arguments.get("entityUrls"))
    if len(names) != len(failures):
        names = [f"part {number}" for number in range(1, len(failures) + 1)]
    return [
        FailedPart(str(name), failure.status, failure.message)
        for name, failure in zip(names, failures, strict=True)
        if failure
    ]
