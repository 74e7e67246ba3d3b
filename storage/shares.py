"""Every consumer's stake in an account's connections, and the processes that they live in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from psycopg.types.json import Jsonb

from storage.database import Database, Session

GRACE_SECONDS = 3.0  # For a process that loses the database to notice it, and to close its provider connections.


@dataclass(frozen=True, slots=True)
class Stake:
    account: str
    process: int
    consumer: str
    priority: int  # Lower comes first.
    minimum: int
    want: int
    granted: int
    open: int
    turn_seconds: float  # Since it went from no connection to some, or back.


@dataclass(frozen=True, slots=True)
class ProcessReport:
    label: str
    states: dict[str, str]
    troubles: list[str]


class Round:
    """One process's turn at an account. No other process has one meanwhile."""

    def __init__(self, session: Session, account: str, process: int) -> None:
        self._session, self._account = session, account
        session.run("shares/lock", account=account)
        self.paused, self.is_live, self.crowded_limit = session.row("shares/terms", account=account, process=process)
        self.stakes = [Stake(*row) for row in session.rows("shares/round", account=account, grace=GRACE_SECONDS)]

    def note_crowded(self, limit: int, seconds: float) -> None:
        self._session.run("shares/note_crowded", account=self._account, limit=limit, seconds=seconds)
        self.crowded_limit = limit

    def state(self, stakes: Sequence[Stake]) -> None:
        self._session.run("shares/state", shares=msgspec.json.encode(stakes).decode())


class Shares:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def round(self, account: str, process: int) -> Iterator[Round]:
        with self._database.transaction() as session:
            yield Round(session, account, process)

    def stakes(self) -> list[Stake]:
        return [Stake(*row) for row in self._database.rows("shares/live")]

    def is_paused(self) -> bool:
        return bool(self._database.rows("shares/terms", account="", process=0)[0].paused)

    def set_paused(self, paused: bool) -> None:
        self._database.run("shares/set_paused", paused=paused)

    def processes(self) -> list[ProcessReport]:
        return [ProcessReport(*row) for row in self._database.rows("processes/live")]


def beat(session: Session, process: int, report: ProcessReport) -> None:
    """The process counts as alive for as long as this session lasts, and it beats."""
    session.run("processes/beat", id=process, label=report.label, states=Jsonb(report.states), troubles=report.troubles)


def evict_silent(session: Session) -> None:
    session.run("processes/evict")


def listen(session: Session) -> None:
    session.run("processes/listen")


def exchange_rings(session: Session, rung: list[str]) -> set[str]:
    """Tell the other listening sessions of these bells, and return those that they have told of."""
    if rung:
        session.run("processes/ring", names=rung)
    connection = session.connection
    return {note.payload for note in connection.notifies(timeout=0) if note.pid != connection.info.backend_pid}


def leave(session: Session, process: int) -> None:
    session.run("processes/leave", id=process)
