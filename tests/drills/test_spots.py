"""Spots with actors and processes that die, and with a real server and downloader."""

import time
import urllib.request
from xml.etree import ElementTree

import pytest

from ops.simulator import contents
from ops.simulator.hidden import upload_of
from ops.simulator.posts import GROUP, Style, Uploader
from ops.simulator.server import Fault
from ops.simulator.spots import SpotPoster
from storage.shares import Shares
from storage.spots import Spots
from tests.harness import assert_holds, wait_until
from tests.inn import Inn, free_ports, requires_inn
from tests.nzbget import download, make_par2, make_split_7z, requires

SPOTS = {"enabled": True}
COUNT = 6


@pytest.fixture(scope="module")
def spotted():
    uploader, poster, start = Uploader(3), SpotPoster(), time.time() - 9000
    uploads = [uploader.random_set(start) for _ in range(COUNT)]
    return uploads, [
        each for it in uploads for each in poster.spot(uploader.titles.film(), contents.nzb(it.articles), start)
    ]


def assert_ends_whole(indexer, uploads):
    spots = Spots(indexer.database)
    wait_until(lambda: (progress := spots.progress()) and progress.tally == {"released": COUNT})
    assert_holds(indexer.catalog(), uploads)


@pytest.mark.parametrize(("victim", "verb"), [("spotter", "XOVER"), ("spot-inspector", "BODY"), ("spots-0", "HEAD")])
def test_a_killed_actor(indexer, provider, spotted, victim, verb):
    uploads, articles = spotted
    provider.post(articles)
    gate = provider.pause_at(verb)
    with indexer.running(roles=["spots"], spots=SPOTS) as tree:
        assert gate.reached.wait(20)
        tree.root.find(victim).greenlet.kill(RuntimeError("drill"))
        gate.release.set()
        assert_ends_whole(indexer, uploads)


def test_a_cut_reply_and_a_pause(indexer, provider, spotted):
    uploads, articles = spotted
    provider.post(articles)
    provider.inject(Fault.CLOSE, "BODY")
    with indexer.running(roles=["spots"], spots=SPOTS):
        assert_ends_whole(indexer, uploads)
        Shares(indexer.database).set_paused(True)
        provider.wait_for(lambda: not provider.open)


def test_another_process_takes_over_from_a_killed_one(newsreel, indexer, provider, spotted):
    uploads, articles = spotted
    provider.post(articles)
    gate = provider.pause_at("BODY")
    newsreel.configure(spots=SPOTS)
    daemon = newsreel.start("run", "--roles", "spots")
    assert gate.reached.wait(120)
    with indexer.running(roles=["spots"], spots=SPOTS):
        daemon.kill()
        gate.release.set()
        assert_ends_whole(indexer, uploads)


@requires_inn
@requires("7zz", "par2", "nzbget")
def test_nzbget_downloads_a_spot_through_the_api(newsreel, uploader, tmp_path):
    film, stem, start = uploader.random.randbytes(600_000), uploader.random_name(), time.time() - 3600
    volumes = make_split_7z(stem, {"film.mkv": film}, 250_000)
    posting = {"style": Style.UNTITLED, "part_bytes": 60_000, "groups": ("alt.binaries.elsewhere",)}
    upload = upload_of(uploader, volumes | make_par2(stem, volumes), start, **posting)
    spot = SpotPoster().spot("De Stille Vuurtoren", contents.nzb(upload.articles), start, part_bytes=500)
    with Inn() as inn:
        inn.add_group(GROUP)
        inn.post(upload.articles + spot)
        listen = f"127.0.0.1:{free_ports(1)[0]}"
        newsreel.configure(inn, spots=SPOTS, web={"listen": listen, "api_key": "k" * 32})
        newsreel.run("sync")
        newsreel.start("run", "--roles", "web").wait_for_event("started")
        with urllib.request.urlopen(f"http://{listen}/api?t=search&q=stille+vuurtoren&apikey={'k' * 32}") as feed:
            [enclosure] = ElementTree.parse(feed).iter("enclosure")

        result = download(enclosure.get("url"), inn, tmp_path)

    assert (result / "film.mkv").read_bytes() == film
