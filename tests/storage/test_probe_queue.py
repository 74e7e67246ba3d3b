from itertools import pairwise

import pytest

from protocol.bodies.values import Inspection
from protocol.probes import Answer, Outcome, Tier
from storage import shares
from storage.database import _sql
from storage.probes import Flush, ProbeQueue

ROWS = 50_000
PROCESS = 7


@pytest.fixture
def sql(database):
    def sql(query, parameters=None):
        with database.session() as session:
            cursor = session.connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else None

    return sql


@pytest.fixture
def queue(database, sql):
    """One candidate a second in the first tier, and a live process to claim them."""
    sql(
        "INSERT INTO candidates (posted, release, key, signature, time, tier, is_tail, message_ids)"
        f" SELECT n, n, n, 0, n, 0, false, ARRAY[n || '@x'] FROM generate_series(1, {ROWS}) AS n; ANALYZE candidates"
    )
    session = database.connect()
    shares.beat(session, PROCESS, shares.ProcessReport("", {}, []))
    yield ProbeQueue(database)
    session.connection.close()


def claim(queue, limit=200, since=None, process=PROCESS):
    return queue.claim(process, 0, Tier.LONE_FILE, limit, since)


def test_every_slice_has_a_random_point_of_its_own(queue):
    posted = sorted(candidate.posted for candidate in claim(queue))
    assert len(posted) == 200
    assert sum(later - earlier > 1 for earlier, later in pairwise(posted)) >= 14


def test_fresh_posts_are_claimed_newest_first_and_once(queue):
    claims = [sorted(candidate.posted for candidate in claim(queue, 4, ROWS - 5)) for _ in range(3)]
    assert claims == [[ROWS - 3, ROWS - 2, ROWS - 1, ROWS], [ROWS - 5, ROWS - 4], []]


def test_a_claim_reads_only_the_rows_that_it_takes(queue, sql):
    """The other tiers and providers are the rows that are not ready for it."""
    sql("UPDATE candidates SET tier = 1 + posted % 2, provider = posted % 3 WHERE posted % 10 > 0; ANALYZE candidates")
    parameters = {"provider": 0, "tier": 0, "since": 0, "per_slice": 10, "limit": 200, "process": 1, "seconds": 1}
    query = b"EXPLAIN (ANALYZE, FORMAT JSON) " + _sql("probes/claim")
    [[[explained]]] = sql(query, parameters | {"points": [n / 20 for n in range(1, 21)]})

    def rows_read(node):
        own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
        return own * (node.get("Relation Name") == "candidates") + sum(map(rows_read, node.get("Plans", [])))

    assert 200 <= rows_read(explained["Plan"]) <= 210


def test_claims_end_with_their_time_or_their_process(queue, sql):
    kept, orphaned, expired = (claim(queue, 1, ROWS - 2, process)[0] for process in (PROCESS, 8, PROCESS))
    sql("UPDATE claims SET expires_at = now() WHERE key = %s", [expired.key])
    queue.free_lapsed()
    assert {each.key for each in claim(queue, 9, ROWS - 2)} == {orphaned.key, expired.key} != {kept.key}


def test_one_message_id_twice_in_a_flush(queue, sql):
    sql("UPDATE candidates SET key = 1, time = 1 WHERE posted > %s", [ROWS - 2])
    flush = Flush()
    for candidate in claim(queue, 3, ROWS - 2):
        flush.finish(candidate, Answer(Outcome.INSPECTED, Inspection("a\0name")), 1)
    queue.flush("account", flush)
    assert len(sql("SELECT * FROM inspections")) == 2
    assert queue.free_lapsed() == 3
