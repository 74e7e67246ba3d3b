"""Manifests, and the releases that are suspected of holding their articles."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from protocol.entry import Entry
from protocol.manifest import Manifest
from storage.database import Database, Session

REACH_DAYS = 7  # NZBs often give the time at which they were made.
SUSPECTS_PER_LINK = 64


class Suspect(NamedTuple):
    manifest: int
    own: int | None  # The manifest's release. Either may be gone.
    other: int | None


def any_suspects(database: Database) -> bool:
    return bool(database.rows("manifests/any_suspects")[0].found)


class Manifests:
    """Needs the shelf's lock."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def releases_of(self, ids: Collection[int]) -> dict[int, int]:
        """By manifest, for those that are stored."""
        return dict(self._session.rows("manifests/known", ids=list(ids)))

    def add(self, manifests: Sequence[Manifest], links: Sequence[Mapping[int, int | None]]) -> None:
        """Each with its links, and the day to look around for each. None is any day."""
        self._session.run(
            "manifests/add",
            manifests=msgspec.json.encode(manifests).decode(),
            keys=[key for some in links for key in some],
            owners=[manifest.id for manifest, some in zip(manifests, links, strict=True) for _ in some],
            days=[day for some in links for day in some.values()],
            reach=REACH_DAYS,
            most=SUSPECTS_PER_LINK,
        )
        self._session.run("manifests/pair", ids=[each.id for each in manifests], most=SUSPECTS_PER_LINK)

    def of(self, releases: Collection[int]) -> dict[int, list[Manifest]]:
        """By release, earliest first."""
        found = defaultdict(list)
        for row in self._session.rows("manifests/of", releases=list(releases)):
            found[row.release].append(_manifest(row))
        return dict(found)

    def remove(self, ids: Collection[int]) -> list[Manifest]:
        return list(map(_manifest, self._session.rows("manifests/remove", ids=list(ids))))

    def take_suspects(self, limit: int) -> list[Suspect]:
        return [Suspect(*row) for row in self._session.rows("manifests/take_suspects", limit=limit)]

    def put_back(self, suspects: Sequence[Suspect]) -> None:
        manifests, releases = [each.manifest for each in suspects], [each.other for each in suspects]
        self._session.run("manifests/put_suspects", manifests=manifests, releases=releases)

    def entries(self, releases: Collection[int]) -> list[Entry]:
        """In the order in which they deserve to keep their id."""
        return [
            msgspec.convert(row.entry, Entry) for row in self._session.rows("manifests/entries", ids=list(releases))
        ]

    def settle(self, releases: Collection[int]) -> None:
        self._session.run("manifests/settle", ids=list(releases))

    def unmerge(self, releases: Collection[int]) -> None:
        self._session.run("manifests/unmerge", ids=list(releases))

    def delete(self, releases: Collection[int]) -> None:
        """The releases themselves, whatever their state."""
        if releases:
            self._session.run("manifests/condemn", ids=list(releases))
            self._session.run("shelf/delete", ids=list(releases))


def _manifest(row: Any) -> Manifest:
    return msgspec.convert(row._asdict(), Manifest)
