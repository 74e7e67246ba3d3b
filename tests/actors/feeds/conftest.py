import pytest

from ops.simulator.feeds import FeedServer


@pytest.fixture
def server():
    with FeedServer() as server:
        yield server
