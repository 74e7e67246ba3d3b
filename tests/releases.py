"""Rows of `releases`, written as any writer might: with no word to the cataloguer."""

import json
import time
from zlib import crc32

from protocol.words import words_of


def add_releases(database, releases):
    """Each is a title, or a dictionary of columns. Returns their ids."""
    rows = []
    for release in releases:
        columns = {"title": release} if isinstance(release, str) else release
        title, first = columns["title"], columns.get("first", int(time.time()) - 30 * 86400)
        row = {"id": crc32(title.encode()), "first": first, "last": first, "size": 10**9, "indexed_at": "now"}
        row |= dict.fromkeys(("files", "file_total", "segments", "segment_total", "context"), 0)
        row |= dict.fromkeys(("readable", "complete", "repairable", "settled"), True)
        row |= {"poster": "Edda <edda@example.com>", "groups": ["alt.binaries.example"], "findings": None}
        rows.append(row | {"tool": "", "password": "", "rule": "", "words": " ".join(words_of(title))} | columns)
    names = ", ".join(rows[0])
    with database.session() as session:
        insert = f"INSERT INTO releases ({names}) SELECT {names} FROM json_populate_recordset(NULL::releases, %s)"
        session.connection.execute(insert, [json.dumps(rows)])
    return [row["id"] for row in rows]
