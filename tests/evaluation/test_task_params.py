"""The tasks as pytest parameters."""

import pytest

from workiq_harness.testing.tasks import task_params

TESTS = """
import pytest
from workiq_harness.testing.tasks import grade, task_params
from workiq_mock.pipeline.calls import IncomingCall

@pytest.mark.parametrize("task", task_params("tasks.toml"))
def test_agent(workiq, task):
    assert (workiq.now.month, workiq.calls) == (3, [])
    workiq.mock.answer(IncomingCall("fetch", {"entityUrls": ["/me/onenote/notebooks"]}))
    assert grade(task, "A crow." if task.id == "t2" else "A heron.", workiq) == []
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "2"])
def test_each_task_is_a_test_on_its_own_sandbox(pytester, tasks, workers):
    tasks("A?", "B?", "C?", top='now = "2026-03-04T15:00Z"')
    with open("test_agent.py", "w", encoding="utf-8") as file:
        file.write(TESTS)
    result = pytester.runpytest_subprocess("-n", workers)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*missing_fact*", "FAILED test_agent.py::test_agent[[]t2[]]*"])


def test_shards_share_the_tasks_out(tasks):
    file = tasks("A?", "B?", "C?")
    shares = [[each.id for each in task_params(file, shard=s)] for s in ("1/2", "2/2", "")]
    assert shares == [["t1", "t3"], ["t2"], ["t1", "t2", "t3"]]
    assert [each.id for each in task_params(file, categories="even")] == ["t2"]
