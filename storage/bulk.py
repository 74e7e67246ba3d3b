"""The bulk tables on a second disk. A move is one transaction, so a kill leaves them whole where they were."""

import shutil
from contextlib import suppress
from pathlib import Path

import psycopg
import structlog
from psycopg.sql import SQL, Identifier

from storage import schema
from storage.cluster import Cluster
from storage.database import Database, Session, UnusableDatabase
from storage.disk import GB

log = structlog.get_logger()

_DEFAULT = "pg_default"


def use_tablespace(database: Database, name: str) -> None:
    """For an external server, whose administrator has made it."""
    with database.session() as session:
        aliases = {each.name: each.alias for each in session.rows("bulk/tablespaces")}
        if name not in aliases:
            raise UnusableDatabase(f"database.bulk_tablespace: the server has no tablespace {name!r}")
        if not _astray(session, aliases[name]):
            return
    with database.connect().connection as connection:
        if _take_turn(session := Session(connection)):
            move(session, name, aliases[name])


def use_folder(database: Database, cluster: Cluster, folder: Path | None) -> None:
    """For the embedded server. Without a folder, they come back."""
    if not (folder or cluster.bulk_folders()):
        return
    with database.session() as session:
        wanted = _tablespace_in(session, folder)
        if wanted is not None and not _astray(session, wanted) and len(cluster.bulk_folders()) == bool(folder):
            return
    with database.connect().connection as connection:
        if not _take_turn(session := Session(connection)):
            return
        wanted = _tablespace_in(session, folder)
        if folder and not wanted:
            wanted = create_tablespace(session, cluster, folder)
        moving = [table.name for table in _astray(session, wanted or "")]
        _check_room(folder or cluster.data, session.row("bulk/size", tables=moving).bytes)
        move(session, wanted or _DEFAULT, wanted or "")
        for each in session.rows("bulk/tablespaces"):
            if each.alias not in ("", wanted):
                _drop_tablespace(session, each.name, Path(each.location))


def create_tablespace(session: Session, cluster: Cluster, folder: Path) -> str:
    """In a folder of its own, so that the user's keeps its owner and can serve several homes."""
    if not folder.is_dir():
        raise UnusableDatabase(f"database.bulk_folder: {folder} is not a folder: is its disk mounted?")
    own = cluster.account.new_folder(folder, "newsreel-")
    try:
        session.connection.execute(SQL("CREATE TABLESPACE {} LOCATION {}").format(Identifier(own.name), str(own)))
    except psycopg.ProgrammingError as error:
        own.rmdir()
        raise UnusableDatabase(f"database.bulk_folder: {error.diag.message_primary}") from error
    return own.name


def move(session: Session, tablespace: str, alias: str | None = None) -> None:
    """Their indexes are small and busy, and stay."""
    statement = SQL("ALTER TABLE {} SET TABLESPACE {}")
    try:
        with session.connection.transaction():
            for table in _astray(session, tablespace if alias is None else alias):
                log.info("moving_table", table=table.name, tablespace=tablespace)
                session.connection.execute(statement.format(table.identifier, Identifier(tablespace)))
    except psycopg.ProgrammingError as error:
        raise UnusableDatabase(f"the bulk tables cannot be moved: {error.diag.message_primary}") from error


def _drop_tablespace(session: Session, name: str, location: Path) -> None:
    if session.row("bulk/is_used", name=name).is_used:  # By tables that are not ours.
        return
    session.connection.execute("CHECKPOINT")
    for stray in location.glob("PG_*/*/*"):  # A server that died amid a move has left its copy.
        stray.unlink()
    session.connection.execute(SQL("DROP TABLESPACE {}").format(Identifier(name)))
    with suppress(OSError):
        location.rmdir()


def _take_turn(session: Session) -> bool:
    """A move would stall a running daemon, so it is left for the next start."""
    session.run("bulk/lock")
    return not session.row("backup/occupancy").processes


def _astray(session: Session, alias: str) -> list[schema.Table]:
    return [table for table in schema.tables(session) if table.is_bulk and table.tablespace != alias]


def _tablespace_in(session: Session, folder: Path | None) -> str | None:
    if not folder:
        return ""
    return next((each.name for each in session.rows("bulk/tablespaces") if Path(each.location).parent == folder), None)


def _check_room(folder: Path, needed_bytes: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed_bytes:
        raise UnusableDatabase(
            f"the bulk tables need {needed_bytes / GB:.1f} GB in {folder}, which has {free / GB:.1f} free:"
            " make room, or set database.bulk_folder as it was"
        )
