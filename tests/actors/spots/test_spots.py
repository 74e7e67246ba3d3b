import time
from dataclasses import replace as with_settings

import gevent
import pytest
from msgspec.structs import replace

from ops.commands.regroup import regroup
from ops.errors import Problem
from ops.simulator import contents, hidden
from ops.simulator.feeds import FeedServer, News, posted_as, rss
from ops.simulator.posts import GROUP, Style, Upload
from ops.simulator.spots import SERIES, SPOTS_GROUP, SpotPoster, keep_spotting
from protocol import spot as spot_protocol
from protocol.entry import KEPT_STATES
from protocol.feeds import hashes_of
from protocol.release import DAY
from storage.catalog import Catalog
from storage.spots import Spots
from tests.harness import assert_holds, message_ids, post, wait_until

TITLE = "De Glazen Boomgaard (2022)"
START = time.time() - DAY
SPOTTING = {"roles": ("index", "probe", "spots"), "spots": {"enabled": True}}
ELSEWHERE = ("alt.binaries.elsewhere",)


@pytest.fixture
def poster(provider):
    provider.add_group(SPOTS_GROUP)
    return SpotPoster()


@pytest.fixture
def spot(provider, poster):
    def spot(articles, title=TITLE, posted=START, **options):
        provider.post(made := poster.spot(title, contents.nzb(articles), posted, **options))
        return made[-1]

    return spot


@pytest.fixture
def sync(indexer):
    return lambda **options: indexer.sync(**SPOTTING | options)


def entries(indexer):
    return [entry for entry, _ in Catalog(indexer.database).everything(KEPT_STATES)]


def tally(indexer):
    return Spots(indexer.database).progress().tally


def test_good_spots_become_releases_and_bad_ones_are_counted(indexer, provider, uploader, poster, spot, sync):
    upload = uploader.random_set(START, parts=100, groups=ELSEWHERE)
    spot(upload.articles, TITLE + " {{otter}}", description="Mooi <b>\nen lang", category=SERIES, part_bytes=4000)
    *_, forged = poster.spot("Forged", b"", START)
    *parts, heavy = poster.spot("Heavy", b"x", START)
    provider.post(
        [replace(forged, message_id="other@spots.example"), replace(parts[0], body=lambda: b"x\r\n" * 10**6), heavy]
    )
    provider.post(poster.spot("Bomb", bytes(65 << 20), START) + poster.spot("Page", b"<html/>", START))
    provider.post(uploader.chatter(START, count=1, groups=(SPOTS_GROUP,)).articles)

    assert_holds(sync(provider={"connections": 1}), [upload])

    [entry] = entries(indexer)
    assert (entry.label, entry.named_by, entry.state, entry.known_password) == (TITLE, "spot", "listed", "otter")
    assert (entry.findings.description, entry.findings.category) == ("Mooi <b>\nen lang", 5040)
    assert tally(indexer) == {"released": 1, "forged": 1, "oversized": 2, "malformed": 2}
    assert provider.peak_open == 1


@pytest.mark.parametrize("order", ["spots first", "headers first"])
def test_held_articles_take_the_name_and_give_it_back(indexer, provider, uploader, poster, spot, sync, order):
    readable, pending = uploader.rar_set(START), uploader.random_set(START)
    files = [uploader.files(Style.BARE.templates("", {uploader.random_name(): 3}), START) for _ in range(3)]
    scattered = Upload(None, [article for file in files for article in file.articles])
    unseen, extra = uploader.random_set(START, groups=ELSEWHERE), uploader.book(START, groups=ELSEWHERE)
    spotted, spots = [Upload(None, readable.articles + extra.articles), pending, scattered, unseen], []
    steps = [
        lambda: spots.extend(spot(it.articles, f"Spot {n}", description="Mooi") for n, it in enumerate(spotted)),
        lambda: post(provider, [readable, pending, scattered]),
    ]
    for step in steps if order == "spots first" else reversed(steps):
        step()
        catalog = sync()
    assert [(it.title, it.state) for it in catalog] == [(f"Spot {n}", "listed") for n in range(4)]
    assert_holds(catalog, spotted)

    provider.post(poster.disposal(each, START + 60) for each in spots)
    assert_holds(sync(), [readable, pending, *files])
    assert sorted((it.state, it.name, it.findings) for it in entries(indexer)) == [
        ("listed", None, None),
        *[("pending", None, None)] * 4,
    ]


@pytest.mark.parametrize("order", ["spots first", "headers first"])
def test_one_listed_article_gives_no_say_over_a_release(provider, uploader, spot, sync, order):
    victims = [uploader.rar_set(START), uploader.random_set(START)]
    steps = [
        lambda: [spot(victim.articles[:1], f"Thief {n}") for n, victim in enumerate(victims)],
        lambda: post(provider, victims),
    ]
    for step in steps if order == "spots first" else reversed(steps):
        step()
        catalog = sync()
    assert_holds([it for it in catalog if not it.title.startswith("Thief")], victims)
    assert [len(it.message_ids) for it in catalog if it.title.startswith("Thief")] == [1, 1]


def test_who_may_dispose_and_when(indexer, provider, uploader, poster, sync, monkeypatch):
    moderator, stranger, then = SpotPoster(1, "mod"), SpotPoster(2, "eel"), START - 9 * DAY
    monkeypatch.setitem(spot_protocol.FIXED_KEYS, 2, moderator.public_key)
    cases = {
        "Own": (poster, 60),
        "Moderated": (moderator, 8 * DAY),
        "Late": (poster, 6 * DAY),
        "Strange": (stranger, 60),
    }
    made = {title: poster.spot(title, contents.nzb(uploader.book(then).articles), then) for title in cases}
    provider.post(who.disposal(made[title][-1], then + seconds) for title, (who, seconds) in cases.items())
    sync()
    provider.post(article for articles in made.values() for article in articles)
    assert [it.title for it in sync()] == ["Late", "Strange"]
    provider.renumber(SPOTS_GROUP, 7)
    assert [it.title for it in sync()] == ["Late", "Strange"]
    assert tally(indexer) == {"released": 2, "disposed": 2, "disposal": 4}


def test_of_two_spots_the_earlier_names_until_it_is_disposed_of(provider, uploader, poster, spot, sync):
    upload = uploader.random_set(START, groups=ELSEWHERE)
    first, _ = spot(upload.articles, "First"), spot(upload.articles, "Second", START + 9)
    assert [it.title for it in sync()] == ["First"]
    provider.post([poster.disposal(first, START + 60)])
    assert [it.title for it in sync()] == ["Second"]
    assert_holds(sync(), [upload])


@pytest.mark.parametrize("between", ["nothing", "sync", "renumbering"])
def test_a_backdated_copy_neither_renames_nor_adds(provider, uploader, spot, sync, between):
    upload, extra = uploader.random_set(START, groups=ELSEWHERE), uploader.book(START, parts=1, groups=ELSEWHERE)
    if between == "renumbering":
        provider.renumber(SPOTS_GROUP, 50_000)
    spot(upload.articles)
    if between != "nothing":
        sync()
    if between == "renumbering":
        provider.renumber(SPOTS_GROUP, 7)
    for title, articles in (("Copy", upload.articles), ("Laced", upload.articles + extra.articles)):
        provider.post(SpotPoster(len(title)).spot(title, contents.nzb(articles), START - DAY))
    assert {it.title: it.message_ids for it in sync()}[TITLE] == message_ids(upload)


def test_a_feeds_name_comes_back_when_a_spot_is_disposed_of(provider, uploader, poster, spot, sync):
    film = "Glass.Orchard.2022.1080p.BluRay.x264-WREN"
    post(provider, [upload := posted_as(uploader, hashes_of(film)[0], START)])
    with FeedServer() as server:
        options = {"roles": ("index", "spots", "feeds"), "feeds": {"urls": [server.add("/a", rss([News(film)]))]}}
        spotted = spot(upload.articles)
        assert [it.title for it in sync(**options)] == [TITLE]
        provider.post([poster.disposal(spotted, START + 60)])
        assert [(it.title, it.state) for it in sync(**options)] == [(film, "listed")]


def test_what_a_spot_says_survives_probes_merges_and_regroup(
    indexer, newsreel, provider, uploader, spot, sync, monkeypatch
):
    film = {
        f"{uploader.random_name()}.rar": contents.rar5("Other.Name.2020.720p.mkv", uploader.random.randbytes(90_000))
    }
    upload = hidden.upload_of(uploader, film, START, style=Style.BARE, part_bytes=20_000, poster="a")
    index = {f"{uploader.random_name()}.par2": contents.par2_index(film)}
    par2 = hidden.upload_of(uploader, index, START, style=Style.BARE, poster="a")
    post(provider, [upload, par2])
    spot(upload.articles, description="Mooi")
    sync()
    sync(probe={"enabled": True})
    monkeypatch.setenv("NEWSREEL_HOME", str(newsreel.home))
    regroup(GROUP, None, None)
    [entry] = entries(indexer)
    assert (entry.label, entry.state, entry.files) == (TITLE, "listed", 2)
    assert (entry.findings.description, entry.findings.category) == ("Mooi", 2040)
    assert entry.findings.inner_name == "Other.Name.2020.720p.mkv"


def test_the_tail_is_followed_and_late_articles_are_tried_again(indexer, provider, uploader, poster, spot):
    spot(uploader.book(START).articles, "Too Old", START - 9 * DAY)
    now, tree = time.time(), indexer.tree(**SPOTTING | {"spots": {"enabled": True, "history": "2d"}})
    slow, lost, holed = (
        poster.spot(it, contents.nzb(uploader.book(now).articles), now) for it in ("Slow", "Lost", "Holed")
    )
    [source] = tree.sources
    source.post.settings = with_settings(source.post.settings, poll_seconds=0.1, retry_seconds=(1, 1))
    with tree.running():
        wait_until(Spots(indexer.database).progress)
        provider.withhold([slow[0], lost[0], holed[-1]])
        provider.post(holed + slow + lost)
        provider.wait_for(lambda: provider.bodies_fetched[slow[0].message_id], 30)
        provider.restore([slow[0], holed[-1]])
        wait_until(lambda: tally(indexer) == {"released": 2, "missing": 1})
    assert [it.title for it in indexer.catalog()] == ["Holed", "Slow"]
    assert provider.bodies_fetched[lost[0].message_id] == 3


def test_a_provider_without_the_group(sync):
    with pytest.raises(Problem, match=f"no group {SPOTS_GROUP}"):
        sync()


def test_the_demo_keeps_spotting(provider, sync):
    posting = gevent.spawn(keep_spotting, provider, [GROUP], pause_seconds=600)
    wait_until(lambda: SPOTS_GROUP in provider.groups and len(provider.groups[SPOTS_GROUP].rows) >= 3)
    posting.kill()
    assert [it.state for it in sync()] == ["listed"] * len(provider.groups[SPOTS_GROUP].rows)
