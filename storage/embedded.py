"""The embedded PostgreSQL: one server for each home, on a private socket, shared by every newsreel process.

Three file locks say all that needs knowing, and the system frees them when their holders die:

    control   held while the server is started, stopped or upgraded
    users     shared by the processes that use it; whoever can get it alone is the last, and stops the server
    server    inherited by the server's own processes, so it is free exactly when none of them is left
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from storage import programs, upgrade
from storage.cluster import SETTINGS, START_SECONDS, Cluster, open_lock, try_lock, wait
from storage.database import UnusableDatabase
from storage.programs import MAJOR_VERSION

log = structlog.get_logger()

_SETTINGS = SETTINGS | {"io_method": "sync"}


class EmbeddedServer:
    def __init__(self, folder: Path, bulk_folder: Path | None = None) -> None:
        self.cluster = Cluster(folder / "data", "server")
        self._folder, self._bulk_folder = folder, bulk_folder
        self._users: int | None = None

    def conninfo(self) -> str:
        return self.cluster.conninfo()

    def ensure_running(self) -> None:
        """Join the server's users, and start it unless it is running."""
        cluster = self.cluster
        if self._users is not None and cluster.is_running():
            return
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with self._control():
            if self._users is None:
                self._users = open_lock(self._folder / "users.lock")
                if cluster.is_running() and cluster.major_version() != MAJOR_VERSION and try_lock(self._users):
                    cluster.stop()  # An orphan of an older newsreel, or of an upgrade.
                fcntl.flock(self._users, fcntl.LOCK_SH)
            # It may be starting up, or its last processes may be dying.
            wait(lambda: cluster.is_ready() or not cluster.is_running(), START_SECONDS, "to start")
            if not cluster.is_running():
                self._start()

    def leave(self) -> None:
        if self._users is None:
            return
        with self._control():
            if try_lock(self._users):
                self.cluster.stop()
            os.close(self._users)
            self._users = None

    def _start(self) -> None:
        cluster = self.cluster
        upgrade.finish(self._folder)
        if not cluster.data.exists():
            cluster.initialize()
        if (version := cluster.major_version()) > MAJOR_VERSION:
            raise UnusableDatabase(
                f"{cluster.data} is PostgreSQL {version}'s, and this newsreel has {MAJOR_VERSION}: upgrade this one"
            )
        cluster.find_bulk(self._bulk_folder)
        if version < MAJOR_VERSION:
            upgrade.upgrade(cluster, _SETTINGS)
        try:
            programs.keep(programs.installed(), programs.kept(self._folder, MAJOR_VERSION))
        except OSError as error:  # A full disk must not keep the catalog shut.
            log.warning("programs_not_kept", cause=str(error))
        cluster.start(programs.installed() / "postgres", _SETTINGS)

    @contextmanager
    def _control(self) -> Iterator[None]:
        lock = open_lock(self._folder / "control.lock")
        try:
            wait(lambda: try_lock(lock), START_SECONDS, "to be started, stopped or upgraded by another process")
            yield
        finally:
            os.close(lock)
