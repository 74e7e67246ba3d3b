"""Leases on lanes, and the progress that their holders make."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from gevent.lock import Semaphore
from psycopg.types.multirange import Multirange
from psycopg.types.range import Range

from protocol.spans import Spans
from storage.database import Database, Session


class Lane(StrEnum):
    TAIL = "tail"
    HISTORY = "history"


class LeaseLost(Exception):
    """Someone else has the lane now, or its range was planned anew."""


@dataclass(frozen=True, slots=True)
class Lease:
    """A lane of one group, and the range to read there."""

    group: str
    lane: Lane
    token: int
    frontier: int
    low: int
    high: int
    range: int
    next: int
    last: int
    holes: Spans  # If there are any, only these are wanted.
    attempts: int
    indexed: list[str]  # All groups, by priority.


class Leases:
    """Those of one process."""

    def __init__(self, database: Database, process: int) -> None:
        self._database, self._process = database, process
        self._held: set[tuple[str, Lane]] = set()
        self._claims: Counter[Lane] = Counter()
        self._claiming = Semaphore()

    @contextmanager
    def claim(self, lane: Lane) -> Iterator[Lease | None]:
        """By turns, the group with the most work and the one that has waited longest."""
        with self._claiming:
            busy = [group for group, held in self._held if held is lane]
            by_work = self._claims[lane] % 2 == 1
            rows = self._database.rows("lanes/claim", lane=str(lane), process=self._process, busy=busy, by_work=by_work)
            if rows:
                holes = tuple((hole.lower, hole.upper - 1) for hole in rows[0].holes or ())
                lease = Lease(**rows[0]._asdict() | {"lane": lane, "holes": holes})
                self._claims[lane] += 1
                self._held.add((lease.group, lane))
        if not rows:
            yield None
            return
        try:
            yield lease
            # A tail stays ours until its lease lapses: another process would have to run up to it first.
            if lane is Lane.HISTORY:
                self._database.run("lanes/hand_back", group=lease.group, lane=str(lane), token=lease.token)
        finally:
            self._held.discard((lease.group, lane))

    def renew(self, session: Session) -> None:
        if self._held:
            groups, lanes = [group for group, _ in self._held], [str(lane) for _, lane in self._held]
            session.run("lanes/renew", process=self._process, groups=groups, lanes=lanes)


def advance(session: Session, lease: Lease, previous: int, next_article: int, frontier: int | None) -> None:
    fence = {"group": lease.group, "lane": str(lease.lane), "token": lease.token, "range": lease.range}
    if not session.row("lanes/advance", **fence, previous=previous, next=next_article, frontier=frontier):
        raise LeaseLost(f"{lease.group} {lease.lane}")
    session.run("lanes/drop_finished", range=lease.range)


def add_holes(session: Session, group: str, holes: Spans, attempts: int, seconds: float) -> None:
    numbers = Multirange(Range(first, last + 1) for first, last in holes)
    session.run("lanes/add_holes", group=group, holes=numbers, attempts=attempts, seconds=seconds)


def add_tally(session: Session, group: str, tally: Counter[str]) -> None:
    outcomes = sorted(outcome for outcome, count in tally.items() if count)
    session.run("lanes/add_tally", group=group, outcomes=outcomes, counts=[tally[outcome] for outcome in outcomes])
