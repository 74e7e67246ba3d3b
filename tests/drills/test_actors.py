"""What a fault must not leave behind inside the process."""

import pytest

from supervision.states import current_states
from tests.harness import wait_until

WINDOWS = ("window-history-0", "window-history-1")


@pytest.fixture
def midway(provider, articles):
    """A gate that holds history after some batches have been committed, with another one open."""
    provider.post(articles)
    return provider.pause_at("XOVER", after=19)


def reach(indexer, gate):
    assert gate.reached.wait(20)
    indexer.wait_until(indexer.catalog)


def reading_window(tree):
    [name] = wait_until(lambda: [name for name in WINDOWS if current_states().get(name) == "fetching"])
    return tree.root.find(name)


def assert_ends_as(calm, indexer):
    indexer.wait_until(lambda: not ((progress := indexer.progress()).history_left or progress.tail_left))
    assert (indexer.catalog(), indexer.progress().tally) == calm


@pytest.mark.parametrize("victim", ["connections", "provider", "index"])
def test_a_killed_actor_leaves_no_state_memory_or_connection(indexer, midway, calm, victim):
    with indexer.running() as tree:
        reach(indexer, midway)
        names = [name for name in current_states() if name.startswith(("tail-", "history-"))]
        for actor in filter(None, [tree.root.find(name) for name in (names if victim == "connections" else [victim])]):
            actor.greenlet.kill(RuntimeError("drill"))
        midway.release.set()
        assert_ends_as(calm, indexer)
    assert not current_states()
    assert not tree.prefetch.reserved_bytes
    indexer.server.wait_for(lambda: not indexer.server.open)


def test_a_provider_that_is_gone_is_a_trouble_until_it_is_back(indexer, provider, midway):
    with indexer.running() as tree:
        reach(indexer, midway)
        provider.go_down()
        [trouble] = wait_until(tree.troubles)
        assert "cannot be reached" in trouble
        provider.come_back()
        wait_until(lambda: not tree.troubles())


def test_a_window_that_lost_its_lease_is_fenced(indexer, midway, calm):
    with indexer.running() as tree:
        reach(indexer, midway)
        window = reading_window(tree)
        indexer.sql("UPDATE lanes SET holder = NULL WHERE lane = 'history'")  # As if it had lapsed.
        with indexer.running():
            assert_ends_as(calm, indexer)
        midway.release.set()
        wait_until(lambda: not tree.prefetch.reserved_bytes)
        assert not window.greenlet.dead
    assert_ends_as(calm, indexer)
