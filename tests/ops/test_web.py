import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode
from xml.etree import ElementTree

import psycopg
import pytest
from msgspec.structs import replace

from ops.tree import Tree
from ops.web.server import listening
from tests.harness import message_ids, post

KEY = "open-sesame"


@contextmanager
def serving(indexer, **sections):
    site = indexer.site(web={"api_key": KEY}, **sections)
    with listening(site) as web, Tree(site, ["web"], [web.child]).running():

        def get(path="/api", **query):
            connection = HTTPConnection(web.url.removeprefix("http://"), timeout=20)
            connection.request("GET", f"{path}?{urlencode({'apikey': KEY} | query)}", headers={"Connection": "close"})
            with connection.getresponse() as response:
                response.body = response.read()
            return response

        yield get


@pytest.fixture
def get(indexer):
    with serving(indexer) as get:
        yield get


def xml(response):
    return ElementTree.fromstring(response.body)


def titles(response):
    return [title.text for title in xml(response).iterfind("channel/item/title")]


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


def test_errors_have_newznabs_codes(get):
    expected = [
        ({"t": "search", "apikey": "wröng"}, 200, "100"),
        ({"t": "get", "id": "1", "apikey": ""}, 401, "100"),
        ({"t": "get", "id": "1"}, 404, "300"),
        ({"t": "get", "id": "f" * 40}, 404, "300"),
        ({"t": "search", "limit": "-1"}, 200, "201"),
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
