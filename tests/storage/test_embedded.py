import os
import pwd
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from storage.database import UnusableDatabase
from storage.embedded import EmbeddedServer
from tests.command import ROOT

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="not root")


@contextmanager
def using(home):
    server = EmbeddedServer(home / "postgres")
    try:
        server.ensure_running()
        yield server
    finally:
        server.leave()


def ask(server, query):
    with psycopg.connect(server.conninfo()) as connection:
        return connection.execute(query).fetchone()[0]


def is_running(home):
    return (home / "postgres/data/postmaster.pid").exists()


def test_it_is_private_and_its_last_user_stops_it(reachable):
    with using(reachable) as first:
        started = ask(first, "SELECT pg_postmaster_start_time()")
        with using(reachable) as second:
            first.leave()
            assert ask(second, "SELECT pg_postmaster_start_time()") == started
            assert ask(second, "SHOW listen_addresses") == ""
    assert not is_running(reachable)
    assert (reachable / "postgres").stat().st_mode & 0o077 == 0


@as_root
def test_root_can_use_a_closed_directory_and_move_out_of_it(reachable):
    home = reachable / "closed" / "home"
    home.mkdir(parents=True)
    home.parent.chmod(0o700)
    modes = [path.stat().st_mode for path in (home, *home.parents)]
    with using(home) as server:
        system = ask(server, "SELECT system_identifier FROM pg_control_system()")
    assert [path.stat().st_mode for path in (home, *home.parents)] == modes

    with using(home.rename(reachable / "open")) as server:
        assert ask(server, "SELECT system_identifier FROM pg_control_system()") == system


@pytest.mark.parametrize("name", ["long" * 40, 'it\'s "odd", $HOME; größer\\'], ids=["long", "odd"])
def test_any_path_can_be_a_home(reachable, name):
    (reachable / name).mkdir()
    with using(reachable / name) as server:
        sockets = Path(ask(server, "SHOW unix_socket_directories"))
        assert sockets.stat().st_mode & 0o077 == 0
    assert not sockets.exists()


def test_a_newer_major_version_is_refused(reachable):
    (reachable / "postgres/data").mkdir(parents=True)
    (reachable / "postgres/data/PG_VERSION").write_text("99\n")
    with pytest.raises(UnusableDatabase, match="PostgreSQL 99"), using(reachable):
        pass


@as_root
def test_an_ordinary_user_needs_no_help_from_root(reachable):
    user = pwd.getpwnam("nobody")
    if subprocess.call(["test", "-r", psycopg.__file__], user=user.pw_uid, group=user.pw_gid, extra_groups=[]):
        pytest.skip("the installed packages are out of other users' reach")
    shutil.chown(reachable, user.pw_uid, user.pw_gid)
    # The interpreter may be out of that user's reach, so it starts as root.
    script = f"""
import os, pathlib, psycopg
from storage.embedded import EmbeddedServer
os.setgroups([]), os.setgid({user.pw_gid}), os.setuid({user.pw_uid})
server = EmbeddedServer(pathlib.Path({str(reachable)!r}) / "postgres")
try:
    server.ensure_running()
    print(psycopg.connect(server.conninfo()).execute("SELECT 6 * 7").fetchone()[0])
finally:
    server.leave()
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, timeout=60) == b"42\n"
    assert not is_running(reachable)
