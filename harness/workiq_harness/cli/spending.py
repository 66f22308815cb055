"""What the questions of a chat have used."""

from msgspec import Struct

from workiq_contract.credits import Credits
from workiq_harness.cli.progress import tokens_after_comma
from workiq_harness.models.interface import Usage
from workiq_mock.terminal import counted


class Spending(Struct, frozen=True, kw_only=True):
    calls: int = 0
    credits: Credits = Credits()
    usage: Usage = Usage()

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(
            calls=self.calls + other.calls,
            credits=self.credits + other.credits,
            usage=self.usage + other.usage,
        )

    def __str__(self) -> str:
        return f"{counted(self.calls, 'call')}, {self.credits}{tokens_after_comma(self.usage)}"
