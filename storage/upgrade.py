"""Carries the embedded catalog over to a new major version of PostgreSQL, as a backup that is restored as it is made.

It is built in `next`. Once that is whole, `data` is renamed `previous`, `next` is renamed `data`, and `previous` goes.
So after a kill, `next` is whole exactly if `previous` exists.
"""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import structlog
from psycopg.rows import namedtuple_row

from storage import backup, bulk, programs
from storage.backup_file import BadBackup
from storage.cluster import SETTINGS, Cluster
from storage.database import Session, UnusableDatabase
from storage.disk import sync

log = structlog.get_logger()


def upgrade(old: Cluster, settings: Mapping[str, str]) -> None:
    folder, major = old.data.parent, old.major_version()
    new, workspace = Cluster(folder / "next", "next"), folder / "programs"
    log.warning("upgrading_database", from_version=major, to_version=programs.MAJOR_VERSION)
    try:
        program = programs.former_server(folder, major, workspace)
        if workspace.exists():
            old.account.own_all(workspace)
        new.initialize()
        with ExitStack() as stack:
            source = stack.enter_context(_running(old, program, SETTINGS))
            target = stack.enter_context(_running(new, programs.installed() / "postgres", settings, apart=True))
            places = old.bulk_folders()
            backup.transfer(source, target, bulk.create_tablespace(target, new, places[0].parent) if places else "")
        old.data.rename(folder / "previous")
        sync(folder)
    except (psycopg.Error, BadBackup) as error:
        cause = f"it {error}" if isinstance(error, BadBackup) else str(error).splitlines()[0]
        raise UnusableDatabase(f"the catalog is left as it was, in PostgreSQL {major}'s format: {cause}") from error
    finally:
        finish(folder)
    programs.kept(folder, major).unlink(missing_ok=True)


def finish(folder: Path) -> None:
    """Complete an upgrade, or clear it away, wherever it stopped."""
    new, previous = Cluster(folder / "next", "next"), Cluster(folder / "previous", "previous")
    if new.data.exists() and previous.data.exists():
        new.data.rename(folder / "data")
        sync(folder)
    elif new.data.exists():
        new.stop()
        new.remove()
    previous.remove()
    shutil.rmtree(folder / "programs", ignore_errors=True)


@contextmanager
def _running(cluster: Cluster, program: Path, settings: Mapping[str, str], *, apart: bool = False) -> Iterator[Session]:
    with ExitStack() as stack:
        stack.callback(cluster.stop)
        cluster.start(program, settings, apart=apart)
        connection = psycopg.connect(
            cluster.conninfo(), autocommit=True, row_factory=namedtuple_row, client_encoding="UTF8"
        )
        stack.callback(connection.close)
        yield Session(connection)
