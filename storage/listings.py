"""The catalog as the cataloguer sees it: releases that wait for a label, and their listings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import msgspec

from protocol.entry import Findings, State
from storage.database import Database, Session


class Standing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a release's listing holds that cannot be derived again."""

    announced: int | None
    name_key: int
    awaited: bool


class Unlabelled(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: int
    by_tail: bool  # It has just been added, and no history was being read.
    state: State
    title: str
    readable: bool
    name: str | None
    named_by: str | None
    poster: str
    groups: list[str]
    has_password: bool
    first: int
    last: int
    size: int
    findings: Findings | None
    words: str  # As PostgreSQL prints them.
    standing: Standing | None


class Listing(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    release: int
    posted: int
    size: int
    name_key: int
    category: int
    locked: bool
    awaited: bool
    state: State
    quality: str
    terms: str
    announced: int | None = None
    season: int | None = None
    episode: int | None = None
    year: int | None = None


@dataclass(slots=True)
class Place:
    """See the table `labelling`."""

    version: int
    announced: int
    late_since: int
    late: int


_UNLABELLED = msgspec.json.Decoder(list[Unlabelled])


class Listings:
    def __init__(self, session: Session, place: Place) -> None:
        self._session, self.place = session, place

    def take(self, limit: int) -> list[Unlabelled]:
        return _UNLABELLED.decode(self._session.row("listings/take", limit=limit).releases)

    def watched_since(self) -> dict[str, int]:
        return dict(self._session.rows("listings/watches"))

    def outlines(self, ids: list[int]) -> dict[int, bytes]:
        return dict(self._session.rows("listings/outlines", ids=ids)) if ids else {}

    def put(self, listings: list[Listing]) -> None:
        self._session.run("listings/put", listings=msgspec.json.encode(listings).decode())


def is_due(database: Database, version: int) -> bool:
    return bool(database.rows("listings/due", version=version)[0].due)


@contextmanager
def locked_listings(database: Database, version: int) -> Iterator[Listings]:
    """A transaction in which no one else labels. Those who write releases never wait for it."""
    with database.transaction() as session:
        place = Place(*session.row("listings/lock"))
        if place.version < version:
            place.version = version
            session.run("listings/sweep")
        yield Listings(session, place)
        session.run("listings/note_place", **asdict(place))
