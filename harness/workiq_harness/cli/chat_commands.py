"""What can be typed in a chat beside a question. None of it is sent anywhere."""

import difflib
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from workiq_harness.cli.questions import Interview
from workiq_harness.cli.spending import Spending
from workiq_mock.terminal import counted, notice

_KEYS = """\
Up and Down recall earlier lines, Ctrl-R searches them, and Tab completes a command.
Ctrl-C ends an answer, or drops the line. On an empty line, it or Ctrl-D ends the chat."""
_LONGEST_NAME_SHOWN = 40


class Command(NamedTuple):
    help: str
    run: Callable[[Interview], object]


def _help(_: Interview) -> None:
    for name, command in COMMANDS.items():
        print(f"{name:<10}{command.help}")
    print(f"\n{_KEYS}")


def _sources(session: Interview) -> None:
    if cited := session.progress.cited:
        session.progress.show_sources(cited)
    elif session.spending:
        print("The last answer cites no sources.")
    else:
        print("There is no answer yet, and so no sources.")


def _cost(session: Interview) -> None:
    total = sum(session.spending, Spending())
    if session.spending:
        print(f"Last question: {session.spending[-1]}")
    print(f"This chat: {counted(len(session.spending), 'question')}, {total}")
    target = session.agent.target
    if (limit := target.credit_limit(session.agent.limits.max_credits)) is not None:
        print(
            f"Limit: {limit:g} credits, of which at least {limit - total.credits.high:g} are left"
        )
    if target.is_offline:
        print("No credits were spent: this is what the calls would have cost on a tenant.")


def _new(session: Interview) -> None:
    session.agent.reset()
    notice("The model has forgotten this conversation.")


EXIT = Command("End the chat", lambda _: None)
COMMANDS = {
    "/help": Command("List these commands", _help),
    "/sources": Command("Show each passage that the last answer cites, with its call", _sources),
    "/cost": Command("Show the credits and tokens of the last question, and of the chat", _cost),
    "/new": Command("Forget the conversation", _new),
    "/exit": EXIT,
}
# People try these at any prompt, and as a question each would be a paid search.
_OTHER_NAMES = {
    **dict.fromkeys(["help", "?", "/?"], "/help"),
    **dict.fromkeys(["exit", "quit", "/quit"], "/exit"),
    **{name.replace("/", "\\"): name for name in COMMANDS},
}


def read_command(line: str) -> Command | None:
    """None for a question. A line that starts with a slash never is one."""
    typed = _as_it_looks(line).strip().lower()
    if command := COMMANDS.get(_OTHER_NAMES.get(typed, typed)):
        return command
    if not typed.startswith("/"):
        return None
    return Command("", lambda _: notice(f"error: {_objection(typed.split()[0])}"))


def _as_it_looks(line: str) -> str:
    """An input method types a full-width slash, and pasted text can hold invisible marks."""
    plain = unicodedata.normalize("NFKC", line)
    return "".join(character for character in plain if unicodedata.category(character) != "Cf")


def _objection(name: str) -> str:
    if name in COMMANDS or name in _OTHER_NAMES:
        return f"{name} takes nothing after it. Nothing was sent."
    nearest = difflib.get_close_matches(name, COMMANDS, n=1)
    hint = f"Did you mean {nearest[0]}?" if nearest else "A question cannot start with a slash."
    return (
        f"Unknown command {name[:_LONGEST_NAME_SHOWN]}. Nothing was sent. {hint} "
        "/help lists the commands."
    )
