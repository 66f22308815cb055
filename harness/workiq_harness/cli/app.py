"""The typer application, which turns a command line into a command that is ready to run."""

import shutil
import sys
from collections.abc import Callable, Sequence
from functools import partial
from inspect import Signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from workiq_harness.cli.commands import COMMANDS, Command
from workiq_harness.cli.option_groups import Program
from workiq_harness.cli.output import at_terminal
from workiq_harness.cli.signatures import (
    check_given,
    gather,
    groups_in,
    panels_of,
    spread,
    typer_parameter,
)

_NARROWEST_FOR_PANELS = 80  # in less, typer's panels cut the names of options short


def parse(argv: Sequence[str]) -> Callable[[], int]:
    """Exits after help, completion or a usage error. Typer only parses, because it would end an
    interrupted command in its own way."""
    words, program = list(argv), None
    command = COMMANDS.get(words[0]) if words else None
    if command and takes_program(command) and "--" in words:
        cut = words.index("--")
        words, program = words[:cut], tuple(words[cut + 1 :])
    ready: list[Callable[[], int]] = []

    def choose(command: Command, parsed: dict[str, Any]) -> None:
        given = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in parsed.items()
            if value is not None and value is not False
        }
        check_given(spread(command.run), given, words)
        given["after_dashes"] = program
        ready.append(partial(command.run, **gather(command.run, given)))

    app = _application(has_options=command is None)
    for each in [command] if command else COMMANDS.values():  # building them all takes time
        _add(app, each, choose)
    try:
        get_command(app).main(words, prog_name="harness")
    except SystemExit:
        if not ready:
            raise
    return ready[0]


def takes_program(command: Command) -> bool:
    return any(issubclass(group, Program) for group in groups_in(command.run).values())


def _application(*, has_options: bool) -> typer.Typer:
    """Its own options cannot follow a command, and looking for them there would load pydantic."""
    is_wide = shutil.get_terminal_size().columns >= _NARROWEST_FOR_PANELS
    app = typer.Typer(
        cls=_Overview,
        add_help_option=has_options,
        add_completion=has_options,
        rich_markup_mode="rich" if at_terminal() and is_wide else None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog='Try: harness ask "What did Sarah say about the launch date?"',
    )
    app.callback(invoke_without_command=True)(_harness)
    return app


def _harness(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Develop and test agents on Work IQ, with or without a tenant."""
    if version:
        from importlib import metadata

        print(f"workiq-harness {metadata.version('workiq-harness')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def _add(
    app: typer.Typer, command: Command, choose: Callable[[Command, dict[str, Any]], None]
) -> None:
    declared = spread(command.run)

    def on_parsed(**parsed: Any) -> None:
        choose(command, parsed)

    parameters = [typer_parameter(name, each) for name, each in declared.items()]
    on_parsed.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    on_parsed.__annotations__ = {each.name: each.annotation for each in parameters}
    usage = ["[OPTIONS]", *(each.flag.usage for each in declared.values() if not each.flag.names)]
    if takes_program(command):
        program = "-- PROGRAM [ARGUMENT]..."
        usage.append(program if command.name == "exec" else f"[{program}]")
    app.command(
        command.name,
        cls=_Command,
        help=command.run.__doc__,
        short_help=command.run.__doc__,
        options_metavar=" ".join(usage),
        rich_help_panel=command.panel,
    )(on_parsed)


def _with_bare_switches(parameters: list[Any]) -> list[Any]:
    """Typer would print `<bool>` beside each, its own --help included."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Overview(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_switches(super().get_params(ctx))


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer splits the line, and each flag reads its own value. Typer's conversion would load
        pydantic, which takes longer than most commands do."""
        found, left_over, _ = self.make_parser(ctx).parse_args(args.copy())
        written = {name: value for name, value in found.items() if value not in (None, ())}
        is_complete = all(each.name in written for each in self.params if each.required)
        if ctx.resilient_parsing or "help" in written or left_over or not is_complete:
            return super().parse_args(ctx, args)  # to complete the line, or to explain and exit
        declared = spread(COMMANDS[ctx.info_name].run)
        parameters: dict[str | None, Any] = {each.name: each for each in self.params}
        for name, value in written.items():
            try:
                ctx.params[name] = declared[name].read(value)
            except ValueError as error:
                raise typer.BadParameter(str(error), ctx, parameters[name]) from None
        return []

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_switches(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Ours names the arguments too, which each release of typer would bracket differently."""
        return [self.options_metavar or ""]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Without rich, typer would put every option in one list."""
        for title, flags in panels_of(COMMANDS[ctx.info_name].run).items():
            rows = [(flag.usage, flag.explanation) for flag in flags]
            with formatter.section(title):
                formatter.write_dl(rows, col_max=formatter.width // 4)
