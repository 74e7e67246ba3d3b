"""One PostgreSQL data folder, and the server that runs on it.

The server's own processes inherit a file lock, so that is free exactly when none of them is left.
"""

import fcntl
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from psycopg.conninfo import make_conninfo

from storage import programs
from storage.database import DatabaseOutage, UnusableDatabase

START_SECONDS = 600  # Recovery after a crash may have gigabytes of log to replay.
STOP_SECONDS = 60

# Those that every version knows.
SETTINGS = {
    "listen_addresses": "",
    "unix_socket_permissions": "0700",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "max_wal_size": "2GB",
    "checkpoint_timeout": "15min",
    # Its own recovery can fail on a full disk, and leave a server that neither serves nor ends. The keeper retries.
    "restart_after_crash": "off",
    "log_checkpoints": "off",
    "log_min_error_statement": "panic",  # A batch's statement is megabytes long.
}


class Cluster:
    """Its lock and its log lie beside its data, and bear its name."""

    def __init__(self, data: Path, name: str) -> None:
        self.data, self._folder = data, data.parent
        self._lock, self._log = self._folder / f"{name}.lock", self._folder / f"{name}.log"
        self._child: subprocess.Popen[bytes] | None = None

    @cached_property
    def account(self) -> "Account":
        return Account(self._folder)

    def major_version(self) -> int:
        return int((self.data / "PG_VERSION").read_text())

    def conninfo(self) -> str:
        status = self._status()
        if status is None:
            raise DatabaseOutage("the embedded database is not running")
        return make_conninfo(host=status[4], port=status[3], user="newsreel", dbname="postgres")

    def initialize(self) -> None:
        # Under a name of its own: a half-made one is no database, and a killed newsreel's initdb may still be at work.
        for abandoned in self._folder.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        new = self.account.new_folder(self._folder, "new-")
        options = ("--username=newsreel", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8")
        # Awaited even after Ctrl-C.
        with self.account.start(programs.installed() / "initdb", *options, new, stdout=subprocess.PIPE) as initdb:
            assert initdb.stdout
            output = initdb.stdout.read()
        if initdb.returncode:
            raise UnusableDatabase(f"the embedded database could not be created: {_last_error(output)}")
        new.rename(self.data)

    def start(self, program: Path, settings: Mapping[str, str], *, apart: bool = False) -> None:
        """`apart` puts its socket elsewhere than beside its data."""
        sockets = self._folder
        if apart or not re.fullmatch(r"[\w/.-]{1,85}", str(sockets), re.ASCII):  # A socket's path is short, unquoted.
            sockets = self.account.new_folder(None, "newsreel-")
        # No server is left, but PostgreSQL would believe these if their process id has been used again.
        for stale in (self.data / "postmaster.pid", sockets / ".s.PGSQL.5432.lock"):
            stale.unlink(missing_ok=True)

        options = [f"--{name}={value}" for name, value in settings.items()]
        lock = open_lock(self._lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with self._log.open("wb") as output:
                self._child = child = self.account.start(
                    program, "-D", self.data, "-k", sockets, *options, stdout=output, pass_fds=[lock]
                )
        finally:
            os.close(lock)
        wait(lambda: self.is_ready() or child.poll() is not None, START_SECONDS, "to start")
        if child.poll() is not None:
            raise DatabaseOutage(f"the embedded database did not start: {_last_error(self._log.read_bytes())}")

    def stop(self) -> None:
        # One that has only just been started has not yet said who it is.
        wait(lambda: bool(self._status()) or not self.is_running(), STOP_SECONDS, "to start")
        if self.is_running() and (status := self._status()):
            with suppress(ProcessLookupError):
                os.kill(int(status[0]), signal.SIGINT)
            wait(lambda: not self.is_running(), STOP_SECONDS, "to stop")
            if self._child:
                self._child.wait(STOP_SECONDS)
            if Path(status[4]) != self._folder:
                shutil.rmtree(status[4], ignore_errors=True)

    def remove(self) -> None:
        for folder in self.bulk_folders():
            shutil.rmtree(folder, ignore_errors=True)
        shutil.rmtree(self.data, ignore_errors=True)

    def bulk_folders(self) -> list[Path]:
        return [link.readlink() for link in _tablespace_links(self.data)]

    def find_bulk(self, configured: Path | None) -> None:
        """Follow a disk that is now mounted elsewhere. Without its disk, recovery must not even begin."""
        for link in _tablespace_links(self.data):
            known = link.readlink()
            if configured and configured != known.parent and not any(known.glob("PG_*")):
                moved, new_link = configured / known.name, self.data / "moved-tablespace"
                if any(moved.glob("PG_*")):
                    new_link.unlink(missing_ok=True)
                    new_link.symlink_to(moved)
                    new_link.replace(link)
            if not any(link.glob("PG_*")):
                raise UnusableDatabase(
                    f"the catalog's bulk tables are missing from {known}: mount their disk,"
                    " or set database.bulk_folder to where it is now"
                )

    def is_running(self) -> bool:
        lock = open_lock(self._lock)
        try:
            return not try_lock(lock, fcntl.LOCK_SH)
        finally:
            os.close(lock)

    def is_ready(self) -> bool:
        status = self._status()
        return bool(status and status[7].strip() == "ready" and self.is_running() and _answers(Path(status[4])))

    def _status(self) -> list[str] | None:
        """The lines of postmaster.pid: process, folder, start time, port, socket folder, address, memory, status."""
        with suppress(FileNotFoundError):
            lines = (self.data / "postmaster.pid").read_text().splitlines()
            return lines if len(lines) >= 8 else None
        return None


class Account:
    """Whom the server runs as. PostgreSQL refuses to be root, and we loosen no permission to let another user in."""

    def __init__(self, folder: Path) -> None:
        self._prefix: list[str] = []
        self._options: dict[str, Any] = {}
        self._owner: tuple[int, int] | None = None
        if os.geteuid() == 0:
            self._choose(folder)
            if self._owner != _owner_of(folder):
                bulk = [link.readlink() for link in _tablespace_links(folder / "data") if link.exists()]
                for each in (*bulk, folder):
                    self.own_all(each)

    def _choose(self, folder: Path) -> None:
        nobody = pwd.getpwnam("nobody")
        user, group = _owner_of(folder.parent) if folder.parent.stat().st_uid else (nobody.pw_uid, nobody.pw_gid)
        options = {"user": user, "group": group, "extra_groups": []}
        reaches = ["test", "-x", folder.parent, "-a", "-x", programs.installed() / "postgres"]
        if subprocess.call(reaches, **options) == 0:  # type: ignore[arg-type]
            self._owner, self._options = (user, group), options
            return
        # Root's own directories are in the way. In a user namespace, root's files are nobody's.
        self._prefix = ["unshare", "--user", f"--map-user={nobody.pw_uid}", f"--map-group={nobody.pw_gid}"]
        self._owner = (0, 0)
        if not shutil.which("unshare") or subprocess.call([*self._prefix, "true"], stderr=subprocess.DEVNULL):
            raise UnusableDatabase(
                f"PostgreSQL cannot run as root, and no other user can reach both {folder.parent} and"
                f" {programs.installed()}: run newsreel as an ordinary user, or set database.url"
            )

    def own_all(self, folder: Path) -> Path:
        if self._owner:
            for path in [*folder.rglob("*"), folder]:
                os.chown(path, *self._owner, follow_symlinks=False)
        return folder

    def new_folder(self, parent: Path | None, prefix: str) -> Path:
        return self.own_all(Path(tempfile.mkdtemp(prefix=prefix, dir=parent)))

    def start(self, program: Path, *arguments: str | Path, **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [*self._prefix, program, *arguments],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath)},  # PGPORT and its like are meant for other servers.
            start_new_session=True,  # Ctrl-C is for newsreel, which still has a batch to commit.
            **self._options,
            **options,
        )


def open_lock(path: Path) -> int:
    return os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)


def try_lock(descriptor: int, kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait(condition: Callable[[], bool], seconds: float, what: str) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise DatabaseOutage(f"the embedded database took over {seconds} s {what}")
        time.sleep(0.01)


def _tablespace_links(data: Path) -> list[Path]:
    return sorted(path for path in data.glob("pg_tblspc/*") if path.is_symlink())


def _owner_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_uid, status.st_gid


def _answers(sockets: Path) -> bool:
    """A killed server leaves its status at "ready", and its children linger for a moment."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(sockets / ".s.PGSQL.5432")) == 0


def _last_error(output: bytes) -> str:
    lines = output.decode(errors="replace").strip().splitlines() or ["it gave no reason"]
    return next((line for line in reversed(lines) if re.search("FATAL|PANIC|error", line)), lines[-1])
