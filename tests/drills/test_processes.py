"""Any process may die at any moment, PostgreSQL's included."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness import wait_until


def processes_in(home):
    """PostgreSQL's processes work in their data directory."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [int(link.parent.name)] * link.readlink().is_relative_to(home)
    return found


def start_midway(newsreel, provider, articles):
    """Half of the articles are stored, with their uploads open, and the daemon is held as it fetches the rest."""
    provider.post(articles[: len(articles) // 2])
    newsreel.run("sync")
    provider.post(articles[len(articles) // 2 :])
    gate = provider.pause_at("XOVER", after=2)
    daemon = newsreel.start("run")
    assert gate.reached.wait(60)
    return daemon, gate


@pytest.mark.parametrize("with_postgres", [False, True])
def test_a_killed_daemon(embedded_newsreel, provider, articles, calm, with_postgres):
    newsreel = embedded_newsreel
    daemon, _ = start_midway(newsreel, provider, articles)
    daemon.kill()
    if with_postgres:
        for process in processes_in(newsreel.home):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)

    newsreel.run("sync")

    assert not processes_in(newsreel.home)
    assert newsreel.catalog() == calm[0]


def test_a_second_process_takes_over_with_uploads_open(newsreel, indexer, provider, articles, calm):
    first, _ = start_midway(newsreel, provider, articles)
    with indexer.running():
        wait_until(lambda: len(indexer.sql("SELECT id FROM live_processes")) == 2)
        first.kill()
        indexer.wait_until(lambda: indexer.catalog() == calm[0])
    assert indexer.progress().tally["headers"] == len(articles)


def test_sigterm_commits_the_open_batch_and_hands_its_leases_back(newsreel, indexer, provider, articles, calm):
    provider.post(articles)
    newsreel.configure(provider={"connections": 3})
    gate = provider.pause_at("XOVER", after=3)  # The survey, and two chunks of three.
    daemon = newsreel.start("run")
    assert gate.reached.wait(60)
    [(seen,)] = indexer.sql("SELECT now()")
    waiting = "SELECT 1 FROM processes WHERE seen_at > %s + interval '0.5 s' AND states::text LIKE '%%fetching%%'"
    wait_until(lambda: indexer.sql(waiting, seen))
    assert not indexer.catalog()

    assert daemon.kill(signal.SIGTERM) == 0

    assert 0 < indexer.progress().tally["headers"] < len(articles)
    assert not indexer.sql("SELECT 1 FROM lanes WHERE holder IS NOT NULL UNION SELECT 1 FROM shares")
    assert (indexer.sync(), indexer.progress().tally) == calm


@pytest.mark.parametrize(
    ("name", "sign"), [("SIGTERM", "server.log"), ("SIGINT", "new-*/base"), ("SIGHUP", "data/*.pid")]
)
def test_a_signal_during_start_up_leaves_no_process(embedded_newsreel, name, sign):
    daemon = embedded_newsreel.start("run")
    wait_until(lambda: any(embedded_newsreel.home.glob(f"postgres/{sign}")), seconds=60)
    assert daemon.kill(signal.Signals[name]) == 0
    assert not processes_in(embedded_newsreel.home)
