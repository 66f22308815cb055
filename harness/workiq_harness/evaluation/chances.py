"""The arithmetic of repeated trials: pass^k, and how often luck alone brings a loss."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from math import comb, prod
from typing import NamedTuple

from msgspec import Struct

_ROUNDING = 1 + 1e-9  # two equal chances may have been summed in different orders


class Tally(Struct, frozen=True):
    """One task's trials in one run. Those that broke are not counted."""

    passes: int
    trials: int

    @property
    def rate(self) -> float:
        return self.passes / self.trials

    @property
    def is_mixed(self) -> bool:
        return 0 < self.passes < self.trials

    def pass_hat(self, k: int) -> float:
        """The unbiased estimate of the chance that k fresh trials would all pass."""
        return comb(self.passes, k) / comb(self.trials, k)

    def __str__(self) -> str:
        return f"{self.passes}/{self.trials}"


NO_TRIALS = Tally(0, 0)


class Pair(NamedTuple):
    before: Tally
    after: Tally


def chances_of_loss(groups: Sequence[Sequence[Pair]]) -> list[float]:
    """For each group of tasks: were the agent unchanged, how often would any group look this bad?

    An unchanged agent makes it arbitrary which of a task's trials fell into which run. So this is
    an exact permutation test within each task, and it assumes nothing about how hard tasks are.
    Asking about *any* group allows for having looked at them all. No task may be in two groups.
    """
    at_most = [list(accumulate(_spread_of_passes(group), initial=0.0)) for group in groups]
    seen = [
        chances[1 + sum(pair.after.passes - _fewest_passes(pair) for pair in group)]
        for group, chances in zip(groups, at_most, strict=True)
    ]

    def in_any_group(chance: float) -> float:
        as_rare = (each[bisect(each, chance * _ROUNDING) - 1] for each in at_most)
        return min(1, 1 - prod(1 - each for each in as_rare))

    adjusted = {chance: in_any_group(chance) for chance in set(seen)}
    return [adjusted[chance] for chance in seen]


def _fewest_passes(pair: Pair) -> int:
    """What the later run is left with, if the earlier one is dealt all the passes it can hold."""
    return max(0, pair.before.passes + pair.after.passes - pair.before.trials)


def _spread_of_passes(group: Sequence[Pair]) -> list[float]:
    """The chance of each total of passes in the later run, from the fewest up."""
    spread = [1.0]
    for pair in group:
        of_task = _spread_of_task(pair)
        widened = [0.0] * (len(spread) + len(of_task) - 1)
        for dealt, chance in enumerate(of_task):
            for total, so_far in enumerate(spread, start=dealt):
                widened[total] += so_far * chance
        spread = widened
    return spread


def _spread_of_task(pair: Pair) -> list[float]:
    """The hypergeometric distribution."""
    passes, drawn = pair.before.passes + pair.after.passes, pair.after.trials
    trials = pair.before.trials + drawn
    return [
        comb(passes, dealt) * comb(trials - passes, drawn - dealt) / comb(trials, drawn)
        for dealt in range(_fewest_passes(pair), min(passes, drawn) + 1)
    ]
