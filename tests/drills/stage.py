"""Where a drill takes place: daemons, a provider, and a PostgreSQL of their own behind a proxy, on a small disk."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import gevent

from actors.cataloguer.listing import RULES_VERSION
from ops.simulator.feeds import FeedServer
from ops.simulator.hidden import HIDINGS
from ops.simulator.posts import GROUP, Uploader
from ops.simulator.server import Dialect, Provider
from protocol.release import HOUR
from storage.database import Database
from storage.embedded import EmbeddedServer
from storage.groups import Groups
from storage.listings import is_due
from storage.probes import ProbeQueue
from tests.drills import hatchery, patient
from tests.drills.proxy import Proxy
from tests.feeds import news
from tests.harness import catalog_of, configuration

WAVES = 4
CONNECTIONS = 4
SPOTS = "free.example"
PATIENCE_SECONDS = 150
LOOK_SECONDS = 0.3
LOOPBACK = {"provider": "127.0.0.1", "database": "127.0.0.1"}


def invent_waves():
    """Every wave has each kind of hidden upload, and long uploads run on from one into the next."""
    uploader, start, uploads = Uploader(seed=7), time.time() - 3 * HOUR, []
    for at in range(0, WAVES * 100, 100):
        uploads += [hide(uploader, uploader.titles.episode(), start + at + 10) for hide in HIDINGS]
        uploads += [
            uploader.rar_set(start + at, volumes=4, parts=100, pace=3),
            uploader.random_set(start + at, volumes=3, parts=120, pace=3),
            uploader.pictures(start + at),
            uploader.noise(start + at, count=60),
            uploader.chatter(start + at),
        ]
    waves = [[] for _ in range(WAVES)]
    for article in sorted((it for upload in uploads for it in upload.articles), key=lambda it: it.posted):
        waves[min(max(int(article.posted - start), 0) // 100, WAVES - 1)].append(article)
    return waves, {upload.title for upload in uploads if upload.title}


@dataclass
class Company:
    """What all stages share, and what a calm run has shown."""

    hatchery: str
    empty_home: Path
    waves: list
    titles: set
    calm: tuple = ()
    kinds: dict = field(default_factory=dict)  # Of actor, each with its steps of work: without sources, and with.


@contextmanager
def assembled():
    with hatchery.running() as address, _folder() as home:
        server = EmbeddedServer(home / "postgres")
        try:
            server.ensure_running()
            with closing(Database(server.conninfo)) as database:
                patient.sql(database, "SELECT")
        finally:
            server.leave()
        company = Company(address, home, *invent_waves())
        for sources in (False, True):
            with Stage(company, sources=sources) as stage:
                outcome = stage.outcome()
                assert company.calm in ((), outcome), "two calm runs differ"
                stage.daemons[0].order("count")
                company.calm, company.kinds[sources] = outcome, stage.daemons[0].wait_for_event("steps")["kinds"]
            del company.kinds[sources]["newsreel"]  # The root's end is the daemon's.
        yield company


class Stage:
    """The daemons begin with the first wave, which they read as history. Later ones come in at the tail.

    With `sources` they also follow a feed and Spotnet, which say nothing of the uploads.
    """

    def __init__(self, company, seed=0, daemons=1, sources=False, hosts=LOOPBACK):
        self.random, self.kinds, self.daemons, self.may_pass_limit = Random(seed), company.kinds.get(sources), [], False
        self._hosts, self._has_sources, self._sections = hosts, sources, {"probe": {"enabled": True}}
        self._company, self._count, self._waves, self._departed = company, daemons, list(company.waves), []

    def __enter__(self):
        with ExitStack() as stack:
            self.home = stack.enter_context(_folder())
            self.has_own_disk = self.home.is_mount()
            shutil.copytree(self._company.empty_home / "postgres", self.home / "postgres")
            server = EmbeddedServer(self.home / "postgres")
            stack.callback(server.leave)
            server.ensure_running()
            self._database = stack.enter_context(closing(Database(server.conninfo)))
            self.proxy = stack.enter_context(closing(Proxy(server.conninfo(), self._hosts["database"])))
            self.provider = Provider(dialect=Dialect.GZIP_TERMINATOR, latency=0.02)
            self.provider.host = self._hosts["provider"]
            stack.enter_context(self.provider)
            if self._has_sources:
                self.provider.add_group(SPOTS)
                feed = stack.enter_context(FeedServer()).add_paged("/feed", news(20), 5)
                self._sections |= {"spots": {"enabled": True, "group": SPOTS}, "feeds": {"urls": [feed], "pollers": 2}}
            stack.callback(lambda: [daemon.kill() for daemon in self.daemons])
            for _ in range(self._count):
                self.add_daemon()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, _type, error, _traceback):
        if error:
            error.add_note("\n".join(line for daemon in self._departed + self.daemons for line in daemon.err[:40]))
        self._stack.close()

    def add_daemon(self):
        provider = {"connections": CONNECTIONS, "timeout_seconds": 3}
        config = configuration(self.provider, provider=provider, **self._sections)
        self.daemons.append(hatchery.Daemon(self._company.hatchery, self.home, config, self.proxy.url))
        return self.daemons[-1]

    def replace(self, daemon, number):
        self._end(daemon, number)
        self.add_daemon().order("begin")

    def events(self, name):
        return [event for daemon in self._departed + self.daemons for event in daemon.events(name)]

    def sql(self, query):
        return patient.sql(self._database, query)

    def post(self, count):
        waves, self._waves = self._waves[:count], self._waves[count:]
        self.provider.post(article for wave in waves for article in wave)
        for daemon in self.daemons:
            daemon.order("begin")

    def work_until(self, condition, more=True, seconds=PATIENCE_SECONDS):
        """Post the next wave. Returns whether the condition came true before the work or the time ran out."""
        if more:
            self.post(1)
        deadline, idle = time.monotonic() + seconds, gevent.spawn(self.wait_until_idle)
        try:
            while not (condition() or idle.dead or time.monotonic() > deadline):
                gevent.sleep(0.02)
        finally:
            idle.kill()
        assert not idle.exception, idle.exception
        return bool(condition())

    def wait_until_idle(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (left := patient.patiently(self._work_left)) and time.monotonic() < deadline:
            if any(daemon.has_ended for daemon in self.daemons):
                break
            gevent.sleep(LOOK_SECONDS)
        return left

    def outcome(self):
        """Post the rest, and return the catalog and the count of headers when all is done."""
        self.post(WAVES)
        left = self.wait_until_idle()
        assert not left, f"{left} left undone: {self.sql('SELECT states, troubles FROM live_processes')}"
        [group] = patient.patiently(Groups(self._database).progress)
        return patient.patiently(catalog_of, self._database), group.tally["headers"]

    def assert_ends_calmly(self):
        (catalog, headers), (calm_catalog, calm_headers) = self.outcome(), self._company.calm
        odd = [(it in catalog, it.title, it.state, len(it.message_ids)) for it in {*catalog} ^ {*calm_catalog}]
        assert catalog == calm_catalog, f"the catalog differs: {sorted(odd)}"
        assert headers == calm_headers, f"{headers} headers were counted, not {calm_headers}"
        assert self.may_pass_limit or self.provider.peak_open <= CONNECTIONS, "the account's limit was passed"
        for daemon in list(self.daemons):
            assert not daemon.has_ended, "a daemon gave up"
            self._end(daemon, signal.SIGTERM)
        planned = {event["actor"] for event in self.events("sprung")}
        crashes = [it for it in self.events("actor_restarting") if it["actor"] not in planned]
        assert not (crashes or self.events("actor_crashed") or self.events("failed")), "something crashed by itself"

    def _end(self, daemon, number):
        daemon.kill(number)
        self.daemons.remove(daemon)
        self._departed.append(daemon)

    def _work_left(self):
        groups = Groups(self._database).progress()
        posted = len(self.provider.groups[GROUP].rows)
        if not groups or groups[0].articles < posted or groups[0].tail_left or groups[0].history_left:
            return "headers"
        if self.sql("SELECT FROM releases WHERE NOT settled LIMIT 1"):
            return "settling"
        backlog = ProbeQueue(self._database).backlog()
        if is_due(self._database, RULES_VERSION):
            return "labelling"
        return backlog if backlog.unreviewed or backlog.providers or backlog.unmerged else None


@contextmanager
def _folder():
    """A small file system of its own, where mounting is permitted."""
    with tempfile.TemporaryDirectory(prefix="newsreel-drill-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]
        is_mounted = os.geteuid() == 0 and subprocess.call(mount, stderr=subprocess.DEVNULL) == 0
        Path(folder).chmod(0o711)
        try:
            yield Path(folder)
        finally:
            if is_mounted:
                subprocess.check_call(["umount", "--lazy", folder])
