"""Every bundled task can be passed, by an answer in any words."""

from collections import Counter

import pytest

from support.grading import ANSWERS, started, verdicts
from support.official import Client
from workiq_harness.grading import grade, solve
from workiq_harness.grading.language.statements import Statement
from workiq_harness.grading.scene import Scene
from workiq_harness.testing import WorkIQ

WORKED_OUT = {
    "reseller-commission",
    "hotel-headroom",
    "salary-headroom",
    "fleet-bill",
    "won-and-lost",
    "freeze-to-holiday",
    "already-done",
}
"""With the calendar's, the tasks whose facts follow from the sources and do not stand in them."""


def test_every_category_has_several_tasks(tasks):
    counts = Counter(task.category for task in tasks.values())
    assert len(counts) == 8
    assert min(counts.values()) >= 7


@pytest.mark.slow
def test_every_solution_passes_and_its_results_hold_the_facts(tasks):
    for task in tasks.values():
        run = started(task)
        assert grade(task, solve(task, run), run) == [], task
        assert run.problems() == [], task
        if task.category != "calendar" and task.id not in WORKED_OUT:
            scene = Scene(run)
            returned = Statement(scene.returned_text, "", scene.reader)
            assert all(map(returned.mentions, task.facts)), task


@pytest.mark.slow
async def test_solutions_pass_through_the_official_client(tasks):
    for task in list(tasks.values())[::6]:
        answer = solve(task, rehearsal := started(task))
        with WorkIQ(**task.options) as workiq:
            async with Client(workiq.url) as client:
                for made in rehearsal.calls:  # equal calls get equal ids
                    await client.call_tool(made.tool, made.sent)
            assert grade(task, answer, workiq) == [], task


@pytest.mark.slow
def test_right_answers_in_other_words_pass_and_wrong_ones_fail():
    judged = list(verdicts(ANSWERS))
    assert [each for each in judged if each[1] == bool(each[3])] == []
    assert min(Counter(is_right for _, is_right, _, _ in judged).values()) >= 100
