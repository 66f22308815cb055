"""Every other feature, through its own interface, and how each grows with its input. Linux only.

Name parts to run only those: against_earlier, interfaces, growth or a_million_calls.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import workload
from clients import Stdio, calls_for, message, processor_seconds
from earlier_release import against_earlier
from interfaces import interfaces

SCRIPTS = Path(sys.executable).parent
HARNESS, MOCK = str(SCRIPTS / "harness"), str(SCRIPTS / "workiq-mock")


def run(argv):
    """Processor seconds and peak megabytes. A small process starts it, or our own would count."""
    measure = (
        "import os, subprocess as s, sys;"
        "child = s.Popen(sys.argv[1:], stdin=s.DEVNULL, stdout=s.DEVNULL, stderr=s.DEVNULL);"
        "_, status, usage = os.wait4(child.pid, 0);"
        "print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status >> 8)"
    )
    printed = subprocess.check_output([sys.executable, "-S", "-c", measure, *argv], text=True)
    seconds, megabytes, status = map(float, printed.split())
    assert status == 0, argv
    return seconds, megabytes


def cassette(calls, mails=6):
    path = Path(f"{calls}-{mails}.json")
    text = json.dumps(workload.cassette(calls, mails), indent=2)
    path.write_text(text.replace("contoso.com", "contoso.example"))
    return str(path)


def one_call(argv, call):
    with Stdio(argv) as client:
        began = processor_seconds(client.process.pid)
        reply = json.loads(client.ask(call))
        seconds = processor_seconds(client.process.pid) - began
        assert "result" in reply or "closest" in reply["error"]["message"]
        return seconds, client.memory_mb()


def growth():
    many = [cassette(calls) for calls in (1_000, 10_000)]
    large = [cassette(1, mails) for mails in (1_400, 14_000)]
    (first,) = calls_for([0])
    unrecorded = message("tools/call", {"name": "fetch", "arguments": workload.arguments(-1)}, 1)
    asked = json.dumps(workload.arguments(0))

    def recorder(path):
        os.environ["WORKIQ_STATE_DIR"] = f"{path}.state"
        return [HARNESS, "record", f"new-{path}", "--command", shlex.join([MOCK, path])]

    measures = {
        "A miss among 1,000 calls": (many, lambda path: one_call([MOCK, path], unrecorded)),
        "`check`, 1,000 calls": (many, lambda path: run([HARNESS, "check", path])),
        "`diff`, 1,000 calls": (many, lambda path: run([HARNESS, "diff", path, path])),
        "`view`, 1,000 calls": (many, lambda path: run([HARNESS, "view", path, "-o", "page.html"])),
        "Replaying a 0.8 MB result": (large, lambda path: one_call([MOCK, path], first)),
        "Recording it, scrubbed": (large, lambda path: one_call(recorder(path), first)),
        "`harness call` for it": (
            large,
            lambda path: run([HARNESS, "call", "fetch", asked, "--cassette", path]),
        ),
    }
    print("\n| Input | That size | Ten times that | Growth: time, memory |\n|---|---|---|---|")
    for name, (paths, measure) in measures.items():
        small, big = map(measure, paths)
        cells = [
            f"{seconds * 1000:,.0f} ms, {megabytes:.0f} MB" for seconds, megabytes in (small, big)
        ]
        cells.append(f"{big[0] / small[0]:.1f}x, {big[1] / small[1]:.1f}x")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def a_million_calls():
    calls, memory = calls_for(range(20)), []
    with Stdio([MOCK, cassette(20)]) as client:
        for _ in range(10):
            assert all(client.ask(calls[n % 20]).startswith(b'{"result"') for n in range(100_000))
            memory.append(client.memory_mb("VmRSS"))
    print(
        f"\nMemory after 100,000 calls: {memory[0]:.1f} MB. After 1,000,000: {memory[-1]:.1f} MB."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["WORKIQ_STATE_DIR"] = "state"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        for part in (against_earlier, interfaces, growth, a_million_calls):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
