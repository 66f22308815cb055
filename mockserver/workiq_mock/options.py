"""The mock's options, declared once for `workiq-mock`, `harness` and the pytest marker."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from msgspec import Meta, Struct

from workiq_contract.profiles import PROFILES
from workiq_mock.cassette.format import RuleName
from workiq_mock.limits import MAX_SCALE

_LARGEST = 10**9


class Flag(Struct, frozen=True):
    """How a field or parameter is given on a command line. One that is a tuple can be repeated."""

    usage: str
    """Such as `--auth` or `--fault SPEC`; for an argument, `FILE` or the optional `[FILE]`."""
    help: str
    parse: Callable[[str], object] = str
    """Raises ValueError with the reason."""
    choices: tuple[str, ...] = ()
    suggest: Callable[[], Iterable[str]] | None = None
    """What the shell offers, where other values are valid too."""
    one_of: str | None = None
    """Flags that have the same word here exclude each other."""

    @property
    def names(self) -> list[str]:
        return [word.rstrip(",") for word in self.usage.split() if word.startswith("-")]

    @property
    def metavar(self) -> str | None:
        """None for a switch, which takes no value."""
        last = self.usage.split()[-1]
        return None if last.startswith("-") else last

    @property
    def explanation(self) -> str:
        return f"{' | '.join(self.choices)}: {self.help}" if self.choices else self.help

    def read(self, text: str) -> object:
        if self.choices and text not in self.choices:
            raise ValueError(f"{text!r} is not one of {', '.join(self.choices)}")
        return self.parse(text)


def flags_of(owner: Callable[..., Any]) -> Iterator[tuple[str, Flag, bool]]:
    """A class's fields or a function's parameters that have a flag, and whether each repeats."""
    for name, hint in get_type_hints(owner, include_extras=True).items():
        for flag in getattr(hint, "__metadata__", ()):
            if isinstance(flag, Flag):
                yield name, flag, get_origin(hint.__origin__) is tuple


def number(kind: type[int] | type[float], low: int, high: float = math.inf) -> Callable[[str], Any]:
    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not low <= value <= min(high, _LARGEST):
            noun = "whole number" if kind is int else "number"
            end = "up" if high == math.inf else f"to {high}"
            raise ValueError(f"{text} is not a {noun} from {low} {end}")
        return value

    return parse


def _fault_names() -> Iterable[str]:
    from workiq_mock.faults.catalog import FAULTS

    return FAULTS


HttpPort = Annotated[
    int | None,
    Flag(
        "--http PORT",
        "serve http://127.0.0.1:PORT/mcp instead of stdio; 0 picks a free port",
        number(int, 0, 65535),
        one_of="form",
    ),
]
CallsFile = Annotated[str | None, Flag("--calls FILE", "save the call log as JSON")]

# `harness sandbox` takes these four alone.
SandboxFile = Annotated[
    str | None, Flag("--sandbox-file FILE", "a company of your own, in place of the bundled one")
]
User = Annotated[
    str | None,
    Flag("--user USER", "the sandbox's acting user, by address or key (default: its first person)"),
]
Now = Annotated[
    str | None, Flag("--now TIME", "the mock's clock, as an ISO date or time (default: now)")
]
Scale = Annotated[
    int | None,
    Flag(
        "--scale N",
        "N times the sandbox's generated background; 0 for none (default: 1 if it has one)",
        number(int, 0, MAX_SCALE),
    ),
]


class MockOptions(Struct, frozen=True, kw_only=True):
    title = "Mock"

    cassettes: Annotated[tuple[str, ...], Flag("[CASSETTE]...", "a file, or builtin:NAME")] = ()
    profile: Annotated[
        str | None,
        Flag(
            "--profile NAME",
            "the contract for replies that are made up (default: the cassette's, or the newest)",
            choices=tuple(PROFILES),
        ),
    ] = None
    match: Annotated[
        tuple[str, ...],
        Flag(
            "--match RULE",
            "a reworded question, or a call on a later day, gets its recording; repeatable",
            choices=get_args(RuleName),
        ),
    ] = ()
    latency: Annotated[
        float,
        Meta(ge=0, le=_LARGEST),
        Flag(
            "--latency FACTOR",
            "1 replays at recorded speed, 0.1 ten times as fast (default: no waiting)",
            number(float, 0),
        ),
    ] = 0.0
    auth: Annotated[
        bool, Flag("--auth", "the HTTP endpoint wants a token from the mock sign-in")
    ] = False
    faults: Annotated[
        tuple[str, ...],
        Flag(
            "--fault SPEC",
            "NAME[:tool=fetch,after=2,times=1]; repeatable; `harness faults` lists them",
            suggest=_fault_names,
        ),
    ] = ()
    sandbox: Annotated[bool, Flag("--sandbox", "the sandbox answers what cassettes lack")] = False
    sandbox_file: SandboxFile = None
    user: User = None
    now: Now = None
    scale: Scale = None
    allow_writes: Annotated[
        bool,
        Flag("--allow-writes", "let writes through; in the sandbox they change this run's copy"),
    ] = False

    @property
    def uses_sandbox(self) -> bool:
        return self.sandbox or self.sandbox_file is not None or not self.cassettes
