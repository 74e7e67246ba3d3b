import io
import random
import time
from contextlib import closing

import msgspec
import pytest

from storage import backup, backup_file, schema
from storage.backup_file import BadBackup
from storage.database import Database
from storage.feeds import index_hashes
from tests.harness import assert_holds, catalog_of, post, wait_until
from tests.storage.keeping import contents, load_released, sql, structure


@pytest.fixture
def filled(database_url, database):
    load_released(database_url)
    database.run("database/configure")
    return database


@pytest.fixture
def blocks(filled):
    with filled.session() as session:
        return list(backup.dump(session))


def as_file(blocks):
    backup_file.write(file := io.BytesIO(), blocks)
    return file.getvalue()


def restore(url, data):
    with closing(Database(lambda: url)) as database, database.session() as session:
        return backup.restore(session, backup_file.read(io.BytesIO(data)), replace=True)


def test_every_table_that_the_migrations_make_is_known_and_can_be_dropped(database, database_url):
    with database.transaction() as session:
        assert {table.name for table in schema.tables(session) if table.is_logged} == contents(database_url).keys()
        schema.drop(session)
    for catalog, prefix in (("pg_class", "rel"), ("pg_proc", "pro"), ("pg_type", "typ")):
        assert not sql(database_url, f"SELECT FROM {catalog} WHERE {prefix}namespace = 'public'::regnamespace")


def test_a_restored_catalog_is_the_same(filled, database_url, new_database, monkeypatch):
    monkeypatch.setattr(backup, "BLOCK_MAX_BYTES", 1000)  # Rows cross blocks.
    with filled.session() as session:
        assert restore(url := new_database(), as_file(backup.dump(session))) == len(catalog_of(filled))
    assert contents(url) == contents(database_url)
    assert structure(url) == structure(database_url)


def test_it_is_one_snapshot_and_holds_up_no_writer(filled, database_url, new_database):
    before = contents(database_url)
    with filled.session() as session:
        blocks = backup.dump(session)
        first = [next(blocks), next(blocks)]
        sql(database_url, "DELETE FROM pieces; DELETE FROM releases")
        Database(lambda: database_url).connect().connection.close()
        restore(url := new_database(), as_file([*first, *blocks]))
    assert contents(url) == before


def test_any_cut_or_changed_byte_is_noticed(blocks):
    data, chance = as_file(blocks), random.Random(1)
    for at in [*range(40), *range(len(data) - 40, len(data)), *chance.sample(range(len(data)), 300)]:
        changed = data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
        for bad in (data[:at], changed, data + data[at:]):
            with pytest.raises(BadBackup):
                list(backup_file.read(io.BytesIO(bad)))


def test_the_index_that_only_feeds_make_is_no_obstacle(filled, database_url):
    with filled.session() as session:
        index_hashes(session)
        data, before = as_file(backup.dump(session)), contents(database_url)
    restore(database_url, data)
    assert contents(database_url) == before


def test_a_bad_backup_changes_nothing(blocks, database_url):
    def with_manifest(**changes):
        return as_file([msgspec.json.encode(manifest | changes), *blocks[1:]])

    manifest, before = msgspec.json.decode(blocks[0]), contents(database_url)
    tables, data = manifest["tables"], as_file(blocks)
    cases = [
        (data[:-1], "cut short"),
        (data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (data.replace(b"backup 1", b"backup 2", 1), "format 2, from a newer newsreel"),
        (with_manifest(schema=999), "schema 999, from a newer newsreel"),
        (with_manifest(tables=tables | {"pause; DROP TABLE releases": ["since"]}), "tables are not those"),
        (with_manifest(tables=tables | {"pause": ["since) FROM STDIN --"]}), "tables are not those"),
        (with_manifest(sequences={"other": 1}), "tables are not those"),
        (with_manifest(sequences=dict.fromkeys(manifest["sequences"], 2**70)), "damaged"),
        (as_file(blocks[:-2]), "a table is missing"),
        (as_file([*blocks, b""]), "after its last table"),
        (as_file([blocks[0], b"no rows", *blocks[2:]]), "damaged"),
        (as_file([b"\xff"]), "damaged"),
    ]
    for bad, cause in cases:
        with pytest.raises(BadBackup, match=cause):
            restore(database_url, bad)
    assert contents(database_url) == before


def test_other_programs_tables_are_neither_saved_nor_touched(filled, database_url):
    sql(database_url, "CREATE TABLE recipes (id serial, name text); INSERT INTO recipes (name) VALUES ('soup')")
    with filled.session() as session:
        blocks = list(backup.dump(session))
    restore(database_url, as_file(blocks))
    assert b"recipes" not in blocks[0]
    assert sql(database_url, "SELECT * FROM recipes") == [(1, "soup")]


def test_a_catalog_moves_to_an_external_server_and_back(embedded_newsreel, oldest_server, provider, uploader, tmp_path):
    newsreel, file = embedded_newsreel, tmp_path / "größer catalog.backup"
    uploads = [uploader.rar_set(time.time() - 3600), uploader.album(time.time() - 3000)]
    post(provider, uploads[:1])
    daemon = newsreel.start("run")
    wait_until(lambda: newsreel.run("search", "--json").json(), seconds=120)
    newsreel.run("backup", file)
    assert "newsreel is running" in newsreel.fail("restore", "--replace", file)
    daemon.kill()
    assert "--replace" in newsreel.fail("restore", file)
    assert file.stat().st_mode & 0o777 == 0o600

    post(provider, uploads[1:])
    for command in (["restore", file], ["sync"], ["backup", file]):
        newsreel.run(*command, NEWSREEL_DATABASE_URL=oldest_server)
    assert newsreel.run("restore", "--replace", file).out == ["Restored 2 releases."]
    assert_holds(newsreel.catalog(), uploads)


def test_backup_overwrites_nothing_but_a_backup(newsreel, tmp_path):
    assert "is not a backup" in newsreel.fail("backup", newsreel.home / "config.toml")
    assert "is not a newsreel backup" in newsreel.fail("restore", newsreel.home / "config.toml")
    assert "missing/file: No such file" in newsreel.fail("backup", tmp_path / "missing" / "file")
    newsreel.run("backup", tmp_path)
    [file] = tmp_path.glob("newsreel-20*.backup")
    assert "holds no catalog" in newsreel.fail("backup", file, NEWSREEL_HOME=str(tmp_path / "mistyped"))


def test_a_backup_that_fails_leaves_the_last_one(blocks, tmp_path):
    def failing():
        yield blocks[0]
        raise OSError("no space")

    backup_file.save(path := tmp_path / "catalog.backup", blocks)
    with pytest.raises(OSError, match="no space"):
        backup_file.save(path, failing())
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], as_file(blocks))
