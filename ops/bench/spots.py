"""What spots cost, through `sync`."""

import time
from collections.abc import Sequence
from multiprocessing.connection import Connection

from ops.bench import rig
from ops.simulator import contents
from ops.simulator.posts import GROUP, Uploader
from ops.simulator.server import Provider
from ops.simulator.spots import SpotPoster
from protocol.release import DAY

SIZES, CONNECTIONS, LATENCY = (200, 2000), 4, 0.05
SETTINGS = "[spots]\nenabled = true\n[probe]\nenabled = false\n"


def spots(sizes: Sequence[int] = SIZES) -> None:
    """spots with NZBs of 270 articles, half of which headers also bring, at 50 ms"""
    for size in sizes:
        with rig.helper(_serve_spots) as pipe:
            pipe.send(size)
            with rig.scratch_site(rig.provider_toml(rig.receive(pipe), CONNECTIONS, GROUP) + SETTINGS) as site:
                first, again = (rig.command(site, "sync") for _ in range(2))
                assert rig.value(site, "SELECT array[count(*), count(name)] FROM releases") == [size, size]
                print(f"{size:6,} spots: {first}; with nothing new: {again}", flush=True)


def _serve_spots(pipe: Connection) -> None:
    uploader, poster, start = Uploader(1), SpotPoster(), time.time() - 30 * DAY
    with Provider(latency=LATENCY, connections=CONNECTIONS) as provider:
        for number in range(rig.receive(pipe)):
            posted = start + 60 * number
            articles = uploader.random_set(posted, volumes=5, parts=49).articles
            provider.post(articles * (number % 2) + poster.spot(uploader.titles.film(), contents.nzb(articles), posted))
        pipe.send(provider.port)
        rig.receive(pipe)
