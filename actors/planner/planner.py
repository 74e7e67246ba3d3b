"""The planner polls the groups, and has a surveyor look at each one that needs more than its tail read."""

import time
from contextlib import suppress
from functools import partial
from typing import Never

import structlog

from actors.planner.landmarks import look_through
from actors.planner.plans import PlanSettings, is_wildcard, needs_survey, plan, resolve
from actors.provider.fetcher import Fetcher, Prefetch
from protocol.nntp import Client, Marks, NoSuchGroup
from protocol.release import HOUR
from storage.database import Database
from storage.groups import Groups, GroupState
from storage.lanes import Lane
from storage.shelf import settle
from supervision.actor import Actor, Bell
from supervision.policy import Restart
from supervision.supervisor import Child, Nursery

log = structlog.get_logger()

LIST_SECONDS = 6 * HOUR


class Planner(Actor[Never]):
    def __init__(
        self, settings: PlanSettings, database: Database, prefetch: Prefetch, surveyors: Nursery, work: Bell
    ) -> None:
        super().__init__()
        self._settings, self._database, self._groups = settings, database, Groups(database)
        self._prefetch, self._surveyors, self._work = prefetch, surveyors, work
        self._fetcher = Fetcher(self, prefetch, Lane.TAIL)
        self._names: list[str] = []
        self._started_at = self._listed_at = time.monotonic()

    def on_start(self) -> None:
        self._groups.hasten_holes()
        self._register()

    def on_tick(self) -> float:
        if time.monotonic() - self._listed_at > LIST_SECONDS:
            self._register()
        with self.state("settling"):
            settle(self._database)
        with self.state("polling"):
            self._poll()
        return self._settings.poll_seconds

    def _register(self) -> None:
        with self.state("listing groups"):
            available: set[str] = set()
            for pattern in filter(is_wildcard, self._settings.groups):
                available |= self._fetcher.ask(partial(Client.active, pattern=pattern)).keys()
            self._names, self._listed_at = resolve(self._settings.groups, available), time.monotonic()
            self._groups.register(self._names)

    def _poll(self) -> None:
        found = self._fetcher.ask(lambda client: client.marks([name for name in self._names if not is_wildcard(name)]))
        plain: dict[str, Marks | None] = {}
        for state in self._groups.states(self._names):
            marks = found.get(state.name)
            if marks and needs_survey(state, marks, self._settings, time.monotonic() - self._started_at):
                make = partial(Surveyor, state, marks, self._settings, self._groups, self._prefetch, self._work)
                self._surveyors.start(Child(f"surveyor:{state.name}", make, Restart.TRANSIENT))
                continue
            if not marks and not state.missing:
                log.warning("group_missing", group=state.name)
            plain[state.name] = marks
        self._groups.note_marks(plain)
        self._work.ring()


class Surveyor(Actor[Never]):
    """Plans one group, and ends."""

    def __init__(
        self, state: GroupState, marks: Marks, settings: PlanSettings, groups: Groups, prefetch: Prefetch, work: Bell
    ) -> None:
        super().__init__()
        self._group, self._marks, self._settings, self._groups, self._work = state, marks, settings, groups, work
        self._look = look_through(Fetcher(self, prefetch, Lane.TAIL), state.name)

    def on_tick(self) -> float:
        with self.state("surveying"), suppress(NoSuchGroup):
            result = plan(self._group, self._marks, self._settings, self._look, time.time())
            self._groups.apply(self._group, self._marks, result)
            if result.afresh and self._group.surveys:
                log.warning("group_renumbered", group=self._group.name)
        self._work.ring()
        self.stop()
        return 0
