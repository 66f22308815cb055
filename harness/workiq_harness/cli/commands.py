"""Every command and its arguments. Each imports what it needs, so that none pays for another."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, NamedTuple

from workiq_harness.cli.eval_options import EvalOptions
from workiq_harness.cli.option_groups import (
    ChatOptions,
    CreditOptions,
    ModelOptions,
    OwnTools,
    Program,
    ProgramOptions,
    RecordingOptions,
    RouteOptions,
    SignInOptions,
    TargetOptions,
    Text,
    Texts,
    settings_from,
)
from workiq_harness.cli.output import at_terminal, print_json, print_table
from workiq_mock.errors import BadInput
from workiq_mock.options import (
    CallsFile,
    Flag,
    HttpPort,
    MockOptions,
    Now,
    SandboxFile,
    Scale,
    User,
)
from workiq_mock.terminal import notice, printable

if TYPE_CHECKING:
    from workiq_harness.drift.report import Report

AGENT, MOCK, CASSETTES, TENANT = "Ask Work IQ", "Run the mock", "Cassettes", "Your tenant"


class Command(NamedTuple):
    name: str
    panel: str
    run: Callable[..., int]
    """Its docstring is the help, and it gives the exit status."""


COMMANDS: dict[str, Command] = {}


def command(panel: str) -> Callable[[Callable[..., int]], None]:
    def register(run: Callable[..., int]) -> None:
        COMMANDS[run.__name__] = Command(run.__name__, panel, run)

    return register


@command(AGENT)
def ask(
    question: Annotated[str, Flag("QUESTION", "up to 12,000 characters")],
    options: ChatOptions,
    as_json: Annotated[
        bool, Flag("--json", "print the answer, citations, calls, credits and usage as JSON")
    ] = False,
) -> int:
    """Have the agent answer a question, with sources and credits."""
    from workiq_harness.cli.chat import ask_once
    from workiq_harness.cli.running import run_async

    return run_async(ask_once(question, options, as_json=as_json))


@command(AGENT)
def chat(
    options: ChatOptions,
    history: Annotated[
        str | None, Flag("--history FILE", "keep what you type for later chats, as plain text")
    ] = None,
) -> int:
    """Ask one question after another, with memory."""
    from workiq_harness.cli.chat import converse
    from workiq_harness.cli.running import run_async

    return run_async(converse(options, history))


@command(AGENT)
def call(
    tool: Annotated[str, Flag("TOOL", "one that `harness tools` lists")],
    target: TargetOptions,
    credits: CreditOptions,
    arguments: Annotated[str, Flag("[JSON_ARGUMENTS]", "an object")] = "{}",
    as_json: Annotated[bool, Flag("--json", "print the raw MCP result as JSON")] = False,
) -> int:
    """Make one tool call."""
    from workiq_harness.cli.call import call_tool
    from workiq_harness.cli.running import run_async

    settings = settings_from(target, credits)
    return run_async(call_tool(tool, arguments, target, settings, as_json=as_json))


@command(AGENT)
def tools(
    target: TargetOptions,
    own_tools: OwnTools,
    as_json: Annotated[bool, Flag("--json", "print the tools as JSON")] = False,
) -> int:
    """List the tools, and which of them the model is offered."""
    from workiq_harness.cli.running import run_async
    from workiq_harness.cli.tools import list_tools

    return run_async(list_tools(target, own_tools, as_json=as_json))


@command(MOCK)
def serve(options: MockOptions, http: HttpPort = None, calls_file: CallsFile = None) -> int:
    """Serve cassettes as a mock Work IQ, over stdio or Streamable HTTP."""
    from workiq_mock import cli

    return cli.serve(options, http, calls_file)


@command(MOCK)
def exec(
    options: MockOptions,
    program: ProgramOptions,
    model: Annotated[
        Text,
        Flag(
            "--model NAME",
            "the model that answers the program (default: the cassette's turns)",
            choices=("offline",),
        ),
    ] = None,
) -> int:
    """Run an unmodified program against the mock."""
    from workiq_harness.programs.model import ProgramModel, offline_model
    from workiq_mock.assembly import OfflineMock
    from workiq_mock.pipeline.log import CallLog

    if not program.after_dashes:  # before its words are taken for cassettes
        raise BadInput("Name the program last: harness exec [CASSETTE ...] -- PROGRAM")
    log = CallLog(keep=None if program.calls_file else 0, on_problem=notice, on_notice=notice)
    stand_in = ProgramModel(offline_model if model else None)
    return program.run_against(OfflineMock(options, log), stand_in).status


@command(MOCK)
def eval(options: EvalOptions, program: Program) -> int:
    """Grade an agent on tasks in the sandbox."""
    from workiq_harness.cli.eval import evaluate

    return evaluate(options, program)


@command(MOCK)
def sandbox(
    list_all: Annotated[bool, Flag("--all", "list every item, however many there are")] = False,
    sandbox_file: SandboxFile = None,
    user: User = None,
    now: Now = None,
    scale: Scale = None,
) -> int:
    """Show what the sandbox holds."""
    from workiq_mock.sandbox.overview import Overview

    overview = Overview(sandbox_file, user, now, scale, list_all=list_all)
    if at_terminal():
        print(printable(overview.title))
        for heading, rows in overview.sections.items():
            print_table(rows, title=heading)
    else:
        print(overview.as_text(), flush=True)
    if not overview.is_whole:
        notice("To list every item, add --all.")
    return 0


@command(MOCK)
def faults() -> int:
    """List the faults that --fault can name."""
    from workiq_mock.faults.catalog import FAULTS
    from workiq_mock.faults.specs import SPEC_FORM

    rows = [
        (name, fault.summary, f"{fault.grade}. {fault.evidence.note}".rstrip())
        for name, fault in FAULTS.items()
    ]
    if at_terminal():
        print_table(rows, columns=("Fault", "What happens", "Evidence"))
    else:
        for name, summary, evidence in rows:
            print(f"{name:<20}{summary}\n{'':<20}{evidence}")
    print(f"\nUse: --fault {SPEC_FORM}")
    return 0


@command(MOCK)
def token(
    url: Annotated[str, Flag("URL", "a mock that runs with --auth")],
    user: Annotated[Text, Flag("--user USER", "a sandbox user (default: the acting user)")] = None,
) -> int:
    """Print an access token for a running mock."""
    from workiq_harness.cli.token import fetch_token

    print(printable(fetch_token(url, user)))
    return 0


@command(CASSETTES)
def record(recording: RecordingOptions, program: ProgramOptions) -> int:
    """Record a server into a cassette that is safe to commit."""
    from workiq_harness.cli.record import make_recording

    return make_recording(recording, program)


@command(CASSETTES)
def check(
    cassettes: Annotated[Texts, Flag("CASSETTE...", "a file, or builtin:NAME")],
    allow_text: Annotated[bool, Flag("--allow-text", "pass a --keep-text cassette")] = False,
    report: Annotated[bool, Flag("--report", "list what each file still holds")] = False,
) -> int:
    """Check that cassettes are valid and hold nothing private."""
    from workiq_harness.cli.check import check_cassette

    return max(check_cassette(name, allow_text=allow_text, report=report) for name in cassettes)


@command(CASSETTES)
def diff(
    old: Annotated[str, Flag("OLD", "a cassette, or a profile's name")],
    new: Annotated[str, Flag("NEW", "a cassette, or a profile's name")],
    values: Annotated[bool, Flag("--values", "also show what is no drift")] = False,
    as_json: Annotated[bool, Flag("--json", "print the changes as JSON")] = False,
) -> int:
    """Show how two cassettes or profiles differ in their contract."""
    from workiq_harness.drift.diffing import diff
    from workiq_harness.drift.sides import load_side

    return _conclude(diff(load_side(old), load_side(new), values=values), as_json=as_json)


@command(CASSETTES)
def verify(
    path: Annotated[str, Flag("CASSETTE", "a file, or builtin:NAME")],
    target: TargetOptions,
    credits: CreditOptions,
    tools_only: Annotated[bool, Flag("--tools-only", "compare tool lists, at no cost")] = False,
    as_json: Annotated[bool, Flag("--json", "print the changes as JSON")] = False,
) -> int:
    """Send a cassette's read calls to a server, and show any drift."""
    from workiq_harness.cli.running import run_async
    from workiq_harness.cli.verify import find_drift

    settings = settings_from(target, credits)
    report = run_async(find_drift(path, target, settings, tools_only=tools_only))
    return _conclude(report, as_json=as_json)


def _conclude(report: "Report", *, as_json: bool) -> int:
    if as_json:
        print_json(report.as_json())
    else:
        print(report.as_text())
    return int(not report.passed)


@command(CASSETTES)
def view(
    path: Annotated[str, Flag("FILE", "a cassette, a flow or a report")],
    output: Annotated[Text, Flag("-o, --output PAGE.html", "write here; open nothing")] = None,
) -> int:
    """Show a cassette, a flow or an evaluation's report as a page."""
    from workiq_harness.cli.view import open_page, save_page

    return open_page(path) if output is None else save_page(path, output)


_WHERE_TOKENS_ARE = {
    "encrypted": "The tokens are in the system's encrypted store.",
    "file": "The tokens are in a plain file that only you can read.",
    "memory": "Nothing was saved, so each run will sign in anew. Where the system has no encrypted "
    "store, --token-cache file keeps the tokens in a plain file that only you can read.",
}


@command(TENANT)
def login(options: SignInOptions) -> int:
    """Sign in, for --remote."""
    from workiq_harness.sign_in.session import SignIn

    sign_in = SignIn(settings_from(options), notice)
    sign_in.interactively()
    notice(f"Signed in as {sign_in.username}. {_WHERE_TOKENS_ARE[sign_in.cache_kind]}")
    return 0


@command(TENANT)
def logout() -> int:
    """Forget the tokens that `login` saved."""
    from workiq_harness.sign_in.cache import forget_tokens

    notice("Signed out." if forget_tokens() else "No tokens were saved.")
    notice("The Work IQ CLI keeps its own sign-in: workiq auth logout")
    return 0


@command(TENANT)
def doctor(route: RouteOptions, models: ModelOptions) -> int:
    """Say what a live run lacks, and how to fix it."""
    from workiq_harness.cli.doctor import examine
    from workiq_harness.cli.running import run_async

    return run_async(examine(route, models))
