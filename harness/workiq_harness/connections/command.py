"""Any stdio server as a target."""

import os
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from workiq_harness.command_lines import split_words
from workiq_harness.connections.target import Listener, Session, Target, load_official_client
from workiq_harness.errors import ConnectionFailed
from workiq_harness.launching import ready_to_start
from workiq_mock.errors import BadInput

_LAST_WORDS_SECONDS = 0.2


def split_command(command: str) -> list[str]:
    """Words as a shell would split them. No shell runs."""
    try:
        argv = split_words(command)
    except ValueError as error:
        raise BadInput(f"Cannot read the command {command!r}: {error}") from None
    if not argv:
        raise BadInput("The command is empty.")
    return argv


class CommandTarget(Target):
    """The server gets this process's whole environment, of which MCP clients pass on little."""

    def __init__(
        self,
        command: str | Sequence[str],
        *,
        on_stderr: Callable[[str], object] | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.argv = split_command(command) if isinstance(command, str) else list(command)
        self.name = f"`{os.path.basename(self.argv[0])}`"
        self.on_stderr = on_stderr
        self.last_words: deque[str] = deque(maxlen=20)
        self._launch = ready_to_start(self.argv, os.environ if environment is None else environment)
        self._stderr_closed = threading.Event()

    async def prepare(self) -> None:
        load_official_client()

    def why_closed(self) -> ConnectionFailed:
        self._stderr_closed.wait(_LAST_WORDS_SECONDS)
        last_words = f" after writing: {self.last_words[-1]}" if self.last_words else ""
        return ConnectionFailed(f"{self.name} exited", quoting=last_words)

    @asynccontextmanager
    async def session(self, listener: Listener) -> AsyncIterator[Session]:
        from workiq_harness.connections import official_client

        read_end, write_end = os.pipe()
        self._stderr_closed.clear()
        threading.Thread(target=self._read_stderr, args=(read_end,), daemon=True).start()
        with open(write_end, "w", encoding="utf-8") as stderr:
            transport = official_client.over_stdio(*self._launch, stderr)
            async with transport as streams:
                stderr.close()  # the server has its own copy, whose end we wait for
                async with official_client.session(streams, self, listener) as session:
                    yield session

    def _read_stderr(self, descriptor: int) -> None:
        with open(descriptor, encoding="utf-8", errors="replace") as lines:
            for line in filter(None, map(str.rstrip, lines)):
                self.last_words.append(line)
                if self.on_stderr:
                    self.on_stderr(line)
        self._stderr_closed.set()
