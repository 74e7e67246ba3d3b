"""What processes on one PostgreSQL owe each other."""

import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import pytest

from actors.heartbeat import Heartbeat
from actors.probe import dispatcher, ladder
from actors.provider.broker import Broker, Share
from actors.provider.seat import Seat
from actors.relay import Relay
from ops.simulator import hidden
from ops.simulator.posts import GROUP
from protocol.release import DAY
from storage import shares
from storage.database import Database
from storage.groups import Groups
from storage.lanes import Lane, Leases
from supervision.actor import Bell
from supervision.supervisor import Child, Nursery, Supervisor
from tests.harness import post, wait_until


def test_a_bell_rings_once_in_every_other_process(database):
    def start_process():
        relay = Relay(database, bells := {"one": Bell(), "other": Bell()})
        relay.launch("relay")
        stack.callback(relay.greenlet.join)
        stack.callback(relay.stop)
        return bells

    with ExitStack() as stack, database.session() as session:
        processes = [start_process() for _ in range(3)]
        listening = "SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND state = 'idle'"
        wait_until(lambda: len(session.connection.execute(listening).fetchall()) == 3)
        for rings, ringer in enumerate(processes, 1):
            ringer["one"].ring()
            wait_until(lambda rings=rings: all(bells["one"].rings >= rings for bells in processes))
        processes[0]["other"].ring()
        wait_until(lambda: all(bells["other"].rings for bells in processes))
    assert [(bells["one"].rings, bells["other"].rings) for bells in processes] == [(3, 1)] * 3


def test_a_process_that_froze_in_a_statement_loses_its_locks(indexer, database_url):
    with closing(Database(lambda: database_url)) as frozen, frozen.session() as heart:
        shares.beat(heart, 1, shares.ProcessReport("frozen", {}, []))
        with closing(frozen.connect().connection) as connection:
            connection.execute("BEGIN; SELECT pg_advisory_xact_lock(1)")
            connection.pgconn.send_query(b"COPY aliases FROM STDIN")  # Its rows never come.
            indexer.sql("UPDATE processes SET seen_at = seen_at - interval '30 s'")
            with indexer.running():
                wait_until(lambda: indexer.sql("SELECT pg_try_advisory_xact_lock(1)") == [(True,)])


def test_a_lane_that_was_lost_is_not_claimed_again_while_a_window_is_still_at_it(indexer, database):
    indexer.sync()
    Groups(database).add_history(GROUP, [(1, 100)])
    leases = Leases(database, 1)
    with leases.claim(Lane.HISTORY) as first:
        with Leases(database, 2).claim(Lane.HISTORY) as stolen:  # The first process has no heartbeat.
            assert stolen.token > first.token
        with leases.claim(Lane.HISTORY) as second:
            assert not second


class Sitter(Seat):
    def work(self):
        self.connect()
        return False


@contextmanager
def greedy_process(indexer, process):
    """It holds as many of the account's connections as it is granted."""
    database, seats = indexer.database, Nursery("seats", 2)
    [account] = indexer.tree().accounts
    share = Share("probe", 0, lambda: (1, account.settings.connections), partial(Sitter, account))
    heartbeat = Child("heartbeat", partial(Heartbeat, database, process, Leases(database, process), list))
    broker = Child("broker", partial(Broker, account, [share], shares.Shares(database), process, seats))
    root = Supervisor([heartbeat, seats.child, broker])
    root.launch("newsreel")
    try:
        yield
    finally:
        root.stop()
        root.greenlet.join()


@pytest.mark.parametrize(
    "loss",
    [
        "SELECT pg_terminate_backend(backend) FROM processes WHERE id = 1 AND seen_at > now() - interval '0.3 s'",
        "DELETE FROM shares RETURNING process",  # As a crash of the server does.
    ],
    ids=["a heartbeat", "the shares"],
)
def test_the_limit_holds_while_the_database_has_lost_count(indexer, provider, loss):
    def is_even():
        return indexer.sql("SELECT granted, open FROM live_shares") == [(2, 2)] * 2

    with greedy_process(indexer, 1), greedy_process(indexer, 2):
        wait_until(is_even)
        logins = provider.commands["AUTHINFO"]
        wait_until(lambda: indexer.sql(loss))
        wait_until(lambda: provider.commands["AUTHINFO"] > logins and is_even())
    assert provider.peak_open == 4


def test_a_batch_in_one_process_wakes_the_ladder_in_another(indexer, provider, uploader, monkeypatch):
    for module in (ladder, dispatcher):
        monkeypatch.setattr(module, "REST_SECONDS", 3600)
    upload = hidden.by_yenc_name(uploader, uploader.titles.episode(), time.time() - DAY)
    with indexer.running(roles=["probe"], probe={"enabled": True}), indexer.running(roles=["index"]):
        wait_until(lambda: (progress := indexer.progress()) and progress.planned)
        post(provider, [upload])
        indexer.wait_for(upload)
