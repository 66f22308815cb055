"""Simulates how often `harness eval --baseline` raises an alarm, rightly and wrongly.

python tests/benchmarks/baseline_rule.py [PAIRS_OF_RUNS]
"""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.reports import report
from workiq_harness.evaluation.baseline import Baseline, compare, retries_for
from workiq_harness.evaluation.chances import Tally

CATEGORIES = 8
AGENTS = {  # the chance of passing each of 70 tasks
    "steady": [1] * 60 + [0] * 10,
    "nearly steady": [1] * 59 + [0.5] + [0] * 10,
    "varying": [1] * 35 + [0.9] * 14 + [0.5] * 14 + [0] * 7,
    "coin-tossing": [0.5] * 70,
}
CHANGES = {
    "Unchanged": lambda chances: chances,
    "Lost 1 task": lambda chances: [0, *chances[1:]],
    "Lost 3 tasks": lambda chances: [0, 0, 0, *chances[3:]],
    "Lost a tenth of its passes": lambda chances: [0.9 * chance for chance in chances],
}
chance_source = random.Random(0)


def simulated(chances, trials):
    outcomes = ("".join(chance_source.choices("+-", (c, 1 - c), k=trials)) for c in chances)
    return report(*outcomes, categories=CATEGORIES)


def raises_alarm(before, after, trials):
    baseline, tasks = Baseline("", simulated(before, trials).tasks), simulated(after, trials).tasks
    comparison = compare(baseline, tasks)
    chances = {task.id: chance for task, chance in zip(tasks, after, strict=True)}
    if retries := [chance_source.random() < chances[id] for id, _ in retries_for(comparison)]:
        comparison = compare(baseline, tasks, Tally(sum(retries), len(retries)))
    return comparison.regressed


def alarm_rate(before, after, trials, pairs):
    return sum(raises_alarm(before, after, trials) for _ in range(pairs)) / pairs


if __name__ == "__main__":
    pairs = int(sys.argv[1]) if sys.argv[1:] else 500
    print(f"| Agent | Trials | {' | '.join(CHANGES)} |\n|---|{'--:|' * (1 + len(CHANGES))}")
    for name, chances in AGENTS.items():
        for trials in (1,) if name == "steady" else (1, 3, 5):
            rates = (
                alarm_rate(chances, change(chances), trials, pairs) for change in CHANGES.values()
            )
            print(
                f"| {name} | {trials} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True
            )
