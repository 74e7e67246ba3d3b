"""A home, its configuration and its database, open for the length of a command."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import gevent
import psycopg
from psycopg.conninfo import conninfo_to_dict

from ops.config import Config, find_home, load
from ops.errors import Problem
from storage import bulk
from storage.database import Database, DatabaseOutage, UnusableDatabase
from storage.disk import Disk
from storage.embedded import EmbeddedServer
from storage.pieces import DamagedPiece, UnknownFormat


@dataclass(frozen=True, slots=True)
class Site:
    home: Path
    config: Config
    database: Database
    server: EmbeddedServer | None

    def disk(self) -> Disk:
        paths = [self.home / "postgres", *self.server.cluster.bulk_folders()] if self.server else []
        return Disk.at(paths, self.config.disk.floor_gb)


def configured(*, provider: bool = False, groups: bool = False) -> tuple[Path, Config]:
    home = find_home()
    config = load(home)
    if provider and not config.providers:
        raise Problem(f"{home / 'config.toml'} names no provider: run `newsreel init`, or add a [[providers]] section")
    if groups and not config.index.groups:
        raise Problem(f"{home / 'config.toml'} names no groups: add [index] with groups = [...]")
    return home, config


@contextmanager
def opened(home: Path, config: Config) -> Iterator[Site]:
    home.mkdir(0o711, parents=True, exist_ok=True)  # The embedded server may have to pass through as another user.
    url, folder, tablespace = config.database.url, config.database.bulk_folder, config.database.bulk_tablespace
    if url and folder:
        raise Problem("database.bulk_folder is for the embedded server: with database.url, set bulk_tablespace")
    if tablespace and not url:
        raise Problem("database.bulk_tablespace is for an external server: without database.url, set bulk_folder")
    bulk_folder = (home / Path(folder).expanduser()).resolve() if folder else None
    try:
        with ExitStack() as stack:
            stack.enter_context(_interruptible())
            if url:
                _check(url)
                server, database = None, Database(lambda: url)
            else:
                server = EmbeddedServer(home / "postgres", bulk_folder)
                database = Database(server.conninfo)
                stack.callback(server.leave)
                server.ensure_running()
            stack.callback(database.close)
            if server:
                with database.outages():
                    bulk.use_folder(database, server.cluster, bulk_folder)
            elif tablespace:
                _use_tablespace(database, tablespace)
            yield Site(home, config, database, server)
    except (DatabaseOutage, UnusableDatabase, UnknownFormat, DamagedPiece) as error:
        raise Problem(str(error)) from error


def _use_tablespace(database: Database, name: str) -> None:
    try:
        with database.session():
            pass
    except DatabaseOutage:  # The daemon waits that out, and the tables can move at its next start.
        return
    with database.outages():
        bulk.use_tablespace(database, name)


def _check(url: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # Its message would quote the password.
        raise Problem("database.url is not like postgresql://user:password@host/database") from None


@contextmanager
def _interruptible() -> Iterator[None]:
    """Make the signals to end unwind this greenlet, once, rather than whichever one happens to be running."""
    pending = [gevent.getcurrent()]

    def interrupt() -> None:
        if pending:
            gevent.kill(pending.pop(), KeyboardInterrupt)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # A closed terminal, unless under nohup.
        numbers.append(signal.SIGHUP)
    handlers = [gevent.signal_handler(number, interrupt) for number in numbers]
    try:
        yield
    finally:
        for handler in handlers:
            handler.cancel()
