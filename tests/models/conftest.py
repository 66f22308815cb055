import pytest

from support.quirky_model import quirky_model


@pytest.fixture(scope="package")
def running_server():
    with quirky_model() as server:
        yield server


@pytest.fixture
def server(running_server):
    """A model server. A test sets its `answer`, a function of the request."""
    running_server.requests.clear()
    return running_server
