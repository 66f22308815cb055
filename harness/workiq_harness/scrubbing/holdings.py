"""Finds what a text holds of ours, as far as this machine can turn it back."""

import re
import uuid
from collections.abc import Iterator

from workiq_contract import private_shapes
from workiq_harness.scrubbing.people import NAME_WORDS
from workiq_harness.scrubbing.rewriting import Span, apart
from workiq_harness.scrubbing.short_texts import remembered
from workiq_harness.scrubbing.spellings import Decoded, Swaps, decode
from workiq_harness.scrubbing.stand_ins import StandIns, base64_like, from_base64

# Words that a dot joins are an address's, and say nothing of how the real one is spelled.
_NAME_WORD = re.compile(r"(?<![A-Za-z])(?<![a-z]\.)[A-Za-z]{6,}+(?!\.[a-z]{6})")
_UNPADDED_ID = re.compile(r"(?<![\w-])[\w-]{20,}+(?!=)", re.ASCII)
_BARE_GUID = re.compile(r"[0-9a-fA-F]{32}")
_possible_name_words = remembered(lambda text: tuple(_NAME_WORD.finditer(text)))
_possible_ids = remembered(lambda text: tuple(_UNPADDED_ID.finditer(text)))


def held_in(text: str, stand_ins: StandIns) -> list[Span]:
    """Each stand-in and each whole filler, in order, with the real value as its counterpart."""
    vault, decoded = stand_ins.vault, decode(text)
    return apart(
        [
            *stand_ins.memory.spans(text, decoded),
            *vault.index("real", Swaps).spans(text),
            *vault.index(stand_ins.per_call_table, Swaps).spans(text),
            *vault.prose.spans(text, decoded),
            *_name_words(decoded, vault.table(NAME_WORDS)),
            *_sharing_tokens(text, vault.table("real")),
            *_ids_without_punctuation(decoded, vault.table("real")),
        ]
    )


def _name_words(decoded: Decoded, reals: dict[str, str]) -> Iterator[Span]:
    for word in _possible_name_words(decoded.text):
        if real := reals.get(word[0].lower()):
            yield decoded.span(*word.span(), word[0], real)


def _ids_without_punctuation(decoded: Decoded, reals: dict[str, str]) -> Iterator[Span]:
    """An id that has lost its base64 padding, or a GUID its hyphens."""
    for found in _possible_ids(decoded.text):
        bare = found[0]
        if real := reals.get(f"{bare}=") or reals.get(f"{bare}=="):
            yield decoded.span(*found.span(), bare, real.rstrip("="))
        elif _BARE_GUID.fullmatch(bare) and (real := reals.get(str(uuid.UUID(bare)))):
            yield decoded.span(*found.span(), bare, real.replace("-", ""))


def _sharing_tokens(text: str, reals: dict[str, str]) -> Iterator[Span]:
    """A token that a program has made from a stand-in link is a stand-in too."""
    for token in private_shapes.SHARING_TOKEN.finditer(text):
        if link := reals.get(from_base64(token[1]) or ""):
            yield Span(*token.span(), token[0], f"u!{base64_like('', link)}")
