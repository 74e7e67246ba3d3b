"""Spots: how far their group has been read, those that wait for inspection, and disposals."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from protocol.spot import OWN_DISPOSAL_SECONDS, Disposal, Outcome, Spot
from storage.database import Database, Session


class Cursor(NamedTuple):
    terms: str
    floor: int
    back: int  # History has yet to read from `floor` up to here.
    next: int  # The tail goes on here.
    high: int


@dataclass(frozen=True, slots=True)
class SpotProgress:
    group: str
    tail_left: int  # Article numbers.
    history_left: int
    poll_age: float  # Seconds.
    lag_seconds: float  # For how long the oldest spot that is due has waited for inspection.
    due: int  # Of those that are waiting. The others wait for a later try.
    tally: dict[str, int]  # By outcome.


class Spots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def progress(self) -> SpotProgress | None:
        """None until the group has been polled."""
        rows = self._database.rows("spots/progress")
        return SpotProgress(*rows[0]) if rows else None

    def cursor(self, group: str) -> Cursor | None:
        return next((Cursor(*row) for row in self._database.rows("spots/cursor", group=group)), None)

    def start(self, group: str, cursor: Cursor) -> None:
        self._database.run("spots/start", group=group, **cursor._asdict())

    def note_poll(self, group: str, high: int) -> None:
        self._database.run("spots/note_poll", group=group, high=high)

    def advance(self, group: str, before: Cursor, after: Cursor) -> None:
        """Unless another process has moved it meanwhile."""
        self._database.run(
            "spots/advance", group=group, before=[before.back, before.next], back=after.back, next=after.next
        )

    def claim(self, process: int, limit: int) -> list[Spot]:
        """Newest first. What the process held before, it gets again."""
        rows = self._database.rows("spots/claim", process=process, limit=limit)
        return [msgspec.convert(row._asdict(), Spot) for row in rows]

    def postpone(self, seconds: Mapping[int, float]) -> None:
        if seconds:
            self._database.run("spots/postpone", ids=list(seconds), seconds=list(map(float, seconds.values())))


class Ledger:
    """What has become of each spot. It changes only under the shelf's lock, together with the spot's release."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def add(self, spots: Sequence[Spot], disposals: Sequence[Disposal]) -> list[Outcome]:
        """Returns the outcomes of those that are new."""
        rows = self._session.rows("spots/add", spots=_json(spots), disposals=_json(disposals))
        return [Outcome(row.outcome) for row in rows]

    def disposed_among(self, ids: Collection[int]) -> list[int]:
        return [row.id for row in self._session.rows("spots/disposed", ids=list(ids), seconds=OWN_DISPOSAL_SECONDS)]

    def waiting_among(self, ids: Collection[int]) -> set[int]:
        return {row.id for row in self._session.rows("spots/waiting", ids=list(ids))}

    def conclude(self, outcomes: Mapping[int, Outcome]) -> None:
        if outcomes:
            self._session.run("spots/conclude", ids=list(outcomes), outcomes=list(map(str, outcomes.values())))


def _json(values: object) -> str:
    return msgspec.json.encode(values).decode()
