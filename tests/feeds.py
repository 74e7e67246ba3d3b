"""The feeds' branch in this process, against feed servers on loopback."""

import time
from contextlib import contextmanager

from ops.simulator.feeds import News
from ops.sources import Wiring
from ops.sources.feeds import FeedSource
from storage.feeds import Feeds
from tests.harness import wait_until

LONG_AGO = 1_700_000_000


def news(count, prefix="Tidal.Kettle", newest=LONG_AGO):
    """Newest first, a minute apart. Undated if `newest` is None."""
    return [News(f"{prefix}.E{count - age:04}-MOSSY", newest and newest - 60 * age) for age in range(count)]


def titles(database, words=""):
    return sorted(entry.title for entry in Feeds(database).search(words, limit=100_000))


def outcomes(database):
    return {outcome: count for outcome, count in Feeds(database).health().outcomes.items() if count}


def causes(database):
    return [trouble.cause for trouble in sorted(Feeds(database).health().troubles, key=lambda it: it.feed)]


@contextmanager
def polling(indexer, urls, public=(), **keys):
    """`public` holds the loopback addresses that are to pass for public ones."""
    tree = indexer.tree(roles=(), feeds={"urls": urls, **keys})
    tree.sources = [FeedSource(Wiring(tree.site, tree.process, tree.accounts[0], tree.desk), public.__contains__)]
    with tree.running():
        yield tree
        tree.watch(0)


def finish(tree, began):
    wait_until(lambda: tree.watch(0) or not tree.sources[0].has_work(time.monotonic() - began))


def poll(indexer, urls, **options):
    """Every feed once, as `sync` does."""
    began = time.monotonic()
    with polling(indexer, urls, **options) as tree:
        finish(tree, began)
