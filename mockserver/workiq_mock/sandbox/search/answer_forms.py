"""Whether an item has the form of an answer: a date for "when", or a sum for "how much"."""

import re
from functools import lru_cache

from workiq_mock.calendar_names import MONTHS

_MONTH = "|".join(MONTHS)
DATE = re.compile(rf"\b(?:\d\d? (?:{_MONTH})|(?:{_MONTH}) \d\d?)\b")
CHANGE = re.compile(
    r"\b(?:instead|no longer|after all|change of plan|replaces|supersedes|postponed?|rescheduled?"
    r"|revised|revers(?:ed|ing)|changed \w+ minds?"
    r"|(?:has|have|is|are) (?:been )?(?:changed|moved|dropped|cancell?ed)"
    r"|(?:push|pushed|put) back|brought forward|move[sd]? (?:[\w-]+ ){0,4}(?:from|to) \d)",
    re.IGNORECASE,
)
"""How people say that a plan has given way to another."""
_AMOUNT = re.compile(r"[£$€¥%]|\d,\d{3}|\b(?:pounds|dollars|euros|percent)\b")
_REASON = re.compile(r"cause|\b(?:so|why|due to)\b", re.IGNORECASE)
_FORMS = {
    re.compile(r"\b(?:when|date)\b", re.IGNORECASE): DATE,
    re.compile(r"\b(?:how much|how many|cost|price)", re.IGNORECASE): _AMOUNT,
    re.compile(r"\bwhy\b", re.IGNORECASE): _REASON,
}


def fit_of(text: str, question: str) -> int:
    """1 for a text with the form that is asked for, and 1 less for one that ends by asking."""
    return any(form.search(text) for form in _forms_for(question)) - text.rstrip().endswith("?")


@lru_cache(maxsize=16)
def _forms_for(question: str) -> list[re.Pattern[str]]:
    return [form for asking, form in _FORMS.items() if asking.search(question)]
