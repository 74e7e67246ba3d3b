"""The whole catalog as a stream of blocks, and back.

The first block is the manifest, as JSON. Then come the manifest's tables in order, each as PostgreSQL's binary COPY
data, cut into blocks and ended by an empty one. There is no SQL in it: the schema is rebuilt from our own migrations.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
import psycopg
from psycopg.sql import SQL, Composed, Identifier

from storage import bulk, schema
from storage.backup_file import BLOCK_MAX_BYTES, BadBackup
from storage.database import NEWEST, Session, UnusableDatabase, migrate


class Manifest(msgspec.Struct):
    schema: Annotated[int, msgspec.Meta(ge=0)]  # The number of the last migration.
    tables: dict[str, list[str]]  # With their columns.
    sequences: dict[str, int | None]


def dump(session: Session) -> Iterator[bytes]:
    """One snapshot, which holds up neither readers nor writers."""
    names = [Identifier("migrations"), *(table.identifier for table in schema.tables(session) if table.is_logged)]
    with _transaction(session, b"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"):
        # Before the snapshot is taken: a table that was rewritten after it would look empty.
        session.connection.execute(SQL("LOCK {} IN ACCESS SHARE MODE").format(SQL(", ").join(names)))
        manifest = _describe(session)
        yield msgspec.json.encode(manifest)
        for name, columns in manifest.tables.items():
            with session.connection.cursor().copy(_copy(name, columns) + SQL(" TO STDOUT (FORMAT binary)")) as rows:
                held = bytearray()
                for row in rows:
                    held += row
                    while len(held) >= BLOCK_MAX_BYTES:
                        yield bytes(held[:BLOCK_MAX_BYTES])
                        del held[:BLOCK_MAX_BYTES]
            yield from (bytes(held), b"") if held else (b"",)


def restore(session: Session, blocks: Iterator[bytes], *, replace: bool) -> int:
    """All or nothing. Returns the number of releases."""
    manifest = _read_manifest(blocks)
    with _transaction(session):
        session.run("database/begin_migration")  # Whoever starts from now on waits for us.
        found = session.row("backup/occupancy")
        if found.processes:
            raise UnusableDatabase(f"newsreel is running ({', '.join(found.processes)}): stop it first")
        if found.is_filled and not replace:
            raise UnusableDatabase("the catalog holds releases: add --replace to discard them")
        tablespace = next(table.tablespace for table in schema.tables(session) if table.is_bulk)
        schema.drop(session)
        _load(session, manifest, blocks, tablespace)
        return int(session.row("backup/count").count)


def transfer(source: Session, target: Session, tablespace: str) -> None:
    """Into a new database. The source keeps its schema, so that the release which made it can still open it."""
    source.run("database/begin_migration")
    blocks = dump(source)
    with _transaction(target):
        _load(target, _read_manifest(blocks), blocks, tablespace)


def _load(session: Session, manifest: Manifest, blocks: Iterator[bytes], tablespace: str) -> None:
    execute = session.connection.execute
    migrate(session, manifest.schema)
    expected = _describe(session)
    if (manifest.tables, manifest.sequences.keys()) != (expected.tables, expected.sequences.keys()):
        raise BadBackup(f"is damaged: its tables are not those of schema {manifest.schema}")
    hindrances = session.rows("backup/hindrances", tables=list(expected.tables))
    for hindrance in hindrances:
        execute(hindrance.lift.encode())
    for name in expected.tables:  # A migration may have put rows there.
        execute(SQL("TRUNCATE {} CASCADE").format(Identifier(name)))
    if tablespace:
        bulk.move(session, tablespace)
    try:
        for name, columns in manifest.tables.items():
            with session.connection.cursor().copy(_copy(name, columns) + SQL(" FROM STDIN (FORMAT binary)")) as rows:
                while block := _take(blocks):
                    rows.write(block)
        if next(blocks, None) is not None:  # This also has a file check its sum.
            raise BadBackup("is damaged: it goes on after its last table")
        session.run("backup/set_sequences", names=list(manifest.sequences), values=list(manifest.sequences.values()))
        for hindrance in reversed(hindrances):
            execute(hindrance.put_back.encode())
    except (psycopg.DataError, psycopg.IntegrityError) as error:
        raise BadBackup(f"is damaged: {error.diag.message_primary}") from error
    migrate(session)
    execute(SQL("ANALYZE {}").format(SQL(", ").join(table.identifier for table in schema.tables(session))))


def _describe(session: Session) -> Manifest:
    tables = {table.name: table.columns for table in schema.tables(session) if table.is_logged}
    return Manifest(schema.version(session), tables, dict(session.rows("backup/sequences", names=schema.own_names())))


def _read_manifest(blocks: Iterator[bytes]) -> Manifest:
    try:
        manifest = msgspec.json.decode(_take(blocks), type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadBackup(f"is damaged: {error}") from error
    if manifest.schema > NEWEST:
        raise BadBackup(f"has schema {manifest.schema}, from a newer newsreel: upgrade this one")
    return manifest


def _take(blocks: Iterator[bytes]) -> bytes:
    if (block := next(blocks, None)) is None:
        raise BadBackup("is damaged: a table is missing")
    return block


def _copy(table: str, columns: list[str]) -> Composed:
    return SQL("COPY {} ({})").format(Identifier(table), SQL(", ").join(map(Identifier, columns)))


@contextmanager
def _transaction(session: Session, begin: bytes = b"BEGIN") -> Iterator[None]:
    """As everywhere, it is rolled back by closing the connection."""
    session.connection.execute(begin)
    session.run("backup/begin")
    yield
    session.connection.commit()
