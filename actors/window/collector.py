"""Gathers the kept rows of many chunks by file, so that Python only ever sees a file."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from protocol.kernel import AHEAD, PADDING, Integers, Records, Text, copy_bytes, kernel, mix, prefetch
from protocol.overview import ROW, Fate, Lines, copy_line
from protocol.release import PAUSE_SECONDS, SEGMENT_BYTES, Segments
from protocol.segments import Extent, extents
from protocol.tables import place_of, table_of
from protocol.tools import write_tool

A = TypeVar("A", bound=np.ndarray)

_ARTICLE = np.dtype([(name, np.uint32) for name in ("size", "time", "id", "id_end")])
_SLOT = np.dtype([("key", np.int64), ("file", np.int64)])
# An article's place in the order of files and parts is one integer: file, part, index.
_FILE_SHIFT, _PART_SHIFT = 42, 22
_PART_MASK, _INDEX_MASK = (1 << 20) - 1, (1 << 22) - 1
_LF = 10


class Collected(msgspec.Struct, frozen=True, gc=False):
    before: bytes  # The subject, on either side of its part counter.
    after: bytes
    poster: bytes
    tool: str
    owner: int
    total: int
    extent: Extent
    segments: Segments


class Collector:
    def __init__(self) -> None:
        self._slots = np.zeros(1, _SLOT)  # A hash table of the files.
        self._heads = np.empty(0, ROW)  # Each file's row with the lowest part.
        self._head_text = self._ids = np.empty(0, np.uint8)
        self._articles = np.empty(0, _ARTICLE)
        self._order = np.empty(0, np.int64)
        self.files = self.articles = self._head_bytes = self._id_bytes = 0

    def add(self, lines: Lines) -> None:
        rows = lines.rows
        if len(self._slots) < 2 * (self.files + len(rows)):
            self._slots = table_of(self._slots.compress(self._slots["key"] != 0), len(rows))
        self._heads = _grown(self._heads, self.files, len(rows))
        self._articles = _grown(self._articles, self.articles, len(rows))
        self._order = _grown(self._order, self.articles, len(rows))
        to_id_end = int(rows["id_end"].sum())
        self._head_text = _grown(self._head_text, self._head_bytes, to_id_end + PADDING)
        self._ids = _grown(self._ids, self._id_bytes, to_id_end - int(rows["id"].sum()) + len(rows))
        self.files, self._head_bytes = _file_rows(
            rows, lines.text, self._slots, self._heads, self.files, self._head_text, self._head_bytes,
            self._order, self.articles,
        )  # fmt: skip
        self.articles, self._id_bytes = _keep_articles(
            rows, lines.text, self._articles, self.articles, self._ids, self._id_bytes
        )

    def drain(self) -> Iterator[Collected]:
        if not self.articles:
            return
        order, heads = np.sort(self._order[: self.articles]), self._heads[: self.files]
        numbers, ids = np.empty((self.articles, 3), "<u4"), np.empty(self._id_bytes, np.uint8)
        starts, id_starts = np.empty((2, self.files + 1), np.int64)
        _gather(order, self._articles, self._ids, numbers, ids, starts, id_starts)
        tools = np.empty(self._head_bytes + PADDING, np.uint8)
        shapes = tools[: _write_tools(heads, self._head_text, tools)].tobytes().decode().split()

        text, packed, id_view = self._head_text[: self._head_bytes].tobytes(), numbers.data.cast("B"), ids.data
        cuts, id_cuts = (starts * SEGMENT_BYTES).tolist(), id_starts.tolist()
        places = (heads["line"] + heads[name] for name in ("subject", "counter", "counter_end", "poster", "date"))
        columns = (column.tolist() for column in (*places, heads["owner"], heads["total"]))
        self._slots["key"] = self.files = self.articles = self._head_bytes = self._id_bytes = 0
        for at, (subject, counter, after, poster, date, owner, total, tool, extent) in enumerate(
            zip(*columns, shapes, extents(numbers, starts[:-1]), strict=True)
        ):
            segments = Segments(bytes(packed[cuts[at] : cuts[at + 1]]), bytes(id_view[id_cuts[at] : id_cuts[at + 1]]))
            yield Collected(
                text[subject:counter], text[after : poster - 1], text[poster : date - 1], tool, owner, total, extent,
                segments,
            )  # fmt: skip


def _grown(array: A, used: int, more: int) -> A:
    if used + more <= len(array):
        return array
    larger: A = np.empty_like(array, shape=used * 3 // 2 + more + more // 8)
    larger[:used] = array[:used]
    return larger


@kernel
def _file_rows(
    rows: Records,
    text: Text,
    slots: Records,
    heads: Records,
    files: int,
    head_text: Text,
    head_bytes: int,
    order: Integers,
    article: int,
) -> tuple[int, int]:
    """Find or open the file of each kept row. Returns the new `files` and `head_bytes`."""
    for index in range(len(rows)):
        row = rows[index]
        if row["fate"] != Fate.KEPT:
            continue
        # A file opens anew in each period, so no sighting spans a pause, and a re-upload has its own poster and tool.
        key = mix(row["subject_hash"] + row["time"] // PAUSE_SECONDS, row["poster_hash"] + row["owner"]) | 1
        slot = slots[place_of(slots, key)]
        is_new = slot["key"] == 0
        if is_new:
            slot["key"], slot["file"] = key, files
            files += 1
        if is_new or row["part"] < heads[slot["file"]]["part"]:
            heads[slot["file"]] = row
            head_bytes = copy_line(heads[slot["file"]], text, head_text, head_bytes)
        order[article] = slot["file"] << _FILE_SHIFT | np.int64(row["part"]) << _PART_SHIFT | article
        article += 1
    return files, head_bytes


@kernel
def _keep_articles(rows: Records, text: Text, articles: Records, count: int, ids: Text, at: int) -> tuple[int, int]:
    for index in range(len(rows)):
        row = rows[index]
        ahead = rows[min(index + AHEAD, len(rows) - 1)]
        prefetch(text, ahead["line"] + ahead["id"])
        prefetch(text, ahead["line"] + ahead["id_end"])
        if row["fate"] == Fate.KEPT:
            article = articles[count]
            article["size"], article["time"], article["id"] = row["size"], row["time"], at
            at = copy_bytes(ids, at, text, row["line"] + row["id"], row["id_end"] - row["id"]) + 1
            ids[at - 1] = _LF
            article["id_end"] = at
            count += 1
    return count, at


@kernel
def _gather(
    order: Integers,
    articles: Records,
    ids: Text,
    numbers: NDArray[np.uint32],
    sorted_ids: Text,
    starts: Integers,
    id_starts: Integers,
) -> None:
    at, file = 0, -1
    for index in range(len(order)):
        if order[index] >> _FILE_SHIFT != file:
            file += 1
            starts[file], id_starts[file] = index, at
        article = articles[order[index] & _INDEX_MASK]
        numbers[index, 0] = order[index] >> _PART_SHIFT & _PART_MASK
        numbers[index, 1], numbers[index, 2] = article["size"], article["time"]
        at = copy_bytes(sorted_ids, at, ids, article["id"], article["id_end"] - article["id"])
    starts[file + 1], id_starts[file + 1] = len(order), at


@kernel
def _write_tools(heads: Records, text: Text, tools: Text) -> int:
    at = 0
    for index in range(len(heads)):
        head = heads[index]
        at = write_tool(text, head["line"] + head["id"], head["line"] + head["id_end"], tools, at) + 1
        tools[at - 1] = _LF
    return at
