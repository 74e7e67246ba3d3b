"""The window actor: leases a lane, reads its next range through a window, and commits the batches."""

import time
from dataclasses import dataclass, field, replace
from typing import Never

import gevent
from gevent.event import AsyncResult

from actors import metrics
from actors.planner.landmarks import look_through
from actors.provider.fetcher import Fetcher, Prefetch
from actors.window import seams
from actors.window.shelving import shelve
from actors.window.window import Window, WindowSettings
from protocol.nntp import Chunk, NoSuchGroup
from protocol.overview import Priorities
from protocol.release import Batch
from storage import lanes
from storage.database import Database
from storage.disk import Disk
from storage.lanes import Lane, Lease, LeaseLost, Leases
from storage.shelf import locked_shelf
from supervision.actor import Actor, Bell, offload
from supervision.errors import Outage, Stopping

REST_SECONDS = 2.0  # No bell rings when another process's lease lapses.
BATCH_ARTICLES = {Lane.TAIL: 100_000, Lane.HISTORY: 500_000}  # After downtime, all windows fill one at once.
BATCH_SECONDS = 10.0  # On a slow line, a batch that is not full is committed after this long.
PARKED_BYTES = 64 << 20


class ParkedWindows:
    """Tail windows between polls, which would otherwise have to run up to their start every time."""

    def __init__(self) -> None:
        self._windows: dict[str, tuple[tuple[int, int], Window]] = {}

    def take(self, lease: Lease) -> Window | None:
        place, window = self._windows.pop(lease.group, (None, None))
        return window if place == (lease.range, lease.next) else None

    def park(self, lease: Lease, window: Window) -> None:
        window.rest()
        # Groups come round in turn, so making room by dropping the oldest would drop each just before it is needed.
        if window.resting_bytes + sum(each.resting_bytes for _, each in self._windows.values()) <= PARKED_BYTES:
            self._windows[lease.group] = (lease.range, lease.last + 1), window


@dataclass(frozen=True, slots=True)
class Desk:
    """What the windows of a process share."""

    settings: WindowSettings
    database: Database
    leases: Leases
    prefetch: Prefetch
    work: Bell  # Rings when there may be something to read.
    shelved: Bell  # Rung when the catalog has changed.
    disk: Disk
    parked: ParkedWindows = field(default_factory=ParkedWindows)


class WindowActor(Actor[Never]):
    """A crash loses only the open batch, which the next holder of the lane reads again."""

    patience_seconds = 300.0

    def __init__(self, lane: Lane, desk: Desk) -> None:
        super().__init__()
        self._lane, self._desk = lane, desk
        self._settings = replace(desk.settings, batch_articles=min(desk.settings.batch_articles, BATCH_ARTICLES[lane]))
        self._fetcher = Fetcher(self, desk.prefetch, lane)
        self._commit: gevent.Greenlet[..., None] | None = None
        self._committed: AsyncResult[None] = AsyncResult()

    def on_start(self) -> None:
        self._desk.work.listen(self)

    @property
    def _lacks_room(self) -> bool:
        return self._desk.disk.is_full if self._lane is Lane.TAIL else self._desk.disk.is_low

    def on_tick(self) -> float:
        if self._lacks_room:
            self.enter("disk low")
            return REST_SECONDS
        with self._desk.leases.claim(self._lane) as lease:
            if not lease:
                return REST_SECONDS
            try:
                (self._fill_holes if lease.holes else self._read_range)(lease)
            except LeaseLost:
                pass
            except NoSuchGroup:  # The next poll takes it off the list.
                return REST_SECONDS
            finally:
                if self._commit is not None:
                    self._commit.kill()
                    self._commit = None
        return 0

    def _read_range(self, lease: Lease) -> None:
        start = max(lease.next, lease.low)  # Anything lower has expired.
        window = self._desk.parked.take(lease) if self._lane is Lane.TAIL else None
        begin = start
        if not window:
            window = Window(lease.group, Priorities(lease.indexed), self._settings)
            begin = seams.run_up_start(look_through(self._fetcher, lease.group), lease.low, start)
        elif window.priorities.groups != lease.indexed:
            window.priorities = Priorities(lease.indexed)

        def read(chunk: Chunk) -> None:
            (window.run_up if chunk.last < start else window.read)(chunk)

        spans = [(begin, start - 1), (start, lease.last)] if start <= lease.last else []
        stored = position = lease.next
        opened_at, start_time = time.monotonic(), 0
        with self._fetcher.reading(lease.group, [span for span in spans if span[0] <= span[1]], read) as chunks:
            try:
                for last, _ in chunks:
                    if last < start:
                        start_time = window.frontier.time
                        continue
                    position = last + 1
                    if last < lease.last and (window.is_full or time.monotonic() - opened_at > BATCH_SECONDS):
                        self._commit_later(lease, window, stored, position)
                        stored, opened_at = position, time.monotonic()
                    if self.stopping.is_set():
                        raise Stopping
                    if self._lacks_room:
                        raise Outage(self._desk.disk.trouble)
            except (Stopping, Outage):
                if position > stored:
                    self._commit_later(lease, window, stored, position)
                self._await_commit()
                raise
        self._commit_later(lease, window, stored, lease.last + 1, start_time)
        self._await_commit()
        if self._lane is Lane.TAIL:
            self._desk.parked.park(lease, window)

    def _fill_holes(self, lease: Lease) -> None:
        window = Window(lease.group, Priorities(lease.indexed), self._settings, lease.frontier)
        requests = seams.hole_requests(lease.holes)
        with self._fetcher.reading(lease.group, requests, lambda chunk: window.fill(chunk, lease.holes)) as chunks:
            for _ in chunks:
                pass
        self._commit_later(lease, window, lease.next, lease.last + 1)
        self._await_commit()

    def _commit_later(self, lease: Lease, window: Window, previous: int, position: int, start_time: int = 0) -> None:
        """The window works on while the batch commits."""
        with self.state("flushing"):
            batch = offload(window.flush)
        self._await_commit()
        frontier = batch.frontier if self._lane is Lane.TAIL and not lease.holes else start_time
        result = self._committed = AsyncResult()

        def commit() -> None:
            try:
                _commit(self._desk, lease, batch, previous, position, frontier or None)
                result.set(None)
            except Exception as error:
                result.set_exception(error)

        self._commit = gevent.spawn(commit)

    def _await_commit(self) -> None:
        if self._commit is not None:
            with self.state("committing"):
                self._committed.get()
            self._commit = None


def _commit(desk: Desk, lease: Lease, batch: Batch, previous: int, position: int, frontier: int | None) -> None:
    with metrics.COMMIT_SECONDS.labels(lease.lane).time(), locked_shelf(desk.database) as shelf:
        tally = shelve(batch, shelf).tally
        lanes.add_tally(shelf.session, lease.group, tally)
        if holes := seams.holes_to_retry(lease, batch.missing):
            attempts = lease.attempts + 1 if lease.holes else 0
            lanes.add_holes(shelf.session, lease.group, holes, attempts, seams.HOLE_RETRY_SECONDS[attempts])
        lanes.advance(shelf.session, lease, previous, position, frontier)
    metrics.HEADERS.labels(lease.lane).inc(tally.pop("headers", 0))
    for outcome, articles in (+tally).items():
        metrics.ARTICLES.labels(outcome).inc(articles)
    desk.shelved.ring()
