"""What a scrubbed flow keeps of an error: the phrases that are the same for everybody.

An error joins our own words to a server's, which can quote mail, a path or a key. So this is an
allow-list, as for results: a phrase that is not here is dropped.
"""

import re
from collections.abc import Iterable
from http import HTTPStatus

from workiq_contract.errors import MESSAGE_TEMPLATES
from workiq_contract.vocabulary import FIXED_TEXTS, is_schema_name

_GAP = "[scrubbed]"
_NOT_IN_A_WORD = r"(?!\B\w)"
_AMOUNT = r"\d{1,6}(?:\.\d{1,4})?"
_STATUS_NAMES = "|".join(re.escape(status.phrase) for status in HTTPStatus)

_OF_A_RUN = (
    r"The run was interrupted\.",
    r"The run ended before this call did\.",
    r"Every call for data failed\. The last:",
    rf"Timed out after {_AMOUNT} s\. --max-seconds sets the limit\.",
    rf"Stopped after {_AMOUNT} model steps\. --max-steps sets the limit\.",
    rf"was not sent: it could bring this run to {_AMOUNT} credits, past the limit of {_AMOUNT}\."
    r" --max-credits sets the limit\.",
    r"so it was not sent\. --allow-writes lets it through\.",
    r"No recorded (?:call|model turn) matches",
    r"The arguments are not a JSON object\.",
    r"is not among the tools that you were offered\.",
    r"The user declined this change\. Nothing was sent\.",
    rf"The function timed out after {_AMOUNT} s\.",
    r"Not a known `(?:retrieve|ask|fetch)` result",
    r"workiq-harness sandbox: (?:it has no path)?",
    r"no reason given",
)
_OF_A_CONNECTION = (
    rf"timed out: no answer to|in {_AMOUNT} s\.",
    r"The connection to|failed:",
    r"closed the connection|exited(?: after writing:)?",
    r"sent a malformed MCP message:|That held no MCP reply\.|It said:",
    r"A redirect|is never followed\.",
    r"was not called\.|Cannot sign in",
    rf"(?:answered HTTP|failed with status) [1-5]\d\d\b(?: (?:{_STATUS_NAMES})\b)?[.:]?",
    r"\(JSON-RPC error -?\d{1,5}\)",
    r"AADSTS\d{5,7}\b:?",
    r"All connection attempts failed|Connection (?:refused|reset)|Server disconnected",
    r"Name or service not known|getaddrinfo failed|certificate verify failed",
)
_OF_A_MODEL = (
    r"The model at|The model gave an empty answer\.",
    r"The model's reply is over \d{1,4} MB\.",
    r"cannot be reached:|sent a garbled reply:",
    r"sent a reply that was cut short(?: or garbled)?:?|sent no model's reply, but:?",
    r"the stream ended (?:before it completed|with no finish_reason)|length(?=[.)])",
    r"The URL has no path\. Most servers want /v1\.",
    r"No Azure sign-in was found:",
    r"The offline model needs a `retrieve` or an `ask` tool, and this server has neither\.",
    # The usual reasons of a model's server, as words or as a code.
    r"(?i:(?:maximum )?context[ _](?:length|window|size)(?:_exceeded)?|max_output_tokens)",
    r"(?i:content[ _](?:filter|management policy)|rate[ _]limit(?:_exceeded| reached)?)",
    r"(?i:insufficient_quota|exceeded your current quota|(?:invalid|incorrect)[ _]api[ _]key)",
    r"(?i:model[ _]not[ _]found|no such (?:model|deployment)|does not support tools|overloaded)",
    r"(?i:(?:unsupported|unknown|unrecognized) (?:parameter|value|request argument))",
    r"(?i:invalid schema|does not exist|not found)",
    r"DeploymentNotFound",
)
_AROUND_QUOTES = [part.strip(" '.") for text in MESSAGE_TEMPLATES for part in text.split("{}")]
_OF_THE_SERVICE = (
    *FIXED_TEXTS,
    *(part for part in _AROUND_QUOTES if " " in part),
    "An error occurred",
    "The specified object was not found in the store.",
)
# As in Graph's `ErrorItemNotFound: ...`, or a function's `ValueError: ...`.
_CODE = r"(?P<code>[A-Za-z][a-z]{1,20}(?:_?[A-Z][a-z]{1,20}){1,8}):"


def known_causes(error: str, own_texts: Iterable[str] = ()) -> str:
    """`error`, with a mark for each stretch of other words. `own_texts` are kept too."""
    kept, end = "", 0
    for phrase in _phrases(own_texts).finditer(error):
        if not phrase["code"] or is_schema_name(phrase["code"]):
            kept += _between(error[end : phrase.start()]) + phrase[0]
            end = phrase.end()
    return (kept + _between(error[end:])).strip()


def _phrases(own_texts: Iterable[str]) -> re.Pattern[str]:
    texts = sorted(filter(None, [*_OF_THE_SERVICE, *own_texts]), key=len, reverse=True)
    phrases = [*map(re.escape, texts), *_OF_A_RUN, *_OF_A_CONNECTION, *_OF_A_MODEL, _CODE]
    return re.compile(f"{_NOT_IN_A_WORD}(?:{'|'.join(phrases)}){_NOT_IN_A_WORD}")


def _between(text: str) -> str:
    is_punctuation = not text.strip(" \n.,:()")
    return text if is_punctuation else f" {_GAP} "
