"""A shim's process, as the host sees it."""

import io
import secrets
import socket
import threading
from typing import Any, Self

from workiq_harness.programs.shims import client
from workiq_mock.terminal import printable


class ShimProcess:
    def __init__(self, connection: socket.socket, reader: io.BufferedReader, argv: list[str]):
        self.name, *self.arguments = argv
        self._connection = connection
        self._reader = reader
        self._lock = threading.Lock()

    @classmethod
    def greet(
        cls, connection: socket.socket, reader: io.BufferedReader, secret: str
    ) -> Self | None:
        """None for a caller without the secret, such as another user of the machine."""
        if not secrets.compare_digest(reader.read(len(secret)), secret.encode()):
            return None
        size = int.from_bytes(reader.read(client.HEAD_BYTES)[1:])
        return cls(connection, reader, reader.read(size).decode(errors="replace").split("\0"))

    def stdin(self) -> io.BufferedReader:
        """It is left unread until this is called, for whatever follows in a shell's loop."""
        self._send(client.WANT_INPUT)
        return self._reader

    def write(self, data: bytes) -> None:
        self._send(client.OUTPUT, data)

    def print(self, text: str, *, error: bool = False) -> None:
        self._send(client.ERROR if error else client.OUTPUT, _line(text))

    def print_failure(self, text: str, *, was_shown: bool) -> None:
        """What the host has shown on its own stderr is repeated only to another stderr."""
        if was_shown and (shown_on := client.stderr_identity()):
            self._send(client.REPEAT, shown_on + b"\0" + _line(text))
        else:
            self.print(text, error=True)

    def prompt(self, text: str) -> None:
        """It is shown only if the input is a terminal."""
        self._send(client.PROMPT, text.encode())

    def save(self, path: str, content: bytes) -> None:
        """Has it write a file. If it cannot, it says why and exits with 1."""
        self._send(client.SAVE, path.encode() + b"\0" + content)

    def exit(self, status: int) -> None:
        self._send(client.EXIT, b"%d" % status)

    def pass_on(self) -> None:
        """Has it run the real program of its name."""
        self._send(client.PASS_ON)

    def wait(self) -> None:
        """Until it has gone. Closing on unread input would lose the last frames."""
        while self._reader.read1():
            pass

    def _send(self, kind: bytes, data: bytes = b"") -> None:
        with self._lock:
            self._connection.sendall(client.frame(kind, data))


def _line(text: str) -> bytes:
    return f"{printable(text)}\n".encode(errors="backslashreplace")


class ProtocolOutput(io.BufferedIOBase):
    """A process's stdout. When a fault closes it, the process ends as a crashed one would."""

    def __init__(self, process: ShimProcess) -> None:
        self._process = process

    def write(self, data: Any) -> int:
        self._process.write(data)
        return len(data)

    def close(self) -> None:
        self._process.exit(1)

    def __del__(self) -> None:
        """Being collected is no reason to close."""
