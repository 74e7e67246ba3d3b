"""Any actor may die at any moment: nothing is lost or counted twice, and work resumes by itself."""

import gevent
import pytest
from gevent.event import Event

from actors.window import actor as window_actor
from storage import lanes
from supervision.states import STATES, current_states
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


def test_a_killed_window(indexer, midway, calm):
    with indexer.running() as tree:
        reach(indexer, midway)
        reading_window(tree).greenlet.kill(RuntimeError("drill"))
        midway.release.set()
        assert_ends_as(calm, indexer)


@pytest.mark.parametrize("victim", ["connections", "broker-0", "seats", "provider", "windows", "index", "heartbeat"])
def test_any_other_killed_actor(indexer, midway, calm, victim):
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


@pytest.mark.parametrize("point", ["before_commit", "after_commit"])
def test_a_crash_around_a_commit(indexer, provider, articles, calm, monkeypatch, point):
    owner, name = (lanes, "advance") if point == "before_commit" else (window_actor, "_commit")
    real, calls = getattr(owner, name), []

    def crash_now_and_then(*arguments):
        calls.append(real(*arguments))
        if len(calls) in (2, 5, 6):
            raise RuntimeError("drill")

    monkeypatch.setattr(owner, name, crash_now_and_then)
    provider.post(articles)
    with indexer.running():
        indexer.wait_until(lambda: len(calls) > 6)
        assert_ends_as(calm, indexer)


def test_a_window_that_hangs_in_its_transaction(indexer, provider, articles, calm, monkeypatch):
    hung, advance = Event(), lanes.advance

    def hang_once(*arguments):
        advance(*arguments)
        if not hung.is_set():
            hung.set()
            gevent.sleep(3600)

    monkeypatch.setattr(lanes, "advance", hang_once)
    monkeypatch.setattr(window_actor.WindowActor, "patience_seconds", 1.5)
    restarts = sum(STATES[name].restarts for name in WINDOWS)
    provider.post(articles)
    with indexer.running():
        assert hung.wait(20)
        assert_ends_as(calm, indexer)
    assert sum(STATES[name].restarts for name in WINDOWS) > restarts


def test_the_provider_goes_and_comes_back(indexer, provider, midway, calm):
    with indexer.running() as tree:
        reach(indexer, midway)
        provider.go_down()
        [trouble] = wait_until(tree.troubles)
        assert "cannot be reached" in trouble
        provider.come_back()
        assert_ends_as(calm, indexer)
        assert not tree.troubles()


def test_the_database_drops_every_connection(indexer, midway, calm, database):
    with indexer.running():
        reach(indexer, midway)
        with database.session() as session:
            session.connection.execute(
                "SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        midway.release.set()
        indexer.database, pool = database, indexer.database  # The test's own queries must not meet the outage.
        assert_ends_as(calm, indexer)
    pool.close()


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
