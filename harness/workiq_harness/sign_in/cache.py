"""Where tokens are kept between runs."""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msal
import msal_extensions

from workiq_harness.state import create_private_file, state_folder
from workiq_mock.errors import BadInput

# It logs a traceback on a system with no keyring, which is a case that we explain ourselves.
logging.getLogger("msal_extensions").addHandler(logging.NullHandler())


class TokenCache(NamedTuple):
    kind: str
    cache: Any


class _PrivateFile(msal_extensions.FilePersistence):  # type: ignore[misc]
    """The library sets only a mode, which means nothing on Windows."""

    def save(self, content: str) -> None:
        create_private_file(Path(self.get_location()))
        super().save(content)


def _files() -> tuple[Path, Path]:
    """The plain file and the encrypted one. `harness exec` points these at a temporary folder."""
    folder = Path(os.environ.get("WORKIQ_TOKEN_CACHE_DIR") or state_folder())
    return folder / "tokens.json", folder / "tokens.encrypted"


def open_cache(wanted: str | None) -> TokenCache:
    """A plain file is used only if asked for, now or at `login`, or for a mock's tokens."""
    plain, encrypted = _files()
    if wanted is None and (plain.exists() or os.environ.get("WORKIQ_TOKEN_CACHE_DIR")):
        wanted = "file"
    if wanted == "file":
        return TokenCache("file", msal_extensions.PersistedTokenCache(_PrivateFile(str(plain))))
    if wanted != "memory" and (persistence := _encrypted(encrypted)):
        return TokenCache("encrypted", msal_extensions.PersistedTokenCache(persistence))
    if wanted == "encrypted":
        raise BadInput("This system offers no encrypted store. Use --token-cache memory or file.")
    return TokenCache("memory", msal.TokenCache())


def forget_tokens() -> bool:
    """Whether there were any."""
    plain, encrypted = _files()
    found = plain.exists() or encrypted.exists()
    if encrypted.exists() and (persistence := _encrypted(encrypted)):
        persistence.save("{}")  # on macOS and Linux the tokens are in the keyring, not the file
    plain.unlink(missing_ok=True)
    encrypted.unlink(missing_ok=True)
    return found


def _encrypted(path: Path) -> Any:
    with suppress(Exception):  # each system fails in its own way when it has no keyring
        if os.name == "nt":
            return msal_extensions.FilePersistenceWithDataProtection(str(path))
        # Named, because the library's default keyring entry is shared with other programs.
        if sys.platform == "darwin":
            return msal_extensions.KeychainPersistence(str(path), "workiq-harness", str(path))
        return msal_extensions.LibsecretPersistence(
            str(path), "workiq-harness", {"path": str(path)}
        )
    return None
