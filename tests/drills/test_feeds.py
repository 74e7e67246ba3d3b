"""Any part of the feeds' branch may die at any moment: every entry is still stored and counted once."""

import time

import gevent
import pytest
from gevent.event import Event

from actors.feeds.poller import Poller
from ops.simulator.feeds import FeedServer
from storage.feeds import Ledger
from supervision.states import current_states
from tests.feeds import causes, finish, news, outcomes, poll, polling, titles

ENTRIES = news(100)


class Midway:
    """A feed of 20 pages, whose first request for the 11th gets no answer."""

    def __init__(self, server):
        self.server, self.reached = server, Event()
        self.urls = [server.add_paged("/a", ENTRIES, 5)]
        self._page, server.routes["/a/11"] = server.routes["/a/11"], self._hold

    def _hold(self, _):
        if not self.reached.is_set():
            self.reached.set()
            gevent.sleep(600)
        return self._page

    def assert_resumed(self, database):
        assert titles(database) == sorted(entry.title for entry in ENTRIES)
        assert (outcomes(database), causes(database)) == ({"inserted": 100}, [])
        assert [request.path for request in self.server.requests].count("/a/2") == 1


@pytest.fixture
def midway():
    with FeedServer() as server:
        yield Midway(server)


@pytest.mark.parametrize("victim", ["poller", "hung poller", "feed-clerk", "feed-pollers", "feed-polling", "feeds"])
def test_an_actor_that_ends_in_mid_work(indexer, database, midway, victim):
    began = time.monotonic()
    with polling(indexer, midway.urls) as tree:
        assert midway.reached.wait(30)
        [busy] = [name for name, state in current_states().items() if state == "fetching"]
        if victim == "hung poller":
            tree.root.find(busy).patience_seconds = 0
        else:
            tree.root.find(busy if victim == "poller" else victim).greenlet.kill(RuntimeError("drill"))
        finish(tree, began)
    midway.assert_resumed(database)


def test_a_crash_before_a_commit(indexer, database, midway, monkeypatch):
    count, crashes = Ledger.count, [RuntimeError("drill")]

    def crashing(ledger, tally):
        count(ledger, tally)
        if midway.reached.is_set() and crashes:
            raise crashes.pop()

    midway.server.routes["/a/11"] = lambda _, page=midway._page: midway.reached.set() or page
    monkeypatch.setattr(Ledger, "count", crashing)
    poll(indexer, midway.urls)
    assert not crashes
    midway.assert_resumed(database)


def test_a_feed_that_keeps_crashing_pollers_is_set_aside(indexer, database, midway, monkeypatch):
    monkeypatch.setattr(Poller, "_poll", lambda *_: 1 / 0)
    poll(indexer, midway.urls)
    assert causes(database) == ["its poller crashed or hung"]


def test_a_process_killed_in_a_first_load(newsreel, database, midway):
    dead = midway.server.url("/gone?key=hunter2").replace("//", "//me:hunter2@")
    newsreel.configure(feeds={"urls": midway.urls})
    daemon = newsreel.start("run", "--roles", "feeds")
    daemon.wait_until(midway.reached.is_set)
    daemon.kill()
    assert len(titles(database)) == 50
    newsreel.run("sync")
    midway.assert_resumed(database)

    newsreel.configure(feeds={"urls": [*midway.urls, dead]})
    assert "hunter2" not in str(newsreel.run("sync").err)
    assert causes(database) == ["HTTP 404"]
