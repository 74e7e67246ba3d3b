import io
import re
import time
from xml.etree import ElementTree
from zipfile import ZipFile

import psycopg

from ops.simulator.hidden import by_par2_merge
from ops.web import bundle, search_form
from ops.web.display import with_code
from protocol.feeds import DEAD_FAILURES, Subscription
from storage.feeds import Feeds
from storage.spots import Cursor, Spots
from tests.harness import message_ids, post
from tests.ops.pages.visitor import Visitor, serving

HOUR_AGO = time.time() - 3600


def ids(page):
    return re.findall(r'name="id" value="(\w+)"', page.text)


def titles(page):
    return re.findall(r"<bdi>(.*?)</bdi></a>", page.text)


def test_search_filters_and_pages(user, indexer, provider, uploader, monkeypatch):
    monkeypatch.setattr(search_form, "PAGE_RELEASES", 2)
    episodes = [uploader.rar_set(HOUR_AGO + 60 * at, title=f"Tin.Orchard.S01E0{at}.720p") for at in (1, 2, 3)]
    book = uploader.book(HOUR_AGO - 3 * 86400, poster="Quill <quill@example.com>")
    post(provider, [book, *episodes])
    indexer.sync()

    first = user.get("/", q="tin orchard")
    second = user.get(re.search(r'rel="next" href="(.*?)"', first.text)[1].replace("&amp;", "&"))

    assert titles(first) + titles(second) == [each.title for each in reversed(episodes)]
    assert 'rel="next"' not in second.text
    for narrowed in ({"poster": "quill"}, {"max": 5}, {"cat": 7000}):
        assert titles(user.get("/", **narrowed)) == [book.title]
    assert "3 releases" in user.get("/", days=1).text
    assert "No release matches" in user.get("/", group="alt.binaries.other").text


def test_bad_fields_are_named_and_no_text_is_syntax(user):
    for field in ({"page": "-1"}, {"page": "999999"}, {"min": "²"}, {"cat": "9"}, {"show": "x"}, {"q": "x" * 1001}):
        assert user.get("/", **field).status == 400
    for text in ("\0", "'", "a:* & !", "\\", "語" * 200):
        assert user.get("/", q=text, poster=text, group=text).status == 200
    assert user.get("/release/ffff").status == user.get("/release/nonsense/nzb").status == 404


def test_an_empty_catalog_says_why(user, indexer, provider, uploader):
    post(provider, [uploader.random_set(HOUR_AGO)])
    indexer.sync()
    page = user.get("/").text
    assert "have random names, and probing is off" in page
    assert "Show 1 unlisted release" in page
    assert len(ids(user.get("/", show="all"))) == 1


def test_a_providers_words_stay_text_in_a_trouble():
    assert with_code("502 <b> `<i>`") == "502 &lt;b&gt; <code>&lt;i&gt;</code>"


def test_a_release_tells_how_it_got_its_name(user, indexer, provider, uploader):
    upload = by_par2_merge(uploader, "Paper.Moon.Garden.2011.1080p", HOUR_AGO)
    post(provider, [upload])
    indexer.sync(probe={"enabled": True})

    [release] = ids(user.get("/", q="paper moon"))
    page = user.get(f"/release/{release}").text

    assert "the file names in its par2 set" in page
    assert page.partition("Merged into it")[2].count("<td>par2</td>") == 3
    assert all(article.file_name in page for article in upload.articles)


def test_nzbs_come_alone_or_zipped(user, indexer, provider, uploader):
    uploads = [uploader.rar_set(HOUR_AGO + at, title="Tin.Orchard.S01E01", parts=900) for at in (0, 1)]
    post(provider, uploads)
    indexer.sync()
    both, token = ids(user.get("/")), user.token()

    archive = ZipFile(io.BytesIO(user.post("/nzbs", token=token, id=both * 2).body))

    held = [
        sorted(it.text for it in ElementTree.parse(archive.open(name)).iter() if it.get("bytes"))
        for name in archive.namelist()
    ]
    assert sorted(held) == sorted(map(message_ids, uploads))
    assert archive.read("Tin.Orchard.S01E01.nzb") == user.get(f"/release/{min(both)}/nzb").body
    too_many = [f"{number:x}" for number in range(bundle.MOST_RELEASES + 1)]
    assert [user.post("/nzbs", token=token, id=each).status for each in ([], too_many, [*both, "1"])] == [400, 400, 404]


def test_the_status_shows_spots_and_dead_feeds_but_no_feeds_key(indexer, newsreel):
    feed = Subscription(1, "https://example.com/rss?key=hunter2", "example.com/rss", "example.com")
    sections = {"spots": {"enabled": True}, "feeds": {"urls": [feed.url]}}  # No role here polls them.
    Spots(indexer.database).start("free.pt", Cursor("", floor=1, back=1200, next=2001, high=2034))
    Feeds(indexer.database).register([feed], 60)
    indexer.sql("UPDATE feeds SET failures = %s, cause = 'HTTP 410'", DEAD_FAILURES)
    newsreel.configure(**sections)
    with serving(indexer, sections) as url:
        (visitor := Visitor(url)).log_in()
        page = visitor.get("/status").text

    text, values = newsreel.run("status").text, newsreel.run("status", "--json").json()

    assert "34 new, 1,200 of history" in page and "HTTP 410" in page
    assert "1,234 left to read" in text and "example.com/rss is dead: HTTP 410" in text
    assert (values["spots"]["tail_left"], values["feeds"]["dead"]) == (34, 1)
    assert "hunter2" not in f"{page}{text}{values}"


def test_pages_say_when_the_database_is_gone(user, indexer):
    [(name,)] = indexer.sql("SELECT current_database()")
    with psycopg.connect(indexer.url, dbname="postgres", autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    page = user.get("/status")
    assert (page.status, "the database is unavailable" in page.text) == (503, True)
