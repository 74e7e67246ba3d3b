"""The supervision tree. Children stop in reverse order, so each is stopped before what it depends on.

newsreel ┬ keeper                       the embedded database
         ├ heartbeat
         ├ provider ┬ seats             connections and probe lanes, as many as are granted
         │          └ brokers           one for each account
         ├ index ┬ surveyors
         │       ├ planner
         │       └ windows
         ├ probe ─ ladder, merger, dispatchers
         ├ janitor
         └ web
"""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from actors.heartbeat import Heartbeat
from actors.janitor import Janitor
from actors.keeper import Keeper
from actors.planner.planner import Planner
from actors.provider.account import Account
from actors.provider.broker import Broker, Share
from actors.provider.connection import Connection
from actors.provider.fetcher import Prefetch
from actors.provider.link import Throttle
from actors.provider.switchboard import Switchboard
from actors.window.actor import Desk, WindowActor
from ops import settings
from ops.config import parse_age
from ops.errors import Problem
from ops.site import Site
from storage.lanes import Lane, Leases
from storage.shares import Shares
from supervision.actor import Bell
from supervision.policy import Policy, Strategy
from supervision.supervisor import Child, DynamicSupervisor, Nursery, Supervisor

WINDOWS = {Lane.TAIL: 3, Lane.HISTORY: 2}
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
        self.prefetch = Prefetch(Switchboard(), config.providers[0].connections)
        self.plan_settings = settings.plan_settings(config)
        leases = Leases(site.database, self.process)
        self.desk = Desk(settings.window_settings(config), site.database, leases, self.prefetch, Bell(), Bell())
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
        return [account.trouble for account in self.accounts if account.trouble]

    def _children(self) -> Iterator[Child]:
        database, config = self.site.database, self.site.config
        if self.site.server:
            yield Child("keeper", partial(Keeper, self.site.server))
        yield Child("heartbeat", partial(Heartbeat, database, self.process, self.desk.leases, self.troubles))
        yield Child("provider", partial(Supervisor, list(self._provider()), REST_FOR_ONE), shutdown_seconds=3)
        if "index" in self._roles:
            yield Child("index", partial(Supervisor, list(self._index()), REST_FOR_ONE), shutdown_seconds=7)
            yield Child("janitor", partial(Janitor, database, parse_age(config.index.keep_pending)))
        yield from self._extras

    def _provider(self) -> Iterator[Child]:
        seats, switchboard = Nursery("seats", 2), self.prefetch.switchboard
        shares: dict[Account, list[Share]] = {account: [] for account in self.accounts}
        if {"index", "headers"} & set(self._roles):
            connect = partial(Connection, self.accounts[0], switchboard)
            for priority, lane in enumerate(Lane):
                shares[self.accounts[0]].append(Share(str(lane), priority, partial(switchboard.demand, lane), connect))
        yield seats.child
        for number, (account, own) in enumerate(shares.items()):
            if own:
                yield Child(
                    f"broker-{number}", partial(Broker, account, own, Shares(self.site.database), self.process, seats)
                )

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
