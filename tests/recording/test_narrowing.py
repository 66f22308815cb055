"""Narrowing a finding down to its words."""

import random

from workiq_contract.json_walk import field_name, leaves, values_by_field
from workiq_harness.checking.narrowing import causes_in


def test_a_cause_is_found_wherever_it_stands():
    chance = random.Random(1)
    for _ in range(200):
        cause = " ".join(f"bad{n}" for n in range(chance.randint(1, 9)))
        text = "ok " * chance.randrange(60) + cause + ", ok" * chance.randrange(60)
        assert list(causes_in(text, lambda run, cause=cause: cause in run)) == [cause]


def test_the_quick_pass_reads_every_value_that_a_walk_does():
    value = {"a": [1, ["x", {"b": '{"a": ["y"], "c": null}'}], "z"], "d": {"e": "[no"}}
    quick = [(key, each) for key, found in values_by_field(value).items() for each in found]
    walked = [(field_name(path), each) for path, each in leaves(value)]
    assert sorted(quick, key=str) == sorted(walked, key=str)
