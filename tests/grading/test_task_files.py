"""Task files of one's own, and how a bad one is refused."""

import re
import runpy
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from support.grading import started
from workiq_harness.grading import grade, load_tasks, solve
from workiq_mock.errors import BadInput

COMPANY = """format = 1
person = [{ name = "Ada Okafor" }, { name = "Ben Ito" }]

[[mail]]
from = "ben"
to = ["ada"]
subject = "Delivery"
text = "The pumps will arrive on {+5d}."
"""
TOP = 'format = 1\nsandbox_file = "company.toml"\nnow = 2026-11-02T09:00:00Z\n'
TASK = '[[task]]\nid = "pumps"\nprompt = "When do the pumps arrive?"\n'
FACTS = 'facts = ["{+5d}"]\n'
SOLUTION = """sources = ["pumps will arrive"]
solution.calls = [{ tool = "retrieve", arguments.query = "pumps" }]
solution.answer = "On {+5d}."
"""
GOOD = TOP + TASK + FACTS + SOLUTION


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tasks")
    (folder / "company.toml").write_text(COMPANY, encoding="utf-8")

    def save(text, encoding="utf-8"):
        (folder / "tasks.toml").write_bytes(text.encode(encoding))
        return folder / "tasks.toml"

    return save


def test_a_task_on_ones_own_company_is_solved_and_graded(save):
    (task,) = load_tasks(save(GOOD))
    run = started(task)
    assert task.facts == ["7 November 2026"]
    assert task.prompt.startswith("When do the pumps arrive?\n\nNote that it is now Monday 2 Nov")
    assert grade(task, solve(task, run), run) == []


def test_a_folder_may_hold_the_company_too(save):
    assert load_tasks(save(GOOD).parent) == load_tasks(save(GOOD))


def test_a_task_overrides_the_top_of_its_file(save):
    (task,) = load_tasks(save(f'{GOOD}user = "ben"\ninstructions = ""\nnow = 2027-01-01'))
    assert (task.options["user"], task.facts) == ("ben", ["6 January 2027"])
    assert task.prompt == "When do the pumps arrive?"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(save, encoding):
    assert load_tasks(save(GOOD.replace("\n", "\r\n"), encoding)) == load_tasks(save(GOOD))


def change(fields):
    return f"{TOP}{TASK}changes = [{{ {fields} }}]"


SENT = 'kind = "mail", action = "sent"'
MISTAKES = {
    TASK + FACTS: "line 1: a task file starts with `format = 1`",
    TOP: "there are no tasks",
    TOP + TASK.replace("task", "tasks"): "`tasks`: no such field. Did you mean 'task'?",
    TOP + TASK.replace("[[task]]", "[task]"): "A heading takes [[two brackets]]",
    TOP + TASK: "task 1 ('pumps'): needs `facts`, `changes` or `unanswerable`",
    TOP + TASK + 'fact = "x"': "task 1 ('pumps'), `fact`: no such field. Did you mean 'facts'?",
    TOP + TASK + "facts = [76]": "`facts`: Input should be a valid string",
    TOP + TASK + 'facts = ["a pump |"]': "has a wording with nothing to look for",
    TOP + TASK + FACTS + 'wrong = ["Nov 7"]': "`wrong`: it rules out '7 November 2026'",
    TOP + TASK + FACTS + 'sources = "valves"': "nothing that Ada Okafor can read has the words",
    TOP + TASK + FACTS + "planted = {}": "planted: needs `says` or `writes`",
    GOOD + TASK + FACTS: "task 2 ('pumps'), `id`: 'pumps' is taken",
    GOOD + 'user = "adda"': "`user`: workiq-harness sandbox: there is no user 'adda'",
    GOOD + 'now = "soon"': "`now`: 'soon' is not a time",
    GOOD + "max_credits = nan": "`max_credits`: nan is not a number from 0 up",
    GOOD + 'sandbox_file = "gone.toml"': "`sandbox_file`: ",
    change('kind = "mail"'): "changes 1, `action`: this field is required",
    change('kind = "email", action = "sent"'): "no kind of change 'email'. Did you mean 'mail'?",
    change(f'{SENT}, to = "benn"'): "`to`: there is no person 'benn'. Did you mean 'ben'?",
    change(f'{SENT}, subjet = "x"'): "`subjet`: no such field. Did you mean 'subject'?",
    change(f'{SENT}, is_read = "yes"'): "`is_read`: Input should be a valid boolean",
    change(f'{SENT}, text = "?"'): "`text`: '?' has a wording with nothing to look for",
    change(f"{SENT}, optional = true"): "needs `facts`, `changes` or `unanswerable`",
    change(SENT) + "\nallow_writes = false": "expects `changes`, but `allow_writes` is false",
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_refused_with_its_place(save, text):
    with pytest.raises(BadInput, match=rf"tasks\.toml.*{re.escape(MISTAKES[text])}"):
        load_tasks(save(text))


def test_a_file_past_the_limit_is_refused(save):
    with pytest.raises(BadInput, match="larger than the limit of 8 MiB"):
        load_tasks(save(GOOD + "#" * 2**23))


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('query = "pumps"', 'query = "zebras"', "no call returned the words 'pumps will arrive'"),
        ('query = "pumps"', 'query = "{id of Ben}"', "no earlier call returned {id of Ben}"),
        ('"retrieve"', '"retreive"', "call 1, to retreive, failed"),
    ],
)
def test_a_solution_that_proves_nothing_is_refused(save, old, new, reason):
    (task,) = load_tasks(save(GOOD.replace(old, new)))
    with pytest.raises(BadInput, match=re.escape(reason)):
        solve(task, started(task))


FIELDS = """id prompt facts wrong never sources unanswerable changes planted solution now user scale
profile sandbox_file max_words max_credits instructions category""".split()
CHANGE_FIELDS = "kind action to start due text percent optional attachments folder".split()
VALUES = r"""1;-1;inf;true;"";"x";"\u0000";"{+9999d}";"mail";"1:2";[];[1];[[]];[{}];["|"];{};{a=1}
2026-01-01;0001-01-01T00:00:00+05:00;09:00:00;"9999-12-31";"+9999wd 99:00";"2999-12-31" """


@pytest.mark.slow
@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(
    field=st.sampled_from(FIELDS),
    change_field=st.sampled_from(CHANGE_FIELDS),
    kind=st.sampled_from(["mail", "event", "task"]),
    value=st.sampled_from(re.split("[;\n]", VALUES)),
)
def test_any_value_in_any_field_is_read_or_refused(save, field, change_field, kind, value):
    task = {"id": '"t"', "prompt": '"When?"', "facts": '"{+5d}"'} | {field: value}
    expected = {"kind": f'"{kind}"', "action": '"created"'} | {change_field: value}
    for text in (
        f"{TOP}[[task]]\n" + "\n".join(f"{name} = {raw}" for name, raw in task.items()),
        change(", ".join(f"{name} = {raw}" for name, raw in expected.items())),
    ):
        try:
            (loaded,) = load_tasks(save(text))
        except BadInput as error:
            assert "tasks.toml" in str(error)  # noqa: PT017
        else:
            assert grade(loaded, "", started(loaded))


def test_the_manuals_example_passes(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "eval-tasks.md").read_text(encoding="utf-8")
    for code, name in re.findall(r"```(?:toml|python)\n(# (\S+)\n.*?)```", page, re.DOTALL):
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(code)
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path("test_tasks.py")
    tasks = load_tasks("tasks.toml")
    assert len(tasks) == 2
    for task in tasks:
        example["test_the_solution_passes"](task)
