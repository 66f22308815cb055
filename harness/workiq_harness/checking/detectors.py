"""Finds secrets, real addresses and tenant hosts in a text, under any layers of encoding."""

import binascii
import html
import re
import string
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

SECRET = "a secret"
ADDRESS = "an address that is no stand-in"
TENANT_HOST = "a tenant's host that is no stand-in"

_MAX_LAYERS = 5
_STAND_IN_SECRET = "scrubbed-secret-"
_RESERVED_DOMAIN = re.compile(
    r"(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost)$"
    r"|^(?:thread\.\w+|unq\.gbl\.spaces|odata\.\w+|microsoft\.graph\.[\w.]+)$"  # ids, annotations
)
_DOMAIN_AFTER_AT = re.compile(r'@(?:(?<=[\w#+-]@)|(?<=\w"@))((?:[\w-]+\.)+[^\W\d_]{2,})(?![\w-])')
_ONEDRIVE_NAME = re.compile(r"/personal/\w+_\w+_(?:com|org|net|edu|gov)\b")
_SERVICE_HOST = re.compile(
    r"\.(?:sharepoint(?:-df)?|onmicrosoft|crm\d*\.dynamics|webhook\.office)\.(?:com|us|cn|de)\b"
)
_STAND_IN_TENANT = re.compile(r"(?:^|[^a-z0-9-]|%2f)example(?:-[a-z]+)*(?:\.mail|\.api)?$")
_LABEL_BEFORE = re.compile(r"[a-z0-9]\Z")

_TOKEN_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"eyJ[\w-]{5,}\.[\w-]{5,}\.",
        r"PRIVATE KEY-----",
        r"Bearer (?!scrubbed-secret-)(?=[\w.~+/-]*\d|[\w.~+/-]{24})[\w.~+/-]{12,}",
        r"sk-(?<![\w-]sk-)[\w-]{20,}",
        r"gh(?<![\w-]gh)[pousr]_\w{30,}",
        r"Basic (?=[A-Za-z0-9+/]{1,40}[A-Z])[A-Za-z0-9+/]{16,}(?![\w-])",
        r"\.A(?<=\b[01]\.A)[\w-]{20,}\.",
        r"AIza(?<![\w-]AIza)[\w-]{30,}",
        r"github_pat_\w{30,}",
        r"xox[abprs]-\d[\w-]{12,}",
        r"AKIA(?<![\w-]AKIA)[A-Z0-9]{16}\b",
        r"Q~(?<=\dQ~)[\w~.-]{30,}",
        r"://(?!scrubbed-secret-)[^\s/:@]+:[^\s/@]+@",
    )
]
_SECRET_WORDS = (
    "password|passwd|pwd|privatekey|passcode|secret|tempauth|apikey|api_key|api-key|accountkey|accesstoken"
    "|access_token|refreshtoken|refresh_token|idtoken|id_token|device_code"
)
_BACKWARD_WORDS = f"{_SECRET_WORDS}|sig"[::-1]
_BACKWARD_ASSIGNMENTS = [re.compile(f"{sign} ?[\"']?(?:{_BACKWARD_WORDS})") for sign in "=:"]
_ASSIGNED_SECRET = re.compile(
    rf"(?:(?:{_SECRET_WORDS})[\"']? ?[=:] ?[\"']?|(?<=[?&])sig=)"
    rf"(?!{_STAND_IN_SECRET}|null\b|true\b|false\b)[^\s\"'&<>{{\[*]{{4}}"
)
_SECRET_KEY = re.compile(rf"(?:{_SECRET_WORDS}|authorization|cookie|downloadurl|uploadurl|^token)$")

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\([^\w\s]|_)|\\[nrt]")
_ENTITY = re.compile(r"&#?[A-Za-z0-9]+;?")  # `html.unescape` is slow to pass over a URL's `&$top`
_BASE64_DIGITS = f"{string.ascii_letters}{string.digits}+/"
_AS_STANDARD_DIGITS = bytes.maketrans(b"-_", b"+/")
_DIGITS_AS_X = b"".join(b"x" if chr(byte) in _BASE64_DIGITS else b" " for byte in range(256))
_SHORTEST_RUN = b"x" * 12
_NEVER_IN_UTF_8 = ord("!")
_KINDS_OF_BYTE = b" " * 0x20 + b"x" * 0x5F + b" " * 0x41 + b"!!" + b" " * 0x33 + b"!" * 0x0B
"""An `x` for each that is readable, and a `!` for each that UTF-8 never uses."""
_READABLE_BYTES = re.compile(rb"[\x20-\x7e]{8,}")


def detect(
    text: str,
    harmless_domains: tuple[str, ...] = (),
    also: Callable[[str], set[str]] | None = None,
) -> set[str]:
    """Which of SECRET, ADDRESS and TENANT_HOST the text holds, and what `also` finds in it."""
    found = set()
    for layer in _layers(text, _MAX_LAYERS):
        found |= also(layer) if also else set()
        lower = layer.lower()
        if _assigns_secret(lower) or any(shape.search(layer) for shape in _TOKEN_SHAPES):
            found.add(SECRET)
        domains = set(_DOMAIN_AFTER_AT.findall(lower)).difference(harmless_domains)
        if not all(map(_RESERVED_DOMAIN.search, domains)) or _ONEDRIVE_NAME.search(lower):
            found.add(ADDRESS)
        for host in _SERVICE_HOST.finditer(lower):
            before = unquote(unquote(lower[max(host.start() - 80, 0) : host.start()]))
            is_harmless = any(before.endswith(d.partition(".")[0]) for d in harmless_domains)
            is_stand_in = _STAND_IN_TENANT.search(before)
            if _LABEL_BEFORE.search(before) and not (is_stand_in or is_harmless):
                found.add(TENANT_HOST)
    return found


def _assigns_secret(text: str) -> bool:
    """Read backwards, an assignment starts with its sign, which is many times quicker to find."""
    backwards = text[::-1]
    for pattern in _BACKWARD_ASSIGNMENTS:
        for found in pattern.finditer(backwards):
            if _ASSIGNED_SECRET.match(text, len(text) - found.end()):
                return True
    return False


def is_secret_member(key: str, value: object) -> bool:
    """Whether a field's name says that its value is a secret."""
    if not (value and is_secret_key(key)) or isinstance(value, bool):
        return False
    return bool(str(value).strip()) and _STAND_IN_SECRET not in str(value)


@lru_cache(maxsize=4096)
def is_secret_key(key: str) -> bool:
    return bool(_SECRET_KEY.search(key.lower()))


def _layers(text: str, depth: int) -> Iterator[str]:
    """The text with its escapes undone, and then whatever its base64 spells."""
    for _ in range(_MAX_LAYERS):
        plain = unquote(_ESCAPE.sub(_unescaped, text) if "\\" in text else text)
        plain = _ENTITY.sub(lambda entity: html.unescape(entity[0]), plain)
        if plain == text:
            break
        text = plain
    yield text
    if depth and (hidden := "\n".join(_base64_texts(text))):
        yield from _layers(hidden, depth - 1)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else escape[2] or " "


def _base64_texts(text: str) -> Iterator[str]:
    for run in set(_base64_runs(text.encode(errors="replace").translate(_AS_STANDARD_DIGITS))):
        if run.isalpha() and run[1:].islower():  # a long word
            continue
        # Paths, field names and ids recur from call to call. A whole file would fill the cache.
        yield from _remembered_texts(run) if len(run) < 300 else _texts_in(run)


def _base64_runs(digits: bytes) -> Iterator[bytes]:
    """Looking through an outline is several times quicker than a pattern."""
    outline, end = digits.translate(_DIGITS_AS_X) + b" ", 0
    while (start := outline.find(_SHORTEST_RUN, end)) >= 0:
        end = outline.index(b" ", start)
        yield digits[start:end]


def _texts_in(run: bytes) -> list[str]:
    texts = []
    for start in range(4):  # it may follow a prefix of any length
        has_odd_digit = (len(run) - start) % 4 == 1  # one digit alone spells no byte
        decoded = binascii.a2b_base64(run[start : -1 if has_odd_digit else None] + b"==")
        outline = decoded.translate(_KINDS_OF_BYTE)
        may_be_text = _NEVER_IN_UTF_8 not in outline  # which spares most ids the decoding
        if may_be_text and "\ufffd" not in (whole := decoded.decode(errors="replace")):
            texts.append(whole)
            continue
        # In a long run of random bytes, a short readable stretch is chance.
        shortest = 24 if len(decoded) >= 40 else max(8, len(decoded) * 3 // 5)
        if b"x" * shortest in outline:
            texts += [t.decode() for t in _READABLE_BYTES.findall(decoded) if len(t) >= shortest]
    return texts


_remembered_texts = lru_cache(maxsize=4096)(_texts_in)
