"""Several `newsreel run` on one PostgreSQL."""

import signal
from collections import Counter
from contextlib import ExitStack, closing

import pytest
from gevent.event import Event

from ops.cli import ROLES
from ops.simulator.server import OVERVIEW
from tests.command import Newsreel
from tests.drills.network import SERVICES, Network
from tests.drills.stage import CONNECTIONS, Stage
from tests.harness import wait_until

TAKEOVER_SECONDS = 30


@pytest.mark.lease
@pytest.mark.timeout(400)
def test_a_machine_that_is_cut_off_is_replaced_and_rejoins(company, tmp_path):
    def start(machine, roles):
        newsreel = stack.enter_context(closing(Newsreel(tmp_path / machine, stage.provider, stage.proxy.url)))
        newsreel.configure(provider={"connections": CONNECTIONS}, probe={"enabled": True})
        return newsreel.start("run", "--roles", roles, through=network.add_machine(machine))

    def wait_for_processes(count):
        wait_until(lambda: stage.sql("SELECT count(*) FROM live_processes") == [(count,)], seconds=90)

    with ExitStack() as stack:
        network = stack.enter_context(Network())
        with network.in_hub():
            stage = stack.enter_context(Stage(company, daemons=0, hosts=SERVICES))
        stage.post(1)
        body = stage.provider.pause_at("BODY", after=3)
        first = start("first", "index,probe")
        assert body.reached.wait(120)
        headers = stage.provider.pause_at(OVERVIEW)
        stage.post(2)
        assert headers.reached.wait(30)
        others = [start("second", "index"), start("third", "probe")]
        wait_for_processes(3)
        [(holder, token)] = stage.sql("SELECT holder, token FROM lanes WHERE lane = 'tail'")
        assert stage.sql(f"SELECT FROM claims WHERE process = {holder}")

        network.set_link("first", "database", "down")
        [(cut_at,)] = stage.sql("SELECT now()")
        body.release.set()
        headers.release.set()

        taken = f"SELECT claimed_at FROM lanes WHERE lane = 'tail' AND holder <> {holder} AND token > {token}"
        [(taken_at,)] = wait_until(lambda: stage.sql(taken), seconds=60)
        assert (taken_at - cut_at).total_seconds() <= TAKEOVER_SECONDS
        assert not stage.wait_until_idle()
        fetched = Counter(stage.provider.bodies_fetched)

        network.set_link("first", "database", "up")
        wait_for_processes(3)
        assert [process.kill(signal.SIGTERM) for process in others] == [0, 0]
        stage.assert_ends_calmly()
        assert not (stage.provider.bodies_fetched - fetched).keys() & fetched.keys()
        assert first.kill(signal.SIGTERM) == 0
        assert not [event for process in (first, *others) for event in process.events("actor_restarting")]


def test_each_role_runs_alone(newsreel, indexer, provider, company):
    provider.post(article for wave in company.waves for article in wave)
    newsreel.configure(probe={"enabled": True})
    daemons = [newsreel.start("run", "--roles", role) for role in ROLES]
    wait_until(lambda: len(indexer.sql("SELECT 1 FROM live_processes")) == len(ROLES), seconds=120)
    wait_until(lambda: indexer.catalog() == company.calm[0], Event(), seconds=120)
    assert [daemon.kill(signal.SIGTERM) for daemon in daemons] == [0] * len(ROLES)
    assert not [event for daemon in daemons for event in daemon.events("actor_restarting")]
    assert provider.peak_open <= CONNECTIONS
    assert max(provider.bodies_fetched.values()) == 1


def test_the_web_role_needs_no_provider(newsreel, indexer):
    newsreel.configure(providers=[])
    daemon = newsreel.start("run", "--roles", "web")
    daemon.wait_for_event("started")
    wait_until(lambda: indexer.sql("SELECT 1 FROM live_processes WHERE states ->> 'web' = 'serving'"))
    assert daemon.kill(signal.SIGTERM) == 0
