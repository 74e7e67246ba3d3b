"""Whether memory and the time for each header stay level over long runs."""

import resource
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection

import deflate

from actors.window.shelving import shelve
from actors.window.window import Window, WindowSettings
from ops.bench import rig
from ops.simulator.posts import FIRST_NUMBER, GROUP
from ops.simulator.server import Dialect, Provider
from ops.simulator.traffic import BUSY, CHUNK_ROWS, Traffic
from ops.site import Site
from ops.tree import Tree
from protocol.nntp import Chunk
from protocol.overview import Priorities
from protocol.release import DAY
from storage.groups import Groups
from storage.shelf import locked_shelf
from supervision.actor import offload

STREAM_HEADERS, STREAM_DAYS, STREAM_STEPS = 50_000_000, 5, 10
GROUPS, ROUNDS, ROUND_ROWS = 200, 8, 10_000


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
    with rig.helper(_generate) as pipe, rig.scratch_site() as site:
        window, meter = Window(GROUP, Priorities([GROUP]), WindowSettings()), _Meter(site)
        for headers in range(CHUNK_ROWS, STREAM_HEADERS + 1, CHUNK_ROWS):
            last = FIRST_NUMBER + headers - 1
            offload(window.read, Chunk(last - CHUNK_ROWS + 1, last, True, bytearray(pipe.recv_bytes())))
            if window.is_full:
                with locked_shelf(site.database) as shelf:
                    shelve(offload(window.flush), shelf)
            if headers % (STREAM_HEADERS // STREAM_STEPS) == 0:
                meter.report(headers)
        stored = rig.value(site, "SELECT pg_database_size(current_database()) / sum(segments) FROM releases")
        print(f"{rig.value(site, 'SELECT count(*) FROM releases'):,} releases; {stored:.1f} bytes a segment, all told")


def _generate(pipe: Connection) -> None:
    traffic = Traffic(BUSY, seed=1, articles_per_second=STREAM_HEADERS / STREAM_DAYS / DAY)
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
                while sum(group.tally.get("headers", 0) for group in Groups(site.database).progress()) < headers:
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
