"""`harness ask` and `harness chat`."""

import asyncio
import signal
import sys

from workiq_harness.agent.agent import checked_question
from workiq_harness.cli.chat_commands import COMMANDS, EXIT, read_command
from workiq_harness.cli.history import HistoryFile
from workiq_harness.cli.keyboard import line_reader
from workiq_harness.cli.option_groups import ChatOptions
from workiq_harness.cli.questions import Interview, interview
from workiq_harness.cli.running import cancelled_by
from workiq_mock.errors import BadInput
from workiq_mock.terminal import INTERRUPTED, notice


async def ask_once(question: str, options: ChatOptions, *, as_json: bool) -> int:
    checked_question(question)  # before anybody is asked to sign in
    async with interview(options, as_json=as_json) as session:
        await session.ask(question)
    return int(session.failed)


async def converse(options: ChatOptions, history: str | None) -> int:
    next_line = line_reader(list(COMMANDS), HistoryFile(history) if history else None)
    async with interview(options) as session:
        notice("One question a line. /help lists the commands, and /exit ends the chat.")
        while True:
            try:
                line = await next_line()
            except KeyboardInterrupt:
                return INTERRUPTED
            command = EXIT if line is None else read_command(line)
            if command is EXIT:
                return int(session.failed)
            if command:
                command.run(session)
                sys.stdout.flush()
            elif line and not line.isspace():
                await _answer(session, line.strip())


async def _answer(session: Interview, question: str) -> None:
    """At a terminal, Ctrl-C ends this answer and not the chat."""
    try:
        await cancelled_by([signal.SIGINT] if sys.stdin.isatty() else [], session.ask(question))
    except asyncio.CancelledError:
        if (chat := asyncio.current_task()) and chat.cancelling():
            raise
        notice("\nInterrupted.")
    except BadInput as error:
        session.failed = True
        notice(f"error: {error}")
