"""The catalog as those who rearrange it see it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TypeVar

import msgspec

from protocol.release import MINUTE, Changes, Shelved
from protocol.spans import Span
from storage.database import Database, Session
from supervision.actor import offload

T = TypeVar("T")

QUIET_SECONDS = 3 * MINUTE  # A release settles when its last article is this old,
MARGIN_SECONDS = 7 * MINUTE  # and a lane that is not caught up has read this much further.


class StoredShelf:
    def __init__(self, session: Session) -> None:
        self.session = session

    def compute(self, function: Callable[..., T], /, *arguments: object) -> T:
        """The server ends a transaction that falls silent, taking its process for frozen, so this one keeps talking."""
        return offload(function, *arguments, meanwhile=lambda: self.session.connection.execute("SELECT"))

    def near(self, reach: Mapping[int, Span], known: Collection[int]) -> list[Shelved]:
        if not reach:
            return []
        firsts, lasts = map(_array, zip(*reach.values(), strict=True))
        found = self.session.rows("shelf/near", keys=_array(list(reach)), firsts=firsts, lasts=lasts)
        return self.load([release for (release,) in found if release not in known])

    def load(self, ids: list[int]) -> list[Shelved]:
        rows = self.session.rows("shelf/load", ids=ids) if ids else []
        releases = groupby(rows, lambda row: row[:3])
        return [Shelved(id, context, merged, [row[3:] for row in pieces]) for (id, context, merged), pieces in releases]

    def segments(self, pieces: Collection[int]) -> dict[int, bytes]:
        return dict(self.session.rows("shelf/segments", ids=list(pieces))) if pieces else {}

    def samples(self) -> dict[str, int]:
        return dict(self.session.rows("shelf/samples"))

    def apply(self, changes: Changes) -> None:
        run, moved, absorbed = self.session.run, changes.moved, changes.absorbed
        if changes.releases:
            run("shelf/put_releases", releases=msgspec.json.encode(changes.releases).decode())
        if changes.pieces:
            rows = map(msgspec.structs.astuple, changes.pieces)
            self.session.copy("shelf/copy_pieces", ("bigint", "bytea", "bytea"), rows)
        if changes.links:
            keys, days, releases = map(_array, zip(*changes.links, strict=True))
            run("shelf/put_links", keys=keys, days=days, releases=releases)
        if moved or changes.divided:
            run("shelf/move_pieces", divided=changes.divided, pieces=list(moved), releases=list(moved.values()))
        if absorbed:
            run("shelf/absorb", ids=list(absorbed), heirs=list(absorbed.values()))
        # A long upload changes at every poll, and a review reads all of it.
        if probed := [release.id for release in changes.releases if release.worth_probing]:
            run("shelf/request_reviews", ids=probed, ripe=changes.ripe)

    def request_reviews(self, ids: list[int]) -> None:
        self.session.run("shelf/request_reviews", ids=ids, ripe=ids)


def _array(numbers: Sequence[int]) -> str:
    """As a literal: psycopg would take a microsecond for each."""
    return f"{{{msgspec.json.encode(numbers)[1:-1].decode()}}}"


@contextmanager
def locked_shelf(database: Database) -> Iterator[StoredShelf]:
    """A transaction in which no one else rearranges releases."""
    with database.transaction() as session:
        session.run("shelf/lock")
        yield StoredShelf(session)


def settle(database: Database) -> int:
    with locked_shelf(database) as shelf:  # The ladder takes a review and then its release; this goes the other way.
        return int(shelf.session.row("shelf/settle", quiet=QUIET_SECONDS, margin=MARGIN_SECONDS).count)


def expired(database: Database, pending_seconds: float | None, samples: int, limit: int) -> list[int]:
    """Up to `limit` old pending releases, and as many of garbage."""
    return [row.id for row in database.rows("shelf/expired", seconds=pending_seconds, samples=samples, limit=limit)]


def oldest_pending(database: Database) -> list[int]:
    return [row.id for row in database.rows("shelf/oldest_pending")]


def delete(database: Database, ids: list[int]) -> int:
    """Those of the releases that are still pending, or garbage. Returns how many."""
    if not ids:
        return 0
    with locked_shelf(database) as shelf:
        return int(shelf.session.row("shelf/delete", ids=ids).count)
