"""The requests that Sonarr, Radarr, Prowlarr, NZBHydra and FlexGet make, and what they need of the answers."""

import re
import socket
import subprocess
import time
from contextlib import closing
from email.utils import parsedate_to_datetime
from urllib.parse import parse_qsl, urlsplit

import pytest

from actors.cataloguer.labelling import label_all
from ops.simulator.hidden import upload_of
from ops.simulator.server import Provider
from protocol.release import DAY
from tests.api import KEY, serving, titles, xml
from tests.harness import Indexer, post
from tests.nzbget import download, make_par2, requires
from tests.releases import add_releases

EPISODE, NEXT = "Tin.Orchard.S01E02.720p.HDTV.x264-MOSSY", "Tin.Orchard.S01E03.HDTV.x264-MOSSY"
SPECIAL, PACK = "Tin.Orchard.S00E01.Winter.Tale.720p", "Tin.Orchard.S01.1080p.BluRay.x264"
DAILY, ANIME = "Tin.Tonight.2026.03.07.720p.WEB.h264", "[Wicket] Tidal Kettle - 05 [1080p]"
FILM, LOCKED = "The.Quiet.Ferry.2024.1080p.BluRay.x264", "Quiet.Ferry.2024.720p.BluRay.x264"
ALBUM, BOOK = "Edda Dunnock - Amber Heron (2019) MP3", "Ilse Holloby - Brass Inkwell EPUB"
NFO = "╔═╗\n\tQuiet <Ferry> & co"
SERIES = {EPISODE, NEXT, SPECIAL, PACK}
OFFERED = {*SERIES, DAILY, ANIME, FILM, ALBUM, BOOK}
PAGING = "extended=1&offset=0&limit=100"
SONARR, RADARR = f"cat=5030,5040&{PAGING}", f"cat=2000,2010,2020,2030,2040,2045,2050,2060&{PAGING}"
HYDRA = "limit=1000&extended=1&password=1"
POSTED = int(time.time()) - 30 * DAY


@pytest.fixture(scope="module")
def shared(new_database, tmp_path_factory):
    with Provider() as provider:
        indexer = Indexer(tmp_path_factory.mktemp("home"), new_database(), provider)
        with closing(indexer.database):
            add_releases(indexer.database, [*SERIES, DAILY, ANIME, BOOK, "Quiet.Ferry.XXX.2024.720p"])
            add_releases(
                indexer.database,
                [
                    {"title": FILM, "findings": {"nfo": NFO, "imdb": "tt0012345"}, "first": POSTED, "size": 9 * 10**9},
                    {"title": LOCKED, "findings": {"passworded": True}},
                    {"title": ALBUM, "first": int(time.time()) - 3600},
                ],
            )
            label_all(indexer.database)
            yield indexer


@pytest.fixture(scope="module")
def get(shared):
    with serving(shared) as get:
        yield get


def ask(get, query, **more):
    return get(**dict(parse_qsl(query, keep_blank_values=True)), **more)


def attributes(item):
    return [(each.get("name"), each.get("value")) for each in item.iterfind("{*}attr")]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"t=tvsearch&{SONARR}", {*SERIES, DAILY}),
        (f"t=tvsearch&{SONARR}&q=Tin Orchard&season=1&ep=2", {EPISODE}),
        (f"t=tvsearch&{SONARR}&q=Tin Orchard&season=00&ep=1", {SPECIAL}),
        (f"t=tvsearch&{SONARR}&q=Tin Orchard&season=1", {EPISODE, NEXT, PACK}),
        (f"t=tvsearch&{SONARR}&q=Tin Tonight&season=2026&ep=03/07", {DAILY}),
        (f"t=tvsearch&{SONARR}&q=Tin Tonight&season=2026&ep=07/03", set()),
        (f"t=tvsearch&{SONARR}&q=Tin Tonight&season=2026", {DAILY}),
        (f"t=tvsearch&{SONARR}&title=Tin Orchard&season=S01&ep=E03", {NEXT}),
        (f"t=tvsearch&{SONARR}&tvdbid=1&imdbid=tt0000002&rid=3&tvmazeid=4&tmdbid=5&season=1&ep=2", set()),
        (f"t=search&cat=5070&{PAGING}&q=Tidal+Kettle+05", {ANIME}),
        (f"t=search&{SONARR}&q=Tin Orchard Winter Tale", {SPECIAL}),
        (f"t=movie&{RADARR}", {FILM}),
        (f"t=search&{RADARR}", {FILM}),
        (f"t=movie&{RADARR}&tmdbid=5", set()),
        (f"t=search&{RADARR}&q=Quiet Ferry 2024", {FILM}),
        # Prowlarr.
        ("t=search&extended=1", OFFERED),
        ("t=search&extended=1&q=&cat=&maxage=&minage=&minsize=&maxsize=", OFFERED),
        ("t=search&maxage=7&minage=7&minsize=7&maxsize=7", {ALBUM}),
        ("t=movie&q=ferry&year=2024", {FILM}),
        ("t=movie&q=ferry&year=2023", set()),
        ("t=music&artist=Edda Dunnock&album=Amber Heron", {ALBUM}),
        ("t=book&author=Holloby&title=Brass Inkwell", {BOOK}),
        ("t=book&q=Amber Heron", set()),
        ("t=search&cat=6000", set()),
        ("t=search&cat=100042", set()),
        # Hydra.
        (f"t=search&q=mp3&{HYDRA}", {ALBUM}),
        (f"t=movie&imdbid=26443597&{HYDRA}", set()),
        *((f"t=tvsearch&{name}=121361&{HYDRA}", set()) for name in ("tvdbid", "rid", "tvmazeid", "traktid", "imdbid")),
        (f"t=search&q=orchard --720p&{HYDRA}", {NEXT, PACK}),
        (f"t=search&q=orchard !720p&{HYDRA}", {NEXT, PACK}),
        (f"t=search&q=Tin Orchard s01e02&{HYDRA}&offset=0&maxage=60&cat=5000&o=xml", {EPISODE}),
        (f"t=search&minsize=2000000000&{HYDRA}", {FILM}),
        (f"t=search&q=ferry&{HYDRA}", {FILM, LOCKED}),
        ("t=search&q=ferry&password=0", {FILM}),
        # People's own scripts.
        ("t=search&Q=ferry", {FILM}),
        (f"t=search&q=ferry&limit={'9' * 5000}", {FILM}),
        *((f"t=tvsearch&{name}=4", set()) for name in ("TVDBID", "anidbid", "tvrageid")),
        # FlexGet.
        ("t=tvsearch&extended=1&q=Tin Orchard&ep=3&season=1", {NEXT}),
        ("t=movie&extended=1&imdbid=0012345", {FILM}),
    ],
)
def test_requests(get, query, expected):
    answer = ask(get, query)
    assert set(titles(answer)) == expected
    assert xml(answer).find("channel/{*}response").get("total") == str(len(expected))


def test_repeated_categories_add_up(get):
    assert set(titles(get(f"/api?t=search&cat=2000&cat=7000&apikey={KEY}&"))) == {FILM, BOOK}


@pytest.mark.parametrize(("path", "status"), [("/api", b"200"), ("/", b"303"), ("/healthz", b"200")])
def test_a_query_may_hold_raw_bytes(get, path, status):
    address = urlsplit(get.url)
    with socket.create_connection((address.hostname, address.port)) as client, client.makefile("rb") as answer:
        client.sendall(f"GET {path}?t=search&apikey={KEY}&q=caf\xe9 HTTP/1.0\r\n\r\n".encode("latin-1"))
        assert answer.read().split()[1] == status


def test_caps_offer_what_clients_look_for(get):
    caps = xml(get(t="caps"))
    assert caps.find("limits").attrib == {"default": "100", "max": "100"}
    offered = {it.tag: it.get("supportedParams") for it in caps.find("searching") if it.get("available") == "yes"}
    assert offered.keys() == {"search", "tv-search", "movie-search", "audio-search", "book-search"}
    assert offered["tv-search"] == "q,season,ep" and not re.search("id| ", "".join(offered.values()))
    ids = {int(it.get("id")) for it in caps.find("categories").iter() if it.get("name")}
    assert {5030, 5040, *range(2000, 2070, 10), 2045} < ids and 6000 not in ids


def test_adult_categories_can_be_turned_on(shared):
    with serving(shared, catalog={"adult": True}) as get:
        assert xml(get(t="caps")).find("categories/category[@id='6000']") is not None
        assert titles(get(t="search", cat=6000)) == ["Quiet.Ferry.XXX.2024.720p"]


def test_an_item_its_details_and_its_nfo(get):
    answer = get(t="movie", q="ferry")
    [item] = xml(answer).iterfind("channel/item")
    guid, date = item.findtext("guid"), item.findtext("pubDate")
    url = f"{get.url}/api?t=get&id={guid}&apikey={KEY}"

    assert item.find("enclosure").attrib == {"url": url, "length": "9000000000", "type": "application/x-nzb"}
    assert (item.findtext("link"), item.findtext("comments")) == (url, f"{get.url}/release/{guid}")
    assert re.fullmatch(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} \+0000", date)
    assert parsedate_to_datetime(date).timestamp() == POSTED
    expected = {"guid": guid, "usenetdate": date, "size": "9000000000", "password": "0", "nfo": "1", "imdb": "0012345"}
    assert {*expected.items(), ("category", "2000"), ("category", "2040")} < set(attributes(item))
    assert b'<newznab:attr name="size" value=' in answer.body
    assert titles(get(t="details", id=guid)) == [FILM]
    assert get(t="getnfo", id=guid, raw=1).body.decode() == NFO
    assert xml(get(t="getnfo", id=guid)).findtext("channel/item/description") == NFO


def test_next_links_lead_through_every_release_once(get):
    found, query = [], "t=search&limit=4"
    while query:
        page = ask(get, query)
        links = {it.get("rel"): it.get("href") for it in xml(page).iterfind("channel/{*}link[@rel]")}
        assert ("previous" in links) == bool(found) and "first" in links
        found, query = found + titles(page), urlsplit(links.get("next", "")).query
    assert found == titles(get(t="search")) and len(found) == len(OFFERED)


def test_a_feed_is_not_modified_until_there_is_news_and_only_a_feed_dates_it_so(indexer):
    add_releases(indexer.database, [EPISODE, {"title": "a8Kq2ZxLm0PwT7vB", "readable": False, "first": POSTED - DAY}])
    label_all(indexer.database)
    with serving(indexer) as get:
        condition = {"If-None-Match": get(t="tvsearch").headers["ETag"]}
        assert get(t="tvsearch", headers=condition).status == 304

        indexer.sql("UPDATE releases SET name = %s WHERE NOT readable", NEXT)
        indexer.wait_until(lambda: get(t="tvsearch", headers=condition).status == 200)

        news, found = (xml(get(t="tvsearch", q=words)).find("channel/item") for words in ("", "orchard s01e03"))
    ages = [time.time() - parsedate_to_datetime(dict(attributes(it))["usenetdate"]).timestamp() for it in (news, found)]
    assert (news.findtext("title"), round(ages[0] / DAY), round(ages[1] / DAY)) == (NEXT, 0, 31)


@requires("nzbget", "par2")
def test_nzbget_downloads_through_the_apis_own_url(indexer, provider, uploader, tmp_path):
    files = {"episode.mkv": uploader.random.randbytes(200_000)}
    posted = files | make_par2("episode", files)
    post(provider, [upload_of(uploader, posted, time.time() - 3600, title=EPISODE, part_bytes=60_000)])
    indexer.sync()
    with serving(indexer) as get:
        url = xml(get(t="tvsearch", q="Tin Orchard", season=1, ep=2)).find("channel/item/enclosure").get("url")
        result = download(url, provider, tmp_path)
    assert (result / "episode.mkv").read_bytes() == files["episode.mkv"]


@requires("flexget")
def test_flexget_finds_an_episode(get, tmp_path):
    (tmp_path / "config.yml").write_text(f"""
tasks:
  wanted:
    discover:
      what: [{{mock: [{{title: Tin Orchard S01E02, series_name: Tin Orchard, series_season: 1, series_episode: 2}}]}}]
      from: [{{newznab: {{website: "{get.url}", apikey: {KEY}, category: tv}}}}]
      release_estimations: ignore
    accept_all: yes
    exec: {{on_output: {{for_accepted: 'echo "{{{{title}}}}" >> {tmp_path}/found'}}}}
""")
    subprocess.run(["flexget", "-c", "config.yml", "execute"], cwd=tmp_path, check=True, timeout=150)
    assert (tmp_path / "found").read_text().split() == [EPISODE]
