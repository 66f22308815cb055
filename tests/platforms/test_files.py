"""Files that are open elsewhere, and files that nobody else may open."""

import os
import threading
from pathlib import Path

import msal
import pytest

from support.permissions import is_private
from support.processes import windows_only
from workiq_harness.scrubbing.vault import Vault
from workiq_harness.sign_in.cache import forget_tokens, open_cache
from workiq_mock.errors import BadInput
from workiq_mock.user_files import replace_file

ACCESS_TOKEN = msal.TokenCache.CredentialType.ACCESS_TOKEN
SIGNED_IN = {
    "client_id": "client",
    "scope": ["scope"],
    "token_endpoint": "https://login.example/tenant/token",
    "response": {"access_token": "a-secret-token", "expires_in": 3600},
}


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "c.json").write_bytes(b"old")
    return path


@pytest.fixture
def state():
    return Path(os.environ["WORKIQ_STATE_DIR"])


def test_a_file_is_replaced_though_somebody_is_reading_it(path):
    with path.open("rb") as reader:
        (finishing := threading.Timer(0.05, reader.close)).start()
        replace_file(path, b"new")
        finishing.join()
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"new", [path.name])


@windows_only
def test_a_file_that_stays_open_is_named_and_kept(path):
    with path.open("rb"), pytest.raises(BadInput, match=r"c\.json: another program has it open"):
        replace_file(path, b"new")
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"old", [path.name])


def test_the_key_and_the_tokens_are_private_where_other_files_are_not(state):
    (state / "other").touch()
    (state / "other").chmod(0o644)
    with Vault():
        open_cache("file").cache.add(SIGNED_IN)
    names = ("key", "stand-ins.v1", "tokens.json", "other")
    assert [is_private(state / name) for name in names] == [True, True, True, False]


@windows_only
def test_tokens_are_encrypted_by_default_and_forgotten_on_request(state):
    def stored():
        return [token["secret"] for token in open_cache(None).cache.search(ACCESS_TOKEN)]

    kind, cache = open_cache(None)
    cache.add(SIGNED_IN)
    assert (kind, stored()) == ("encrypted", ["a-secret-token"])
    assert not any(b"a-secret-token" in file.read_bytes() for file in state.iterdir())
    assert (forget_tokens(), stored()) == (True, [])
