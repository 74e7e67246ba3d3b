"""The catalog as readers see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from protocol.entry import Entry, State
from protocol.release import File, files_of
from protocol.words import words_of
from storage.database import Database, Session
from storage.pieces import read_piece

COUNTED_MATCHES = 5000
SEGMENTS_AT_ONCE = 200_000


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""
    states: Sequence[State] = (State.LISTED,)
    limit: int = 100
    offset: int = 0
    categories: Sequence[int] = ()  # A parent covers its children.
    poster: str = ""  # Words of the name or address.
    group: str = ""
    min_size: int | None = None  # Bytes.
    max_size: int | None = None
    min_age: float | None = None  # Seconds since it was posted.
    max_age: float | None = None
    season: int | None = None
    episode: int | None = None
    year: int | None = None
    adult: bool = False
    locked: bool = False  # Also releases that are encrypted, with no known password.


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
        rows = self._database.rows("catalog/search", **_filter(query), limit=query.limit, offset=query.offset)
        return [msgspec.convert(row.entry, Entry) for row in rows]

    def count(self, query: Query) -> int:
        """Far beyond the page that is asked for, the count stops."""
        return int(self._database.rows("catalog/count", **_filter(query), limit=query.offset + COUNTED_MATCHES)[0][0])

    def entry(self, release: int) -> Entry | None:
        """By any id that the release has ever had."""
        [(current,)] = self._database.rows("catalog/resolve", id=release)
        rows = self._database.rows("catalog/entries", ids=[current] if current else [])
        return msgspec.convert(rows[0].entry, Entry) if rows else None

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
    return msgspec.convert(row.entry, Entry), files_of(sightings)


def _filter(query: Query) -> dict[str, Any]:
    # Words hold only letters and digits. Text without any matches nothing, rather than everything.
    words = words_of(query.text) or (["-"] if query.text.strip(" *") else [])
    return {"states": list(map(str, query.states)), "query": " & ".join(f"'{word}'" for word in words) or None}
