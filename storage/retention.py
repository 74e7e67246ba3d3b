"""Deleting the oldest posts, where the user has asked for that."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from storage.database import Database, Session
from storage.shelf import locked_shelf

RELEASES_AT_ONCE = 500
BYTES_AT_ONCE = 64 << 20
SAMPLE_BYTES = 32 << 20

# With their indexes, and a release's listing.
_WEIGHTS = {"release_bytes": 1000, "link_bytes": 130}


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: int | None = None
    bytes: float | None = None


def enforce(database: Database, limits: Limits) -> Iterator[int]:
    """Each step is one short transaction, and yields how many releases it deleted."""
    if limits == Limits():
        return
    with database.outages(), database.connect().connection as turn:
        # Two processes that both saw the excess would delete it twice.
        if not Session(turn).row("retention/take_turn").taken:
            return
        if limits.seconds:
            yield from _delete_oldest(database, int(time.time()) - limits.seconds, math.inf)
        if limits.bytes:  # However small that is, the newest release stays.
            newest = database.rows("retention/newest")[0].first
            yield from _delete_oldest(database, newest, weigh(database) - limits.bytes)


def weigh(database: Database) -> float:
    return float(database.rows("retention/weigh", sample_bytes=SAMPLE_BYTES, **_WEIGHTS)[0].bytes)


def _delete_oldest(database: Database, before: int, excess_bytes: float) -> Iterator[int]:
    while excess_bytes > 0:
        with locked_shelf(database) as shelf:
            ids, freed, horizon = [], 0, 0
            for release in shelf.session.rows("retention/oldest", before=before, limit=RELEASES_AT_ONCE, **_WEIGHTS):
                if freed < min(excess_bytes, BYTES_AT_ONCE):
                    ids.append(release.id)
                    freed, horizon = freed + release.bytes, release.first
            if not ids:
                return
            shelf.session.run("retention/condemn", ids=ids)
            shelf.session.run("shelf/delete", ids=ids)
            shelf.session.run("retention/end_history", horizon=horizon)
        excess_bytes -= freed
        yield len(ids)
