"""`harness eval -- PROGRAM`."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from support.processes import INTERRUPTIBLE, ask_to_stop, press_ctrl_c
from support.servers import HARNESS


@pytest.fixture
def evaluate(harness, tasks, program):
    def run(*prompts, options=()):
        outcome = harness("eval", tasks(*prompts), "--json", *options, *program)
        outcome.trials = [t for task in json.loads(outcome.out)["tasks"] for t in task["trials"]]
        return outcome

    return run


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        yield server


def port_of(listener):
    return listener.getsockname()[1]


def has_ended(connection):
    with connection, suppress(ConnectionResetError):
        connection.settimeout(60)
        return connection.recv(1) == b""
    return True


def test_a_program_reads_its_prompt_and_prints_its_answer(evaluate):
    outcome = evaluate("say A heron, or Reiher, or 鷺.")
    (trial,) = outcome.trials
    assert (outcome.status, trial["status"], trial["call_count"]) == (0, "passed", 1)
    assert trial["answer"].startswith("A heron, or Reiher, or 鷺.")


def test_a_program_that_cannot_start_is_bad_usage(harness, tasks):
    outcome = harness("eval", tasks("A?", "B?"), "-o", "report.json", "--", "no-such-agent")
    assert (outcome.status, Path("report.json").exists()) == (2, False)
    assert "Cannot start 'no-such-agent'" in outcome.err


@pytest.mark.slow
def test_each_trial_has_a_fresh_mock(evaluate):
    trials = evaluate("draft", options=["--trials", 3, "--jobs", 2]).trials
    assert [(trial["answer"], len(trial["changes"])) for trial in trials] == [("1", 1)] * 3


@pytest.mark.slow
def test_trials_run_side_by_side(evaluate, listener):
    def answer_once_all_have_come():
        for connection in [listener.accept()[0] for _ in range(3)]:
            with connection:
                connection.sendall(b"A heron.")

    threading.Thread(target=answer_once_all_have_come, daemon=True).start()
    options = ["--trials", 3, "--max-seconds", 60]
    trials = evaluate(f"meet {port_of(listener)}", options=options).trials
    assert [trial["status"] for trial in trials] == ["passed"] * 3


@pytest.mark.slow
def test_a_program_that_never_calls_is_warned_of(evaluate):
    outcome = evaluate("name", options=["--trials", 2])
    assert [trial["answer"] for trial in outcome.trials] == ["t1 1", "t1 2"]
    assert "no call reached the mock" in outcome.err


@pytest.mark.slow
def test_a_crash_breaks_its_own_trial_and_shows_no_key(evaluate, monkeypatch):
    monkeypatch.setenv("MY_MODEL_KEY", "made-up-key-0123456789")
    outcome = evaluate("crash", "say A heron.")
    assert (outcome.status, [t["status"] for t in outcome.trials]) == (1, ["broken", "passed"])
    assert "exited with status 1. It said: RuntimeError: no luck with <key>" in outcome.err
    assert "0123456789" not in outcome.out


@pytest.mark.slow
def test_asking_the_stand_in_model_breaks_the_trial_though_the_program_shrugs(evaluate):
    (trial,) = evaluate("shrug https://api.openai.com/v1/chat/completions").trials
    assert trial["status"] == "broken"
    assert "--allow-host api.openai.com" in trial["failures"][0]["message"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="needs a second loopback address")
def test_a_refused_host_breaks_the_trial_though_the_program_shrugs(evaluate):
    with socket.create_server(("127.0.0.2", 0)) as own_model:
        (trial,) = evaluate(f"shrug https://127.0.0.2:{port_of(own_model)}").trials
    assert trial["status"] == "broken"
    assert "It was refused 127.0.0.2" in trial["failures"][0]["message"]


@pytest.mark.slow
def test_the_time_limit_ends_a_program_and_its_children(evaluate, listener):
    outcome = evaluate(f"hang {port_of(listener)}", options=["--max-seconds", 4])
    (trial,) = outcome.trials
    assert (outcome.status, trial["failures"][0]["reason"]) == (0, "timeout")
    assert has_ended(listener.accept()[0])


@pytest.mark.slow
def test_what_a_program_leaves_running_is_ended(evaluate, listener):
    (trial,) = evaluate(f"leave {port_of(listener)}").trials
    assert trial["status"] == "passed"
    assert has_ended(listener.accept()[0])


@pytest.mark.slow
def test_odd_output_is_read_and_endless_output_is_cut(evaluate):
    outcome = evaluate("garble", "flood")
    garbled, flooded = outcome.trials
    assert (garbled["status"], garbled["answer"]) == ("passed", "A heron \ufffd\x00.")
    assert flooded["failures"][0]["reason"] == "too_long"
    assert len(outcome.out) < 2**18


@pytest.mark.slow
@pytest.mark.parametrize("interrupt", [press_ctrl_c, ask_to_stop])
def test_an_interrupted_run_keeps_what_it_has(tasks, program, listener, interrupt):
    file = tasks("say A heron.", f"hang {port_of(listener)}", "say A heron.")
    command = [*HARNESS, "eval", file, "--json", "-j", "1", "-o", "report.json", *program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **INTERRUPTIBLE) as process:
        connection, _ = listener.accept()
        interrupt(process)
        printed, _ = process.communicate(timeout=60)
    report = json.loads(printed)
    assert (process.returncode, report["finished"]) == (130, False)
    assert [task["status"] for task in report["tasks"]] == ["passed", "unfinished", "unfinished"]
    assert report == json.loads(Path("report.json").read_bytes())
    assert has_ended(connection)


@pytest.mark.slow
def test_the_report_is_on_disk_while_the_run_goes_on(tasks, program, listener):
    file = tasks("say A heron.", f"meet {port_of(listener)}")
    command = [*HARNESS, "eval", file, "-j", "1", "-o", "report.json", *program]
    with subprocess.Popen(command) as process, listener.accept()[0]:
        for _ in range(600):
            if Path("report.json").exists():
                break
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        so_far = json.loads(Path("report.json").read_bytes())
    assert [task["status"] for task in so_far["tasks"]] == ["passed", "unfinished"]
