"""The supervision tree. Children stop in reverse order, so each is stopped before what it depends on.

newsreel
    keeper          of the embedded database
    heartbeat
    relay           of bells, to and from other processes
    disk-watch
    cataloguer
    probe           ladder, merger, and a dispatcher for each provider with a budget
    spots, feeds    where they are configured
    provider        seats (connections and probe lanes, as many as are granted), and a broker for each account
    index           windows, surveyors, planner
    janitor
    web
"""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest

from actors.cataloguer.actor import Cataloguer
from actors.disk_watch import DiskWatch
from actors.heartbeat import Heartbeat
from actors.janitor import Janitor
from actors.keeper import Keeper
from actors.planner.planner import Planner
from actors.probe.dispatcher import Dispatcher, Prober
from actors.probe.ladder import Bells, Ladder, Standings
from actors.probe.lane import ProbeLane
from actors.probe.merger import Merger
from actors.probe.tray import Tray
from actors.provider.account import Account
from actors.provider.broker import Broker, Share
from actors.provider.connection import Connection
from actors.provider.fetcher import Prefetch
from actors.provider.link import Throttle
from actors.provider.switchboard import Switchboard
from actors.relay import Relay
from actors.window.actor import Desk, WindowActor
from ops import settings
from ops.errors import Problem
from ops.site import Site
from ops.sources import Source, Wiring
from storage.lanes import Lane, Leases
from storage.probes import ProbeQueue
from storage.shares import Shares
from supervision.actor import Bell
from supervision.policy import Policy, Strategy
from supervision.supervisor import Child, DynamicSupervisor, Nursery, Supervisor

WINDOWS = {Lane.TAIL: 2, Lane.HISTORY: 2}
WINDOW_SHUTDOWN_SECONDS = 4.5
REST_FOR_ONE = Policy(Strategy.REST_FOR_ONE)
ATTENDED = Policy(most_restarts=2)  # Someone waits for the command to end, and would rather hear of a fault.


class Tree:
    """The collaborators that outlive restarts, and the actors that are made from them."""

    def __init__(self, site: Site, roles: Collection[str], extras: Sequence[Child] = ()) -> None:
        config, self.site, self._roles, self._extras = site.config, site, roles, extras
        self.process = secrets.randbits(63)
        throttle = Throttle(config.index.max_mbit)
        self.accounts = [Account(settings.provider_settings(each, site.home), throttle) for each in config.providers]
        self.prefetch = Prefetch(Switchboard(), config.providers[0].connections if config.providers else 0)
        self.plan_settings = settings.plan_settings(config)
        leases = Leases(site.database, self.process)
        self.disk = disk = site.disk()
        self.desk = Desk(settings.window_settings(config), site.database, leases, self.prefetch, Bell(), Bell(), disk)
        self.bells = Bells(self.desk.shelved)
        self.probers = list(self._probers()) if "probe" in roles else []
        self.sources = list(self._sources())
        self.root = Supervisor()

    @contextmanager
    def running(self, policy: Policy | None = None) -> Iterator["Tree"]:
        self.root = Supervisor(self._children(), policy)
        self.root.launch("newsreel")
        try:
            yield self
        finally:
            self.root.stop()
            self.root.greenlet.join()

    def watch(self, seconds: float | None = None) -> None:
        """Returns after that long, unless the tree has given up."""
        self.root.greenlet.join(seconds)
        if self.root.greenlet.dead:
            cause: BaseException | None = self.root.cause
            while cause and cause.__cause__:
                cause = cause.__cause__
            raise Problem(f"giving up after repeated crashes: {cause!r}")

    def troubles(self) -> list[str]:
        snags = [snag.cause for snag in self.prefetch.snags.current()]
        found = [*(it.trouble for it in self.accounts), *(it.trouble for it in self.probers), self.disk.trouble, *snags]
        found += [source.trouble for source in self.sources]
        return list(dict.fromkeys(filter(None, found)))

    def _probers(self) -> Iterator[Prober]:
        budgets = self.site.config.probe_budgets
        for number, later in zip_longest(budgets, list(budgets)[1:]):
            account = self.accounts[number]
            tray = Tray(account.settings.connections)
            consumer = f"probe{number + 1}" if number else "probe"
            share = Share(consumer, len(Lane), tray.demand, partial(ProbeLane, account, tray))
            yield Prober(account, number, later, budgets[number], tray, share)

    def _sources(self) -> Iterator[Source]:
        config, wiring = self.site.config, Wiring(self.site, self.process, next(iter(self.accounts), None), self.desk)
        if "spots" in self._roles and config.spots.enabled:
            from ops.sources.spots import SpotSource

            yield SpotSource(wiring)
        if "feeds" in self._roles and (config.feeds.urls or config.feeds.opml):
            from ops.sources.feeds import FeedSource

            yield FeedSource(wiring)

    def _children(self) -> Iterator[Child]:
        database, config = self.site.database, self.site.config
        if self.site.server:
            yield Child("keeper", partial(Keeper, self.site.server))
        yield Child("heartbeat", partial(Heartbeat, database, self.process, self.desk.leases, self.troubles))
        relayed = {"work": self.desk.work, "shelved": self.desk.shelved, "reviewed": self.bells.reviewed}
        yield Child("relay", partial(Relay, database, relayed))
        yield Child("disk-watch", partial(DiskWatch, self.disk, self.desk.work))
        if set(self._roles) != {"headers"}:
            bells = (self.desk.shelved, self.bells.reviewed)
            yield Child("cataloguer", partial(Cataloguer, database, bells), shutdown_seconds=0.3)
        if self.probers:  # Before the lanes, so that it stops after them and flushes their last answers.
            yield Child("probe", partial(Supervisor, list(self._probe())), shutdown_seconds=2)
        for source in self.sources:
            yield from source.children()
        if self.accounts:
            yield Child("provider", partial(Supervisor, list(self._provider()), REST_FOR_ONE), shutdown_seconds=3)
        if "index" in self._roles:
            yield Child("index", partial(Supervisor, list(self._index()), REST_FOR_ONE), shutdown_seconds=7)
            yield Child("janitor", partial(Janitor, database, settings.janitor_settings(config), self.disk))
        yield from self._extras

    def _provider(self) -> Iterator[Child]:
        seats, switchboard = Nursery("seats", 2), self.prefetch.switchboard
        shares: dict[Account, list[Share]] = {account: [] for account in self.accounts}
        if {"index", "headers"} & set(self._roles):
            connect = partial(Connection, self.accounts[0], switchboard)
            for priority, lane in enumerate(Lane):
                shares[self.accounts[0]].append(Share(str(lane), priority, partial(switchboard.demand, lane), connect))
        for prober in self.probers:
            shares[prober.account].append(prober.share)
        shares[self.accounts[0]] += [share for source in self.sources for share in source.shares()]
        yield seats.child
        for number, (account, own) in enumerate(shares.items()):
            if own:
                yield Child(
                    f"broker-{number}", partial(Broker, account, own, Shares(self.site.database), self.process, seats)
                )

    def _probe(self) -> Iterator[Child]:
        database, bells = self.site.database, self.bells
        standings, numbers = Standings(ProbeQueue(database)), [prober.number for prober in self.probers]
        ladder = partial(Ladder, database, standings, bells, numbers, self.desk.settings.rules)
        yield Child("ladder", ladder, shutdown_seconds=0.3)
        yield Child("merger", partial(Merger, database, bells.reviewed, bells.shelved), shutdown_seconds=0.3)
        for prober in self.probers:
            dispatcher = partial(Dispatcher, prober, database, self.process, standings, bells, self.disk)
            yield Child(f"dispatcher-{prober.number}", dispatcher)

    def _index(self) -> Iterator[Child]:
        desk, surveyors = self.desk, Nursery("surveyors", 1)
        windows = [
            Child(f"window-{lane}-{number}", partial(WindowActor, lane, desk), shutdown_seconds=WINDOW_SHUTDOWN_SECONDS)
            for lane, count in WINDOWS.items()
            for number in range(count)
        ]
        yield Child("windows", partial(DynamicSupervisor, windows), shutdown_seconds=WINDOW_SHUTDOWN_SECONDS + 1)
        yield surveyors.child
        yield Child("planner", partial(Planner, self.plan_settings, desk.database, desk.prefetch, surveyors, desk.work))
