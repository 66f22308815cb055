"""`harness eval` with the harness's own agent."""

import json
import socket
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.model import scripted_model

RIGHT, WRONG = "It is a heron.", "It is a crow."
LOOK = [("fetch", {"entityUrls": ["/me"]})]


@pytest.fixture
def evaluate(harness):
    """One trial at a time, so that they take the script's steps in order."""

    def run(script, *arguments):
        with scripted_model(*script) as model:
            outcome = harness("eval", *arguments, *model.options, "--jobs", 1)
        outcome.requests = model.requests
        return outcome

    return run


def statuses(report):
    return [[trial["status"] for trial in task["trials"]] for task in report["tasks"]]


def saved(name="report.json"):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def test_it_says_why_each_task_failed_and_scores_each_category(evaluate, tasks):
    outcome = evaluate(
        [RIGHT, RIGHT, RIGHT, WRONG], tasks("Which bird?", "And now?"), "--trials", 2
    )
    failed, why, _, *table, _, headline = outcome.out.splitlines()
    assert (outcome.status, failed) == (0, "FAILED t2 (even, passed 1/2)")
    assert why.startswith("  missing_fact: ")
    assert table == [
        "Category  Tasks  Passed  pass^1  pass^2",
        "odd           1       1    100%    100%",
        "even          1       0     50%      0%",
        "all           2       1     75%     50%",
    ]
    assert headline.startswith("1 of 2 tasks passed all 2 trials.")
    assert "· 4/4 t2 #2 failed" in outcome.err


def test_json_is_the_report_and_keeps_the_results_of_a_failure(evaluate, tasks):
    script = [LOOK, RIGHT, LOOK, WRONG]
    outcome = evaluate(script, tasks("A?", "B?"), "--json", "-o", "report.json", "--junit", "j.xml")
    passed, failed = (report := json.loads(outcome.out))["tasks"]
    assert report == saved()
    assert (passed["id"], passed["passed"], passed["failures"]) == ("t1", True, [])
    assert (failed["passed"], failed["failures"][0]["reason"]) == (False, "missing_fact")
    assert passed["trials"][0]["calls"] == [{"tool": "fetch", "arguments": LOOK[0][1]}]
    assert "result" in failed["trials"][0]["calls"][0]
    assert [len(case) for case in ElementTree.parse("j.xml").iter("testcase")] == [0, 1]


def test_one_lost_task_fails_a_steady_agent_and_a_gain_does_not(evaluate, tasks):
    file = tasks("A?", "B?")
    printed = evaluate([RIGHT, WRONG], file, "--json").out
    Path("base.json").write_text(printed, encoding="utf-16")  # as PowerShell's > saves it
    swapped = evaluate([WRONG, RIGHT, WRONG], file, "--baseline", "base.json")
    assert (swapped.status, len(swapped.requests)) == (1, 2 + 4)
    assert "  better  task t2          0% -> 100%\n" in swapped.out
    assert "  worse   task t1        100% ->   0%\n" in swapped.out
    assert evaluate([RIGHT], file, "--baseline", "base.json").status == 0


def test_a_single_unlucky_trial_is_found_out_as_noise(evaluate, tasks):
    evaluate([RIGHT], tasks("A?", "B?"), "-o", "base.json")
    outcome = evaluate([WRONG, RIGHT, WRONG, RIGHT], "tasks.toml", "--baseline", "base.json")
    assert (outcome.status, len(outcome.requests)) == (0, 4)
    assert "100% ->   0%  within noise\n" in outcome.out
    assert "1 of 2 tasks passed." in outcome.out


def test_a_model_that_is_down_breaks_the_trial_and_resume_runs_it_again(evaluate, tasks):
    arguments = [tasks("A?", "B?"), "-o", "report.json", "--resume"]
    outcome = evaluate([RIGHT, 404], *arguments)
    assert (outcome.status, statuses(saved())) == (1, [["passed"], ["broken"]])
    assert "BROKEN 1 trial of t2\n  The model at" in outcome.out
    assert saved()["score"]["pass_k"] == {"1": 1}
    again = evaluate([WRONG], *arguments)
    assert (again.status, len(again.requests)) == (0, 1)
    assert statuses(saved()) == [["passed"], ["failed"]]


@pytest.mark.slow
def test_resume_runs_an_edited_task_again_and_drops_nothing(evaluate, harness, tasks):
    arguments = ["tasks.toml", "-o", "report.json", "--resume"]
    tasks("A?", "B?")
    evaluate([RIGHT], *arguments)
    tasks("A?", "C?")
    assert len(evaluate([RIGHT], *arguments).requests) == 1
    assert "would drop" in evaluate([RIGHT], *arguments, "--task", "t1").err
    assert "with the model scripted, not of" in harness("eval", *arguments).err
    assert statuses(saved()) == [["passed"], ["passed"]]


@pytest.mark.parametrize(
    ("script", "reason"), [([LOOK], "stopped"), ([" "], "no_answer")], ids=["endless", "silent"]
)
def test_a_model_that_does_badly_fails_and_does_not_break(evaluate, tasks, script, reason):
    (task,) = json.loads(evaluate(script, tasks("A?"), "--json", "--max-steps", 2).out)["tasks"]
    assert (task["status"], task["failures"][0]["reason"]) == ("failed", reason)


@pytest.mark.slow
def test_a_model_that_never_replies_breaks_the_trial(harness, tasks):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        model = ["--model", "m", "--model-url", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"]
        outcome = harness("eval", tasks("A?"), *model, "--max-seconds", 0.1)
    assert (outcome.status, "The model never replied" in outcome.out) == (1, True)


@pytest.mark.parametrize(
    ("answer", "reasons"), [(RIGHT, []), (WRONG, ["missing_fact", "unanswered_call"])]
)
def test_a_read_that_the_sandbox_lacks_is_named_only_beside_a_failure(
    evaluate, tasks, answer, reasons
):
    script = [[("fetch", {"entityUrls": ["/me/onenote/notebooks"]})], answer]
    (task,) = json.loads(evaluate(script, tasks("A?"), "--json").out)["tasks"]
    assert [failure["reason"] for failure in task["failures"]] == reasons


@pytest.mark.slow
def test_a_trial_takes_only_its_share_of_the_report(evaluate, tasks):
    mail = [("fetch", {"entityUrls": ["/me/messages?$top=15&$select=subject,body"]})]
    outcome = evaluate([mail * 8, WRONG], tasks("A?"), "--json")
    (trial,) = json.loads(outcome.out)["tasks"][0]["trials"]
    assert len(trial["calls"]) == 8
    assert 0 < sum("result" in call for call in trial["calls"]) < 8
    assert len(outcome.out) < 2**19


def test_the_model_gets_the_instructions_and_the_sandboxs_day(evaluate, tasks, monkeypatch):
    monkeypatch.setenv("WORKIQ_TIME_ZONE", "Pacific/Auckland")
    file = tasks("A?", top='now = "2026-03-04T15:00Z"')
    Path("prompt.md").write_bytes("Be brief.\r\nVery.".encode("utf-8-sig"))
    (request,) = evaluate([RIGHT], file, "--instructions", "prompt.md").requests
    system = request["messages"][0]["content"]
    assert system.startswith("Be brief.\nVery.")
    assert "2026-03-04" in system
    assert "Auckland" not in system


@pytest.mark.parametrize(("least", "status"), [(50, 0), (51, 1)])
def test_fail_under(evaluate, tasks, least, status):
    assert evaluate([RIGHT, WRONG], tasks("A?", "B?"), "--fail-under", least).status == status


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [("--task t3 --task t1", "t1 t3"), ("--category ev*", "t2"), ("--shard 1/2", "t1 t3")],
)
def test_selecting(harness, tasks, arguments, ids):
    listed = harness("eval", tasks("A?", "B?", "C?"), "--list", *arguments.split()).out
    assert [line.split()[0] for line in listed.splitlines()] == ids.split()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--task t11", "No task matches 't11'. The closest: t1"),
        ("--task t1 --category even", "None of those tasks"),
        ("--shard 0/2", "written like 2/4"),
        ("--shard 3/3", "more shards (3) than tasks (2)"),
        ("--trials 101", "from 1 to 100"),
        ("--baseline absent.json", "absent.json"),
        ("--report tasks.toml", "it is also the task file"),
        ("--baseline a.json --report ./a.json", "it is also the baseline"),
        ("--report a --junit a", "it is also the report"),
        ("--junit .", "it is a folder"),
        ("--resume", "needs --report"),
        ("--instructions tasks.toml", "reads no instructions"),
        ("--local", "No such option"),
        ("--temp-home", "for a program"),
        ("--model gpt -- agent", "only --model offline"),
        ("--allow-host graph.microsoft.com -- agent", "would reach your tenant"),
        ("--", "Name the program last"),
    ],
)
def test_bad_usage_is_refused_before_any_trial(harness, tasks, arguments, complaint):
    outcome = harness("eval", tasks("A?", "B?"), *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err


@pytest.mark.slow
def test_the_bundled_tasks_run_with_no_arguments(harness):
    outcome = harness("eval", "--json")
    report = json.loads(outcome.out)
    assert (outcome.status, report["finished"]) == (0, True)
    assert all(task["passed"] != bool(task["failures"]) for task in report["tasks"])


def test_a_baseline_names_a_deleted_task_but_not_those_of_another_shard(evaluate, tasks):
    evaluate([RIGHT], tasks("A?", "B?", "C?"), "-o", "base.json")
    outcome = evaluate([RIGHT], tasks("A?", "B?"), "--shard", "1/2", "--baseline", "base.json")
    assert "Graded only in the baseline: t3.\n" in outcome.out
