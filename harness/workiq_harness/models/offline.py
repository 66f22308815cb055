"""A stand-in for a language model: it searches once, and quotes what it finds."""

import json
import re
from collections import Counter

from workiq_contract.citations import MARKER
from workiq_harness.errors import ModelFailed
from workiq_harness.models.interface import Message, ModelReply, OnText, Passage, Prompt, ToolCall
from workiq_mock.replay.rules import words_of

_QUESTION_ARGUMENTS = {"retrieve": "query", "ask": "question", "ask_work_iq": "question"}
_PASSAGES_QUOTED = 3
_QUOTE_CHARACTERS = 360
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_QUOTED_MAIL = re.compile(r"\sFrom: .{1,200}?\sSent: ", re.DOTALL)
_STEM_LETTERS = 5
_ASKING = frozenset("about does from have that there this what when where which will with".split())


class OfflineModel:
    name = "offline"

    async def respond(self, prompt: Prompt, on_text: OnText) -> ModelReply:
        last = prompt.messages[-1]
        if last.role == "user":
            return ModelReply(Message("assistant", "", [_search(prompt, last.text)]))
        question = next(m.text for m in reversed(prompt.messages) if m.role == "user")
        text = quoted_answer(question, last)
        on_text(text)
        return ModelReply(Message("assistant", text))


def _search(prompt: Prompt, question: str) -> ToolCall:
    offered = {tool.name: tool.parameters.get("properties") or {} for tool in prompt.tools}
    for tool, argument in _QUESTION_ARGUMENTS.items():
        if tool in offered:
            takes_list = offered[tool].get(argument, {}).get("type") == "array"
            arguments = {argument: [question] if takes_list else question}
            return ToolCall(f"call_{len(prompt.messages)}", tool, json.dumps(arguments))
    raise ModelFailed(
        "The offline model needs a `retrieve` or an `ask` tool, and this server has neither. "
        "--model names a language model."
    )


def quoted_answer(question: str, found: Message) -> str:
    if written := next((passage for passage in found.passages if not passage.id), None):
        return written.text  # `ask` has done the writing, and the citing
    passages = [passage for passage in found.passages if passage.text][:_PASSAGES_QUOTED]
    if not passages:
        return "The search failed." if found.failed else "The search found nothing to quote."
    return "\n".join(_quote(passage, question) for passage in passages)


def _quote(passage: Passage, question: str) -> str:
    own_words = _QUOTED_MAIL.split(passage.text)[0]  # what a reply quotes is not its answer
    title = f"{passage.title}: " if passage.title else ""
    return MARKER.sub("", f'- {title}"{excerpt(own_words, question)}"') + f" [^{passage.id}]"


def excerpt(whole: str, about: str) -> str:
    """From the sentence that shares most with `about`, on to about three lines."""
    text = " ".join(whole.split())
    if len(text) > _QUOTE_CHARACTERS:
        sentences = _SENTENCE_END.split(whole)
        text = " ".join(" ".join(sentences[_best_of(sentences, about) :]).split())
    if len(text) > _QUOTE_CHARACTERS:
        cut = text[:_QUOTE_CHARACTERS]
        text = cut.rpartition(". ")[0] + "." if ". " in cut else cut + "…"
    return text


def _best_of(sentences: list[str], question: str) -> int:
    """A word of the question counts for less, the more sentences hold it."""
    asked = _stems(question)
    shared = [sorted(asked & _stems(sentence)) for sentence in sentences]
    spread = Counter(stem for stems in shared for stem in stems)
    scores = [sum(1 / spread[stem] for stem in stems) for stems in shared]
    return scores.index(max(scores))


def _stems(text: str) -> set[str]:
    words = (word for word in words_of(text) if len(word) > 3 and word not in _ASKING)
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words}
