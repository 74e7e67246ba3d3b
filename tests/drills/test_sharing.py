"""What processes on one PostgreSQL owe each other."""

import time
from contextlib import ExitStack, closing

import pytest

from actors.relay import Relay
from ops.simulator import hidden
from ops.simulator.server import Provider
from protocol.release import DAY
from storage import shares
from storage.database import Database
from supervision.actor import Bell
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


@pytest.mark.parametrize("loss", ["heartbeat", "tables"])
def test_the_limit_holds_while_the_database_has_lost_count(indexer, uploader, loss):
    def granted():
        return indexer.sql("SELECT count(DISTINCT process), sum(granted) FROM live_shares WHERE open > 0")

    start = time.time() - DAY
    with Provider(latency=0.5) as server:
        post(server, [hidden.by_yenc_name(uploader, uploader.titles.episode(), start + at) for at in range(700)])
        options = {"server": server, "probe": {"enabled": True}}
        with indexer.running(**options), indexer.running(roles=["probe"], **options):
            wait_until(lambda: granted() == [(2, 4)])
            if loss == "tables":  # As a crash of the server does.
                indexer.sql("TRUNCATE shares")
            else:
                indexer.sql("SELECT pg_terminate_backend(min(backend)) FROM processes")
            fetched = len(server.bodies_fetched)
            server.wait_for(lambda: len(server.bodies_fetched) > fetched + 200, 60)
    assert server.peak_open == 4
