"""Stand-ins for single values. The same key and value always give the same one."""

import base64
import itertools
import re
import string
from datetime import datetime, timedelta

from workiq_contract import private_shapes
from workiq_contract.vocabulary import FILE_TYPES, PUBLIC_HOSTS
from workiq_harness.scrubbing import filler
from workiq_harness.scrubbing.old_filler import host_word
from workiq_harness.scrubbing.rewriting import rewritten
from workiq_harness.scrubbing.spellings import Swaps, swapped
from workiq_harness.scrubbing.value_memory import ValueMemory
from workiq_harness.scrubbing.vault import Tables

SECRET_PREFIX = "scrubbed-secret-"
MIN_ID_LENGTH = 8
"""A shorter stand-in could not be told from an ordinary word or number in a later call."""

_MIN_MARKUP_LENGTH = 24
"""HTML with no text in it may, if it is any shorter, be a program's own."""

_MAX_ATTEMPTS = 20
_DIGIT = re.compile(r"\d")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-`{-\x7f]")
_PUNCTUATION_AS_SPACE = bytes(32 if _PUNCTUATION.match(chr(byte)) else byte for byte in range(256))
ID_PREFIX = re.compile(r'A[AQ][MQ]k|b!|01(?=[A-Z0-9]{32}$)|\d\d:(?:meeting_)?(?=.*@)|W/"|"c:|')
_ID_SUFFIXES = ("thread.v2", "thread.tacv2", "thread.skype", "unq.gbl.spaces")
_PART_WITH_OWN_STAND_IN = re.compile(
    f"({private_shapes.GUID.pattern})|{private_shapes.TENANT_HOST.pattern}|(?<=@)([\\w-]+(?:\\.[\\w-]+)+)",
    re.IGNORECASE,
)


def _alphabet(characters: str) -> bytes:
    return (characters * 256)[:256].encode()


_DIGITS = _alphabet(string.digits)
_LOWER_HEX = _alphabet("0123456789abcdef")
_LETTERS = _alphabet(string.ascii_lowercase)
_ALPHABETS = (
    (re.compile(r"[0-9]+"), _DIGITS),
    (re.compile(r"[0-9a-f]+"), _LOWER_HEX),
    (re.compile(r"[0-9A-F]+"), _alphabet("0123456789ABCDEF")),
    (re.compile(r"[0-9A-Z]+"), _alphabet(string.ascii_uppercase + "234567")),
    (re.compile(r"[0-9a-z]+"), _alphabet(string.ascii_lowercase + string.digits)),
)
_MIXED = _alphabet(string.ascii_letters + string.digits)


class StandIns:
    """Makes and remembers stand-ins. Per-call ones belong to the cassette that `scope` names."""

    def __init__(self, vault: Tables, scope: str) -> None:
        self.vault = vault
        self.memory = ValueMemory()
        self.per_call_table = f"per-call {scope}"
        self._ids = vault.table("ids")
        self._real = vault.table("real")
        self._per_call: dict[str, str] = {}
        self._per_call_swaps = Swaps(self._per_call)

    def note_whole(self, stand_in: str, real: str) -> None:
        """For a string of a result that a program may send back. It is held in memory only."""
        if self._real.get(stand_in) == real:
            return
        if stand_in.startswith(("https://", "/")) and " " not in stand_in:
            return  # a link is turned back part by part, however a program rebuilds it
        if filler.MARK in stand_in:
            self.vault.prose.note(stand_in, real)
        elif "</" in stand_in and len(stand_in) >= _MIN_MARKUP_LENGTH:
            self.memory.note_text(stand_in.partition("</body>")[0], real.partition("</body>")[0])
        elif stand_in in self._real:
            self.memory.note_text(stand_in, real)  # this run's spelling of a name, say

    def remember(self, stand_in: str, real: str) -> str:
        if stand_in != real and stand_in not in self._real:
            self.vault.put("real", stand_in, real)
        return stand_in

    def with_known_ids_replaced(self, text: str) -> str:
        return swapped(text, self._per_call_swaps, self.vault.index("ids", Swaps))

    def item_id(self, real: str) -> str:
        """For the value of an id field, which can then be recognised in kept text too."""
        stand_in = self.identifier(real)
        if len(real) >= MIN_ID_LENGTH and real not in self._ids and _DIGIT.search(real):
            self.vault.put("ids", real, stand_in)
        return stand_in

    def identifier(self, real: str) -> str:
        """The same shape: prefix, length, alphabet and punctuation. GUIDs inside keep theirs."""
        if stand_in := self._per_call.get(real) or self._ids.get(real):
            return stand_in
        body = ID_PREFIX.sub("", real, 1)
        prefix, suffix = real.removesuffix(body), ""
        if "@" in body and (domain := body.rpartition("@")[2]) in _ID_SUFFIXES:
            body, suffix = body.rpartition("@")[0], f"@{domain}"
        stand_in = prefix + self._composed(body) + suffix
        if (missing := MIN_ID_LENGTH + 1 - len(_PUNCTUATION.sub("", body[:40]))) > 0:
            stand_in += self.vault.derive("padding", real, missing).translate(_DIGITS).decode()
        return self.remember(stand_in, real)

    def per_call(self, real: str, place: str) -> str:
        """For values that are new on every run, so that recording again changes no line.

        The stand-in follows from where the value first turned up, and not from the value.
        """
        if real not in self._per_call:
            size = max(len(real), 2 * MIN_ID_LENGTH)
            noise = self.vault.derive("per-call", place, size + 32)
            if private_shapes.GUID.fullmatch(real):
                stand_in = _guid(noise)
            else:
                is_hex = re.fullmatch("[0-9a-f]+", real)
                stand_in = noise[:size].translate(_LOWER_HEX if is_hex else _MIXED).decode()
            self._per_call[real] = stand_in
            self.vault.put(self.per_call_table, stand_in, real)
            if len(real) >= MIN_ID_LENGTH:
                self._per_call_swaps.add(real)
        return self._per_call[real]

    def note_restored(self, stand_in: str, real: str) -> None:
        """A reply that repeats a per-call value from an earlier run must repeat its stand-in."""
        if stand_in in self.vault.table(self.per_call_table):
            self._per_call[real] = stand_in

    def guid(self, real: str) -> str:
        stand_in = self._per_call.get(real) or self.remember(
            _guid(self.vault.derive("guid", real.lower(), 32)), real.lower()
        )
        return stand_in.upper() if real.isupper() else stand_in

    def host(self, real: str) -> str:
        real = real.lower()
        if real in PUBLIC_HOSTS:
            return real
        if tenant := private_shapes.TENANT_HOST.fullmatch(real):
            # A real tenant's name has no hyphen, so this can be nobody's.
            stand_in = f"example-{self._letters('tenant', tenant['tenant'], 6)}{tenant['service']}"
        else:
            noise = self.vault.derive("host", real, 2)
            stand_in = f"{host_word(noise)}-{self._letters('domain', real, 4)}.example"
        return self.remember(stand_in, real)

    def secret(self, real: str) -> str:
        """A marked stand-in. It never reaches the vault, so the secret ends with the run."""
        if real.startswith(SECRET_PREFIX):
            return real
        stand_in = SECRET_PREFIX + self._letters("secret", real, 10)
        self.memory.note_text(stand_in, real)
        return stand_in

    def prose(self, real: str) -> str:
        stand_in = filler.filler(self.vault.derive("prose", real, filler.SEED_BYTES), len(real))
        self.vault.prose.note(stand_in, real)
        return stand_in

    def name_of_thing(self, real: str) -> str:
        """Filler. A file's name keeps its extension, and can be turned back, for use in a path."""
        if not is_file_name(real):
            return self.prose(real)
        stem, _, extension = real.rpartition(".")
        words = self.prose(stem)
        names = (f"{words}{f' {n}' if n > 1 else ''}.{extension}" for n in itertools.count(1))
        taken = self._real
        return self.remember(next(name for name in names if taken.get(name, real) == real), real)

    def number(self, real: float) -> float:
        """Another number with the same sign, type and count of digits."""
        digits, _, exponent = repr(real).partition("e")
        noise = self.vault.derive("number", digits, len(digits))
        drawn = [
            str(byte % 9 + 1) if char.isdigit() else char
            for char, byte in zip(digits, noise, strict=True)
        ]
        if "".join(drawn) == digits:
            drawn[-1] = str(int(drawn[-1]) % 9 + 1)
        if exponent:
            drawn.append("e-9" if "-" in exponent else "e18")
        stand_in = type(real)(_unlike_a_card("".join(drawn)))
        self.memory.note_number(repr(stand_in), repr(real))
        return stand_in

    def personal_number(self, real: str) -> str:
        """The same layout. Its digits start with 000, as no phone's, card's or IBAN's do."""
        characters = "".join(filter(str.isalnum, real))
        for attempt in range(_MAX_ATTEMPTS):
            noise = iter(self.vault.derive(f"personal {attempt}", characters, len(characters)))
            drawn = "".join(_like(char, next(noise)) if char.isalnum() else char for char in real)
            stand_in = _DIGIT.sub("0", drawn, count=3)
            if self.memory.is_free(stand_in, real):
                break
        self.memory.note_number(stand_in, real)
        return stand_in

    def moment(self, real: str) -> str:
        """A date or time that is no timestamp of the service's, and so may be a fact."""
        seconds = int.from_bytes(self.vault.derive("moment", real, 4)) % (3650 * 86400)
        moment = datetime(2001, 1, 1) + timedelta(seconds=seconds)
        day = moment.date().isoformat()
        self.memory.note_number(day, real.partition("T")[0])
        if "T" not in real:
            return day
        self.memory.note_text(f"{moment.isoformat()}Z", real)
        return f"{moment.isoformat()}Z"

    def scrambled(self, real: str, seed: str | None = None) -> str:
        """Other letters and digits, between the same punctuation."""
        if seed is None and _is_phone_like(real):
            return self.personal_number(real)
        stand_in = self._scrambled(real, seed)
        if seed is None:
            self.memory.note_number(stand_in, real)
        return stand_in

    def _scrambled(self, real: str, seed: str | None = None) -> str:
        runs = real.encode().translate(_PUNCTUATION_AS_SPACE).decode().split(" ")
        # One item id is spelled with `-_` in Graph and `/+` in links; both get the same letters.
        letters = "".join(runs)
        alphabet = _alphabet_of(letters)
        drawn = self.vault.derive("id", seed or letters, len(real)).translate(alphabet).decode()
        if alphabet is _DIGITS and drawn[:1] == "0":
            drawn = "1" + drawn[1:]  # it may be used as a number
        at = -1
        characters = bytearray(drawn, "ascii")
        for run in runs[:-1]:
            at += len(run) + 1
            characters[at] = ord(real[at])
        # By chance, what follows a `%` could spell an `@`, and `harness check` see an address.
        return _unlike_a_card(characters.decode().replace("%40", "%41"))

    def _composed(self, body: str) -> str:
        if len(body) < 30 and not body.isalnum() and private_shapes.PERSONAL_NUMBER.fullmatch(body):
            return self.personal_number(body)
        if private_shapes.GUID.fullmatch(body):
            return self.guid(body)
        if "." not in body and (body.count("-") < 4 or not private_shapes.GUID.search(body)):
            return self._scrambled(body)
        return rewritten(
            body,
            _PART_WITH_OWN_STAND_IN,
            lambda part: self.guid(part[0]) if part[1] else self.host(part[0]),
            self._scrambled,
        )

    def _letters(self, purpose: str, real: str, count: int) -> str:
        return self.vault.derive(purpose, real, count).translate(_LETTERS).decode()


def is_file_name(text: str) -> bool:
    stem, _, extension = text.rpartition(".")
    return 0 < len(stem) < 250 and extension.lower() in FILE_TYPES


def _alphabet_of(letters: str) -> bytes:
    for shape, alphabet in _ALPHABETS:
        if shape.fullmatch(letters):
            return alphabet
    return _MIXED


def _is_phone_like(text: str) -> bool:
    return not text.isdecimal() and len(_DIGIT.findall(text)) >= 8


def _like(char: str, noise: int) -> str:
    return chr(_DIGITS[noise]) if char.isdigit() else chr(_LETTERS[noise]).upper()


def _unlike_a_card(drawn: str) -> str:
    """No card starts with 1, so `harness check` cannot take the stand-in for one."""
    return "1" + drawn[1:] if len(drawn) in (15, 16) and drawn.isdecimal() else drawn


def _guid(noise: bytes) -> str:
    digits = noise[:30].translate(_LOWER_HEX).decode()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:18]}-{digits[18:]}"


def from_base64(token: str) -> str | None:
    """The text that a token spells in either base64 alphabet, if it spells any."""
    try:
        padded = token.rstrip("=") + "=="
        text = base64.b64decode(padded.replace("-", "+").replace("_", "/")).decode()
    except ValueError:
        return None
    return text if "".join(text.split()).isprintable() else None


def base64_like(model: str, text: str) -> str:
    """`text` in the alphabet and padding that `model` shows."""
    if "=" in model or "+" in model or "/" in model:
        return base64.b64encode(text.encode()).decode()
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
