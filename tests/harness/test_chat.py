"""`harness chat` with piped lines. test_terminal.py has its line editor."""

import io
import sys

import pytest

from support.model import scripted_model
from workiq_harness.agent.flow import load_flow

SEARCH = [("retrieve", {"query": "What did Sarah say about the launch date?"})]
LAUNCH = ["--cassette", "builtin:launch"]


@pytest.fixture
def chat(harness, monkeypatch):
    def run(typed, *options, encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode(encoding))))
        return harness("chat", *LAUNCH, *options)

    return run


@pytest.fixture
def questions_in(chat, tmp_path):
    def run(typed, **options):
        chat(typed, "--flow", path := tmp_path / "f.json", **options)
        return [e.question for e in load_flow(path).events if hasattr(e, "question")]

    return run


@pytest.mark.parametrize(
    "line", ["/help", " /HELP ", "help", "?", "\\help", "／help", "\u200b/help"]
)
def test_help_lists_the_commands_and_searches_for_nothing(chat, line):
    outcome = chat(f"{line}\n")
    listed = [row.split()[0] for row in outcome.out.splitlines() if row.startswith("/")]
    assert listed == ["/help", "/sources", "/cost", "/new", "/exit"]
    assert (outcome.status, "call 1" in outcome.err) == (0, False)


@pytest.mark.parametrize(
    ("line", "objection"),
    [
        ("/soruces", "Unknown command /soruces. Nothing was sent. Did you mean /sources?"),
        ("/", "Unknown command /."),
        ("/me/messages holds what?", "A question cannot start with a slash."),
        ("/new Who owns it?", "/new takes nothing after it."),
        ("/\x1b[2J", r"Unknown command /\x1b[2j."),
    ],
)
def test_an_unknown_command_is_never_sent(chat, line, objection):
    outcome = chat(f"{line}\n/cost\n")
    assert objection in outcome.err
    assert outcome.out.startswith("This chat: 0 questions, 0 calls")


@pytest.mark.parametrize("line", ["/exit", "/quit", "exit", "Quit"])
def test_nothing_is_read_after_the_end(questions_in, line):
    assert questions_in(f"One\n{line}\nTwo\n") == ["One"]


def test_a_question_may_look_a_little_like_a_command(questions_in):
    lines = ["help with the launch", r"\\server\share holds what?", "And/or?"]
    assert questions_in("\n".join(lines)) == lines


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_of_questions_reads_the_same_however_it_was_saved(questions_in, encoding):
    typed = "/help\r\nNår?\r\n\r\n上周?\r\n"  # in UTF-16, 上 holds the byte of a line feed
    assert questions_in(typed, encoding=encoding) == ["Når?", "上周?"]


def test_sources_shows_the_whole_passages_that_the_offline_answer_cut(chat):
    outcome = chat(f"/sources\n{SEARCH[0][1]['query']}\n/sources\n")
    assert outcome.out.startswith("There is no answer yet")
    assert outcome.out.rpartition("Sources\n")[2].count('      call 1, retrieve: "') == 3


def test_a_source_from_an_earlier_question_says_so(chat):
    with scripted_model(SEARCH, "It moves [^h1].", "Yes [^h1].", "You are welcome.") as model:
        out = chat("When?\nReally?\nThanks\n/sources\n", *model.options).out
    first, _, second = out.partition("Yes [1].")
    assert '      call 1, retrieve: "' in first
    assert '      question 1, call 1, retrieve: "' in second
    assert out.endswith("The last answer cites no sources.\n")


def test_cost_counts_the_whole_chat_also_after_new(chat):
    with scripted_model(SEARCH, "It moves.", "Hello.") as model:
        out = chat("When?\n/new\nHello\n/cost\n", *model.options, "--max-credits", 250).out
    assert out.splitlines()[-4:] == [
        "Last question: 0 calls, an estimated 0 credits, tokens: 100 in, 10 out, 3 reasoning",
        "This chat: 2 questions, 1 call, an estimated 15-100 credits, "
        "tokens: 300 in, 30 out, 9 reasoning",
        "Limit: 250 credits, of which at least 150 are left",
        "No credits were spent: this is what the calls would have cost on a tenant.",
    ]


def test_a_file_that_is_no_history_is_refused_and_left_alone(chat, tmp_path):
    (path := tmp_path / "notes.md").write_bytes(b"# Notes\r\n")
    outcome = chat("One\n", "--history", path)
    assert (outcome.status, "line 1: not a chat's history" in outcome.err) == (2, True)
    assert path.read_bytes() == b"# Notes\r\n"
