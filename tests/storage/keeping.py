"""What the tests of stored data share: a released catalog, and PostgreSQL 15."""

import json
import lzma
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.harness import wait_until

POSTGRES_15 = Path("/usr/lib/postgresql/15/bin")
RELEASED = Path(__file__).parent / "released"

requires_15 = pytest.mark.skipif(
    not (POSTGRES_15 / "postgres").exists(), reason="PostgreSQL 15 is not installed (Debian's postgresql-15)"
)


def load_released(url, release="0.1"):
    with psycopg.connect(url) as connection:
        connection.execute(lzma.decompress((RELEASED / release / "catalog.sql.xz").read_bytes()))


def released_nzbs(release="0.1"):
    return json.loads(lzma.decompress((RELEASED / release / "nzbs.json.xz").read_bytes()))


def sql(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchall() if cursor.description is not None else []


def contents(url):
    """Every row that outlasts a crash, by table."""
    names = """SELECT relname FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p'
                  AND relnamespace = current_schema()::regnamespace AND relname <> 'migrations'"""
    with psycopg.connect(url, options="-c timezone=UTC") as connection:
        return {
            name: sorted(connection.execute(f"SELECT each::text FROM {name} AS each").fetchall())
            for (name,) in connection.execute(names).fetchall()
        }


def structure(url):
    queries = (
        "SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()",
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' AND convalidated",
        "SELECT tgname, tgenabled::text FROM pg_trigger WHERE NOT tgisinternal",
        "SELECT sequencename, last_value FROM pg_sequences",
        "SELECT number FROM migrations",
    )
    return [sorted(sql(url, query)) for query in queries]


@contextmanager
def reachable_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        yield Path(folder)


@contextmanager
def postgres_15(data):
    """Makes that data folder, and yields the URL of its superuser."""
    folder, account = data.parent, {}
    if os.geteuid() == 0:
        shutil.chown(folder, "postgres", "postgres")
        account = {"user": "postgres", "group": "postgres", "extra_groups": []}
    options = {"cwd": folder, "stdout": subprocess.DEVNULL, **account}
    initdb = [POSTGRES_15 / "initdb", "-N", "-Atrust", "-EUTF8", "--no-locale", "-Unewsreel", data]
    subprocess.run(initdb, check=True, **options)
    with subprocess.Popen([POSTGRES_15 / "postgres", "-F", "-D", data, "-h", "", "-k", folder], **options) as server:
        try:
            wait_until(lambda: subprocess.call([POSTGRES_15 / "pg_isready", "-h", folder], **options) == 0)
            yield f"postgresql://newsreel@/postgres?host={folder}"
        finally:
            server.send_signal(signal.SIGINT)
