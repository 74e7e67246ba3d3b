"""What the API costs, through HTTP."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from multiprocessing.connection import Connection

from ops.bench import rig, synthetic
from ops.commands.daemon import catch_up
from ops.simulator.posts import GROUP, Uploader
from ops.simulator.server import Dialect, Provider
from ops.simulator.traffic import BUSY, CHUNK_ROWS, Traffic
from ops.site import Site
from ops.tree import Tree
from ops.web.server import listening
from protocol.entry import format_id
from protocol.release import DAY
from storage.catalog import Catalog, Query

SIZES, REQUESTS = (500_000, 5_000_000), 60
NZB_SEGMENTS, NZB_FILES = 100_000, 200
HISTORY_HEADERS, CONNECTIONS = 10_000_000, 8

# The number of the request varies each, so that few find their pages where the last one left them.
QUERIES: dict[str, Callable[[int], str]] = {
    "rare word": lambda n: f"t=search&q=rare{n}",
    "common word": lambda n: f"t=search&q={('1080p', 'x264', 'mp3')[n % 3]}",
    "common word, rare category": lambda n: f"t=search&q={('of', 'aldmere')[n % 2]}&cat=7030",
    "the same, with no match": lambda n: f"t=search&q={('1080p', 'x264', 'mp3')[n % 3]}&cat=7030",
    "newest in a category": lambda n: f"t=search&cat={('5030,5040', '2000', '3010')[n % 3]}",
    "newest in a rare category": lambda n: "t=search&cat=7030",
    "deep page": lambda n: f"t=search&offset={10_000 + 100 * n}",
    "deep page of a word": lambda n: f"t=search&q=1080p&offset={5000 + 10 * n}",
    "title, season, episode": lambda n: f"t=tvsearch&q=word{n}+amber&season={n % 12 + 1}&ep={n % 24 + 1}&cat=5030,5040",
    "word in 1% of titles": lambda n: f"t=search&q=word{10 + n % 20}",
    "word in 0.1%": lambda n: f"t=search&q=word{200 + n}",
    "poster": lambda n: f"t=search&poster={('agnes', 'edda', 'ilse')[n % 3]}+dunnock",
    "group": lambda n: f"t=search&group=a.b.example.{100 + n % 100}",
    "size": lambda n: f"t=search&minsize={(40 + n) * 10**9}",
    "age": lambda n: f"t=search&q=x264&minage={100 + n}&maxage={200 + n}",
}

Timer = Callable[..., float]


def searches(sizes: Sequence[int] = SIZES) -> None:
    """each kind of query, with 100 results and their total, at 500,000 and 5 million releases"""
    columns = []
    for size in sizes:
        with rig.scratch_site(_toml()) as site:
            began = time.monotonic()
            synthetic.fill(site, size)
            print(f"{size:,} releases made in {time.monotonic() - began:.0f} s", flush=True)
            with _serving(site, "web") as timed:
                columns.append([_spread([timed(query(n)) for n in range(REQUESTS)]) for query in QUERIES.values()])
    for kind, *figures in zip(QUERIES, *columns, strict=True):
        print(f"{kind:28}", " | ".join(figures))


def nzb(segments: int = NZB_SEGMENTS) -> None:
    """an NZB of 100,000 segments"""
    with Provider() as provider, rig.scratch_site(_toml(provider.port)) as site:
        provider.post(Uploader(1).rar_set(time.time() - DAY, volumes=NZB_FILES, parts=segments // NZB_FILES).articles)
        catch_up(Tree(site, ["index"]))
        [entry] = Catalog(site.database).search(Query())
        with _serving(site, "web") as timed:
            for encoding in ("identity", "gzip"):
                seconds = [timed(f"t=get&id={format_id(entry.id)}", encoding) for _ in range(20)]
                print(f"{entry.segments:,} segments, {encoding:8} {_spread(seconds)}")


def busy_searches(size: int = SIZES[0], headers: int = HISTORY_HEADERS) -> None:
    """the same queries at 500,000 releases, while the same process reads 10 million headers of history"""
    with rig.helper(partial(_serve_history, headers)) as pipe, rig.scratch_site(_toml(rig.receive(pipe))) as site:
        synthetic.fill(site, size)
        seconds, began = [], time.monotonic()
        with _serving(site, "index") as timed:
            for number, query in enumerate(cycle(QUERIES.values())):
                seconds.append(timed(query(number % REQUESTS)))
                time.sleep(0.05)
                if rig.headers_read(site) >= headers:
                    break
            rate = headers / (time.monotonic() - began)
    print(
        f"{len(seconds)} searches: {_spread(seconds)}, most {max(seconds) * 1000:.0f} ms; {rate:,.0f} headers a second"
    )


def _toml(port: int = 119) -> str:
    return rig.provider_toml(port, CONNECTIONS, GROUP) + '[web]\nlisten = "127.0.0.1:0"\napi_key = "benchmark"\n'


@contextmanager
def _serving(site: Site, role: str) -> Iterator[Timer]:
    with (
        listening(site) as web,
        Tree(site, [role], [web.child]).running(),
        closing(HTTPConnection(web.url.removeprefix("http://"))) as connection,
    ):

        def timed(query: str, encoding: str = "identity") -> float:
            began = time.perf_counter()
            connection.request("GET", f"/api?apikey=benchmark&{query}", headers={"Accept-Encoding": encoding})
            response = connection.getresponse()
            assert response.status == 200 and b"<error " not in response.read()[:100], query
            return time.perf_counter() - began

        yield timed


def _spread(seconds: list[float]) -> str:
    median, high = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {median * 1000:5.1f} ms, p95 {high * 1000:5.1f} ms"


def _serve_history(headers: int, pipe: Connection) -> None:
    traffic = Traffic(BUSY, seed=1, start=time.time() - headers / BUSY.articles_per_second)
    with Provider(dialect=Dialect.GZIP_TERMINATOR) as provider:
        for rows in islice(traffic.rows(), -(-headers // CHUNK_ROWS)):
            provider.post_rows(GROUP, rows)
        pipe.send(provider.port)
        rig.receive(pipe)
