"""What keeping a catalog costs."""

import time

from actors.cataloguer.labelling import label_all
from ops.bench import rig
from storage import retention

SIZES, PIECE_BYTES, LINKS = (20_000, 200_000), 4096, 3


def keeping() -> None:
    """backup, restore and retention of 20,000 and 200,000 releases with 4 KB of segments each"""
    for releases in SIZES:
        with rig.scratch_site() as site:
            for statement in _filling(releases):
                rig.value(site, statement)
            label_all(site.database)
            path, tables = site.home / "catalog.backup", rig.value(site, f"SELECT {rig.TABLE_BYTES}")
            saving, loading = rig.command(site, "backup", path), rig.command(site, "restore", "--replace", path)
            limits, began = retention.Limits(bytes=retention.weigh(site.database) / 2), time.monotonic()
            deleted = sum(retention.enforce(site.database, limits))
            print(
                f"{releases:7,} releases, {tables / 10**6:,.0f} MB, saved as {path.stat().st_size / 1e6:,.0f}:"
                f" backup {saving}, restore {loading}, retention of {deleted:,} in {time.monotonic() - began:.1f} s"
            )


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
