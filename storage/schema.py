"""The migrations, and which of a database's objects they made. It may hold other programs' too."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from psycopg.sql import Identifier

from storage.database import Session

MIGRATIONS = {int(path.name[:3]): path for path in sorted((Path(__file__).parent / "migrations").glob("*.sql"))}
NEWEST = max(MIGRATIONS)


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: list[str]  # Without the generated ones.
    is_logged: bool  # The others hold only what is in flight.
    is_bulk: bool
    tablespace: str  # Empty: the database's own.

    @property
    def identifier(self) -> Identifier:
        return Identifier(self.name)


@cache
def own_names() -> list[str]:
    text = "".join(path.read_text() for path in MIGRATIONS.values())
    return ["migrations", *re.findall(r"(?:CREATE(?: [A-Z]+)+|RENAME TO) ([a-z]\w*)", text)]


def tables(session: Session) -> list[Table]:
    return [Table(*row) for row in session.rows("schema/tables", names=own_names())]


def version(session: Session) -> int:
    return int(session.row("database/last_migration").number)


def migrate(session: Session, up_to: int = NEWEST) -> None:
    """Within the caller's transaction."""
    session.run("database/begin_migration")
    applied = version(session)
    for number, path in MIGRATIONS.items():
        if applied < number <= up_to:
            session.connection.execute(path.read_bytes())
            session.run("database/note_migration", number=number)


def drop(session: Session) -> None:
    for (statement,) in session.rows("schema/drops", names=own_names()):
        session.connection.execute(statement.encode())
