"""The catalog as readers see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import msgspec

from protocol.entry import Entry, State
from protocol.release import File, files_of
from storage.database import Database, Session
from storage.pieces import read_piece
from storage.search import Query as Query
from storage.search import find

COUNTED_MATCHES = 1000  # Beyond the offset.
LARGE_LISTINGS = 100_000
MOST_OFFSET = 100_000
SEGMENTS_AT_ONCE = 200_000

_ENTRY = msgspec.json.Decoder(Entry)


@dataclass(frozen=True, slots=True)
class Merge:
    """A release that was merged into another."""

    release: int
    files: int
    title: str
    evidence: str
    time: int


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def search(self, query: Query) -> list[Entry]:
        return self.page(query, counted=0)[0]

    def count(self, query: Query) -> int:
        return self.page(replace(query, limit=0))[1]

    def page(self, query: Query, counted: int = COUNTED_MATCHES) -> tuple[list[Entry], int]:
        """With the count of all matches, which stops far beyond the page."""
        with self._database.transaction() as session:
            ids = find(session, query, min(query.offset, MOST_OFFSET) + max(query.limit, counted))
            return _entries(session, ids[query.offset : query.offset + query.limit]), len(ids)

    def is_large(self) -> bool:
        """So large that a rare word's thousandth match lies far from its hundredth."""
        return bool(self._database.rows("catalog/size")[0].listings > LARGE_LISTINGS)

    def entry(self, release: int) -> Entry | None:
        """By any id that the release has ever had."""
        with self._database.session() as session:
            return next(iter(_entries(session, [session.row("catalog/resolve", id=release).id])), None)

    def get(self, release: int) -> tuple[Entry, list[File]] | None:
        """By any id that the release has ever had."""
        [(current,)] = self._database.rows("catalog/resolve", id=release)
        return next(self.contents([current] if current else []), None)

    def everything(self, states: Sequence[State]) -> Iterator[tuple[Entry, list[File]]]:
        after = -1
        while page := self._database.rows("catalog/page", after=after, states=list(map(str, states))):
            ids, segments = [], 0
            for row in page:
                ids.append(after := row.id)
                if (segments := segments + row.segments) > SEGMENTS_AT_ONCE:
                    break
            yield from self.contents(ids)

    def contents(self, ids: list[int]) -> Iterator[tuple[Entry, list[File]]]:
        with self._database.session() as session:
            return read_contents(session, ids)

    def merges(self, release: int) -> list[Merge]:
        return [Merge(*row) for row in self._database.rows("merges/log", id=release)]

    def census(self) -> dict[str, int]:
        return dict.fromkeys(map(str, State), 0) | dict(self._database.rows("catalog/census"))


def read_contents(session: Session, ids: list[int]) -> Iterator[tuple[Entry, list[File]]]:
    """Fetched now, and decoded as they are taken."""
    return map(_decode, session.rows("catalog/contents", ids=ids))


def _decode(row: Any) -> tuple[Entry, list[File]]:
    sightings = chain.from_iterable(map(read_piece, row.outlines, row.contents))
    return _ENTRY.decode(row.entry), files_of(sightings)


def _entries(session: Session, ids: list[int]) -> list[Entry]:
    return [_ENTRY.decode(row.entry) for row in session.rows("catalog/entries", ids=ids)] if any(ids) else []
