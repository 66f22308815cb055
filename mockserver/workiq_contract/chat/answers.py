"""What both envelopes say of an answer: its references, attributions and label."""

import re
from datetime import UTC, datetime

from workiq_contract import JsonObject
from workiq_contract.citations import Label, Source, find_citations, most_restrictive, name_in_link
from workiq_contract.results.ask import AskAnswer

_MENTION = re.compile(r"\[(?!\d+\])[^\[\]]+\]\((https?://[^\s()]+)\)")
_PIECES = 8


def references(answer: AskAnswer) -> dict[str, JsonObject]:
    cited = _cited(answer)
    return {
        source.id: {"targetLink": source.url, "isCitedInResponse": source in cited}
        for source in answer.sources
    }


def attributions(answer: AskAnswer) -> list[JsonObject]:
    """The older form: a citation for each cited source, and an annotation for each other link."""
    citations = [("citation", name_in_link(each.url or ""), each.url) for each in _cited(answer)]
    mentioned = dict.fromkeys(_MENTION.findall(answer.text))
    return [
        {
            "attributionType": kind,
            "providerDisplayName": name,
            "attributionSource": "model",
            "seeMoreWebUrl": url,
        }
        for kind, name, url in (*citations, *(("annotation", "", url) for url in mentioned))
    ]


def label_of(answer: AskAnswer) -> Label | None:
    return most_restrictive(source.label for source in _cited(answer))


def pieces(text: str) -> list[str]:
    """A few runs of whole words, which add up to the text."""
    words = re.split(r"(?<=\s)(?=\S)", text)
    size = -(-len(words) // _PIECES)
    return ["".join(words[start : start + size]) for start in range(0, len(words), size)]


def timestamp(moment: datetime, ending: str) -> str:
    """With the seven decimals of .NET."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}0{ending}"


def _cited(answer: AskAnswer) -> list[Source]:
    found = find_citations(answer.text, answer.sources)
    return list(dict.fromkeys(citation.source for citation in found if citation.source))
