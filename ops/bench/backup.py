"""What keeping a catalog costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from actors.cataloguer.labelling import label_all
from ops.bench import rig
from storage import backup, backup_file, retention

RELEASES, PIECE_BYTES, LINKS = 200_000, 4096, 3


def keeping(releases: int = RELEASES) -> None:
    """backup, restore and retention of 200,000 releases with 4 KB of segments each"""
    with rig.scratch_site() as site:
        for statement in _filling(releases):
            rig.value(site, statement)
        label_all(site.database)
        path = site.home / "catalog.backup"
        with _timed("backup", releases), site.database.session() as session:
            backup_file.save(path, backup.dump(session))
        with _timed("restore", releases), site.database.session() as session, path.open("rb") as file:
            backup.restore(session, backup_file.read(file), replace=True)
        weight, tables = retention.weigh(site.database), rig.value(site, f"SELECT {rig.TABLE_BYTES}")
        print(
            f"file {path.stat().st_size / 1e6:,.0f} MB; tables {tables / 10**6:,.0f} MB, weighed as {weight / 1e6:,.0f}"
        )
        with _timed("retention of half", releases // 2):
            sum(retention.enforce(site.database, retention.Limits(bytes=weight / 2)))


def _filling(releases: int) -> list[str]:
    """The pieces are noise, which is as hard to compress as real ones."""
    title = "'Quiet.Ferry.' || n || '.S01E02.720p.WEB.H264-TERN'"
    return [
        f"""INSERT INTO releases (id, first, last, size, files, file_total, segments, segment_total, context, readable,
                                  complete, repairable, settled, title, poster, groups, tool, password, rule, words)
            SELECT n, 17e8 + n, 17e8 + n, 1e8, 9, 9, 190, 190, 0, true, true, true, true, {title},
                   'Ada <ada@example.com>', '{{alt.binaries.example}}', '*@nyuu', '', '',
                   to_tsvector('simple', replace({title}, '.', ' '))
              FROM generate_series(1, {releases}) AS n""",
        f"""INSERT INTO pieces (release, outline, segments)
            SELECT id, '', (SELECT string_agg(sha512(int8send(id * 1000 + n)), '')
                              FROM generate_series(1, {PIECE_BYTES // 64}) AS n)
              FROM releases""",
        f"INSERT INTO links SELECT hashint8extended(id, n), id, 19676 FROM releases, generate_series(1, {LINKS}) AS n",
    ]


@contextmanager
def _timed(what: str, releases: int) -> Iterator[None]:
    began = time.perf_counter()
    yield
    seconds = time.perf_counter() - began
    print(f"{what}: {seconds:.1f} s, {releases / seconds:,.0f} releases a second", flush=True)
