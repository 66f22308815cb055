"""The file that `chat --history` names: what was typed, as one JSON string a line."""

import json
from contextlib import closing
from pathlib import Path

import msgspec

from workiq_harness.state import PrivateLog
from workiq_mock.errors import BadInput
from workiq_mock.user_files import check_writable, read_utf8, replace_file


class HistoryFile:
    """Refuses a file that holds anything else, which adding to it would spoil."""

    def __init__(self, path: str) -> None:
        check_writable(path)
        self._path = Path(path)
        has_content = self._path.is_file() and self._path.stat().st_size > 0
        content = read_utf8(path) if has_content else b""
        self.earlier = [
            self._entry(line, number)
            for number, line in enumerate(content.splitlines(), 1)
            if line.strip()
        ]
        if has_content and content != self._path.read_bytes():
            replace_file(path, content)  # an editor saved it in an encoding that we do not add in

    def add(self, typed: str) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(PrivateLog(self._path)) as log:
            log.append(json.dumps(typed, ensure_ascii=False).encode(errors="replace"))

    def _entry(self, line: bytes, number: int) -> str:
        try:
            return msgspec.json.decode(line, type=str)
        except msgspec.DecodeError:
            raise BadInput(
                f"{self._path}, line {number}: not a chat's history, in which each line is a "
                "JSON string. Name a new file."
            ) from None
