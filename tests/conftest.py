from gevent import monkey

monkey.patch_all()

import itertools
import os
import tempfile
from contextlib import closing
from pathlib import Path

# Kernels check no bounds in production. The checked builds get a cache of their own.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent.parent / ".numba_cache")

import gevent
import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from actors.window.window import warm_up
from ops.simulator.posts import GROUP, Uploader
from ops.simulator.server import Provider
from storage.database import Database
from storage.embedded import EmbeddedServer
from tests.command import Newsreel
from tests.harness import Indexer


@pytest.fixture(autouse=True)
def no_unseen_crash(monkeypatch):
    """An exception that ends a background greenlet would otherwise leave the test green."""
    crashes = []
    monkeypatch.setattr(gevent.get_hub(), "print_exception", lambda _context, _type, error, _tb: crashes.append(error))
    yield
    assert not crashes


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files (NZBs, subjects, archives), which is not part of the repository."""
    folder = Path(os.environ.get("NEWSREEL_TEST_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public sample files: set NEWSREEL_TEST_SAMPLES")
    return folder


@pytest.fixture(scope="session")
def new_database():
    """Makes an empty database in the session's PostgreSQL, and returns its URL."""
    with tempfile.TemporaryDirectory(prefix="newsreel-tests-") as folder:
        Path(folder).chmod(0o711)
        server, numbers = EmbeddedServer(Path(folder) / "postgres"), itertools.count()

        def create():
            name = f"test_{next(numbers)}"
            admin.execute(f"CREATE DATABASE {name}")
            return make_conninfo(server.conninfo(), dbname=name)

        try:
            server.ensure_running()
            with psycopg.connect(server.conninfo(), autocommit=True) as admin:
                admin.execute("ALTER SYSTEM SET fsync = off")
                admin.execute("SELECT pg_reload_conf()")
                yield create
        finally:
            server.leave()


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture
def database(database_url):
    with closing(Database(lambda: database_url)) as database:
        yield database


@pytest.fixture
def uploader():
    return Uploader(seed=1)


@pytest.fixture
def provider():
    with Provider() as provider:
        provider.add_group(GROUP)
        yield provider


@pytest.fixture(scope="session")
def kernels():
    """Compiled before any test starts to wait."""
    warm_up()


@pytest.fixture
def indexer(tmp_path, database_url, provider, kernels):
    indexer = Indexer(tmp_path, database_url, provider)
    with closing(indexer.database):
        yield indexer


@pytest.fixture
def newsreel(tmp_path, database_url, provider, kernels):
    """The command, on the same catalog as `indexer` and `database`."""
    with closing(Newsreel(tmp_path / "home", provider, database_url)) as newsreel:
        yield newsreel


@pytest.fixture
def embedded_newsreel(tmp_path, provider, kernels):
    """The command, with a PostgreSQL of its own."""
    with closing(Newsreel(tmp_path / "embedded", provider)) as newsreel:
        yield newsreel
