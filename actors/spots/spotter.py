"""The spotter: reads the overview of the spots group. Reading an article twice changes nothing."""

import time
from typing import Never

from actors.manifests.joining import withdraw
from actors.planner.landmarks import first_after
from actors.provider.fetcher import Fetcher
from actors.spots import SPOTS, Post
from protocol.nntp import Chunk, Marks
from protocol.replies import OversizedReply
from protocol.spot import Outcome, Row, read_row, rows_of
from storage.groups import Landmark
from storage.lanes import Lane
from storage.shelf import locked_shelf
from storage.spots import Cursor, Ledger, Spots
from supervision.actor import Actor, offload

CHUNK_ARTICLES = 2000
LATE_ARTICLES = 200  # Servers fill holes late, so this many are read again,
LATE_POLLS = 6  # once in so many polls.
LAGGING_ARTICLES = 1000  # One server of a provider may be this far behind another. More, and it has renumbered.
MOST_DUE = 10_000  # History waits for the inspector beyond this.
BACKLOG_SECONDS = 1.0


class Spotter(Actor[Never]):
    def __init__(self, post: Post) -> None:
        super().__init__()
        self._post, self._settings, self._spots = post, post.settings, Spots(post.database)
        self._fetcher = Fetcher(self, post.prefetch, Lane.TAIL)
        self._poll_at, self._polls = 0.0, 0

    def on_tick(self) -> float:
        group, disk = self._settings.group, self._post.disk
        if time.monotonic() >= self._poll_at:
            self._poll_at = time.monotonic() + self._settings.poll_seconds
            with self.state("polling"):
                self._poll()
        rest, cursor = self._poll_at - time.monotonic(), self._spots.cursor(group)
        if not cursor or self._post.lacks_group or disk.is_full:
            return rest
        if cursor.next <= cursor.high:
            last = min(cursor.next + CHUNK_ARTICLES - 1, cursor.high)
            self._read(cursor.next, last)
            self._spots.advance(group, cursor, cursor._replace(next=last + 1))
        elif cursor.back < cursor.floor or disk.is_low:
            return rest
        elif (progress := self._spots.progress()) and progress.due > MOST_DUE:
            return min(rest, BACKLOG_SECONDS)
        else:
            first = max(cursor.back - CHUNK_ARTICLES + 1, cursor.floor)
            self._read(first, cursor.back)
            self._spots.advance(group, cursor, cursor._replace(back=first - 1))
        return 0

    def _poll(self) -> None:
        settings, group = self._settings, self._settings.group
        marks = self._fetcher.ask(lambda client: client.marks([group])).get(group)
        self._post.lacks_group = marks is None
        if marks is None:
            return
        cursor, terms = self._spots.cursor(group), f"{settings.provider} {settings.history_seconds}"
        if not cursor or cursor.terms != terms or _is_renumbered(cursor, marks):
            self._spots.start(group, Cursor(terms, self._floor(marks), marks.high, marks.high + 1, marks.high))
        elif self._polls % LATE_POLLS == 0 and not self._post.disk.is_full:
            self._read(max(cursor.next - LATE_ARTICLES, cursor.floor, marks.low), min(cursor.next - 1, marks.high))
        self._polls += 1
        self._spots.note_poll(group, marks.high)

    def _floor(self, marks: Marks) -> int:
        def look(first: int, last: int) -> list[Landmark]:
            return [Landmark(row.number, row.time, row.message_id) for row in self._rows(first, last)]

        seconds = self._settings.history_seconds
        return marks.low if seconds is None else first_after(look, time.time() - seconds, marks.low, marks.high)

    def _rows(self, first: int, last: int) -> list[Row]:
        if first > last:
            return []
        try:
            # Uncompressed, since the same connections serve HEAD and BODY.
            chunk = self._fetcher.ask(lambda client: client.overview(self._settings.group, first, last, False))
        except OversizedReply:
            middle = (first + last) // 2
            return self._rows(first, middle) + self._rows(middle + 1, last) if first < last else []
        return offload(_parse, chunk)

    def _read(self, first: int, last: int) -> None:
        with self.state("fetching"):
            rows = self._rows(first, last)
        if not rows:
            return
        with self.state("verifying"):
            found = offload(lambda: [read_row(row, int(time.time())) for row in rows])
        spots, disposals = [spot for spot, _ in found], [disposal for _, disposal in found if disposal]
        with self.state("committing"), locked_shelf(self._post.database) as shelf:
            ledger = Ledger(shelf.session)
            outcomes = ledger.add(spots, disposals)
            disposed = ledger.disposed_among([*(it.id for it in spots), *(it.spot for it in disposals)])
            ledger.conclude(dict.fromkeys(disposed, Outcome.DISPOSED))
            withdraw(shelf, disposed)
        for outcome in [*outcomes, *[Outcome.DISPOSED] * len(disposed)]:
            SPOTS.labels(outcome).inc()
        self._post.spotted.ring()
        if disposed:
            self._post.shelved.ring()


def _parse(chunk: Chunk) -> list[Row]:
    return list(rows_of(bytes(chunk.body)))


def _is_renumbered(cursor: Cursor, marks: Marks) -> bool:
    return marks.high + 1 < max(cursor.next - LAGGING_ARTICLES, cursor.floor) or marks.low > cursor.next
