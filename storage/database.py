"""Connections to PostgreSQL, and the named queries in sql/."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
import psycopg.waiting
from gevent.lock import BoundedSemaphore
from psycopg.rows import namedtuple_row

from supervision.errors import Outage

OLDEST_SERVER = 15
CONNECTIONS = 16

_HERE = Path(__file__).parent
MIGRATIONS = {int(path.name[:3]): path for path in sorted((_HERE / "migrations").glob("*.sql"))}
NEWEST = max(MIGRATIONS)
_PASSING = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.errors.IdleInTransactionSessionTimeout)
_CONNECTION_OPTIONS: dict[str, Any] = {
    "client_encoding": "UTF8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class DatabaseOutage(Outage):
    pass


class UnusableDatabase(Exception):
    """Waiting will not help."""


@cache
def _sql(name: str) -> bytes:
    return (_HERE / "sql" / f"{name}.sql").read_bytes()


class Session:
    """One connection. Outside a transaction, each statement commits by itself."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection

    def run(self, query: str, /, **parameters: object) -> int:
        return self.connection.execute(_sql(query), parameters or None).rowcount

    def rows(self, query: str, /, **parameters: object) -> list[Any]:
        return self.connection.execute(_sql(query), parameters, binary=True).fetchall()

    def row(self, query: str, /, **parameters: object) -> Any:
        return next(iter(self.rows(query, **parameters)), None)

    def copy(self, query: str, types: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        with self.connection.cursor().copy(_sql(query)) as copy:
            copy.set_types(types)
            for row in rows:
                copy.write_row(row)


class Database:
    """Lends out connections. One that was in use when anything went wrong, a kill included, is closed, not reused."""

    def __init__(self, conninfo: Callable[[], str]) -> None:
        assert "wait_c" not in repr(psycopg.waiting.wait), "psycopg was imported before gevent patched, and would block"
        self._conninfo = conninfo
        self._name = f"newsreel {secrets.token_hex(6)}"  # By which other processes know all of this one's connections.
        self._idle: list[Session] = []
        self._free = BoundedSemaphore(CONNECTIONS)
        self._migrated = False

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self._free, self.outages():
            session = self._idle.pop() if self._idle else self.connect()
            try:
                yield session
            except BaseException:
                session.connection.close()
                raise
            self._idle.append(session)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        with self.session() as session:
            session.connection.execute("BEGIN")
            yield session  # No rollback: closing the connection does that, and cannot hang.
            session.connection.commit()

    def run(self, query: str, /, **parameters: object) -> int:
        with self.session() as session:
            return session.run(query, **parameters)

    def rows(self, query: str, /, **parameters: object) -> list[Any]:
        with self.session() as session:
            return session.rows(query, **parameters)

    def connect(self) -> Session:
        """A connection of the caller's own."""
        options: dict[str, Any] = _CONNECTION_OPTIONS | {"application_name": self._name}
        session = Session(psycopg.connect(self._conninfo(), autocommit=True, row_factory=namedtuple_row, **options))
        try:
            if session.connection.info.server_version < OLDEST_SERVER * 10_000:
                raise UnusableDatabase(f"newsreel needs PostgreSQL {OLDEST_SERVER} or later")
            if session.connection.info.parameter_status("server_encoding") != "UTF8":
                raise UnusableDatabase("newsreel needs a database with the encoding UTF8")
            session.run("database/configure")
            if not self._migrated:
                with session.connection.transaction():
                    migrate(session)
                self._migrated = True
        except BaseException:
            session.connection.close()
            raise
        return session

    def close(self) -> None:
        while self._idle:
            self._idle.pop().connection.close()

    @contextmanager
    def outages(self) -> Iterator[None]:
        try:
            yield
        except _PASSING as error:
            self.close()  # If the server went away, they are all dead.
            raise DatabaseOutage(f"the database is unavailable: {str(error).strip().splitlines()[0]}") from error


def migrate(session: Session, up_to: int = NEWEST) -> None:
    """Within the caller's transaction."""
    try:
        session.run("database/begin_migration")
        applied = session.row("database/last_migration").number
        if applied > NEWEST:
            raise UnusableDatabase(f"the catalog has schema {applied}, from a newer newsreel: upgrade this one")
        for number, path in MIGRATIONS.items():
            if applied < number <= up_to:
                session.connection.execute(path.read_bytes())
                session.run("database/note_migration", number=number)
    except psycopg.ProgrammingError as error:
        raise UnusableDatabase(f"the catalog cannot be set up: {error.diag.message_primary}") from error
