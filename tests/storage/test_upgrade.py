"""From PostgreSQL 15 to the embedded version."""

import shutil
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from storage import programs
from storage.cluster import SETTINGS, Cluster
from storage.database import Database, UnusableDatabase
from storage.embedded import EmbeddedServer
from tests.command import ROOT
from tests.harness import catalog_of
from tests.storage.keeping import POSTGRES_15, load_released, postgres_15, requires_15, sql

# Dies after a function's nth call.
KILLED = """
from gevent import monkey; monkey.patch_all()
import os, pathlib, pkgutil, sys
from storage.embedded import EmbeddedServer
owner, name, calls = pkgutil.resolve_name(sys.argv[2]), sys.argv[3], iter(range(1, 99))
real = getattr(owner, name)
def dying(*arguments, **options):
    result = real(*arguments, **options)
    return os.kill(os.getpid(), 9) if next(calls) == int(sys.argv[4]) else result
setattr(owner, name, dying)
EmbeddedServer(pathlib.Path(sys.argv[1])).ensure_running()
"""


@pytest.fixture
def expected(database, database_url):
    load_released(database_url)
    return catalog_of(database)


@pytest.fixture
def old(reachable):
    """As a newsreel with PostgreSQL 15 would have left it, with its pieces on a second disk."""
    (folder := reachable / "postgres").mkdir()
    with postgres_15(folder / "data") as url:
        (bulk := reachable / "bulk" / "newsreel-old").mkdir(parents=True)
        shutil.chown(bulk, folder.stat().st_uid)
        load_released(url)
        sql(url, f"CREATE TABLESPACE old LOCATION '{bulk}'")
        sql(url, "ALTER TABLE pieces SET TABLESPACE old")
    programs.keep(POSTGRES_15, programs.kept(folder, 15))
    return folder


def opened_catalog(folder):
    server = EmbeddedServer(folder)
    try:
        server.ensure_running()
        assert sql(server.conninfo(), "SHOW server_version")[0][0].startswith(f"{programs.MAJOR_VERSION}.")
        with closing(Database(server.conninfo)) as database:
            return catalog_of(database)
    finally:
        server.leave()


@requires_15
@pytest.mark.parametrize(
    "point",
    ["storage.cluster:Cluster start 1", "storage.backup _take 9", "pathlib:Path rename 2", "pathlib:Path rename 3"],
    ids=["old server started", "amid the rows", "between the renames", "after the renames"],
)
def test_an_upgrade_that_is_killed_is_completed(old, expected, point, monkeypatch):
    monkeypatch.setattr(programs, "_SYSTEM_FOLDERS", ())
    assert subprocess.call([sys.executable, "-c", KILLED, old, *point.split()], cwd=ROOT) == -signal.SIGKILL
    assert opened_catalog(old) == expected
    assert [path.name for path in old.iterdir() if path.is_dir()] == ["data"]
    assert [path.name[:5] for path in old.parent.glob("bulk/*/*")] == [f"PG_{programs.MAJOR_VERSION}"]


@requires_15
def test_without_the_copy_the_systems_server_will_do(old, expected, monkeypatch):
    programs.kept(old, 15).unlink()
    with monkeypatch.context() as patch, pytest.raises(UnusableDatabase, match="install your system's PostgreSQL 15"):
        patch.setattr(programs, "_SYSTEM_FOLDERS", ())
        opened_catalog(old)
    assert opened_catalog(old) == expected


def test_the_copy_that_is_kept_runs_by_itself(reachable):
    folder = reachable / "postgres"
    opened_catalog(folder)
    program = programs.former_server(folder, programs.MAJOR_VERSION, folder / "programs")
    cluster = Cluster(folder / "data", "server")
    cluster.account.own_all(folder)
    try:
        cluster.start(program, SETTINGS)
        assert sql(cluster.conninfo(), "SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")[0][0].startswith(
            str(folder)
        )
        with closing(Database(cluster.conninfo)) as database:
            assert database.run("shelf/delete", ids=[1]) == 1
    finally:
        cluster.stop()
