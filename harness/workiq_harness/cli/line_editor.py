"""A prompt with line editing, history and completion, on every system."""

import asyncio
import signal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TextIO

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.shortcuts import CompleteStyle

from workiq_harness.cli.history import HistoryFile
from workiq_mock.terminal import on_signals


class LineEditor:
    """Pasted lines are one question. With no `history`, nothing that is typed reaches the disk."""

    def __init__(
        self, prompt: str, screen: TextIO, commands: Sequence[str], history: HistoryFile | None
    ) -> None:
        self._screen = screen
        self._session: PromptSession[str] = PromptSession(
            prompt,
            history=_SavedHistory(history) if history else InMemoryHistory(),
            completer=WordCompleter(list(commands), sentence=True),
            complete_style=CompleteStyle.READLINE_LIKE,
            complete_while_typing=False,
            enable_suspend=True,
            key_bindings=self._keys(),
            output=_output(screen),
        )

    async def next_line(self) -> str | None:
        print(file=self._screen, flush=True)
        press_ctrl_c = partial(
            asyncio.get_running_loop().call_soon_threadsafe,
            self._session.app.key_processor.send_sigint,
        )
        # A console may send the key as a signal, which the library would heed on POSIX only.
        with on_signals([signal.SIGINT], press_ctrl_c), suppress(EOFError):
            return await self._session.prompt_async(
                handle_sigint=False, set_exception_handler=False
            )
        return None

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        has_text = Condition(lambda: bool(self._session.default_buffer.text))

        @keys.add("c-c", filter=has_text)
        @keys.add("<sigint>", filter=has_text)
        def drop_line(event: KeyPressEvent) -> None:
            event.app.exit(result="")

        return keys


def _output(screen: TextIO) -> Output:
    output = create_output(screen)
    if isinstance(output, Vt100_Output):
        output.enable_cpr = False  # only menus need the cursor's row, and not every terminal tells
    return output


class _SavedHistory(History):
    def __init__(self, file: HistoryFile) -> None:
        super().__init__()
        self._file = file

    def load_history_strings(self) -> Iterable[str]:
        return reversed(self._file.earlier)

    def store_string(self, string: str) -> None:
        self._file.add(string)
