"""The real daemon under live traffic, requests and occasional faults: does anything grow?

python -m tests.drills.endurance --minutes 60
"""

from gevent import monkey

monkey.patch_all()

# ruff: noqa: E402
import argparse
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from random import Random
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import gevent
import psutil
from gevent.event import Event

from ops.commands.demo import GROUPS
from ops.simulator.live import keep_posting
from ops.simulator.server import Dialect, Provider
from storage.database import Database
from storage.embedded import EmbeddedServer
from tests.command import Newsreel
from tests.drills import faults, patient
from tests.harness import wait_until

CONNECTIONS = 8
KEY = "endurance"
SAMPLE_SECONDS = 2
POSTING_SECONDS = 1
# What the last quarter may exceed the first by: a share of it, and an amount.
LEEWAY = {
    "memory, MB": (0.1, 0),
    "descriptors": (0, 10),
    "threads": (0, 4),
    "provider connections": (0, CONNECTIONS),
    "database connections": (0, 6),
}


class Endurance:
    """As much of a stage as the faults from outside need."""

    def __init__(self, stack, seed):
        self.random, self.samples, self.struck, self.statuses = Random(seed), [], Counter(), Counter()
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="newsreel-endurance-")))
        folder.chmod(0o711)
        self.home = folder / "home"
        self.provider = stack.enter_context(Provider(dialect=Dialect.GZIP_TERMINATOR, latency=0.02))
        stack.callback(gevent.spawn(keep_posting, self.provider, GROUPS, seed, POSTING_SECONDS).kill)
        newsreel = stack.enter_context(closing(Newsreel(self.home, self.provider)))
        newsreel.configure(
            provider={"connections": CONNECTIONS, "timeout_seconds": 10},
            index={"groups": GROUPS},
            probe={"enabled": True},
            web={"api_key": KEY},
        )
        self.daemon = newsreel.start("run")
        self.daemon.wait_for_event("started")
        self._process = psutil.Process(self.daemon.pid)
        [port] = {it.laddr.port for it in self._process.net_connections() if it.status == psutil.CONN_LISTEN}
        self._url, self._opener = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({}))
        self._database = stack.enter_context(closing(Database(EmbeddedServer(self.home / "postgres").conninfo)))

    def sql(self, query):
        return patient.sql(self._database, query)

    def work_until(self, condition):
        return wait_until(condition, Event(), seconds=120)

    def keep_sampling(self):
        others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
        while True:
            gevent.sleep(SAMPLE_SECONDS)
            process = self._process
            figures = process.memory_info().rss / 1e6, process.num_fds(), process.num_threads(), self.provider.open
            self.samples.append((*figures, self.sql(others)[0][0]))

    def keep_asking(self):
        while True:
            gevent.sleep(1)
            for path in ("/healthz", "/metrics", "/", "/api?t=caps", f"/api?t=search&q=1080p&apikey={KEY}"):
                self._get(path)
            with suppress(ElementTree.ParseError):
                found = ElementTree.fromstring(self._get(f"/api?t=search&limit=20&apikey={KEY}"))
                for enclosure in found.findall(".//enclosure")[:1]:
                    self._get(enclosure.get("url").removeprefix(self._url))

    def keep_striking(self, seconds):
        while True:
            gevent.sleep(self.random.uniform(0.5, 1.5) * seconds)
            fault = self.random.choice(faults.OUTSIDE)
            fault(self)
            self.struck[fault.__name__] += 1

    def _get(self, path):
        try:
            response = self._opener.open(self._url + path, timeout=60)
        except HTTPError as error:
            response = error
        with response:
            self.statuses[response.status] += 1
            return response.read()


def report_growth(samples):
    """Returns the figures that grew."""
    quarter, grown = len(samples) // 4, []
    print(f"{'median (peak)':24}{'first quarter':>16}{'last quarter':>16}")
    for (name, (share, amount)), figures in zip(LEEWAY.items(), zip(*samples, strict=True), strict=True):
        first, last = figures[:quarter], figures[-quarter:]
        print(f"{name:24}" + "".join(f"{statistics.median(it):.0f} ({max(it):.0f})".rjust(16) for it in (first, last)))
        if statistics.median(last) > statistics.median(first) * (1 + share) + amount:
            grown.append(f"{name} grew")
    return grown


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--fault-seconds", type=float, default=90, help="the mean time between faults")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ExitStack() as stack:
        run, began = Endurance(stack, options.seed), time.monotonic()
        jobs = [gevent.spawn(run.keep_sampling), gevent.spawn(run.keep_asking)]
        jobs.append(gevent.spawn(run.keep_striking, options.fault_seconds))
        ended = gevent.joinall(jobs, options.minutes * 60, count=1)
        gevent.killall(jobs)
        problems = [f"the run broke off: {job.exception!r}" for job in ended]
        [(releases, age)] = run.sql("SELECT count(*), extract(epoch FROM now()) - max(last) FROM releases")
        print(f"{(time.monotonic() - began) / 60:.1f} minutes, {releases} releases, the newest {age:.0f} s old")
        print(f"faults: {dict(run.struck)}\nrequests by status: {dict(run.statuses)}")
        problems += report_growth(run.samples)
        problems += [f"{it['actor']} crashed: {it['cause']}" for it in run.daemon.events("actor_restarting")]
        problems += ["the tail fell behind"] * (age > 120)
        problems += ["the account's limit was passed"] * (run.provider.peak_open > CONNECTIONS)
        problems += ["the daemon did not end well"] * (run.daemon.kill(signal.SIGTERM) != 0)
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main())
