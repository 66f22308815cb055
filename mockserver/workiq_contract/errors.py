"""How the service fails: three forms of `isError` result, their wording, and reading them."""

import re
from enum import StrEnum
from typing import Any

from msgspec import Struct

from workiq_contract import JsonObject, evidence
from workiq_contract.content import text_of, text_result
from workiq_contract.json_text import dotnet_json, embedded_json

EVIDENCE = evidence.inspected(
    evidence.NOVEMBER_CAPTURE, evidence.AUGUST_RUNBOOK, evidence.POLICY_REPORT
)

NOT_ENTITLED = (
    "The caller is not entitled to use this tool. "
    "Please check your billing policy and AI credit entitlement."
)
ASK_FORBIDDEN = "HTTP error while asking question. Status: Forbidden."
ASK_FAILED = "An internal error occurred while asking question. Please try again later."
INTERNAL = "An internal error occurred. Contact support if the problem persists."
BLOB_TOO_LARGE = "Payload too large; downloads are limited to 4 MB."
QUERY_REQUIRED = "Parameter 'query' is required and must contain at least one non-empty string."
QUESTION_REQUIRED = "Parameter 'question' is required."
OPERATION_TYPE_REQUIRED = "Provide 'operationType'."
NETWORK = "Network error connecting to endpoint. Check your VPN and network connection."
EULA_REQUIRED = (
    "You must accept the EULA before using this tool. Use the accept_eula tool to continue."
)
THROTTLED = "TooManyRequests"
QUOTA_EXHAUSTED = "QuotaExhausted"
NO_CREDITS = (
    "No AI credits are currently available for this user. "
    "Please request more credits from your admin."
)
CREDITS_SPENT = f"{QUOTA_EXHAUSTED}: {NO_CREDITS}"

# Entra ID's codes, in our own words.
CONSENT_REQUIRED = "AADSTS65001: Nobody has consented to this application's use of Work IQ."
REFRESH_REVOKED = "AADSTS50173: The grant has been revoked. Sign in again."
TOKEN_EXPIRED = "InvalidAuthenticationToken: The access token has expired."

FIXED_MESSAGES = frozenset(
    {
        NOT_ENTITLED,
        ASK_FORBIDDEN,
        ASK_FAILED,
        INTERNAL,
        BLOB_TOO_LARGE,
        QUERY_REQUIRED,
        QUESTION_REQUIRED,
        OPERATION_TYPE_REQUIRED,
        NETWORK,
        EULA_REQUIRED,
        THROTTLED,
        CREDITS_SPENT,
        CONSENT_REQUIRED,
        REFRESH_REVOKED,
        TOKEN_EXPIRED,
    }
)
"""Messages that are the same for every tenant."""

BAD_STRATEGY = "Unsupported strategy '{}'. Supported values are 'copilot' and 'grounding'."
WRITE_DENIED = "Access denied for {} {}. Path is not in the policy allowlist."
READ_DENIED = "Access denied for GET path: {}"
NO_SUCH_OPERATION = "No '{}' operation for path: {}"
UNKNOWN_TOOL = "Unknown tool: {}"

MESSAGE_TEMPLATES = (BAD_STRATEGY, WRITE_DENIED, READ_DENIED, NO_SUCH_OPERATION, UNKNOWN_TOOL)
"""Messages that quote part of the request."""

MOCK_REQUEST_ID = "00000000-0000-4000-8000-000000000000"
"""Stands where the service puts a fresh id, so that a made-up error is the same on every run."""


def plain_error(text: str) -> JsonObject:
    """The first form: a sentence in a text block."""
    return text_result(text) | {"isError": True}


def json_text_error(message: str, **fields: Any) -> JsonObject:
    """The second form: JSON inside a text block. Without `fields` it carries a request id."""
    details = fields or {"requestId": MOCK_REQUEST_ID}
    return plain_error(dotnet_json({"error": message, **details}))


def ask_error(message: str) -> JsonObject:
    """The second form as `ask` writes it."""
    return json_text_error(message, response=None, requestId=MOCK_REQUEST_ID)


def structured_error(status: int, error: str | JsonObject, **fields: Any) -> JsonObject:
    """The third form: no text at all. `fetch` has it per path; see `results.fetch`."""
    body = {"statusCode": status, "data": None, "error": error, "requestId": MOCK_REQUEST_ID}
    return {"content": [], "structuredContent": body | fields, "isError": True}


def graph_error(code: str, message: str) -> JsonObject:
    """Graph's own refusal, which the service nests where it would put a sentence."""
    return {"error": {"code": code, "message": message}}


class Cause(StrEnum):
    BILLING = "billing"
    POLICY = "policy"
    THROTTLED = "throttled"
    EULA = "eula"
    CONSENT = "consent"
    SIGN_IN = "sign-in"
    OTHER = "other"


class Failure(Struct, frozen=True):
    """An error in any of the three forms."""

    message: str
    status: int | None = None
    retry_after: float | None = None
    """Seconds, where the service names a delay."""

    @property
    def is_passing(self) -> bool:
        """Whether it tells of the moment or the account, and nothing of what was asked."""
        return (
            self.cause not in (Cause.POLICY, Cause.OTHER)
            or (self.status or 0) >= 500
            or self.message in (INTERNAL, ASK_FAILED, NETWORK)
        )

    @property
    def cause(self) -> Cause:
        if self.message in (NOT_ENTITLED, ASK_FORBIDDEN) or QUOTA_EXHAUSTED in self.message:
            return Cause.BILLING
        if self.message.startswith("Access denied for "):
            return Cause.POLICY
        if self.status == 429 or self.retry_after is not None or THROTTLED in self.message:
            return Cause.THROTTLED
        if "EULA" in self.message:
            return Cause.EULA
        if re.search(r"AADSTS(65001|650052|90094)\b", self.message):
            return Cause.CONSENT
        if re.search(r"AADSTS\d|InvalidAuthenticationToken|auth login", self.message):
            return Cause.SIGN_IN
        return Cause.OTHER


def failure_in(body: JsonObject) -> Failure | None:
    """The failure that an object with `statusCode`, `error` or `stoppedReason` reports."""
    status = body.get("statusCode")
    status = status if isinstance(status, int) else None
    error = body.get("error")
    if not (error or (status or 0) >= 400 or body.get("stoppedReason") == "error"):
        return None
    while isinstance(error, dict) and "error" in error:
        error = error["error"]
    if isinstance(error, dict):
        error = ": ".join(str(error[key]) for key in ("code", "message") if error.get(key))
    delay = body.get("retryAfterSeconds")
    return Failure(
        str(error or body.get("errorCode") or f"failed with status {status or 'unknown'}"),
        status,
        delay if isinstance(delay, int | float) else None,
    )


def read_failure(result: JsonObject) -> Failure | None:
    """Why a call brought nothing, or None if it brought something.

    `isError` alone does not tell: refusals have been seen inside a successful call, and one bad
    path can flag a batch whose other paths are good.
    """
    text = text_of(result)
    failures = failures_by_part(result)
    if failures and all(failures):
        return failures[0]
    if any(failures):
        return None
    if text == EULA_REQUIRED:  # one report has it arrive as a success
        return Failure(text)
    if not result.get("isError"):
        return None
    body = embedded_json(text)
    stated = failure_in(body) if isinstance(body, dict) else None
    return stated or Failure(text or "no reason given")


def read_failures(result: JsonObject) -> list[Failure]:
    """Why a call brought nothing, or else why any of its paths did."""
    of_parts = list(filter(None, failures_by_part(result)))
    whole = None if of_parts else read_failure(result)
    return [whole] if whole else of_parts


def failures_by_part(result: JsonObject) -> list[Failure | None]:
    """For each part with a status of its own, such as a path of `fetch`: its failure, or None."""
    return [failure_in(part) for part in _parts_with_status(result.get("structuredContent"))]


def _parts_with_status(structured: Any) -> list[JsonObject]:
    if not isinstance(structured, dict):
        return []
    entries = structured.get("results")
    candidates = entries if isinstance(entries, list) else [structured, *structured.values()]
    return [
        part
        for part in candidates
        if isinstance(part, dict) and ("statusCode" in part or "stoppedReason" in part)
    ]
