"""The rule that tells a loss from noise."""

from itertools import combinations, product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.reports import report
from workiq_harness.evaluation.baseline import Baseline, compare
from workiq_harness.evaluation.chances import Pair, Tally, chances_of_loss


def comparison(before, after, categories=1):
    earlier, later = (report(*each.split(), categories=categories) for each in (before, after))
    return compare(Baseline("base.json", earlier.tasks), later.tasks)


def losses(compared):
    return [shift.name for shift in compared.worse if shift.beyond_noise]


@pytest.mark.parametrize("trials", [1, 2, 5])
def test_an_agent_without_noise_may_lose_no_task_whatever_it_gains(trials):
    passes, fails = "+" * trials, "-" * trials
    compared = comparison(f"{passes} {fails} {fails}", f"{fails} {passes} {passes}")
    assert (compared.regressed, losses(compared)) == (True, ["t0"])
    assert compared.noise == ("unknown" if trials == 1 else "none")


def test_a_wobble_is_shown_and_is_no_loss():
    compared = comparison("+++++ ++-++ +--++", "++++- ++--+ +-+++")
    assert not compared.regressed
    assert [shift.name for shift in compared.worse] == ["all", "c0", "t0", "t1"]
    assert [shift.name for shift in compared.better] == ["t2"]


def test_small_losses_on_many_tasks_add_up():
    assert losses(comparison("++++- " * 12, "++--- " * 12)) == ["all", "c0"]


def test_gains_elsewhere_hide_neither_a_lost_task_nor_a_lost_category():
    assert losses(comparison("+++++ " + "-+--- " * 5, "----- " + "-++-- " * 5)) == ["t0"]
    assert losses(comparison("+++ --+ " * 8, "+-- +++ " * 8, categories=2)) == ["c0"]


def test_a_broken_trial_is_neither_a_loss_nor_noise():
    compared = comparison("++ ++ !!", "+! !! ++")
    assert (compared.regressed, compared.noise, compared.compared) == (False, "none", 1)
    assert (compared.only_before, compared.only_now) == (["t1"], ["t2"])


def test_pass_k_is_the_share_of_draws_in_which_all_passed():
    assert report("+++-", "++++").score.pass_k == {1: 0.875, 2: 0.75, 3: 0.625, 4: 0.5}


def test_pass_k_is_unknown_where_a_task_lacks_the_trials():
    assert report("+++", "--!", "!!!").score.pass_k == {1: 0.5, 2: 0.5}


tallies = st.integers(1, 3).flatmap(lambda n: st.builds(Tally, st.integers(0, n), st.just(n)))


@settings(max_examples=40)
@given(st.lists(st.builds(Pair, tallies, tallies), min_size=1, max_size=3))
def test_the_chances_are_those_of_dealing_the_trials_out_in_every_way(pairs):
    def deals(before, after):
        passes, trials = before.passes + after.passes, before.trials + after.trials
        return list(map(sum, combinations([1] * passes + [0] * (trials - passes), after.trials)))

    each = [deals(*pair) for pair in pairs]
    seen = [pair.after.passes for pair in pairs]
    in_all = fmean(sum(deal) <= sum(seen) for deal in product(*each))
    assert chances_of_loss([pairs]) == pytest.approx([in_all])

    rarity = [{n: fmean(other <= n for other in task) for n in set(task)} for task in each]
    rarest = [min(map(dict.get, rarity, deal)) for deal in product(*each)]
    in_any = [fmean(r <= own + 1e-9 for r in rarest) for own in map(dict.get, rarity, seen)]
    assert chances_of_loss([[pair] for pair in pairs]) == pytest.approx(in_any)
