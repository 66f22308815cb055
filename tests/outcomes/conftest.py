import pytest

from support.outcomes import Agent, mill


@pytest.fixture
def run():
    return mill()


@pytest.fixture
def ada(run):
    return Agent(run)
