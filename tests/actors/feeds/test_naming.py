import hashlib
import time

import pytest

from actors.feeds.evidence import is_distinctive
from ops.simulator.feeds import News, announcing, posted_as, rss
from ops.simulator.posts import GROUP, Style
from protocol.feeds import hashes_of
from tests.feeds import poll, polling
from tests.harness import post

ROLES = ("index", "feeds")
FILM = "The.Idle.Walnut.of.Corvale.1987.1080p.BluRay.x264-PLiNTH"


def upload(provider, uploader, *stems):
    post(provider, [posted_as(uploader, stem, time.time() - 9000) for stem in stems])


def shown(indexer):
    return [(release.title, release.state) for release in indexer.catalog()]


@pytest.mark.parametrize("first", ["entry", "release"])
def test_exact_evidence_names_a_release_whichever_came_first(indexer, provider, uploader, server, first):
    names = [f"Brass.Héron.S01E0{number}.720p.HDTV.x264-MOSSY" for number in range(4)]
    entries = [
        News(names[0]),
        News(names[1]),
        News(names[2], file_name="kQ7xZp2mWv9LrT4c.part01.rar"),
        News(names[3], summary="<b>Filename:</b> mossy-brass.heron.103.rar<br>Size: 1 GB"),
        News(FILM, time.time() - 9000),
    ]
    md5, sha1 = hashlib.md5(names[0].encode()).hexdigest(), hashlib.sha1(names[1].encode()).hexdigest()
    urls = [server.add("/a", rss(entries))]
    if first == "entry":
        poll(indexer, urls)
    upload(provider, uploader, md5, sha1.upper(), "kQ7xZp2mWv9LrT4c", "mossy-brass.heron.103", "zX8qPw3nVb6KdJ2f")
    indexer.sync()  # By a process that knows of no feeds.
    poll(indexer, urls)
    assert shown(indexer) == [*((name, "listed") for name in names), ("zX8qPw3nVb6KdJ2f", "pending")]
    assert indexer.sql("SELECT count(*) FROM releases WHERE named_by = 'feed' AND found_words @@ 'heron'") == [(4,)]


@pytest.mark.parametrize("first", ["entry", "release"])
def test_a_hash_in_the_place_of_the_title_names_too(indexer, provider, uploader, server, first):
    names = [f"Brass.Heron.S01E0{number}.720p.HDTV.x264-MOSSY" for number in range(4)]
    tags = [hashes_of(names[0])[0], hashes_of(names[1])[1].upper(), hashes_of(names[2])[0], hashes_of(names[3])[1]]
    stems = ["kQ7xZp2mWv9LrT4c", "mossy-heron", hashes_of("unknown")[0], "zX8qPw3nVb6KdJ2f"]
    urls = [server.add("/a", rss(list(map(News, names))))]
    if first == "entry":
        poll(indexer, urls)
    for tag, stem, style in zip(tags, stems, Style, strict=False):
        files = style.templates(tag, {f"{stem}.part1.rar": 3, f"{stem}.part2.rar": 2})
        post(provider, [uploader.files(files, time.time() - 9000)])
    indexer.sync()
    poll(indexer, urls)
    assert shown(indexer) == [(name, "listed") for name in names]
    poll(indexer, [server.add("/b", rss([News(FILM, file_name=f"{stem}.rar", guid=stem) for stem in stems]))])
    assert shown(indexer) == [(name, "listed") for name in names]


def test_the_name_of_an_import_stays_unless_it_says_nothing(indexer, provider, uploader, server):
    names = {"My Own Name": "Brass.Heron.S01E01.720p.HDTV.x264-MOSSY", "download": FILM}
    upload(provider, uploader, *(hashes_of(title)[0] for title in names.values()))
    indexer.sync()
    for name, title in names.items():
        indexer.sql("UPDATE releases SET name = %s, named_by = 'import' WHERE title = md5(%s)", name, title)
    poll(indexer, [server.add("/a", rss(list(map(News, names.values()))))])
    assert shown(indexer) == [("My Own Name", "listed"), (FILM, "listed")]


def test_a_name_has_no_control_characters(indexer, provider, uploader, server):
    title = FILM.replace("Idle", "I\x7fd\tle")
    upload(provider, uploader, hashes_of(title)[0])
    indexer.sync(roles=ROLES, feeds={"urls": [server.add("/a", rss([News(title)]))]})
    assert shown(indexer) == [(FILM, "listed")]


def test_doubtful_evidence_names_nothing(indexer, provider, uploader, server):
    stems = ["kQ7xZp2mWv9LrT4c", "video", "mossy-brass.heron.103", "mossy-brass.heron.103", "zX8qPw3nVb6KdJ2f"]
    upload(provider, uploader, *stems)
    indexer.sync()
    indexer.sql("UPDATE releases SET name = 'By a spot', named_by = 'spot' WHERE title = 'zX8qPw3nVb6KdJ2f'")
    before = shown(indexer)
    entries = [News(FILM, file_name=f"{stem}.rar", guid=stem) for stem in stems]
    poll(indexer, urls := [server.add("/a", rss(entries))])
    assert set(shown(indexer)) - set(before) == {(FILM, "listed")}
    poll(indexer, [*urls, server.add("/b", rss([News("Other.Film.1990.720p-WiCKET", file_name=stems[0])]))])
    assert shown(indexer) == before
    assert not indexer.sql("SELECT 1 FROM releases WHERE found_words @@ 'walnut'")


def test_a_release_whose_title_changes_is_looked_up_again(indexer, provider, uploader, server):
    upload(provider, uploader, "zX8qPw3nVb6KdJ2f")
    indexer.sync(roles=ROLES, feeds={"urls": (urls := [server.add("/a", rss([News(FILM)]))])})
    indexer.sql("UPDATE releases SET title = md5(%s)", FILM)
    poll(indexer, urls)
    assert shown(indexer) == [(FILM, "listed")]


def test_without_entries_releases_leave_no_leads_and_their_hashes_are_not_indexed(indexer, provider, uploader):
    upload(provider, uploader, "zX8qPw3nVb6KdJ2f")
    assert indexer.sync()
    assert not indexer.sql("SELECT 1 FROM feed_leads")
    assert indexer.sql("SELECT to_regclass('releases_hashes')") == [(None,)]


def test_the_demo_feed_names_what_it_posts(indexer, provider):
    with announcing(provider, GROUP, pause_seconds=60) as url, polling(indexer, [url]), indexer.running():
        indexer.wait_until(lambda: indexer.sql("SELECT 1 FROM releases WHERE named_by = 'feed' AND state = 'listed'"))
    assert len(shown(indexer)) == 1


@pytest.mark.parametrize(
    "stem",
    ["", "a", "cd1", "video", "sample", "Track 01", "20240101", "IMG_0001", "DSC01234", "VTS_01_1", "S01E01", "abc.xyz",
     "holiday photos", "episode12", "setup-x64", "movie.1080p.x264", "part001", "00000", "new file 2", "disc1-title01"],
)  # fmt: skip
def test_commonplace_file_names(stem, kernels):
    assert not is_distinctive(stem)


@pytest.mark.parametrize(
    "stem", ["kQ7xZp2mWv9LrT4c", "mossy-bh103-720p", "plinth-idlewalnut", "idle.walnut.1987", "8471920365519283746501"]
)
def test_distinctive_file_names(stem, kernels):
    assert is_distinctive(stem)
