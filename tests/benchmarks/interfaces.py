"""Each newer feature through each interface, on a small input and a large one.

A case is a generator that sets up, and yields what is timed. Clients and servers share this
process, so a figure is the processor time of both, and of any program that they start.
"""

import json
import random
import ssl
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from datetime import date, timedelta
from functools import cache, partial
from itertools import count
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median

import httpx
import workload
from clients import Stdio, message

from workiq_harness.testing import WorkIQ

HARNESS = str(Path(sys.executable).with_name("harness"))
GRAPH = "https://graph.microsoft.com/v1.0"
CASES = []


def case(name, unit, small, large, rounds=9):
    def register(steps):
        CASES.append((f"{name}: {small:,} and {large:,} {unit}", steps, (small, large), rounds))
        return steps

    return register


def words(number, seed=0):
    return " ".join(random.Random(seed).choices(workload.WORDS, k=number))


@contextmanager
def served(*cassettes, **options):
    """A mock, and a client for its own port and for Microsoft's hosts."""
    with WorkIQ(*cassettes, **options) as workiq:
        trust = ssl.create_default_context(cafile=workiq.env["NODE_EXTRA_CA_CERTS"])
        with httpx.Client(
            base_url=workiq.url.removesuffix("/mcp"),
            mounts={"https://": httpx.HTTPTransport(proxy=workiq.env["HTTPS_PROXY"], verify=trust)},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=600,
            trust_env=False,
        ) as http:
            yield workiq, http


def call(http, tool, url="/mcp", **arguments):
    body = message("tools/call", {"name": tool, "arguments": arguments}, 1)
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    reply = http.post(url, content=body, headers=headers)
    assert b'"isError":true' not in reply.content, reply.text
    assert b'"result"' in reply.content, reply.text


def shim(workiq, *arguments):
    argv = [*workiq.command[:-1], *arguments]
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)


def over_a2a(method, _, http, text):
    said = {"role": "ROLE_USER", "messageId": "1", "parts": [{"text": text}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"message": said}}
    assert "COMPLETED" in http.post("/a2a/", json=body, headers={"A2A-Version": "1.0"}).text


def over_rest(_, http, text, conversation=None):
    conversation = conversation or http.post("/rest/conversations", json={}).json()["id"]
    body = {"message": {"text": text}, "locationHint": {"timeZone": "UTC"}}
    http.post(f"/rest/conversations/{conversation}/chat", json=body)
    return conversation


def asking(ask, size):
    with served() as (workiq, http):
        seeds = count()
        yield lambda: ask(workiq, http, words(size, next(seeds)))


for way, ask in {
    "MCP": lambda _, http, text: call(http, "ask", question=text),
    "A2A": partial(over_a2a, "SendMessage"),
    "A2A, streamed": partial(over_a2a, "SendStreamingMessage"),
    "REST": over_rest,
    "the CLI": lambda workiq, _, text: shim(workiq, "ask", "-q", text),
}.items():
    case(f"`ask` over {way}", "words", 10, 1_000)(partial(asking, ask))


@case("A turn over REST", "turns before it", 2, 200)
def late_turn(size):
    with served(scale=0) as (workiq, http):
        conversation = None
        for turn in range(size):
            conversation = over_rest(workiq, http, words(4, turn), conversation)
        yield lambda: over_rest(workiq, http, words(4), conversation)


@cache
def graph_headers(workiq):
    token = workiq.mock.authority.access_token(scope="https://graph.microsoft.com/.default")
    return {"authorization": f"Bearer {token}"}


def at_graph(workiq, http, method, path, **options):
    return http.request(method, GRAPH + path, headers=graph_headers(workiq), **options)


def reading(read, size):
    with served() as (workiq, http):
        yield partial(read, workiq, http, f"/me/messages?$top={size}&$select=subject,body")


for way, read in {
    "MCP": lambda _, http, path: call(http, "fetch", entityUrls=[path]),
    "Graph's host": lambda workiq, http, path: at_graph(workiq, http, "GET", path),
    "the CLI": lambda workiq, _, path: shim(workiq, "fetch", "-u", path),
}.items():
    case(f"Mail over {way}", "messages", 1, 100)(partial(reading, read))


@case("Mail over the CLI's server", "messages", 1, 100)
def reading_over_stdio(size):
    arguments = {"entityUrls": [f"/me/messages?$top={size}&$select=subject,body"]}
    with WorkIQ() as workiq, Stdio(workiq.command) as client:
        yield partial(
            client.ask, message("tools/call", {"name": "fetch", "arguments": arguments}, 1)
        )


@case("Graph's `$batch`", "pages of mail", 1, 20)
def batch(size):
    parts = [{"id": str(n), "method": "GET", "url": f"/me/messages?$skip={n}"} for n in range(size)]
    with served() as (workiq, http):
        yield partial(at_graph, workiq, http, "POST", "/$batch", json={"requests": parts})


@cache
def cassette_of(size, tool="fetch", arguments=workload.arguments):
    calls = [
        {"tool": tool, "arguments": arguments(n), "result": workload.result(n, 1)}
        for n in range(size)
    ]
    path = Path(f"{arguments.__name__}-{size}.json")
    path.write_text(
        json.dumps({"format": 2, "recorded_at": "2026-11-02T09:00:00Z", "calls": calls})
    )
    return str(path)


@case("The fixture's set-up and teardown", "calls", 10, 10_000)
def fixture(size):
    def set_up_and_tear_down():
        with WorkIQ(cassette_of(size)):
            pass

    cassette_of(size)
    yield set_up_and_tear_down


@case("Open and close a run at `/mock/runs`", "calls", 10, 10_000)
def open_and_close(size):
    with served() as (_, http):
        options = {"cassettes": [cassette_of(size)]}
        yield lambda: http.delete(
            f"/mock/runs/{http.post('/mock/runs', json=options).json()['id']}"
        )


def send_mail(http, url="/mcp"):
    to = [{"emailAddress": {"address": "tom@larkspur.example"}}]
    mail = {"subject": words(4), "body": {"content": words(60)}, "toRecipients": to}
    call(http, "do_action", url, actionUrl="/me/sendMail", jsonBody={"message": mail})


def after_writes(look, size):
    with served(allow_writes=True) as (workiq, http):
        for _ in range(size):
            send_mail(http)
        yield partial(look, workiq, http)


for name, look in {
    "One more write": lambda _, http: send_mail(http),
    "A write and a page of mail": lambda _, http: (
        send_mail(http),
        call(http, "fetch", entityUrls=["/me/messages"]),
    ),
    "`changes`": lambda workiq, _: len(workiq.changes),
    "`disclosures`": lambda workiq, _: workiq.disclosures(words(100)),
}.items():
    case(name, "mails sent", 5, 500)(partial(after_writes, look))


@case("A run's report", "mails sent", 5, 500)
def report(size):
    with served() as (_, http):
        run = http.post("/mock/runs", json={"allow_writes": True}).json()
        for _ in range(size):
            send_mail(http, run["url"])
        yield partial(http.get, f"/mock/runs/{run['id']}")


@case("`disclosures` in a fresh sandbox", "words", 100, 10_000)
def disclosures(size):
    def check():
        with WorkIQ(scale=10) as workiq:
            workiq.disclosures(words(size))

    yield check


def question(number):
    return {"query": f"{words(3, number)} for order {number}"}


def days(number):
    day = date(2026, 11, 2) + timedelta(number % 50)
    span = f"startDateTime={day}&endDateTime={day + timedelta(1)}"
    return {"entityUrls": [f"/me/calendarView?{span}&$skip={number // 50}"]}


def matching(size, tool, recorded, asked, **options):
    with served(cassette_of(size, tool, recorded), **options) as (_, http):
        numbers = count()
        yield lambda: call(http, tool, **asked(next(numbers)))


for name, settings in {
    "similar": {
        "tool": "retrieve",
        "recorded": question,
        "asked": lambda n: {"query": f"Please find the {question(n)['query']}"},
    },
    "relative-dates": {
        "tool": "fetch",
        "recorded": days,
        "asked": lambda n: days(n + 3),
        "now": "2026-11-05T09:00:00Z",
    },
}.items():
    steps = partial(matching, match=[name], **settings)
    case(f"A match by `{name}`", "calls", 20, 10_000)(steps)


def evaluating(program, size):
    task = '[[task]]\nid = "t{0}"\nprompt = "Who owns the {1}?"\nfacts = ["Priya"]\n'
    tasks = "".join(task.format(n, words(3, n)) for n in range(size))
    Path("tasks.toml").write_text(f"format = 1\n{tasks}")
    argv = [HARNESS, "eval", "tasks.toml", "--report", "report.json", *program]
    yield partial(subprocess.run, argv, check=True, capture_output=True)


case("`harness eval`", "tasks", 1, 100, rounds=1)(partial(evaluating, []))
case("`harness eval -- workiq ask`", "tasks", 1, 100, rounds=1)(
    partial(evaluating, ["--", "workiq", "ask", "-q", "Who owns the launch follow-up?"])
)


def processor_ms(work):
    def used():
        children = getrusage(RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = used()
    work()
    return (used() - before) * 1000


def first_and_usual(steps, size, rounds):
    with closing(steps(size)) as prepared:
        work = next(prepared)
        first = processor_ms(work)
        return first, median(processor_ms(work) for _ in range(rounds))


def interfaces():
    print("\n| Processor time (ms) | Small | Large | Large, the first time |\n|---|---|---|---|")
    for name, steps, sizes, rounds in CASES:
        (_, small), (first, large) = (first_and_usual(steps, size, rounds) for size in sizes)
        print(f"| {name} | {small:,.1f} | {large:,.1f} | {first:,.0f} |", flush=True)
