"""Replay and recording, as ratios to two peers in one interleaved run. Linux only.

Run it with an interpreter that has this project, `mcp-cassette[http]==0.4.0` and `mcp-rec==0.1.1`.
Arguments are words that the names of the measures to run must contain. On a busy machine add
`--cpu`, which counts the processor time of client and server, and so leaves out waits for a disk.

The servers take short turns, and a ratio is the median over the rounds, so that a change in the
machine's load meets all of them alike. Everything runs on one core: across two, a rate over stdio
mostly measures how long a sleeping core takes to wake, which differs from run to run.
"""

import os
import random
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import workload
from clients import Stdio, calls_for, listening, over_http, processor_seconds, result_in
from contenders import BARE, CASSETTE, OURS, REC, SDK, recorder, server

SMALL, MEDIUM, LARGE = 20, 1_000, 10_000
PEERS = (CASSETTE, REC)
EVERYONE = (OURS, *PEERS, BARE, SDK)
clock = processor_seconds if "--cpu" in sys.argv else time.perf_counter
expected = cache(workload.result)


def shuffled(items):
    return random.sample(items, len(items))


def check(numbers, replies, part=lambda result: result):
    for number, reply in zip(numbers, replies, strict=True):
        assert part(result_in(reply)) == part(expected(number)), f"a wrong reply for page {number}"


def timed(client, numbers):
    calls = calls_for(numbers)
    began = clock()
    replies = list(map(client.ask, calls))
    return clock() - began, replies


def in_turns(turn, names, size, rounds):
    """Each server gets each call once, as in a test run. Yields every server's figure a round."""
    for numbers in batched(shuffled(range(size)), size // rounds):
        yield {name: turn(name, numbers) for name in shuffled(names)}


def start_ms(size, rounds, names):
    def turn(name, numbers):
        argv, (call,) = server(name, size), calls_for(numbers[:1])
        began = clock()
        with Stdio(argv) as client:
            reply = client.ask(call)
            seconds = clock() - began
        check(numbers[:1], [reply])
        return seconds * 1000

    return list(in_turns(turn, names, size, rounds))


def stdio_rate(size, names):
    def turn(name, numbers):
        seconds, replies = timed(clients[name], numbers)
        check(numbers, replies)
        return len(numbers) / seconds

    with ExitStack() as stack:
        clients = {name: stack.enter_context(Stdio(server(name, size))) for name in names}
        return list(in_turns(turn, names, size, size // 500))


def http_rate(size, names):
    def turn(name, numbers):
        seconds, replies = over_http(ports[name], calls_for(numbers), 32, clock)
        check(numbers, replies)
        return len(numbers) / seconds

    with ExitStack() as stack:
        ports = {name: stack.enter_context(listening(server(name, size, "http"))) for name in names}
        return list(in_turns(turn, names, size, size // 500))


def memory_mb(size, names):
    """The peak, once every call has been played."""

    def turn(name, numbers):
        with Stdio(server(name, size)) as client:
            check(numbers, map(client.ask, calls_for(numbers)))
            return client.memory_mb()

    return list(in_turns(turn, names, size, 1))


def record_ms(size, names):
    """The whole round trip, with the bare server as the upstream."""

    def turn(name, numbers):
        seconds, replies = timed(clients[name], numbers)
        check(numbers, replies, times_in)  # scrubbing keeps these
        return seconds / len(numbers) * 1000

    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKIQ_STATE_DIR"] = folder  # so that ours has met none of the ids
        with ExitStack() as stack:
            clients = {
                name: stack.enter_context(
                    Stdio(recorder(name, f"{folder}/{name}.json", server(BARE, size)))
                )
                for name in names
            }
            rounds = list(in_turns(turn, names, size, 10))
        assert b"@contoso.com" not in Path(folder, f"{OURS}.json").read_bytes()
    return rounds


def times_in(result):
    mails = result["structuredContent"]["results"][0]["data"]["value"]
    return [mail["receivedDateTime"] for mail in mails]


class Measure(NamedTuple):
    title: str
    run: Callable
    goals: dict[str, float]
    names: tuple[str, ...] = EVERYONE
    is_rate: bool = False
    repeats: int = 1


STDIO = partial(Measure, goals={CASSETTE: 7, REC: 1.5}, is_rate=True)
HTTP = partial(Measure, goals={CASSETTE: 5}, names=(OURS, CASSETTE, BARE, SDK), is_rate=True)
MEASURES = [
    Measure("Start, 20 calls (ms)", partial(start_ms, SMALL, 20), {CASSETTE: 4, REC: 0.8}),
    Measure("Start, 10,000 calls (ms)", partial(start_ms, LARGE, 10), {CASSETTE: 5, REC: 2}),
    STDIO("stdio calls a second, of 1,000", partial(stdio_rate, MEDIUM), repeats=10),
    STDIO("stdio calls a second, of 10,000", partial(stdio_rate, LARGE)),
    HTTP("HTTP calls a second, of 1,000", partial(http_rate, MEDIUM), repeats=5),
    HTTP("HTTP calls a second, of 10,000", partial(http_rate, LARGE)),
    Measure("Memory, 20 calls (MB)", partial(memory_mb, SMALL), {}),
    Measure("Memory, 10,000 calls (MB)", partial(memory_mb, LARGE), {CASSETTE: 2, REC: 1.2}),
    Measure("Recording a call (ms)", partial(record_ms, MEDIUM), {CASSETTE: 1.2}, (OURS, *PEERS)),
]


def cell(measure, rounds, name):
    """A server's figure and, for a peer, how many times better ours is."""
    if name not in measure.names:
        return ""
    figure = statistics.median(each[name] for each in rounds)
    shown = f"{figure:,.0f}" if figure >= 10 else f"{figure:.2f}"
    if name not in PEERS:
        return shown
    ours, theirs = ([each[one] for each in rounds] for one in (OURS, name))
    pairs = zip(ours, theirs, strict=True)
    ratio = statistics.median(a / b if measure.is_rate else b / a for a, b in pairs)
    goal = measure.goals.get(name)
    verdict = f"; goal {goal}, {'met' if ratio >= goal else 'missed'}" if goal else ""
    return f"{shown} ({ratio:.2f}x{verdict})"


def main(words):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    signal.signal(signal.SIGINT, signal.default_int_handler)  # servers must not inherit "ignore"
    os.environ["MCP_REC_NO_NOTICE"] = "1"  # or it leaves a file in the home folder
    print("| Measure | " + " | ".join(EVERYONE) + " |\n" + "|---" * (len(EVERYONE) + 1) + "|")
    for measure in MEASURES:
        if all(word in measure.title for word in words):
            rounds = [each for _ in range(measure.repeats) for each in measure.run(measure.names)]
            cells = [cell(measure, rounds, name) for name in EVERYONE]
            print("| " + " | ".join([measure.title, *cells]) + " |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main([word for word in sys.argv[1:] if word != "--cpu"])
