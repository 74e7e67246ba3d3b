import pytest

from tests.storage.keeping import POSTGRES_15, postgres_15, reachable_folder, sql


@pytest.fixture
def reachable():
    """A folder that the server's own user can pass through."""
    with reachable_folder() as folder:
        yield folder


@pytest.fixture
def oldest_server():
    """The URL of a database in PostgreSQL 15, for its owner, who is no superuser."""
    if not (POSTGRES_15 / "postgres").exists():
        pytest.skip("PostgreSQL 15 is not installed (Debian's postgresql-15)")
    with reachable_folder() as folder, postgres_15(folder / "data") as url:
        sql(url, "CREATE ROLE us LOGIN")
        sql(url, "CREATE DATABASE catalog OWNER us")
        yield f"postgresql://us@/catalog?host={folder}"
