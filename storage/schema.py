"""Which of a database's objects the migrations made. It may hold other programs' too."""

import re
from dataclasses import dataclass
from functools import cache

from psycopg.sql import Identifier

from storage.database import MIGRATIONS, Session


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


def drop(session: Session) -> None:
    for (statement,) in session.rows("schema/drops", names=own_names()):
        session.connection.execute(statement.encode())
