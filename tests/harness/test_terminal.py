"""What a person sees, through a real pseudo-terminal."""

import os
import re
import select
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from support.cassettes import recording, write_cassette
from support.model import scripted_model
from support.servers import HARNESS
from workiq_contract.profiles import NOVEMBER
from workiq_contract.results.retrieve_builder import Found, build_retrieval
from workiq_harness.agent.flow import load_flow

pty = pytest.importorskip("pty", reason="needs a pseudo-terminal")

LAUNCH = ["What did Sarah say about the launch date?", "--cassette", "builtin:launch"]
LINK = r"\x1b\]8;[^;]*;(.*?)\x1b\\"
ERASE_LINE, CURSOR_UP, SHOW_CURSOR = "\x1b[2K", "\x1b[1A", "\x1b[?25h"


class Terminal:
    def __init__(self, process, keyboard):
        self.process, self._keyboard, self._received = process, keyboard, b""

    def type(self, text):
        os.write(self._keyboard, text.encode())

    def wait_for(self, text):
        while text not in self.screen:
            assert self._read(), self.screen

    def finish(self):
        while self._read():
            pass
        self.status = self.process.wait(60)
        return self

    def _read(self):
        assert select.select([self._keyboard], [], [], 60)[0], self.screen
        with suppress(OSError):  # how Linux says that the other end has closed
            self._received += (data := os.read(self._keyboard, 65536))
            return bool(data)
        return False

    @property
    def raw(self):
        return self._received.decode(errors="replace")

    @property
    def links(self):
        return set(re.findall(LINK, self.raw)) - {""}

    @property
    def screen(self):
        """The text that is left, once lines have been erased."""
        lines, row = [""], 0
        for piece in re.split(r"(\x1b\[[\d;?]*[a-zA-Z]|\r|\n)", re.sub(LINK, "", self.raw)):
            if piece == "\n":
                row += 1
                lines.append("")
            elif piece == CURSOR_UP:
                row -= 1
            elif piece == ERASE_LINE:
                lines[row] = ""
            elif not piece.startswith(("\x1b[", "\r")):
                lines[row] += piece
        return "\n".join(line.rstrip() for line in lines).strip("\n")


@contextmanager
def started(*arguments, stderr=None, **variables):
    keyboard, device = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    environment = inherited | {"TERM": "xterm", "COLUMNS": "100", "LINES": "24"} | variables
    argv = [*HARNESS, *map(str, arguments)]
    streams = {"stdin": device, "stdout": device, "stderr": stderr or device}
    with subprocess.Popen(argv, env=environment, **streams) as process:
        os.close(device)
        try:
            yield Terminal(process, keyboard)
        finally:
            process.kill()
            os.close(keyboard)


def run(*arguments, **options):
    with started(*arguments, **options) as terminal:
        return terminal.finish()


def test_an_answer_has_linked_sources_one_cost_and_no_progress_left(snapshot):
    terminal = run("ask", *LAUNCH)
    assert re.sub(r"\d+ ms|\d+\.\d s", "<time>", terminal.screen) == snapshot
    assert [link[:8] for link in terminal.links] == ["https://"] * 3


def test_markdown_is_rendered_once_however_it_arrives():
    items = [f"item {number}" for number in range(40)]  # more than the screen holds
    listed = "".join(f"- {item}\n" for item in items)
    with scripted_model(f"It is **May**.\n\n```\na\n\nb\n```\n{listed}\nThe end.") as model:
        screen = run("ask", *LAUNCH, *model.options).screen
    shown = [line.strip(" •") for line in screen.splitlines() if line]
    assert shown[:-1] == ["It is May.", "a", "b", *items, "The end."]


def test_progress_shows_while_a_call_waits_and_ctrl_c_clears_it():
    with started("ask", *LAUNCH, "--fault", "timeout") as terminal:
        terminal.wait_for("call 1: retrieve(")
        terminal.process.send_signal(signal.SIGINT)
        terminal.finish()
    assert (terminal.status, terminal.screen) == (130, "Interrupted.")
    assert SHOW_CURSOR in terminal.raw


def test_a_failed_call_stays_on_the_screen():
    terminal = run("ask", *LAUNCH, "--fault", "not-entitled")
    assert terminal.screen.startswith("· call 1: failed")
    assert (terminal.status, terminal.screen.count("15-100 credits")) == (1, 1)


def test_the_question_before_a_write_has_the_terminal_to_itself():
    send = ("do_action", {"actionUrl": "/me/sendMail", "jsonBody": {}})
    with (
        scripted_model([send], "Done.") as model,
        started("ask", "Send", "--allow-writes", *model.options) as terminal,
    ):
        terminal.wait_for("Allow it? [y/N]")
        terminal.type("no\n")
        terminal.finish()
    assert "Allow it? [y/N]\r\nno\r\n" in terminal.raw
    assert re.search(r"\[y/N\]\nno\n· call 1: failed.*declined.*\nDone\.\n", terminal.screen)


def test_what_a_function_prints_gets_a_line_of_its_own(tmp_path):
    (path := tmp_path / "own.py").write_text("def note():\n    'Notes.'\n    print('[red]noted')")
    with scripted_model([("note", {})], "Done.") as model:
        screen = run("ask", *LAUNCH, *model.options, "--function", f"{path}:note").screen
    assert screen.startswith("[red]noted\nDone.\n")


def test_a_redirected_stderr_gets_the_steps_as_plain_text(tmp_path):
    with (log := tmp_path / "log").open("w") as file:
        terminal = run("ask", *LAUNCH, stderr=file)
    assert "· call 1: retrieve(" in log.read_text(encoding="utf-8")
    assert "\x1b" not in log.read_text(encoding="utf-8")
    assert "call 1" not in terminal.screen


def test_chat_answers_each_question_and_prompts_again():
    with started("chat", *LAUNCH[1:]) as terminal:
        terminal.wait_for("\n>")
        terminal.type(f"{LAUNCH[0]}\n")
        terminal.wait_for("language model.\n\n>")
        terminal.type("Who owns the launch follow-up?\n/exit\n")
        terminal.finish()
    assert (terminal.status, terminal.screen.count(", 1 call)")) == (0, 2)


class TestChat:
    pytestmark = pytest.mark.slow
    UP, LEFT, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x03", "\x04"

    def asked(self, tmp_path, keys, *options):
        """What reaches the agent. Keys that are typed ahead wait for the next prompt."""
        with started("chat", *LAUNCH[1:], "--flow", tmp_path / "f.json", *options) as terminal:
            terminal.wait_for("\n>")
            terminal.type(keys + self.CTRL_D)
            terminal.finish()
        events = load_flow(tmp_path / "f.json").events
        (tmp_path / "f.json").unlink()
        return [event.question for event in events if hasattr(event, "question")]

    def test_a_line_can_be_edited_cleared_and_pasted(self, tmp_path):
        pasted = "\x1b[200~Two\nlines\x1b[201~"
        keys = f"Oe{self.LEFT}n\rOops{self.CTRL_C}{pasted}\r"
        assert self.asked(tmp_path, keys) == ["One", "Two\nlines"]

    def test_a_line_is_completed_and_recalled_but_never_saved(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        places = dict.fromkeys(["HOME", "TMPDIR", "WORKIQ_STATE_DIR"], str(tmp_path))
        with started("chat", *LAUNCH[1:], **places) as terminal:
            terminal.wait_for("\n>")
            terminal.type(f"{LAUNCH[0]}\r")
            terminal.wait_for("language model.\n\n>")
            terminal.type("/cos\t")
            terminal.wait_for("/cost")
            terminal.type(self.CTRL_C)
            terminal.wait_for("/cost\n\n>")
            terminal.type(f"{self.UP}\r/exit\r")
            terminal.finish()
        assert terminal.screen.count(", 1 call)") == 2
        assert list(tmp_path.iterdir()) == []

    def test_a_history_file_outlasts_the_chat_and_is_private(self, tmp_path):
        history = ["--history", path := tmp_path / "new" / "history"]
        self.asked(tmp_path, "Når?\r", *history)
        assert path.stat().st_mode & 0o077 == 0
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
        assert self.asked(tmp_path, f"{self.UP} Hvor?\r", *history) == ["Når? Hvor?"]
        assert path.read_text(encoding="utf-8").split("\n")[1:] == ['"Når?"', '"Når? Hvor?"']

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
    def test_a_signal_at_the_prompt_saves_the_flow(self, tmp_path, number):
        with started("chat", *LAUNCH[1:], "--flow", tmp_path / "f.json") as terminal:
            terminal.wait_for("\n>")
            terminal.type(f"{LAUNCH[0]}\r")
            terminal.wait_for("language model.\n\n>")
            terminal.process.send_signal(number)
            terminal.finish()
        assert (terminal.status, len(load_flow(tmp_path / "f.json").events)) == (130, 5)

    def test_ctrl_c_ends_an_answer_whose_call_still_counts(self):
        with started("chat", *LAUNCH[1:], "--fault", "timeout") as terminal:
            terminal.wait_for("\n>")
            terminal.type("Who?\r")
            terminal.wait_for("call 1: retrieve(")
            terminal.process.send_signal(signal.SIGINT)
            terminal.wait_for("Interrupted.\n\n>")
            terminal.type(f"/cost\r{self.CTRL_C}")
            terminal.finish()
        assert "This chat: 1 question, 1 call, an estimated 15-100 credits" in terminal.screen
        assert terminal.status == 130


@pytest.mark.slow
def test_of_a_long_passage_the_part_that_was_relied_on_is_shown(tmp_path):
    snippet = f"{'Nothing is new here. ' * 40}Ola owns the budget. {'Nor here. ' * 60}"
    found = Found(title="Plan", snippet=snippet, web_url="https://a.example/plan")
    call = recording("retrieve", {"query": "Who?"}, build_retrieval(NOVEMBER, [found]))
    cassette = write_cassette(tmp_path / "c.json", call)
    with scripted_model([("retrieve", {"query": "Who?"})], "The budget is Ola's. [^h1]") as model:
        screen = run("ask", "Who?", "--cassette", cassette, *model.options).screen
    assert 'call 1, retrieve: "…Ola owns the budget. Nor here.' in screen


def test_an_answer_can_hide_nothing():
    written = [
        "[pay here](https://evil.example/a)",
        "![logo](https://evil.example/b)",
        "<https://evil.example/c>",
        "[here]: https://evil.example/d",
        "<!-- unseen -->",
        "[link=https://evil.example/e]rich[/link] :smile:",
        "&#x202e;",
    ]
    with scripted_model("\n\n".join([*written, "\x1b]0;owned\x07"])) as model:
        terminal = run("ask", *LAUNCH, *model.options)
    assert terminal.screen.split("\n\n")[:-1] == [*written, r"\x1b]0;owned\x07"]
    assert not terminal.links


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("https://a.example/Plan é", {"https://a.example/Plan%20%C3%A9"}),
        ("file:///etc/passwd", set()),
        ("https://a.example@evil.example/", set()),
        ("https://a.example/\x1b\\\x07", set()),
    ],
)
def test_only_a_plain_web_address_becomes_a_link(tmp_path, url, links):
    found = Found(title="[bold]Plan\x07", snippet="May", web_url=url)
    call = recording("retrieve", {"query": "When?"}, build_retrieval(NOVEMBER, [found]))
    terminal = run("ask", "When?", "--cassette", write_cassette(tmp_path / "c.json", call))
    assert terminal.links == links
    assert "[1] [bold]Plan" in terminal.screen
    assert "\x07" not in terminal.raw


@pytest.mark.parametrize("columns", [100, 50])
@pytest.mark.parametrize(
    ("command", "cell"),
    [
        ("tools", "call_function"),
        ("faults", "dropped-connection"),
        ("sandbox --all --scale 0", "kestrel-guide"),
    ],
)
def test_lists_are_tables_that_fit(command, cell, columns):
    screen = run(*command.split(), COLUMNS=str(columns)).screen
    assert f"│ {cell} " in screen
    assert max(len(line) for line in screen.splitlines() if "│" in line) <= columns


@pytest.mark.parametrize("arguments", ["--help", "diff --help"])
def test_help_names_no_type_for_a_switch(arguments):
    assert "bool" not in run(*arguments.split()).screen


def test_a_stdio_server_says_what_it_waits_for():
    with started("serve", "builtin:launch") as terminal:
        terminal.wait_for("add --http PORT.")
        terminal.type("\x04")
        assert terminal.finish().status == 0


def test_help_has_panels():
    assert "╭─ Cassettes" in run("--help").screen
    assert "╭─ Sign-in" in run("ask", "-h").screen


def test_no_color_is_honoured():
    colour = r"\x1b\[(\d+;)*3\dm"
    assert re.search(colour, run("faults").raw)
    assert not re.search(colour, run("faults", NO_COLOR="1").raw)
    assert not re.search(colour, run("ask", *LAUNCH, NO_COLOR="1").raw)


def test_a_dumb_terminal_gets_plain_text():
    assert "\x1b" not in run("ask", *LAUNCH, TERM="dumb").raw
