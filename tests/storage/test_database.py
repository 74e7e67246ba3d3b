import time
from contextlib import closing

import gevent
import pytest

from storage.database import Database, UnusableDatabase
from tests.harness import Indexer, assert_holds, post


def test_the_oldest_supported_server_holds_a_catalog(oldest_server, newsreel, provider, uploader):
    uploads = [uploader.rar_set(time.time() - 3600), uploader.random_set(time.time() - 3000)]
    post(provider, uploads)
    provider.withhold(uploads[0].articles[3:5])
    newsreel.configure(database={"url": oldest_server}, probe={"enabled": True})
    newsreel.run("sync")
    provider.restore(uploads[0].articles)

    indexer = Indexer(newsreel.home, oldest_server, provider)
    with closing(indexer.database):
        assert_holds(indexer.sync(), uploads)
    assert newsreel.run("status", "--json").json()["releases"]["listed"] == 1
    assert not (newsreel.home / "postgres").exists()


def test_processes_that_start_together_migrate_once(database_url):
    def migrations():
        with closing(Database(lambda: database_url)) as database:
            return database.rows("database/last_migration")[0].number

    starts = gevent.joinall([gevent.spawn(migrations) for _ in range(4)], raise_error=True)
    assert len({start.value for start in starts}) == 1


def test_a_newer_schema_is_refused(database, database_url):
    database.run("database/note_migration", number=999)
    with pytest.raises(UnusableDatabase, match="from a newer newsreel"):
        Database(lambda: database_url).connect()


def test_a_transaction_that_is_killed_leaves_nothing(database):
    with pytest.raises(gevent.GreenletExit), database.transaction() as session:
        session.run("shares/set_paused", paused=True)
        raise gevent.GreenletExit
    assert not database.rows("shares/terms", account="", process=0)[0].paused
