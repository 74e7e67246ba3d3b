"""`backup` and `restore`."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import gevent
import psycopg

from ops import terminal
from ops.errors import Problem
from ops.site import configured, opened
from storage import backup as catalog
from storage import backup_file

STREAM = Path("-")


def backup(file: Path | None) -> None:
    if file == STREAM and sys.stdout.isatty():
        raise Problem("a backup is not for a terminal: redirect it, or name a file")
    path = None if file == STREAM else _destination(file or Path())
    home, config = configured()
    if path and path.exists() and not (config.database.url or (home / "postgres").exists()):
        raise Problem(f"{home} holds no catalog, so {path} is left alone: see NEWSREEL_HOME")
    with opened(home, config) as site, site.database.session() as session:
        blocks = _watched(catalog.dump(session), "saved")
        if not path:
            try:
                backup_file.write(sys.stdout.buffer, blocks)
                sys.stdout.flush()
            except BrokenPipeError:  # Unlike half of a list, half of a backup is a failure.
                raise Problem("the backup's reader went away before its end") from None
            return
        try:
            backup_file.save(path, blocks)
        except OSError as error:
            raise Problem(f"{path}: {error.strerror}") from error
    terminal.say(f"Saved the catalog to {path} ({terminal.size(path.stat().st_size)}).")


def restore(file: Path, replace: bool) -> None:
    with ExitStack() as stack:
        blocks = backup_file.read(sys.stdin.buffer if file == STREAM else stack.enter_context(file.open("rb")))
        site = stack.enter_context(opened(*configured()))
        try:
            with site.database.session() as session:
                releases = catalog.restore(session, _watched(blocks, "loaded"), replace=replace)
        except backup_file.BadBackup as error:
            raise Problem(f"{'the input' if file == STREAM else file} {error}; the catalog is unchanged") from error
        except psycopg.ProgrammingError as error:
            raise Problem(f"the database refuses: {error.diag.message_primary}; the catalog is unchanged") from error
    terminal.say(f"Restored {releases:,} releases.")


def _destination(path: Path) -> Path:
    if path.is_dir():
        path /= time.strftime("newsreel-%Y-%m-%d-%H%M%S.backup")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or backup_file.is_backup(path))):
        raise Problem(f"{path} exists and is not a backup, so it is left alone")
    return path.resolve()


def _watched(blocks: Iterator[bytes], done: str) -> Iterator[bytes]:
    count = 0
    with terminal.Progress() as progress:
        for block in blocks:
            count += len(block)
            progress.show(f"{terminal.size(count)} {done}")
            gevent.sleep(1e-6)  # Lets Ctrl-C in, even if the database never makes us wait.
            yield block
