import time

import pytest

from actors.cataloguer.labelling import label_all
from protocol.release import DAY, HOUR
from storage import retention
from storage.retention import Limits
from tests.harness import Sizes, assert_holds, post
from tests.storage.keeping import load_released, sql


@pytest.fixture
def uploads(provider, uploader):
    """One a day, oldest first."""
    uploads = [uploader.rar_set(time.time() - age * DAY - HOUR, parts=40) for age in reversed(range(20))]
    post(provider, uploads)
    return uploads


def test_nothing_is_deleted_by_default(indexer, uploads):
    indexer.sync()
    assert_holds(indexer.sync(), uploads)


def test_the_janitor_deletes_what_was_posted_too_long_ago(indexer, uploads):
    indexer.sync()
    with indexer.running(retention={"max_age": "5d"}):
        indexer.wait_until(lambda: len(indexer.catalog()) == 5)
    assert_holds(indexer.sync(retention={"max_age": "5d"}), uploads[-5:])


def test_history_is_not_read_beyond_the_retention(indexer, uploads):
    assert_holds(indexer.sync(retention={"max_age": "5d"}), uploads[-5:])
    assert indexer.progress().tally["headers"] == sum(len(upload.articles) for upload in uploads[-5:])


def test_a_size_takes_the_oldest_in_steps_and_then_rests(indexer, uploads, monkeypatch):
    indexer.sync()
    monkeypatch.setattr(retention, "RELEASES_AT_ONCE", 4)
    limits = Limits(bytes=retention.weigh(indexer.database) * 0.52)
    assert list(retention.enforce(indexer.database, limits)) == [4, 4, 2]
    assert list(retention.enforce(indexer.database, limits)) == []  # Though no file has shrunk.
    assert_holds(indexer.catalog(), uploads[10:])

    list(retention.enforce(indexer.database, Limits(bytes=1)))
    assert_holds(indexer.catalog(), uploads[-1:])


def test_a_large_catalog_is_weighed_by_a_steady_sample(database, database_url, monkeypatch):
    load_released(database_url)
    sql(
        database_url,
        "INSERT INTO pieces (release, outline, segments) SELECT n, '', sha512('') FROM generate_series(1, 100000) n",
    )
    exact = retention.weigh(database)
    monkeypatch.setattr(retention, "SAMPLE_BYTES", 4 << 20)
    assert exact != retention.weigh(database) == retention.weigh(database) == pytest.approx(exact, rel=0.1)


def test_two_processes_do_not_delete_the_same_excess_twice(indexer, uploads, monkeypatch):
    indexer.sync()
    monkeypatch.setattr(retention, "RELEASES_AT_ONCE", 4)
    limits = Limits(bytes=retention.weigh(indexer.database) * 0.52)
    first = retention.enforce(indexer.database, limits)
    assert [next(first), *retention.enforce(indexer.database, limits), *first] == [4, 4, 2]


def test_history_ends_where_a_size_begins_to_delete(indexer, uploads):
    indexer.sync(index={"history": "10d"})
    indexer.sql("INSERT INTO ranges (group_name, lane, next, last) SELECT name, 'history', 1, floor - 1 FROM groups")
    list(retention.enforce(indexer.database, Limits(bytes=retention.weigh(indexer.database) * 0.55)))
    assert_holds(indexer.sync(index={"history": "10d"}, sizes=Sizes(block=500)), uploads[-5:])


def test_nothing_of_a_deleted_release_is_left(database, database_url):
    load_released(database_url)
    label_all(database)
    sql(
        database_url,
        """INSERT INTO manifests SELECT id, id, 'import', first, title, '', '', 0, 1, segments FROM releases;
           INSERT INTO suspects SELECT id, release FROM manifests""",
    )
    assert sum(retention.enforce(database, Limits(seconds=DAY)))
    label_all(database)
    columns = """SELECT table_name FROM information_schema.columns JOIN information_schema.tables USING (table_name)
                  WHERE column_name = 'release' AND table_type = 'BASE TABLE'"""
    tables = {name for (name,) in sql(database_url, columns)}
    assert len(tables) >= 9
    assert [name for name in (*tables, "releases", "par2_files") if sql(database_url, f"SELECT FROM {name}")] == []
