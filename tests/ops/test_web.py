import gzip
import time

import psycopg
import pytest
from msgspec.structs import replace

from storage.shares import Shares
from tests.api import serving, titles, xml
from tests.harness import message_ids, post


@pytest.fixture
def get(indexer):
    with serving(indexer) as get:
        yield get


def test_caps_need_no_key(get):
    assert xml(get(t="caps", apikey="")).find("searching/search").get("available") == "yes"


def test_search_pages_newest_first_and_get_gives_the_nzb(get, indexer, provider, uploader):
    uploads = [uploader.rar_set(time.time() - 7200 + 60 * at, title=f"Tin.Orchard.S01E0{at}") for at in range(5)]
    post(provider, [*uploads, uploader.random_set(time.time() - 3600), uploader.book(time.time() - 3000)])
    indexer.sync()

    page = get(t="search", q="tin orchard", limit=2, offset=1)

    assert titles(page) == [uploads[3].title, uploads[2].title]
    assert xml(page).find("channel/{*}response").attrib == {"offset": "1", "total": "5"}
    assert len(titles(get(t="search"))) == 6
    nzb = get(t="get", id=xml(page).findtext("channel/item/guid"))
    assert sorted(each.text for each in xml(nzb).iterfind(".//{*}segment")) == message_ids(uploads[3])
    assert nzb.headers["Content-Disposition"] == 'attachment; filename="Tin.Orchard.S01E03.nzb"'


def test_an_nzb_is_gzipped_on_request_and_has_download_headers(get, indexer, provider, uploader):
    post(provider, [uploader.rar_set(time.time() - 3600, title="Tin.Orchard.S01E02.720p", volumes=8, parts=500)])
    indexer.sync()
    release = xml(get(t="search")).findtext("channel/item/guid")
    plain, packed = (get(t="get", id=release, headers={"Accept-Encoding": it}) for it in ("gzip;q=0", "gzip"))

    assert gzip.decompress(packed.body) == plain.body and len(xml(plain).findall(".//{*}segment")) > 4000
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert {("X-DNZB-Name", "Tin.Orchard.S01E02.720p"), ("X-DNZB-Category", "TV > HD")} < set(plain.getheaders())


def test_pause_and_resume(get, indexer):
    assert (xml(get(t="pause")).get("paused"), Shares(indexer.database).is_paused()) == ("yes", True)
    assert (xml(get(t="resume")).get("paused"), Shares(indexer.database).is_paused()) == ("no", False)


def test_errors_have_newznabs_codes(get):
    expected = [
        ({"t": "search", "apikey": "wröng"}, 200, "100"),
        ({"t": "get", "id": "1", "apikey": ""}, 401, "100"),
        ({"t": "get", "id": "1"}, 404, "300"),
        ({"t": "get", "id": "f" * 40}, 404, "300"),
        ({"t": "search", "limit": "-1"}, 200, "201"),
        ({"t": "tvsearch", "ep": "next"}, 200, "201"),
        ({"t": "search", "offset": "9" * 12}, 200, "201"),
        ({"t": "details"}, 200, "200"),
        ({"t": "getnfo", "id": "1"}, 200, "300"),
        ({"t": "pause", "apikey": ""}, 200, "100"),
        ({"t": "register"}, 200, "203"),
        ({}, 200, "200"),
    ]
    answers = [(query, get(**query)) for query, _, _ in expected]
    assert [(query, answer.status, xml(answer).get("code")) for query, answer in answers] == expected


def test_no_query_is_syntax(get):
    queries = ["\0", "'", "a:* & !", "\\", "x" * 5000, "語" * 800, "\uffff"]
    assert [(answer.status, titles(answer)) for answer in (get(t="search", q=each) for each in queries)] == [
        (200, [])
    ] * 7


def test_hostile_headers_stay_text(get, indexer, provider, uploader):
    mischief = "<script>&amp; ]]> \x01\x1b[31m\0 \uffff\ufffe \u202e;%\\"
    upload = uploader.files(
        [(f'Paper Moon {mischief} Garden [1/1] - "paper {mischief} moon.mkv" yEnc ({{part}}/{{parts}})', 3)],
        time.time() - 3600,
        poster=f"{mischief} <a@example.com>",
    )
    upload.articles[:] = [replace(each, message_id=f"&'\"{each.message_id}") for each in upload.articles]
    post(provider, [upload])
    [release] = indexer.sync()

    feed = get(t="search", q="paper moon")
    nzb = xml(get(t="get", id=xml(feed).findtext("channel/item/guid")))

    assert titles(feed) == [release.title] == [nzb.findtext(".//{*}meta")]
    assert sorted(each.text for each in nzb.iterfind(".//{*}segment")) == message_ids(upload)
    assert b"<script>" not in feed.body


def test_metrics_name_each_actors_state(get):
    assert b'newsreel_actor_state{actor="web",state="serving"} 1.0' in get("/metrics", apikey="").body


def test_health_follows_the_database(get, indexer):
    assert get("/healthz", apikey="").status == 200
    [(name,)] = indexer.sql("SELECT current_database()")
    with psycopg.connect(indexer.url, dbname="postgres", autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    assert (get("/healthz").status, get(t="search").status) == (503, 503)
