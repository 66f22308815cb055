"""The user's key, and the encrypted record of which stand-in stands for what."""

import base64
import hashlib
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock

from workiq_harness.scrubbing.prose_memory import ProseMemory
from workiq_harness.state import PrivateLog, state_folder
from workiq_mock.errors import BadInput

_KEY_BYTES = 32
_NONCE_BYTES = 12

_Entry = tuple[str, str, str]
"""A table's name, a key and a value."""


class Index(Protocol):
    def add(self, key: str) -> None: ...


_Index = TypeVar("_Index", bound=Index)
_Shared = TypeVar("_Shared")


class Tables:
    """Tables of strings under a key, in memory, with what all the recorders of a run share."""

    def __init__(self, key: bytes) -> None:
        self.prose = ProseMemory()
        """It is never saved."""
        self._key = key
        self._tables: dict[str, dict[str, str]] = defaultdict(dict)
        self._indexes: dict[str, dict[str, Any]] = defaultdict(dict)
        self._shared: dict[str, Any] = {}
        self._unsaved: list[_Entry] = []

    def derive(self, purpose: str, value: str, length: int) -> bytes:
        """Bytes that depend on the key, so that nobody without it can test a guess at `value`."""
        return hashlib.shake_256(self._key + f"{purpose}\0{value}".encode()).digest(length)

    def table(self, name: str) -> dict[str, str]:
        """For reading. `put` writes."""
        return self._tables[name]

    def index(self, table: str, build: Callable[[dict[str, str]], _Index]) -> _Index:
        """The index that `build` makes when it is first asked for. It is told of each later key."""
        indexes, kind = self._indexes[table], build.__qualname__
        if kind not in indexes:
            indexes[kind] = build(self._tables[table])
        index: _Index = indexes[kind]
        return index

    def shared(self, name: str, build: Callable[[], _Shared]) -> _Shared:
        """Something that is costly to build, and that a later recorder of the run can use too."""
        if name not in self._shared:
            self._shared[name] = build()
        found: _Shared = self._shared[name]
        return found

    def put(self, table: str, key: str, value: str) -> None:
        if self._tables[table].get(key) != value:
            self._store(table, key, value)
            self._unsaved.append((table, key, value))

    def save(self) -> None:
        self._unsaved.clear()

    def refresh(self) -> None:
        """Takes in what other processes have saved."""

    def _store(self, table: str, key: str, value: str) -> None:
        is_news = key not in self._tables[table]
        self._tables[table][key] = value
        if is_news:
            for index in self._indexes[table].values():
                index.add(key)


class Vault(Tables):
    """Tables that last. Each line of the file is a nonce and an AES-GCM box of new entries."""

    def __init__(self) -> None:
        folder = state_folder()
        super().__init__(_load_key(folder / "key"))
        self._cipher = AESGCM(self.derive("vault", "", _KEY_BYTES))
        self._log = PrivateLog(folder / "stand-ins.v1")
        self._bytes_read = 0
        self.refresh()

    def save(self) -> None:
        if self._unsaved:
            nonce = os.urandom(_NONCE_BYTES)
            box = self._cipher.encrypt(nonce, msgspec.json.encode(self._unsaved), None)
            line = base64.b64encode(nonce + box)
            self._log.append(line)
            self._unsaved.clear()
            if self._size() == self._bytes_read + 1 + len(line):  # nobody else has written
                self._bytes_read += 1 + len(line)

    def refresh(self) -> None:
        if self._size() <= self._bytes_read:
            return
        with self._log.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                # A last line that does not open may still be being written, so it is read again.
                if self._load(line) or line.endswith(b"\n"):
                    self._bytes_read += len(line)

    def _load(self, line: bytes) -> bool:
        try:
            box = base64.b64decode(line)
            entries = self._cipher.decrypt(box[:_NONCE_BYTES], box[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):  # torn by a full disk, or under a lost key
            return False
        for table, key, value in msgspec.json.decode(entries, type=list[_Entry]):
            self._store(table, key, value)
        return True

    def _size(self) -> int:
        try:
            return self._log.path.stat().st_size
        except OSError:  # the state folder was removed under us
            return 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._log.close()


def _load_key(path: Path) -> bytes:
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        if not path.exists() or not path.stat().st_size:
            log = PrivateLog(path)
            try:
                log.append(os.urandom(_KEY_BYTES).hex().encode())
                log.sync()
            finally:
                log.close()
        with suppress(ValueError):
            if len(key := bytes.fromhex(path.read_text("ascii"))) == _KEY_BYTES:
                return key
    raise BadInput(
        f"The key in {path} is damaged. Restore it, or delete it to start with new stand-ins."
    )
