"""`workiq-mock`, which is `harness serve` with a quick start."""

import gc
import signal
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

import msgspec

from workiq_mock.assembly import OfflineMock
from workiq_mock.errors import BadInput
from workiq_mock.options import CallsFile, Flag, HttpPort, MockOptions, flags_of
from workiq_mock.pipeline.log import CallLog
from workiq_mock.terminal import STOP_SIGNALS, notice, on_signals, run_command
from workiq_mock.transports.stdio import serve_stdio

SUMMARY = "Serve cassettes as a mock Work IQ, over stdio or Streamable HTTP."


def serve(options: MockOptions, http: HttpPort = None, calls_file: CallsFile = None) -> int:
    if options.auth and http is None:
        raise BadInput("--auth needs --http PORT: stdio carries no token.")
    gc.disable()  # loading makes many objects and no garbage
    log = CallLog(keep=0 if calls_file is None else None, on_problem=notice, on_notice=notice)
    mock = OfflineMock(options, log)
    gc.freeze()
    gc.enable()
    if http is None and sys.stdin.isatty():  # to a person, it would seem to hang
        notice("Waiting for an MCP client on stdin. To serve a URL, add --http PORT.")
    serve_to_end = partial(serve_stdio, mock) if http is None else partial(_serve_http, mock, http)
    with suppress(KeyboardInterrupt):  # the usual way to stop a server
        if calls_file is None:
            serve_to_end()
        else:
            _serve_and_save(serve_to_end, mock, calls_file)
    if mock.log.problem_count:
        notice(f"Failed: {mock.log.summary()}.")
    return 1 if mock.log.problem_count else 0


def _serve_and_save(serve_to_end: Callable[[], None], mock: OfflineMock, path: str) -> None:
    """A client that closes our stdin may send a signal too, at any moment of the saving.

    Only the first signal interrupts, so a second try always gets through.
    """
    from workiq_mock.calls_file import check_calls_file, save_calls

    was_interrupted = False

    def interrupt_once() -> None:
        nonlocal was_interrupted
        if not was_interrupted:
            was_interrupted = True
            raise KeyboardInterrupt

    check_calls_file(path, mock)
    with on_signals([signal.SIGINT, *STOP_SIGNALS], interrupt_once):
        try:
            serve_to_end()
            save_calls(path, mock)
        except KeyboardInterrupt:
            save_calls(path, mock)


def _serve_http(mock: OfflineMock, port: int) -> None:
    from workiq_mock.runs.api.server import ServerApp
    from workiq_mock.transports.http_server import HttpServer

    with closing(ServerApp(mock)) as app, HttpServer(app, port) as server:
        notice(f"Serving {server.url}")
        if mock.wants_token:
            notice(f"It wants a token, which this prints: harness token {server.url}")
        server.wait()


def main(argv: Sequence[str] | None = None) -> int:
    """With argparse, since importing typer would double the time to start."""
    parsed = vars(_parser().parse_intermixed_args(argv))
    http, calls_file = parsed.pop("http", None), parsed.pop("calls_file", None)
    options = msgspec.convert(parsed, MockOptions)
    return run_command(lambda: serve(options, http, calls_file))


def _parser() -> ArgumentParser:
    """Given a usage line and a group, argparse lays out no help until it is asked for some."""
    usage = "%(prog)s [OPTIONS] [CASSETTE]..."
    parser = ArgumentParser("workiq-mock", usage, SUMMARY, add_help=False, allow_abbrev=False)
    group = parser.add_argument_group("arguments")
    for name, flag, repeats in (*flags_of(serve), *flags_of(MockOptions)):
        group.add_argument(*flag.names, **_settings_of(name, flag, repeats=repeats))
    group.add_argument("-h", "--help", action="help", help="show this help and exit")
    return parser


def _settings_of(name: str, flag: Flag, *, repeats: bool) -> dict[str, Any]:
    def read(text: str) -> object:
        try:
            return flag.read(text)
        except ValueError as error:
            raise ArgumentTypeError(str(error)) from None

    shown = {"dest": name, "help": flag.explanation}
    if not flag.names:
        return {**shown, "nargs": "*", "metavar": flag.usage.strip("[].")}
    if flag.metavar is None:
        return {**shown, "action": "store_true"}
    action = "append" if repeats else "store"
    return {**shown, "action": action, "metavar": flag.metavar, "type": read, "default": SUPPRESS}
