"""Indexing as users meet it: through the commands, on a small input and a ten times larger one."""

import time
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection

import deflate
import psutil

from ops.bench import rig
from ops.simulator import hidden as hiding
from ops.simulator.posts import GROUP, Uploader
from ops.simulator.server import Dialect, Provider
from ops.simulator.traffic import BUSY, CHUNK_ROWS, SHAPES, Shape, Traffic
from ops.site import Site
from ops.tree import Tree
from protocol.entry import format_id
from protocol.release import DAY

HEADERS = (300_000, 3_000_000)
HIDDEN_UPLOADS = (300, 3000)
CONNECTION_RATE, RATE_HEADERS = 30_000, 12_000_000
IDLE_GROUPS, IDLE_SECONDS = 100, 60
NO_PROBES = "[probe]\nenabled = false\n"


def indexing() -> None:
    """sync (with PostgreSQL), replay and export of 300,000 and 3 million headers, in CPU seconds"""
    unit = _inflate_seconds()
    print(f"One inflate is {unit * 1e9:.0f} ns. Inflates are for each further header, so without the start-up.")
    for name, shape in SHAPES.items():
        for dialect in (Dialect.GZIP_TERMINATOR, Dialect.PLAIN):
            small, large = (_index(shape, dialect, headers) for headers in HEADERS)
            for command in small:
                inflates = (large[command] - small[command]) / (HEADERS[1] - HEADERS[0]) / unit
                label = f"{name}, {'plain' if dialect is Dialect.PLAIN else 'compressed'}: {command}"
                print(f"{label:30} {small[command]:6.2f} {large[command]:6.2f} s {inflates:6.2f} inflates", flush=True)


def _inflate_seconds() -> float:
    """The yardstick: what libdeflate needs for one line of the busy group."""
    text = b"".join(next(Traffic(BUSY, 2).rows()))
    packed, seconds = deflate.zlib_compress(text, 1), []
    for _ in range(20):
        began = time.thread_time()
        deflate.zlib_decompress(packed, len(text))
        seconds.append(time.thread_time() - began)
    return min(seconds) / CHUNK_ROWS


def _index(shape: Shape, dialect: Dialect, headers: int) -> dict[str, float]:
    with (
        rig.helper(partial(_serve, shape, dialect, headers, None)) as pipe,
        rig.scratch_site(rig.provider_toml(rig.receive(pipe), 8, GROUP) + NO_PROBES) as site,
    ):
        costs = {"sync": rig.command(site, "sync")}
        rig.command(site, "capture", GROUP, site.home / "capture")
        costs["replay"] = rig.command(site, "replay", site.home / "capture")
        if dialect is not Dialect.PLAIN:
            costs["export"] = rig.command(site, "export", "--all", site.home / "nzbs")
    return {command: cost.cpu_seconds for command, cost in costs.items()}


def _serve(shape: Shape, dialect: Dialect, headers: int, rate: float | None, pipe: Connection) -> None:
    with Provider(dialect=dialect, headers_per_second=rate) as provider:
        for rows in islice(Traffic(shape, seed=3).rows(), headers // CHUNK_ROWS):
            provider.post_rows(GROUP, rows)
        pipe.send(provider.port)
        rig.receive(pipe)


def rate() -> None:
    """12 million headers of one group, from a provider that gives 30,000 a second a connection and shares the cores"""
    for dialect in (Dialect.GZIP_TERMINATOR, Dialect.PLAIN):
        with rig.helper(partial(_serve, BUSY, dialect, RATE_HEADERS, CONNECTION_RATE)) as pipe:
            port = rig.receive(pipe)
            for connections in (8, 16, 24, 32, 48):
                with rig.scratch_site(rig.provider_toml(port, connections, GROUP)) as site:
                    psutil.cpu_percent()
                    rates = [f"{it:9,.0f} a second ({it / connections / CONNECTION_RATE:.0%})" for it in _rates(site)]
                    label = f"{dialect.name.lower():16} {connections:2} connections, CPU {psutil.cpu_percent():.0f}%"
                print(f"{label}: {rates[0]} from the start, {rates[1]} in the second half", flush=True)


def _rates(site: Site) -> tuple[float, float]:
    commits: dict[int, float] = {}
    began = time.monotonic()
    with Tree(site, ["index"]).running() as tree:
        while RATE_HEADERS not in commits:
            tree.watch(0.05)
            commits.setdefault(rig.headers_read(site), time.monotonic())
    middle, ended = min(headers for headers in commits if headers >= RATE_HEADERS / 2), commits[RATE_HEADERS]
    return RATE_HEADERS / (ended - began), (RATE_HEADERS - middle) / (ended - commits[middle])


def hidden() -> None:
    """sync of hidden uploads at 20 ms: some are named by one body, and some have to be merged by their par2"""
    for kind in (hiding.by_yenc_name, hiding.by_par2_merge):
        for count in HIDDEN_UPLOADS:
            with (
                rig.helper(partial(_serve_hidden, kind.__name__, count)) as pipe,
                rig.scratch_site(rig.provider_toml(rig.receive(pipe), 8, GROUP)) as site,
            ):
                cost = rig.command(site, "sync")
                assert rig.value(site, "SELECT array[count(*), count(name)] FROM releases") == [count, count]
                print(f"{kind.__name__:14} {count:6,} uploads: {cost}", flush=True)


def _serve_hidden(kind: str, count: int, pipe: Connection) -> None:
    uploader, start = Uploader(1), time.time() - 5 * DAY
    with Provider(latency=0.02) as provider:
        for number in range(count):
            provider.post(getattr(hiding, kind)(uploader, uploader.titles.film(), start + 30 * number).articles)
        pipe.send(provider.port)
        rig.receive(pipe)


def starts() -> None:
    """the best of five runs of each quick command beside a daemon that idles on 100 groups, and that daemon's CPU"""
    with rig.helper(_serve_idle) as pipe:
        toml = rig.provider_toml(rig.receive(pipe), 8, "alt.binaries.example.*") + '[web]\nlisten = "127.0.0.1:0"\n'
        with rig.scratch_site(toml) as site:
            rig.command(site, "sync")
            release = format_id(rig.value(site, "SELECT min(id) FROM releases"))
            with rig.daemon(site) as daemon:
                time.sleep(IDLE_SECONDS / 4)
                before = sum(daemon.cpu_times()[:2]), rig.database_cpu_seconds(site)
                time.sleep(IDLE_SECONDS)
                own, database = sum(daemon.cpu_times()[:2]) - before[0], rig.database_cpu_seconds(site) - before[1]
                print(f"idle: {own / IDLE_SECONDS:.1%} of a core, and PostgreSQL {database / IDLE_SECONDS:.1%}")
                lines = "--help", "search 1080p", f"show {release}", f"nzb {release}", "status", "feeds", "resume"
                for words in map(str.split, (*lines, "groups", "doctor")):
                    print(f"{words[0]:8} {min(rig.command(site, *words).seconds for _ in range(5)):.2f} s", flush=True)
            print(f"{'sync':8} {rig.command(site, 'sync').seconds:.2f} s, with nothing new")


def _serve_idle(pipe: Connection) -> None:
    uploader = Uploader(1)
    with Provider() as provider:
        for number in range(IDLE_GROUPS):
            upload = uploader.rar_set(time.time() - DAY, groups=(f"alt.binaries.example.{number}",))
            provider.post(upload.articles)
        pipe.send(provider.port)
        rig.receive(pipe)
