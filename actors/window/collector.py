"""Gathers the kept rows of many chunks by file, so that Python only ever sees a file."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from protocol.kernel import AHEAD, PADDING, Integers, Records, Text, copy_blocks, kernel, mix, prefetch
from protocol.overview import ROW, Fate, Lines, copy_line
from protocol.packing import ARTICLE
from protocol.release import PAUSE_SECONDS
from protocol.segments import Packed, pack_files
from protocol.tables import place_of, table_of

A = TypeVar("A", bound=np.ndarray)
Indexes = NDArray[np.uint32]

_SLOT = np.dtype([("key", np.int64), ("file", np.int32), ("lowest_part", np.int32)])


class Collected(NamedTuple):
    heads: Lines  # Each file's row with the lowest part.
    packed: Packed


class Collector:
    def __init__(self) -> None:
        self._slots = np.zeros(1, _SLOT)  # A hash table of the files.
        self._heads = np.empty(0, ROW)
        self._head_text = self._ids = np.empty(0, np.uint8)
        self._articles = np.empty(0, ARTICLE)
        self._file_of = np.empty(0, np.uint32)  # By article.
        self.files = self.articles = self._head_bytes = self._id_bytes = 0

    def add(self, lines: Lines) -> None:
        rows = lines.rows
        line_bytes, id_bytes = _measure(rows)
        if len(self._slots) < 2 * (self.files + len(rows)):
            self._slots = table_of(self._slots.compress(self._slots["key"] != 0), len(rows))
        self._heads = _grown(self._heads, self.files, len(rows))
        self._articles = _grown(self._articles, self.articles, len(rows))
        self._file_of = _grown(self._file_of, self.articles, len(rows))
        self._head_text = _grown(self._head_text, self._head_bytes, line_bytes + PADDING)
        self._ids = _grown(self._ids, self._id_bytes, id_bytes + PADDING)
        self.files, self._head_bytes = _file_rows(
            rows, lines.text, self._slots, self._heads, self.files, self._head_text, self._head_bytes,
            self._file_of, self.articles,
        )  # fmt: skip
        self.articles, self._id_bytes = _keep_articles(
            rows, lines.text, self._articles, self.articles, self._ids, self._id_bytes
        )

    def drain(self) -> Collected:
        """Good until the next `add`."""
        articles = self._articles[: self.articles]
        heads = Lines(self._heads[: self.files], self._head_text[: self._head_bytes + PADDING])
        by_part, in_order = np.empty(len(articles), np.uint32), np.empty_like(articles)
        starts = np.zeros(self.files + 2, np.int64)
        _sort_by_part(articles, np.zeros(heads.rows["total"].max(initial=0) + 2, np.int64), by_part)
        _sort_by_file(articles, self._file_of, by_part, starts, in_order)
        packed = pack_files(in_order, self._ids[: self._id_bytes + PADDING], starts[:-1])
        self._slots["key"] = self.files = self.articles = self._head_bytes = self._id_bytes = 0
        return Collected(heads, packed)


def _grown(array: A, used: int, more: int) -> A:
    if used + more <= len(array):
        return array
    larger: A = np.empty_like(array, shape=used * 3 // 2 + more + more // 8)
    larger[:used] = array[:used]
    return larger


@kernel
def _measure(rows: Records) -> tuple[int, int]:
    line_bytes = id_bytes = 0
    for row in rows:
        line_bytes, id_bytes = line_bytes + row["id_end"], id_bytes + row["id_end"] - row["id"]
    return line_bytes, id_bytes


@kernel
def _file_rows(
    rows: Records,
    text: Text,
    slots: Records,
    heads: Records,
    files: int,
    head_text: Text,
    head_bytes: int,
    file_of: Indexes,
    article: int,
) -> tuple[int, int]:
    """Find or open the file of each kept row. Returns the new `files` and `head_bytes`."""
    for row in rows:
        if row["fate"] != Fate.KEPT:
            continue
        # A file opens anew in each period, so no sighting spans a pause, and a re-upload has its own poster and tool.
        key = mix(row["subject_hash"] + row["time"] // PAUSE_SECONDS, row["poster_hash"] + row["owner"]) | 1
        slot = slots[place_of(slots, key)]
        is_new = slot["key"] == 0
        if is_new:
            slot["key"], slot["file"] = key, files
            files += 1
        if is_new or row["part"] < slot["lowest_part"]:
            heads[slot["file"]], slot["lowest_part"] = row, row["part"]
            head_bytes = copy_line(heads[slot["file"]], text, head_text, head_bytes)
        file_of[np.uint64(article)] = slot["file"]
        article += 1
    return files, head_bytes


@kernel
def _keep_articles(rows: Records, text: Text, articles: Records, count: int, ids: Text, at: int) -> tuple[int, int]:
    for index in range(len(rows)):
        row, ahead = rows[index], rows[min(index + AHEAD, len(rows) - 1)]
        prefetch(text, ahead["line"] + ahead["id"])
        prefetch(text, ahead["line"] + ahead["id"] + 63)
        # Every row is written and only a kept one stays: that is quicker than guessing which it will be.
        article, length, is_kept = articles[np.uint64(count)], row["id_end"] - row["id"], row["fate"] == Fate.KEPT
        article["part"], article["size"], article["time"] = row["part"], row["size"], row["time"]
        article["id"], article["id_length"] = at, length
        copy_blocks(ids, at, text, row["line"] + row["id"], length)
        count, at = count + is_kept, at + length * is_kept
    return count, at


# Two counting sorts, of which the second keeps the order of the first.


@kernel
def _sort_by_part(articles: Records, places: Integers, order: Indexes) -> None:
    for article in articles:
        places[np.uint64(article["part"] + 1)] += 1
    for part in range(1, len(places)):
        places[part] += places[part - 1]
    for index in range(len(articles)):
        part = articles[index]["part"]
        order[np.uint64(places[part])] = index
        places[part] += 1


@kernel
def _sort_by_file(articles: Records, file_of: Indexes, order: Indexes, starts: Integers, in_order: Records) -> None:
    for index in range(len(articles)):
        starts[np.uint64(file_of[index] + 2)] += 1
    for file in range(2, len(starts)):
        starts[file] += starts[file - 1]
    for index in order:
        after = np.uint64(file_of[index] + 1)  # The next file's start counts up from this one's.
        in_order[np.uint64(starts[after])] = articles[index]
        starts[after] += 1
