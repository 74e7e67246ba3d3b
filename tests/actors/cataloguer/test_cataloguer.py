import time
from contextlib import nullcontext
from types import SimpleNamespace

import psycopg
import pytest

from actors.cataloguer import announcing, labelling
from actors.cataloguer.labelling import label_all
from ops.simulator import hidden
from ops.simulator.posts import GROUP
from protocol.release import DAY, HOUR
from storage.catalog import Catalog, Query
from storage.database import Session
from tests.command import ROOT
from tests.harness import post
from tests.releases import add_releases


class Poller:
    """Reads the feed as Sonarr does: page by page, until it meets what it saw last, or anything older."""

    def __init__(self, database):
        self._database, self._last, self._seen = database, None, set()

    def news(self):
        label_all(self._database)
        read = []
        while page := Catalog(self._database).search(Query(feed=True, limit=3, offset=len(read))):
            read += page
            if not self._last or any(it.id == self._last.id or it.announced < self._last.announced for it in page):
                break
        self._last = max(read, key=lambda it: it.announced, default=self._last)
        news = {it.label for it in read} - self._seen
        self._seen |= news
        return news


@pytest.fixture
def poller(indexer):
    indexer.sql("INSERT INTO groups (name, watched_since) VALUES (%s, now() - interval '5 days')", GROUP)
    add_releases(indexer.database, [{"title": f"Seen.{n}", "first": int(time.time()) - n} for n in range(9)])
    poller = Poller(indexer.database)
    assert poller.news()
    return poller


def reading_history(indexer):
    indexer.sql("INSERT INTO ranges (group_name, lane, next, last) VALUES (%s, 'history', 1, 2)", GROUP)


@pytest.mark.parametrize(
    ("held_back", "change"),
    [
        ({"readable": False}, "name = 'Named.' || title, named_by = 'par2'"),
        ({"repairable": False}, "repairable = true"),
        ({"findings": {"passworded": True}}, "password = 'sesame'"),
        ({}, "name = 'Named.' || title, named_by = 'feed'"),
    ],
)
def test_old_posts_that_become_usable_reach_the_next_poll(indexer, poller, held_back, change):
    add_releases(indexer.database, [{"title": f"Late.{n}"} | held_back for n in range(7)])
    assert not poller.news()
    indexer.sql(f"UPDATE releases SET {change} WHERE title LIKE 'Late%'")
    assert sum("Late" in title for title in poller.news()) == 7


def test_what_was_posted_during_downtime_is_news_and_older_history_is_not(indexer, poller):
    reading_history(indexer)
    gap = [{"title": f"Gap.{n}", "first": int(time.time()) - 2 * DAY - n} for n in range(7)]
    add_releases(indexer.database, [*gap, *(f"History.{n}" for n in range(7))])
    assert poller.news() - {f"Seen.{n}" for n in range(9)} == {it["title"] for it in gap}


def test_named_history_cannot_flood_the_feed(indexer, poller, monkeypatch):
    monkeypatch.setattr(announcing, "MOST_LATE", 2)
    add_releases(indexer.database, [{"title": f"Late.{n}", "readable": False} for n in range(7)])
    poller.news()
    indexer.sql("UPDATE releases SET name = title WHERE NOT readable")
    add_releases(indexer.database, [{"title": "Fresh", "first": int(time.time())}])
    assert sorted(title[:4] for title in poller.news()) == ["Fres", "Late", "Late"]


def test_named_history_cannot_crowd_out_a_post_since_the_group_was_added(indexer, poller, monkeypatch):
    monkeypatch.setattr(announcing, "MOST_LATE", 2)
    recent = {"title": "Recent", "first": int(time.time()) - 2 * DAY, "readable": False}
    add_releases(indexer.database, [recent, *({"title": f"Late.{n}", "readable": False} for n in range(7))])
    poller.news()
    indexer.sql("UPDATE releases SET name = title WHERE NOT readable")
    assert "Recent" in poller.news()


def test_new_rules_label_everything_again_and_announce_nothing(indexer, poller, monkeypatch):
    before = indexer.sql("SELECT * FROM listings ORDER BY release")
    indexer.sql("UPDATE listings SET category = 0, terms = ''")
    monkeypatch.setattr(labelling, "RULES_VERSION", labelling.RULES_VERSION + 1)
    monkeypatch.setattr(labelling, "RELEASES_AT_ONCE", 3)
    label_all(indexer.database)
    assert indexer.sql("SELECT * FROM listings ORDER BY release") == before


def test_a_catalog_from_before_categories_becomes_searchable(database_url, database):
    with psycopg.connect(database_url, autocommit=True) as connection:
        old = Session(connection)
        old.run("database/begin_migration")
        for number, path in enumerate(sorted((ROOT / "storage/migrations").glob("00[123]*.sql")), 1):
            connection.execute(path.read_bytes())
            old.run("database/note_migration", number=number)
        add_releases(SimpleNamespace(session=lambda: nullcontext(old)), ["Tin.Orchard.S01E02.720p"])
    label_all(database)
    [entry] = Catalog(database).search(Query("orchard", episode=2))
    assert (entry.category, entry.announced) == (5040, entry.first)


def test_a_listing_goes_with_its_release(indexer, poller):
    indexer.sql("DELETE FROM releases WHERE title <> 'Seen.4'")
    label_all(indexer.database)
    assert indexer.sql("SELECT release FROM listings") == indexer.sql("SELECT id FROM releases")


def test_a_first_sync_keeps_the_times_and_a_later_name_is_news(indexer, provider, uploader):
    start = time.time() - 9 * HOUR
    plain = [uploader.rar_set(start + 600 * (n + 1)) for n in range(5)]
    post(provider, [hidden.by_rar_entry(uploader, title := "Quiet.Ferry.S01E02.720p", start), *plain])
    indexer.sync()
    poller, catalog = Poller(indexer.database), Catalog(indexer.database)
    assert poller.news() == {it.title for it in plain[2:]}
    assert all(it.announced == it.first for it in catalog.search(Query()))

    indexer.sync(probe={"enabled": True})
    assert poller.news() == {title}
    post(provider, [straggler := uploader.rar_set(start)])
    indexer.sync()
    assert poller.news() == {straggler.title}


def test_files_tell_what_a_name_does_not(indexer, provider, uploader):
    start = time.time() - HOUR
    post(provider, [uploader.book(start), uploader.album(start + 60), uploader.pictures(start + 120)])
    indexer.sync()
    assert {it.category for it in Catalog(indexer.database).search(Query())} == {7020, 3010, 8010}


def test_a_new_catalog_is_labelled_once(database, monkeypatch):
    monkeypatch.setattr(labelling, "RELEASES_AT_ONCE", 3)
    add_releases(database, [f"Quiet.Ferry.S01E{number:02}" for number in range(1, 4)])
    assert [labelling.label_some(database) for _ in range(2)] == [3, 0]
