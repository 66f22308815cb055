"""Reading the files that users edit, and replacing files without a half-written moment."""

import codecs
import json
import os
import re
import sys
import time
from contextlib import suppress
from typing import BinaryIO

import msgspec

from workiq_mock.errors import BadInput
from workiq_mock.limits import MAX_FILE_BYTES

_PIECE_BYTES = 2**16
_READER_SECONDS = 2.0


def read_utf8(path: str | os.PathLike[str]) -> bytes:
    """A text file's content in UTF-8, whichever Unicode encoding an editor saved it in."""
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            data = b"" if too_large else file.read()
        encoding = json.detect_encoding(data)
        if encoding == "utf-8":
            _check_utf8(data)
        elif encoding == "utf-8-sig":
            _check_utf8(data := data.removeprefix(codecs.BOM_UTF8))
        else:
            data = data.decode(encoding).encode()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        where = place(error.object, error.start)
        raise BadInput(f"{path}, {where}: not valid text. Save the file as UTF-8.") from None
    if too_large:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20:,} MiB")
    if not data or data.isspace():
        raise BadInput(f"{path}: the file is empty")
    return data


def _check_utf8(data: bytes) -> None:
    """Piece by piece: as one string, a file with one emoji would take four times its size."""
    start = len(data) if data.isascii() else 0
    while start < len(data):
        end = start + _PIECE_BYTES
        try:
            start += codecs.utf_8_decode(data[start:end], "strict", end >= len(data))[1]
        except UnicodeDecodeError as error:
            error.object, error.start = data, start + error.start
            raise


def place(data: bytes, offset: int) -> str:
    line = data.count(b"\n", 0, offset) + 1
    column = offset - data.rfind(b"\n", 0, offset)
    return f"line {line}, column {column}"


def syntax_error(path: str | os.PathLike[str], data: bytes, reason: str) -> BadInput:
    """Why a file does not parse, and where."""
    if conflict := re.search(rb"^<{7}( |\r?$)", data, re.MULTILINE):
        return BadInput(f"{path}, {place(data, conflict.start())}: an unresolved merge conflict")
    if "truncated" in reason:
        return BadInput(f"{path}, {place(data, len(data))}: the file ends early (truncated)")
    if offset := re.search(r" \(byte (\d+)\)", reason):
        return BadInput(f"{path}, {place(data, int(offset[1]))}: {reason[: offset.start()]}")
    return BadInput(f"{path}: {reason}")


def refuse_newer_format(path: str | os.PathLike[str], data: bytes, key: str, newest: int) -> None:
    """For a JSON file that did not load. `key` holds the version of its format."""
    try:
        members = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        version = msgspec.json.decode(members[key], type=int)
    except (msgspec.DecodeError, KeyError, RecursionError):
        return
    if version > newest:
        raise BadInput(
            f"{path}: `{key}` is {version}, and this release reads up to {newest}. "
            "Upgrade workiq-harness."
        ) from None


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuses a file that could not be saved, before the work that would fill it."""
    folder = os.path.dirname(os.path.realpath(path))
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if os.path.isdir(path):
        raise BadInput(f"Cannot write {path}: it is a folder.")
    if not (is_device_or_pipe(path) or (os.path.isdir(folder) and os.access(folder, os.W_OK))):
        raise BadInput(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def replace_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Writes `data` beside `path`, and moves it into place only once it is all on disk."""
    target = os.path.realpath(path)
    draft = f"{_draft_stem(target)}{os.urandom(4).hex()}.tmp"
    try:
        if is_device_or_pipe(path):  # such as /dev/stdout, which must not be replaced
            with open(path, "wb") as file:
                file.write(data)
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        _write_new_file(draft, data)
        if sys.platform != "win32":  # where the only mode is read-only, and bars the clearing up
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(target).st_mode)
        move_over(draft, target)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def move_over(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Windows cannot replace a file that is open, so this waits for a reader or a virus scanner."""
    deadline = time.monotonic() + _READER_SECONDS
    while True:
        try:
            return os.replace(source, target)
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                reason = "another program has it open, or it is read-only"
                raise PermissionError(error.errno, reason, os.fspath(target)) from None
            time.sleep(0.02)


def remove_drafts(path: str | os.PathLike[str]) -> None:
    """Clears up after a writer of `path` that was killed. No other may be at work."""
    import glob

    for draft in glob.glob(f"{glob.escape(_draft_stem(os.path.realpath(path)))}{'?' * 8}.tmp"):
        os.remove(draft)


def _draft_stem(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:100]}.")


def _write_new_file(path: str, data: bytes) -> None:
    """On Linux the file gets its name only when it is whole, so a kill leaves nothing behind."""

    def fill(file: BinaryIO) -> None:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())

    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has nameless files
            descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o666)
            with open(descriptor, "wb") as file:
                fill(file)
                # With a `src_dir_fd`, which an absolute path ignores, Python follows the link.
                return os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    with open(path, "xb") as file:
        return fill(file)


def is_device_or_pipe(path: str | os.PathLike[str]) -> bool:
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
