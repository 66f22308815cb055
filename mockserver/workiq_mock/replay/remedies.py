"""What a miss tells its reader to do next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workiq_mock.cassette.files import BUILTIN


class Remedy(NamedTuple):
    """How a front end spells the ways to get a missing call answered."""

    record: Callable[[str], str]
    """Given the cassette's name."""
    use_sandbox: str
    name_rules: Callable[[Sequence[str]], str]

    def for_cassette(self, name: str) -> str:
        return self.use_sandbox if name.startswith(BUILTIN) else self.record(name)


COMMAND_LINE = Remedy(
    record=lambda name: f"harness record {name} --mode missing TARGET",
    use_sandbox="add --sandbox, which answers what the cassette lacks",
    name_rules=lambda rules: "add " + " ".join(f"--match {rule}" for rule in rules),
)
