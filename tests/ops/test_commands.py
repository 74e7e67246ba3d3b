import time
from xml.etree import ElementTree

import pytest

from ops.simulator.posts import GROUP
from tests.harness import assert_holds, message_ids, post
from tests.releases import add_releases

SPAM = {"name": "spam", "poster": "^Spammer"}


@pytest.fixture
def uploads(provider, uploader):
    start = time.time() - 7200
    uploads = [
        uploader.rar_set(start, title="Harbour.Lights.S01E02.720p", poster="Spammer <s@example.com>"),
        uploader.rar_set(start + 60, title="Über den Wolken & Öl (2031)"),
        uploader.random_set(start + 120),
    ]
    post(provider, uploads)
    return uploads


def ids_in(nzb):
    return sorted(segment.text for segment in ElementTree.fromstring(nzb).iterfind(".//{*}segment"))


def test_without_a_command_it_lists_them(newsreel):
    assert "doctor" in newsreel.run().text


def test_search_show_and_nzb(newsreel, indexer, uploads):
    indexer.sync()
    assert [each["title"] for each in newsreel.run("search", "--json").json()] == [uploads[1].title, uploads[0].title]
    [line] = newsreel.run("search", "WOLKEN", "über").out
    release = line.split()[0]

    shown = newsreel.run("show", release).text
    assert uploads[1].title in shown and "10/10" in shown
    assert len(newsreel.run("show", release, "--json").json()["files"]) == 8
    assert ids_in(newsreel.run("nzb", release, LC_ALL="C").text) == message_ids(uploads[1])
    assert newsreel.run("search", "wolken' | !(", "harbour").out == []


def test_search_filters_what_no_daemon_has_labelled(newsreel, database):
    wanted = {"title": "Tin.Orchard.S01E02.720p", "poster": "Ilse <i@example.com>"}
    others = [{"title": "Tin.Orchard.S01E02.HDTV"}, {"title": "Tin.Orchard.S01E02.1080p", "size": 3 * 10**9}]
    add_releases(database, [wanted, "Tin.Orchard.S01E02.720p.WEB", *(wanted | other for other in others)])

    filters = "--category tv/hd --poster ilse --group a.b.example --max-size 1.5GB --min-age 7d --season 1"
    [found] = newsreel.run("search", "tin", "--json", *filters.split()).json()

    assert [found[key] for key in ("title", "category", "quality", "episode")] == [wanted["title"], 5040, "720p", 2]
    assert "TV/HD" in newsreel.fail("search", "--category", "telly")


def test_export_adds_the_pending_only_when_asked(newsreel, indexer, uploads, tmp_path):
    indexer.sync()
    for options, expected in (([], uploads[:2]), (["--all"], uploads)):
        newsreel.run("export", tmp_path / "out", *options)
        exported = [ids_in(path.read_bytes()) for path in (tmp_path / "out").iterdir()]
        assert sorted(exported) == sorted(map(message_ids, expected))


def test_status_says_why_nothing_appears(newsreel, indexer, provider, uploads):
    indexer.sync()
    assert "not running" in newsreel.run("status").out[0]
    provider.refuse("481 Authentication failed")
    with indexer.running():
        indexer.wait_until(lambda: indexer.sql("SELECT 1 FROM processes WHERE troubles <> '{}'"))
        newsreel.run("pause")
        text = newsreel.run("status").text
    assert "refused the username or password" in text and "paused" in text and GROUP in text
    newsreel.run("resume")
    status = newsreel.run("status", "--json").json()
    assert (status["paused"], status["releases"]["listed"], status["releases"]["pending"]) == (False, 2, 1)


def test_groups(newsreel, provider, uploads):
    provider.add_group("alt.sounds.empty")
    found = newsreel.run("groups", "--json").json()
    assert {each["name"]: each["articles"] for each in found} == {
        GROUP: len(message_ids(*uploads)),
        "alt.sounds.empty": 0,
    }
    assert [line.split()[0] for line in newsreel.run("groups", "sounds").out] == ["Group", "alt.sounds.empty"]


def test_regroup_follows_a_rule_that_comes_and_goes_and_ids_stay(newsreel, indexer, uploads):
    calm, ids = indexer.sync(), indexer.sql("SELECT id FROM releases ORDER BY id")

    newsreel.configure(index={"rules": [SPAM]})
    newsreel.run("regroup", GROUP)
    assert [release.title for release in indexer.catalog() if release.state == "garbage"] == [uploads[0].title]

    newsreel.configure()
    newsreel.run("regroup", GROUP)
    assert (indexer.catalog(), indexer.sql("SELECT id FROM releases ORDER BY id")) == (calm, ids)


def test_regroup_brings_back_what_a_rule_dropped(newsreel, indexer, provider, uploader):
    spam = [uploader.rar_set(time.time() - 7200 + at * 10, poster="Spammer <s@example.com>") for at in range(40)]
    post(provider, spam)
    assert len(indexer.sync(index={"rules": [SPAM]})) < len(spam)

    newsreel.run("regroup", GROUP)

    assert_holds(indexer.catalog(), spam)
    assert {release.state for release in indexer.catalog()} == {"listed"}


def test_commands_share_one_connection_with_the_daemon(newsreel, indexer, provider, uploader, uploads):
    provider.connections = 1
    newsreel.configure(provider={"connections": 1})
    with indexer.running(provider={"connections": 1}):
        indexer.wait_for(*uploads[:2])
        assert len(newsreel.run("groups", "--json").json()) == 1
        post(provider, [late := uploader.rar_set(time.time() - 600)])
        newsreel.run("sync")
        assert_holds(indexer.catalog(), [*uploads, late])
    assert not provider.refused
