"""What got better or worse since a baseline, and whether the trials' own noise explains it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from workiq_harness.evaluation.chances import NO_TRIALS, Pair, Tally, chances_of_loss
from workiq_harness.evaluation.report import Comparison, Shift, TaskResult, by_category

Scope = Literal["all", "category", "task"]

FALSE_ALARMS: Mapping[Scope, float] = {"all": 0.025, "category": 0.01, "task": 0.015}
"""The most that each of the three looks may raise for an unchanged agent: 5% together."""


_RETRIES_OF_A_TASK = 4
_RETRIES_IN_ALL = 20


class Baseline(NamedTuple):
    name: str
    tasks: Sequence[TaskResult]


def retries_for(comparison: Comparison) -> list[tuple[str, int]]:
    """Single trials cannot show noise, so these further ones of the lost tasks look for it.

    Each is a task's id and a trial's number. They count toward no rate: only losers get them.
    """
    lost = [shift.name for shift in comparison.worse if shift.scope == "task"]
    rounds = [(task_id, 2 + retry) for retry in range(_RETRIES_OF_A_TASK) for task_id in lost]
    return rounds[:_RETRIES_IN_ALL] if comparison.noise == "unknown" else []


def compare(
    baseline: Baseline, tasks: Sequence[TaskResult], retries: Tally = NO_TRIALS
) -> Comparison:
    before = {task.id: task for task in baseline.tasks if task.tally.trials}
    now = {task.id: task for task in tasks if task.tally.trials}
    shared = [task for task in now.values() if task.id in before]
    pairs = {task.id: Pair(before[task.id].tally, task.tally) for task in shared}
    looks: dict[Scope, dict[str, list[Pair]]] = {
        "all": {"all": list(pairs.values())} if pairs else {},
        "category": {
            category: [pairs[task.id] for task in members]
            for category, members in by_category(shared).items()
        },
        "task": {task_id: [pair] for task_id, pair in pairs.items()},
    }
    noise = _noise_in(list(pairs.values()), retries)
    shifts = [
        shift
        for scope, groups in looks.items()
        for shift in _shifts(scope, groups, is_noisy=noise == "seen")
    ]
    worse = [shift for shift in shifts if shift.after < shift.before]
    return Comparison(
        baseline=baseline.name,
        regressed=any(shift.beyond_noise for shift in worse),
        noise=noise,
        retries=retries.trials,
        compared=len(shared),
        worse=worse,
        better=[shift for shift in shifts if shift.after > shift.before],
        only_before=[task_id for task_id in before if task_id not in now],
        only_now=[task_id for task_id in now if task_id not in before],
        edited=[task.id for task in shared if task.digest != before[task.id].digest],
    )


def _noise_in(pairs: Sequence[Pair], retries: Tally) -> Literal["seen", "none", "unknown"]:
    tallies = [tally for pair in pairs for tally in pair]
    if retries.passes or any(tally.is_mixed for tally in tallies):
        return "seen"
    return "none" if retries.trials or any(tally.trials > 1 for tally in tallies) else "unknown"


def _shifts(scope: Scope, groups: Mapping[str, list[Pair]], *, is_noisy: bool) -> Iterator[Shift]:
    """Where no task's trials ever disagree, there is no noise for a change to hide in."""
    forward = list(groups.values())
    backward = [[Pair(pair.after, pair.before) for pair in group] for group in forward]
    chances = zip(chances_of_loss(forward), chances_of_loss(backward), strict=True)
    for (name, group), (of_loss, of_gain) in zip(groups.items(), chances, strict=True):
        before = round(fmean(pair.before.rate for pair in group), 6)
        after = round(fmean(pair.after.rate for pair in group), 6)
        chance = of_loss if after < before else of_gain
        yield Shift(
            scope=scope,
            name=name,
            before=before,
            after=after,
            beyond_noise=not is_noisy or chance <= FALSE_ALARMS[scope],
            chance=round(chance, 6) if is_noisy else None,
        )
