import os
import shutil
import signal
from contextlib import contextmanager

import msgspec
import pytest

from ops.config import Config
from ops.errors import Problem
from ops.site import opened
from storage import backup, bulk, shares
from storage.database import Session
from storage.disk import GB, Disk
from tests.harness import catalog_of, wait_until
from tests.storage.keeping import load_released, postgres_15, requires_15, sql


@contextmanager
def site_of(home, **database):
    with opened(home, msgspec.convert({"database": {key: str(it) for key, it in database.items()}}, Config)) as site:
        yield site


def place(site):
    with site.database.session() as session:
        return session.connection.execute("SELECT pg_relation_filepath('pieces')").fetchone()[0].split("/")[0]


def restore_itself(site):
    with site.database.session() as session:
        backup.restore(session, iter(list(backup.dump(session))), replace=True)


@pytest.fixture
def home(reachable):
    for name in ("second disk", "third"):
        (reachable / name).mkdir()
    with site_of(reachable / "home") as site:
        load_released(site.server.conninfo())
    return site.home


def test_they_move_to_a_second_disk_to_a_third_and_back(home):
    with site_of(home) as site:
        expected = catalog_of(site.database)
    for name in ("second disk", "third"):
        with site_of(home, bulk_folder=f"../{name}") as site:
            restore_itself(site)
            assert (place(site), catalog_of(site.database)) == ("pg_tblspc", expected)
            assert [path.parent for path in site.disk().paths] == [home, home.parent / name]
    with site_of(home) as site:
        assert (place(site), catalog_of(site.database)) == ("base", expected)
    assert not [*home.parent.glob("second disk/*"), *home.parent.glob("third/*")]


def test_a_missing_disk_is_an_error_until_it_is_found(home):
    disk = home.parent / "second disk"
    with pytest.raises(Problem, match="is its disk mounted"), site_of(home, bulk_folder=disk / "absent"):
        pass
    with site_of(home, bulk_folder=disk) as site:
        expected = catalog_of(site.database)
    moved = disk.rename(home.parent / "mounted elsewhere")
    disk.mkdir()  # The empty mount point.
    for keys in ({"bulk_folder": disk}, {}):
        with pytest.raises(Problem, match="bulk tables are missing"), site_of(home, **keys):
            pass
    with site_of(home, bulk_folder=moved) as site:
        assert catalog_of(site.database) == expected


def test_a_server_that_dies_amid_a_move_loses_nothing(home):
    with site_of(home) as site:
        expected, cluster = catalog_of(site.database), site.server.cluster
        with site.database.connect().connection as connection:
            name = bulk.create_tablespace(Session(connection), cluster, home.parent / "third")
            connection.execute(f'BEGIN; ALTER TABLE pieces SET TABLESPACE "{name}"')
            os.kill(int((cluster.data / "postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
            wait_until(lambda: not cluster.is_running())
            connection.close()
    assert list(home.parent.glob("third/*/PG_*/*/*"))
    with site_of(home) as site:
        assert (place(site), catalog_of(site.database)) == ("base", expected)
    assert not list(home.parent.glob("third/*"))


def test_nothing_moves_under_a_running_daemon(home):
    with site_of(home, bulk_folder="../third") as daemon, daemon.database.session() as session:
        shares.beat(session, 1, shares.ProcessReport("daemon", {}, []))
        with site_of(home) as command:
            assert place(command) == "pg_tblspc"


def test_the_floor_watches_both_disks(tmp_path):
    (second := tmp_path / "bulk").mkdir()
    disk = Disk.at([tmp_path, second], 0.001)
    assert not disk.is_low
    second.rmdir()
    disk.measure()
    assert disk.is_full and "is its disk mounted" in disk.trouble
    second.mkdir()
    disk.note(0, 100 * GB)
    assert disk.trouble.startswith("the bulk disk has 0.0 GB free")


@requires_15
def test_an_external_server_needs_only_a_tablespace_that_we_may_use(reachable):
    with postgres_15(reachable / "data") as admin:
        (folder := reachable / "bulk").mkdir()
        shutil.chown(folder, reachable.stat().st_uid)
        for statement in ("ROLE us LOGIN", "DATABASE catalog OWNER us", f"TABLESPACE slow LOCATION '{folder}'"):
            sql(admin, f"CREATE {statement}")
        url, home = f"postgresql://us@/catalog?host={reachable}", reachable / "home"
        for name, cause in (("absent", "has no tablespace 'absent'"), ("slow", "permission denied")):
            with pytest.raises(Problem, match=cause), site_of(home, url=url, bulk_tablespace=name):
                pass
        sql(admin, "GRANT CREATE ON TABLESPACE slow TO us")
        for keys, expected in (("slow", "pg_tblspc"), (None, "pg_tblspc"), ("pg_default", "base")):
            with site_of(home, url=url, **{"bulk_tablespace": keys} if keys else {}) as site:
                restore_itself(site)
                assert place(site) == expected
