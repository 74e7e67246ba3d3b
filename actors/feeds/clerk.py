"""The clerk claims feeds for the pollers and records what they found, both in sets. A crash costs only refetching."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Never

from actors.feeds import metrics
from actors.feeds.poller import Office
from actors.feeds.polls import Poll, note_of, pages_to_read
from protocol.feeds import Subscription
from storage.database import DatabaseOutage
from storage.disk import Disk
from storage.feeds import Feeds
from supervision.actor import Actor, Bell

MOST_PAGES = 20_000  # Of one feed, in a row.
FEEDS_IN_HAND = 1000
FEEDS_PER_HOST = 250  # Of one claim.
REST_SECONDS = 1.0
EXPIRE_SECONDS = 60.0
COUNT_SECONDS = 5.0
EXPIRED_AT_ONCE = 10_000


class Clerk(Actor[Never]):
    def __init__(
        self, office: Office, store: Feeds, listed: Sequence[Subscription], process: int, disk: Disk, recorded: Bell
    ) -> None:
        super().__init__()
        self._office, self._tray, self._store, self._listed = office, office.tray, store, listed
        self._process, self._disk, self._recorded = process, disk, recorded
        self._expire_at = self._count_at = 0.0
        self.is_ready = False

    def on_start(self) -> None:
        self._tray.clear()
        self._store.give_back(self._process)
        self._store.register(self._listed, self._office.interval_seconds)
        self._tray.filled.listen(self)
        self.is_ready = True

    def on_tick(self) -> float:
        tray = self._tray
        if polls := tray.collect():
            with self.state("recording"), metrics.RECORD_SECONDS.time():
                self._record(polls)
        if tray.in_hand <= FEEDS_IN_HAND // 2:
            with self.state("claiming"):
                room, crowded = FEEDS_IN_HAND - tray.in_hand, tray.crowded(FEEDS_PER_HOST // 2)
                tray.stock(self._store.claim(self._process, room, FEEDS_PER_HOST, crowded, not self._disk.is_low))
        if tray.in_hand:
            tray.stocked.ring()
        elif not polls:
            self._office.client.hang_up()
        if time.monotonic() >= self._expire_at:
            self._expire()
        if time.monotonic() >= self._count_at:
            self._count()
        return REST_SECONDS

    def on_stop(self) -> None:
        self._office.parsers.close()
        self._office.client.hang_up()
        if self.stopping.is_set() and (polls := self._tray.collect()):
            with suppress(DatabaseOutage):
                self._record(polls)

    def _record(self, polls: list[Poll]) -> None:
        with self._store.recording() as ledger:
            held = ledger.held(self._process)  # A process that fell silent may have lost its claims.
            polls = [poll for poll in polls if poll.job.feed in held]
            harvests = {poll.job.feed: poll.harvest for poll in polls if poll.harvest}
            stored = ledger.put_entries([row for each in harvests.values() for row in each.rows])
            pages = [page for poll in polls if poll.harvest for page in pages_to_read(poll, stored[poll.job.feed])]
            ledger.note([note_of(poll, self._office.interval_seconds) for poll in polls], pages, MOST_PAGES)
            tally = sum([*stored.values(), *(each.tally for each in harvests.values())], Counter[str]())
            ledger.count(tally)
        for outcome, count in tally.items():
            metrics.ENTRIES.labels(outcome).inc(count)
        for outcome, count in Counter(poll.outcome for poll in polls).items():
            metrics.POLLS.labels(outcome).inc(count)
        if tally["inserted"] or tally["updated"]:
            self._recorded.ring()

    def _expire(self) -> None:
        with self.state("expiring"):
            expired = self._store.expire(self._office.oldest(time.time()), EXPIRED_AT_ONCE)
        if expired < EXPIRED_AT_ONCE:
            self._expire_at = time.monotonic() + EXPIRE_SECONDS

    def _count(self) -> None:
        for state, feeds in self._store.states().items():
            metrics.FEEDS.labels(state).set(feeds)
        self._count_at = time.monotonic() + COUNT_SECONDS
