"""The account's limit, as the provider sees it."""

import time

import pytest

from ops.errors import Problem
from ops.simulator.server import Provider
from storage.shares import Shares
from tests.harness import assert_holds, post, wait_until


@pytest.fixture
def uploads(uploader):
    return [uploader.rar_set(time.time() - 9000 + 60 * at, parts=100) for at in range(6)]


def test_an_account_of_one_connection_serves_both_lanes(indexer, uploads):
    with Provider(connections=1) as server:
        post(server, uploads[:3])
        with indexer.running(server=server, provider={"connections": 1}):
            indexer.wait_for(*uploads[:3])
            post(server, uploads[3:])
            indexer.wait_for(*uploads)
    assert not server.refused


def test_two_processes_stay_within_one_limit(indexer, uploads):
    with Provider(connections=3, latency=0.02) as server:
        post(server, uploads)
        options = {"server": server, "provider": {"connections": 3}}
        with indexer.running(**options), indexer.running(**options):
            indexer.wait_for(*uploads)
    assert not server.refused
    assert_holds(indexer.catalog(), uploads)


@pytest.mark.parametrize("room", [1, 2])
def test_too_many_connections_lowers_the_limit(indexer, uploads, room):
    with Provider(connections=room, latency=0.02) as server:
        post(server, uploads)
        assert_holds(indexer.sync(server=server, provider={"connections": 8}), uploads)
    assert 0 < server.refused <= 10
    assert indexer.sql("SELECT crowded_limit FROM accounts") == [(room,)]


def test_pause_closes_the_connections_and_resume_reads_on(indexer, provider, uploads):
    post(provider, uploads[:3])
    with indexer.running():
        indexer.wait_for(*uploads[:3])
        Shares(indexer.database).set_paused(True)
        provider.wait_for(lambda: not provider.open)
        post(provider, uploads[3:])
        wait_until(lambda: not any(stake.granted or stake.open for stake in Shares(indexer.database).stakes()))
        assert provider.commands["QUIT"] == provider.commands["MODE"]
        assert_holds(indexer.catalog(), uploads[:3])

        Shares(indexer.database).set_paused(False)
        indexer.wait_for(*uploads)


def test_sync_does_not_wait_for_a_pause_to_end(indexer):
    Shares(indexer.database).set_paused(True)
    with pytest.raises(Problem, match="newsreel resume"):
        indexer.sync()
