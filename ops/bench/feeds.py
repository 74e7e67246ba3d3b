"""What a pass over thousands of feeds costs."""

import time
from contextlib import ExitStack, suppress
from io import BytesIO
from multiprocessing.connection import Connection
from random import Random

import feedparser
import psutil

from ops.bench import rig
from ops.simulator.feeds import FeedServer, News, rss
from ops.simulator.titles import Titles
from ops.site import Site
from ops.tree import Tree
from storage.feeds import Feeds

ENTRIES_PER_FEED = 50
HOSTS = 10


def feeds(count: int = 5000) -> None:
    """5,000 feeds of 50 entries on loopback, in CPU seconds with the parsers and PostgreSQL"""
    toml = rig.provider_toml(119, 1, "none") + '[feeds]\nopml = "feeds.opml"\n'  # No role here uses the provider.
    with rig.helper(_serve) as pipe, rig.scratch_site(toml) as site:
        pipe.send(count)
        outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in rig.receive(pipe))
        (site.home / "feeds.opml").write_text(f"<opml><body>{outlines}</body></opml>")
        alone = _parse_alone(count)
        print(f"feedparser alone: {alone:7.2f}", flush=True)
        began = time.monotonic(), _cpu_seconds(site)
        with Tree(site, ("feeds",)).running() as tree:
            first, wall = _finish(tree, *began)
            print(f"first pass:       {first:7.2f} ({wall:.1f} s), {first / alone:.2f} of feedparser's", flush=True)
            again, wall = _finish(tree, time.monotonic(), _cpu_seconds(site))
            print(f"unchanged pass:   {again:7.2f} ({wall:.1f} s), {again / first:.3f} of the first", flush=True)
        health = Feeds(site.database).health()
        assert (health.outcomes["inserted"], health.troubles) == (count * ENTRIES_PER_FEED, []), health


def _document(number: int) -> bytes:
    titles, entries = Titles(Random(number)), []
    for age in range(ENTRIES_PER_FEED):
        guid, summary = f"{number}-{age}", f"Posted by {titles.person()}, with {titles.album()}."
        entries.append(News(f"{titles.film()}{guid}", 1.7e9 - number - 600 * age, f"pre-{guid}.rar", guid, summary))
    return rss(entries)


def _parse_alone(count: int) -> float:
    seconds = 0.0
    for document in map(_document, range(count)):
        began = time.process_time()
        feedparser.parse(BytesIO(document))
        seconds += time.process_time() - began
    return seconds


def _finish(tree: Tree, began: float, cpu_seconds: float) -> tuple[float, float]:
    """As `sync` does. Returns the CPU time and the time on the clock."""
    while tree.sources[0].has_work(time.monotonic() - began):
        tree.watch(0.25)
    return _cpu_seconds(tree.site) - cpu_seconds, time.monotonic() - began


def _cpu_seconds(site: Site) -> float:
    seconds = rig.own_cpu_seconds() + rig.database_cpu_seconds(site)
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2]) if "actors.feeds.parse" in child.cmdline() else 0
    return seconds


def _serve(pipe: Connection) -> None:
    with ExitStack() as stack:
        servers = [stack.enter_context(FeedServer()) for _ in range(HOSTS)]
        pipe.send([servers[number % HOSTS].add(f"/{number}", _document(number)) for number in range(pipe.recv())])
        rig.receive(pipe)
