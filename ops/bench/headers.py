"""The header path over long runs: its memory, its time for each header, and the tail beside history."""

import resource
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection

import deflate

from actors.cataloguer.labelling import label_all
from actors.window.actor import BATCH_ARTICLES
from actors.window.shelving import shelve
from actors.window.window import Window, WindowSettings
from ops.bench import rig
from ops.simulator.posts import FIRST_NUMBER, GROUP, Uploader
from ops.simulator.server import Dialect, Provider
from ops.simulator.traffic import BUSY, CHUNK_ROWS, SHAPES, Traffic
from ops.site import Site
from ops.tree import Tree
from protocol.nntp import Chunk
from protocol.overview import Priorities
from protocol.release import DAY
from storage.catalog import Catalog, Query
from storage.lanes import Lane
from storage.shelf import locked_shelf
from supervision.actor import offload

STREAM_HEADERS, STREAM_DAYS, STREAM_STEPS = 50_000_000, 5, 10
SHAPE_HEADERS = 2_000_000
GROUPS, ROUNDS, ROUND_ROWS = 200, 8, 10_000
HISTORY_HEADERS, CONNECTIONS, CONNECTION_RATE = 12_000_000, 8, 30_000


class _Meter:
    def __init__(self, site: Site) -> None:
        self._site, self._headers = site, 0
        self._cpu = self._read()
        print("  headers   µs a header: newsreel  PostgreSQL   MB now  MB peak")

    def report(self, headers: int) -> None:
        cpu = self._read()
        own, database = (
            (now - then) / (headers - self._headers) * 1e6 for now, then in zip(cpu, self._cpu, strict=True)
        )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{headers / 1e6:7.0f} M {own:23.2f} {database:11.2f} {rig.resident_megabytes():8.0f} {peak:8.0f}",
            flush=True,
        )
        self._cpu, self._headers = cpu, headers

    def _read(self) -> tuple[float, float]:
        return rig.own_cpu_seconds(), rig.database_cpu_seconds(self._site)


def stream() -> None:
    """50 million headers of a busy group, dated over five days, through one window into PostgreSQL"""
    _stream(Traffic(BUSY, 1, articles_per_second=STREAM_HEADERS / STREAM_DAYS / DAY), STREAM_HEADERS, STREAM_STEPS)


def shapes() -> None:
    """2 million headers of each shape of group, through one window into PostgreSQL"""
    for name, shape in SHAPES.items():
        print(name)
        _stream(Traffic(shape, 1), SHAPE_HEADERS, 1)


def _stream(traffic: Traffic, total: int, steps: int) -> None:
    settings = WindowSettings(batch_articles=BATCH_ARTICLES[Lane.HISTORY])
    with rig.helper(partial(_generate, traffic)) as pipe, rig.scratch_site() as site:
        window, meter = Window(GROUP, Priorities([GROUP]), settings), _Meter(site)
        for headers in range(CHUNK_ROWS, total + 1, CHUNK_ROWS):
            last = FIRST_NUMBER + headers - 1
            offload(window.read, Chunk(last - CHUNK_ROWS + 1, last, True, pipe.recv_bytes()))
            if window.is_full or headers == total:
                with locked_shelf(site.database) as shelf:
                    shelve(offload(window.flush), shelf)
            if headers % (total // steps) == 0:
                meter.report(headers)
        label_all(site.database)
        stored = rig.value(site, f"SELECT (SELECT {rig.TABLE_BYTES}) / sum(segments) FROM releases")
        print(f"{rig.value(site, 'SELECT count(*) FROM releases'):,} releases; {stored:.1f} bytes a segment, all told")


def _generate(traffic: Traffic, pipe: Connection) -> None:
    for rows in traffic.rows():
        pipe.send_bytes(deflate.zlib_compress(b"".join(rows) + b".\r\n", 1))


def groups() -> None:
    """the daemon's actors on 200 groups: their history, and then 10,000 new articles in each, round after round"""
    with rig.helper(_serve_groups) as pipe:
        toml = rig.provider_toml(rig.receive(pipe), 8, "alt.binaries.example.*")
        with rig.scratch_site(toml) as site, Tree(site, ["index"]).running() as tree:
            meter = _Meter(site)
            for done in range(1, ROUNDS + 1):
                headers = done * GROUPS * ROUND_ROWS
                while rig.headers_read(site) < headers:
                    tree.watch(1)
                meter.report(headers)
                pipe.send("more")


def _serve_groups(pipe: Connection) -> None:
    def rows_of(number: int, group: str) -> Iterator[list[bytes]]:
        traffic = Traffic(BUSY, number, group=group, start=time.time() - DAY, articles_per_second=20)
        return traffic.rows(chunk_rows=ROUND_ROWS)

    names = [f"alt.binaries.example.{number}" for number in range(GROUPS)]
    streams = {group: rows_of(number, group) for number, group in enumerate(names)}
    with Provider(dialect=Dialect.GZIP_TERMINATOR) as provider:
        for done in range(ROUNDS):
            batch = {group: next(rows) for group, rows in streams.items()}
            for group, rows in batch.items():
                provider.post_rows(group, rows)
                if done > 1:
                    provider.expire(group, ROUND_ROWS)
            if not done:
                pipe.send(provider.port)
            rig.receive(pipe)


def lanes() -> None:
    """new uploads in a group whose history of 12 million is being read, on 8 connections of 30,000 headers a second"""
    with rig.helper(_serve_history) as pipe:
        toml = rig.provider_toml(rig.receive(pipe), CONNECTIONS, GROUP)
        with rig.scratch_site(toml) as site, Tree(site, ["index"]).running() as tree:
            began, waits, title, posted_at = time.monotonic(), [], "", 0.0
            while (headers := rig.headers_read(site)) < HISTORY_HEADERS:
                if headers and not title:
                    pipe.send("post")
                    title, posted_at = rig.receive(pipe), time.monotonic()
                elif title and Catalog(site.database).search(Query(title)):
                    waits.append(time.monotonic() - posted_at)
                    title = ""
                tree.watch(0.2)
            rate = headers / (time.monotonic() - began)
    print(f"listed after {', '.join(f'{wait:.1f}' for wait in waits)} s; history at {rate:,.0f} headers a second")


def _serve_history(pipe: Connection) -> None:
    uploader = Uploader(2)
    traffic = Traffic(BUSY, seed=1, start=time.time() - HISTORY_HEADERS / BUSY.articles_per_second)
    with Provider(dialect=Dialect.GZIP_TERMINATOR, headers_per_second=CONNECTION_RATE) as provider:
        for rows in islice(traffic.rows(), HISTORY_HEADERS // CHUNK_ROWS):
            provider.post_rows(GROUP, rows)
        pipe.send(provider.port)
        while rig.receive(pipe):
            upload = uploader.rar_set(time.time() - 10)
            provider.post(upload.articles)
            pipe.send(upload.title)
