"""Probing with real tools, and with two processes."""

import signal
import time

from ops.simulator import hidden
from ops.simulator.posts import GROUP, Style
from ops.simulator.server import Provider
from protocol.release import DAY
from storage.shares import Shares
from tests.harness import post, wait_until
from tests.inn import Inn, requires_inn
from tests.nzbget import download, make_par2, make_split_7z, requires

PROBING = {"enabled": True}


@requires_inn
@requires("nzbget", "par2", "7zz")
def test_hidden_posts_come_out_named_and_download(newsreel, uploader, tmp_path):
    film, show = "Glass.Orchard.2022.1080p.BluRay.x264-WREN", "Low.Tide.S02E03.720p.WEB.H264-TERN"
    start, post_files = time.time() - DAY, hidden.upload_of
    packed = {f"{film}.mkv": uploader.random.randbytes(900_000)}
    split = post_files(
        uploader,
        make_split_7z(uploader.random_name(), packed, 400_000),
        start,
        style=Style.UNTITLED,
        part_bytes=150_000,
    )

    described = {
        f"{show}.{ending}": uploader.random.randbytes(size) for ending, size in (("mkv", 700_000), ("srt", 40_000))
    }
    renamed = {uploader.random_name(): data for data in (described | make_par2(show, described)).values()}
    scattered = [
        post_files(uploader, {name: data}, start + 60, style=Style.BARE, part_bytes=150_000)
        for name, data in renamed.items()
    ]

    with Inn() as inn:
        inn.add_group(GROUP)
        inn.post([article for upload in (split, *scattered) for article in upload.articles])
        login = {"username": inn.username, "password": inn.password, "port": inn.tls_port}
        newsreel.configure(inn, provider=login | {"tls": True, "ca_file": str(inn.ca_file)}, probe=PROBING)
        newsreel.run("sync")
        found = {entry["title"]: entry for entry in newsreel.run("search", "--all", "--json").json()}
        assert {title: entry["files"] for title, entry in found.items()} == {film: 3, show: len(renamed)}
        for title, expected in ((film, packed), (show, described)):
            (nzb := tmp_path / f"{title}.nzb").write_text(newsreel.run("nzb", found[title]["id"]).text)
            (folder := tmp_path / title).mkdir()
            result = download(nzb, inn, folder)
            assert {name: (result / name).read_bytes() for name in expected} == expected


def test_two_processes_share_one_account(newsreel, database, uploader):
    def granted(consumer):
        return sum(stake.granted for stake in Shares(database).stakes() if stake.consumer == consumer)

    start, limit = time.time() - 2 * DAY, 6
    secrets = [hidden.by_yenc_name(uploader, uploader.titles.episode(), start + at) for at in range(1500)]
    with Provider(connections=limit, latency=0.3, headers_per_second=20_000) as provider:
        post(provider, secrets)
        newsreel.configure(provider, provider={"connections": limit}, probe=PROBING)
        processes = [newsreel.start("run", "--roles", role) for role in ("index", "probe")]

        wait_until(lambda: granted("probe") == limit - 1 and provider.open == limit, seconds=90)
        plain = [uploader.rar_set(start + 2000 + at, volumes=20, parts=200) for at in range(15)]
        post(provider, plain)
        wait_until(lambda: granted("tail") >= limit - 1, seconds=60)
        wait_until(lambda: granted("probe") == limit - 1, seconds=60)

        def is_done():
            return [release.state for release in newsreel.catalog()] == ["listed"] * len(secrets + plain)

        provider.wait_for(lambda: len(provider.bodies_fetched) >= len(secrets), 90)
        wait_until(is_done, seconds=60)
        assert [process.kill(signal.SIGTERM) for process in processes] == [0, 0]
        assert (provider.refused, provider.peak_open) == (0, limit)
        assert max(provider.bodies_fetched.values()) == 1
