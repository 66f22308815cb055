"""Commands against the same ones in an earlier commit, which is installed in a scratch folder."""

import os
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import median

import large_cassettes

COMMIT = "4f6f0b7"
CHECKOUT = Path(__file__).resolve().parents[2]
QUESTION = "Who owns the launch follow-up?"


def installed():
    """Its `harness`. Name one in EARLIER_HARNESS to save the time."""
    if "EARLIER_HARNESS" in os.environ:
        return os.environ["EARLIER_HARNESS"]
    source = Path("earlier.tar").resolve()
    archive = ["git", "-C", CHECKOUT, "archive", "--prefix=earlier/", "-o", source, COMMIT]
    subprocess.run(archive, check=True)
    venv.create("earlier", with_pip=True)
    constraints = CHECKOUT / ".ci" / "constraints.txt"
    subprocess.run(["earlier/bin/pip", "install", "-q", "-c", constraints, source], check=True)
    return "earlier/bin/harness"


def wall_and_processor_seconds(argv):
    began = time.perf_counter()
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, argv
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def commands():
    """Each with its name, its number of rounds, and whether it is to take half the time."""
    yield "`ask`", ["ask", QUESTION], 9, True
    yield "`ask --cassette`", ["ask", QUESTION, "--cassette", "builtin:launch"], 9, True
    yield "`exec -- true`", ["exec", "--", "true"], 9, True
    yield "`exec builtin:launch -- true`", ["exec", "builtin:launch", "--", "true"], 9, True
    yield "`exec -- workiq ask`", ["exec", "--", "workiq", "ask", "-q", QUESTION], 9, False
    yield "`check builtin:launch`", ["check", "builtin:launch"], 9, False
    yield "`--help`", ["--help"], 9, False
    for kind, write in large_cassettes.KINDS.items():
        path = large_cassettes.saved(write)
        yield f"`check`, {kind}", ["check", path], 3, True
        yield f"`check --report`, {kind}", ["check", "--report", path], 3, True
        yield f"`view`, {kind}", ["view", path, "-o", "page.html"], 3, True


def against_earlier():
    programs = [installed(), str(Path(sys.executable).with_name("harness"))]
    print(f"| Command | {COMMIT} | Now | Ratio | Ratio of processor time | Goal: 0.5 |")
    print("|---|---|---|---|---|---|")
    for name, arguments, rounds, has_goal in commands():
        pairs = [
            [wall_and_processor_seconds([program, *arguments]) for program in programs]
            for _ in range(rounds)
        ]
        before, now = (median(pair[side][0] for pair in pairs) for side in (0, 1))
        wall, processor = (median(new[n] / old[n] for old, new in pairs) for n in (0, 1))
        goal = ("met" if wall <= 0.5 else "missed") if has_goal else ""
        cells = [name, f"{before:.2f} s", f"{now:.2f} s", f"{wall:.2f}", f"{processor:.2f}", goal]
        print(f"| {' | '.join(cells)} |", flush=True)
