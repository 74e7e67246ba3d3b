"""What a claim and a probe cost."""

import statistics
import time
from multiprocessing.connection import Connection
from typing import Any

import msgspec

from actors.probe import dispatcher
from actors.probe.lane import DEPTH
from ops.bench import rig
from ops.commands.daemon import catch_up
from ops.simulator import contents
from ops.simulator.posts import GROUP, PART_BYTES, Uploader
from ops.simulator.server import Provider
from ops.site import Site
from ops.tree import Tree
from protocol.probes import Tier
from protocol.release import DAY
from storage.probes import ProbeQueue

QUEUE_SIZES, CLAIM, CLAIMS = (100_000, 28_000_000), 200, 100
PROBES, CONNECTIONS, LATENCY = 8000, 8, 0.1


def claims() -> None:
    """a claim of 200 from the backlog, spread over 14 days"""
    for size in QUEUE_SIZES:
        with rig.scratch_site() as site:
            rig.value(
                site,
                f"""INSERT INTO candidates (posted, release, key, signature, time, tier, is_tail, message_ids)
                    SELECT time, hashint8extended(n, 1), hashint8extended(n, 2), 0, time, n % 3, false,
                           ARRAY[md5(n::text) || '@example']
                      FROM generate_series(1::int8, {size}) AS n,
                           CAST(17e8 + n * {14 * DAY} / {size} AS int8) AS time""",
            )
            rig.value(site, "VACUUM ANALYZE candidates")
            rig.value(site, "CHECKPOINT")
            queue, seconds = ProbeQueue(site.database), []
            for _ in range(CLAIMS):
                began = time.perf_counter()
                claimed = queue.claim(1, 0, Tier.UNNAMED, CLAIM, None)
                seconds.append(time.perf_counter() - began)
                assert len(claimed) == CLAIM
                queue.give_back(1, 0)
            median, worst = statistics.median(seconds) * 1000, statistics.quantiles(seconds, n=20)[-1] * 1000
            print(f"{size:12,} waiting: median {median:.1f} ms, p95 {worst:.1f} ms", flush=True)


def probes() -> None:
    """8,000 hidden uploads with 700 KB articles, on 8 connections at 100 ms"""
    for label, with_ladder in (("socket to flush", False), ("with the ladder", True)):
        with (
            rig.helper(_serve_hidden) as pipe,
            rig.scratch_site(rig.provider_toml(rig.receive(pipe), CONNECTIONS, GROUP)) as site,
        ):
            print(f"{label}: {_probe_all(site, with_ladder)}", flush=True)


def _probe_all(site: Site, with_ladder: bool) -> str:
    catch_up(Tree(site, ["index"]))
    queue = ProbeQueue(site.database)
    with _ProbeOnly(site, ["probe"], {"ladder"}).running() as tree:
        while queue.backlog().unreviewed:
            tree.watch(0.1)
    rig.value(site, "VACUUM ANALYZE")
    rig.value(site, "CHECKPOINT")  # So that the first change of each page logs it whole, as in a long run.
    dispatcher.MOST_UNREVIEWED = dispatcher.MOST_UNREVIEWED if with_ladder else PROBES
    actors = {"dispatcher-0", *(["ladder", "merger"] if with_ladder else [])}
    samples, before = [], _costs(site)
    with _ProbeOnly(site, ["probe"], actors).running() as tree:
        while (done := rig.value(site, "SELECT count(*) FROM inspections")) < PROBES or (
            with_ladder and queue.backlog().unreviewed
        ):
            samples.append((time.monotonic(), done))
            tree.watch(0.25)
    own, database, log, tables = ((now - then) / PROBES for now, then in zip(_costs(site), before, strict=True))
    (first_at, first), *_, (last_at, last) = [sample for sample in samples if 0.1 < sample[1] / PROBES < 0.9]
    rate = (last - first) / (last_at - first_at)
    return (
        f"{rate:.0f} a second, {rate * LATENCY / CONNECTIONS / DEPTH:.0%} of connections x depth / latency;"
        f" a probe takes {own * 1000:.2f} ms of CPU and {database * 1000:.2f} in PostgreSQL,"
        f" {log:.0f} bytes of WAL and {tables:.0f} of tables"
    )


class _ProbeOnly(Tree):
    """With only some of the probing actors."""

    def __init__(self, site: Site, roles: list[str], actors: set[str]) -> None:
        super().__init__(site, roles)
        self._actors = actors

    def _probe(self) -> Any:
        return (child for child in super()._probe() if child.name in self._actors)


def _costs(site: Site) -> list[float]:
    sizes = ("pg_current_wal_insert_lsn() - '0/0'", rig.TABLE_BYTES)
    stored = [float(rig.value(site, f"SELECT {size}")) for size in sizes]
    return [rig.own_cpu_seconds(), rig.database_cpu_seconds(site), *stored]


def _serve_hidden(pipe: Connection) -> None:
    uploader, start = Uploader(1), time.time() - 10 * DAY
    bodies = []
    for _ in range(100):
        data = contents.rar5(f"{uploader.titles.film()}.mkv", uploader.random.randbytes(PART_BYTES - 1000))
        bodies.append(contents.yenc_article(f"{uploader.random_name()}.rar", data))
    with Provider(latency=LATENCY, connections=CONNECTIONS) as provider:
        for number in range(PROBES):
            template = f'[1/1] - "{uploader.random_name()}.rar" yEnc ({{part}}/{{parts}})'
            articles = uploader.files([(template, 20)], start + number * 10).articles
            body = bodies[number % len(bodies)]
            provider.post(msgspec.structs.replace(article, body=lambda body=body: body) for article in articles)
        pipe.send(provider.port)
        rig.receive(pipe)
