import pytest

from workiq_harness.grading import load_tasks


@pytest.fixture(scope="session")
def tasks():
    """The bundled ones, by id."""
    return {task.id: task for task in load_tasks()}
