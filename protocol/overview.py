"""Overview text to rows: one record for each article number of a chunk, whether the server had it or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

import numpy as np

from protocol.counters import find_part_counter, find_yenc
from protocol.dates import parse_date, read_digits
from protocol.kernel import (
    AHEAD,
    PADDING,
    Integers,
    Records,
    Text,
    byte_at,
    bytes_in,
    copy_blocks,
    hash_text,
    inlined,
    kernel,
    lowest_bit,
    padded,
    prefetch,
    ranges_of,
    word_at,
)
from protocol.text import decode_header

LINE_MAX_BYTES = 32_000
SUBJECT_MAX_BYTES = 2_000  # Also for From.
MESSAGE_ID_MAX_BYTES = 250  # RFC 3977, section 3.6.
MOST_PARTS = 1_000_000
ARTICLE_MAX_BYTES = 1 << 27
TEXT_MAX_BYTES = 16_000  # Above this, an article is too big for a chat message.


class Fate(IntEnum):
    """What becomes of an article."""

    MISSING = 0
    KEPT = 1
    MALFORMED = 2
    IMPOSSIBLE = 3  # Its part counter or its size.
    TEXT = 4
    PER_ARTICLE = 5
    FLOOD = 6
    ENCODED = 7  # Only within `scan`: the counter may be inside an RFC 2047 word.


ROW = np.dtype(
    [
        *((name, np.int64) for name in ("number", "subject_hash", "poster_hash", "token_hash")),
        ("time", np.uint32),
        *((name, np.int32) for name in ("line", "size", "part", "total", "owner")),
        # Offsets from `line`. The subject runs to `poster` - 1, the poster to `date` - 1.
        *((name, np.int16) for name in ("subject", "counter", "counter_end", "poster", "date", "id", "id_end")),
        ("signature", np.int16),
        ("fate", np.int8),
    ],
    align=True,
)
_SUBJECT, _FROM, _DATE, _ID, _REFERENCES, _BYTES, _LINES, _EXTRAS = range(8)
_LF, _COLON, _OPEN, _CLOSE = b"\n:<>"
_SEPARATORS, _PRINTABLE, _QUERY, _XREF_MARKS = map(ranges_of, ("\t-\n", "!-~", "?", " :"))
_REPLY, _WORD_START = (int.from_bytes(mark, "little") for mark in (b"re:", b"=?"))


@dataclass(slots=True)
class Lines:
    rows: Records
    text: Text

    def where(self, lowest: Fate, highest: Fate) -> Integers:
        """The places of the rows with such a fate."""
        places = np.empty(len(self.rows) + 1, np.int64)
        return places[: _find_fates(self.rows, int(lowest), int(highest), places)]

    def take(self, which: Integers) -> Self:
        """Some of the rows, with a text of their own, so that the chunk's can be freed."""
        rows = self.rows.take(which)
        text = np.empty(rows["id_end"].sum() + PADDING, np.uint8)
        _copy_lines(rows, self.text, text)
        return type(self)(rows, text)

    def field(self, index: int, start: str, end: str) -> bytes:
        row = self.rows[index]
        return self.text[row["line"] + row[start] : row["line"] + row[end]].tobytes()


class Priorities:
    """The indexed groups, in the form in which the scan finds a crosspost's owner."""

    def __init__(self, groups: Sequence[str]) -> None:
        self.groups = list(groups)
        names = (group.encode() for group in groups)
        hashes = np.array([hash_text(padded(name), 0, len(name), 0) for name in names], np.int64)
        self.ranks = np.argsort(hashes)
        self.hashes = hashes[self.ranks]

    def rank_of(self, group: str) -> int:
        return self.groups.index(group)


def scan(overview: bytearray, first: int, last: int, priorities: Priorities, rank: int) -> tuple[Lines, int]:
    """The rows from `first` to `last` of the group of that rank, and the count of lines with no article number.

    A row's place follows from its number, which sorts the rows and drops repeats and strays from other ranges.
    `time` is the parsed Date, or 0. Takes over the bytearray.
    """
    rows, tabs = np.empty(last - first + 1, ROW), np.empty(_EXTRAS + 2, np.int64)
    _number_rows(rows, first, np.zeros(1, ROW))

    def parse(start: int, decoded: bool) -> tuple[Lines, int]:
        end = len(overview)
        overview.extend(b"\n" * PADDING)
        text = np.frombuffer(overview, np.uint8)
        unnumbered = _parse_lines(
            text, start, end, first, rows, tabs, priorities.hashes, priorities.ranks, rank, decoded
        )
        return Lines(rows, text), unnumbered

    lines, unnumbered = parse(0, False)
    if len(encoded := lines.where(Fate.ENCODED, Fate.ENCODED)):
        del lines  # A bytearray with a view on it cannot grow.
        start = len(overview)
        for line, subject, poster in rows[encoded][["line", "subject", "poster"]].tolist():
            plain = decode_header(bytes(overview[line + subject : line + poster - 1])).encode()
            overview += (
                overview[line : line + subject] + plain + overview[line + poster - 1 : overview.find(_LF, line) + 1]
            )
        lines, _ = parse(start, True)
    return lines, unnumbered


@kernel
def _number_rows(rows: Records, first: int, blank: Records) -> None:
    for index in range(len(rows)):
        rows[index] = blank[0]
        rows[index]["number"] = first + index


@kernel
def _find_fates(rows: Records, lowest: int, highest: int, places: Integers) -> int:
    found = 0
    for index in range(len(rows)):
        places[np.uint64(found)] = index
        found += (rows[index]["fate"] >= lowest) & (rows[index]["fate"] <= highest)
    return found


@kernel
def _parse_lines(
    text: Text,
    line: int,
    end: int,
    first: int,
    rows: Records,
    tabs: Integers,
    hashes: Integers,
    ranks: Integers,
    rank: int,
    decoded: bool,
) -> int:
    unnumbered = date_hash = date = 0
    while line < end:
        line_end = _find_fields(text, line, tabs)
        number, after = read_digits(text, line, line_end)
        if number < 0 or after != tabs[_SUBJECT]:
            unnumbered += line_end - line > 2  # Not the final dot.
        elif 0 <= number - first < len(rows):
            row = rows[np.uint64(number - first)]
            if row["fate"] == Fate.MISSING or row["fate"] == Fate.MALFORMED or decoded:
                row["fate"] = Fate.MALFORMED
                if _is_well_formed(text, line, line_end, tabs):
                    _locate(row, line, tabs)
                    row["fate"] = _read_subject(row, text, tabs, decoded)
                    row["poster_hash"] = hash_text(text, tabs[_FROM] + 1, tabs[_DATE], 0)
                    row["owner"] = _find_owner(text, tabs[_EXTRAS], line_end, hashes, ranks, rank)
                    spelling = hash_text(text, tabs[_DATE] + 1, tabs[_ID], 0)
                    if spelling != date_hash:  # In a busy group most lines repeat the last Date.
                        date_hash, date = spelling, parse_date(text, tabs[_DATE] + 1, tabs[_ID])
                    row["time"] = date if 0 < date < 2**32 else 0
        line = line_end + 1
    return unnumbered


@inlined
def _find_fields(text: Text, at: int, tabs: Integers) -> int:
    """Note the tab before each field, and return the line feed's place. Absent fields begin there."""
    found = 0
    while True:
        marks = bytes_in(text, at, _SEPARATORS)
        while marks:
            mark = at + lowest_bit(marks)
            if byte_at(text, mark) == _LF:
                for absent in range(found, _EXTRAS + 1):
                    tabs[absent] = mark
                return mark
            tabs[np.uint64(found)] = mark
            found += found <= _EXTRAS  # Further tabs share a spare place.
            marks &= marks - 1
        at += 64


@inlined
def _is_well_formed(text: Text, line: int, line_end: int, tabs: Integers) -> bool:
    if tabs[_BYTES] == line_end or line_end - line > LINE_MAX_BYTES:
        return False
    if max(tabs[_FROM] - tabs[_SUBJECT], tabs[_DATE] - tabs[_FROM]) > SUBJECT_MAX_BYTES:
        return False
    at, end = tabs[_ID] + 1, tabs[_REFERENCES]
    if not 3 <= end - at <= MESSAGE_ID_MAX_BYTES or byte_at(text, at) != _OPEN or byte_at(text, end - 1) != _CLOSE:
        return False
    while True:  # Printable ASCII up to the tab: the id will go into commands and into XML.
        printable = lowest_bit(~bytes_in(text, at, _PRINTABLE))
        at += printable
        if printable < 64:
            return bool(at == end)


@inlined
def _locate(row: Any, line: int, tabs: Integers) -> None:
    row["line"] = line
    row["subject"] = tabs[_SUBJECT] + 1 - line
    row["poster"] = tabs[_FROM] + 1 - line
    row["date"] = tabs[_DATE] + 1 - line
    row["id"] = tabs[_ID] + 2 - line
    row["id_end"] = tabs[_REFERENCES] - 1 - line


@inlined
def _read_subject(row: Any, text: Text, tabs: Integers, decoded: bool) -> Fate:
    start, end = tabs[_SUBJECT] + 1, tabs[_FROM]
    size, _ = read_digits(text, tabs[_BYTES] + 1, tabs[_LINES])
    counter, counter_end, part, total = find_part_counter(text, start, end)
    uncounted = counter == counter_end
    may_be_in_word = counter_end < end and lowest_bit(bytes_in(text, counter_end, _QUERY)) < end - counter_end
    if not decoded and (uncounted or may_be_in_word) and _is_encoded(text, start, end):
        return Fate.ENCODED
    if size <= TEXT_MAX_BYTES:
        is_reply = (word_at(text, start) | 0x2020) & 0xFFFFFF == _REPLY and tabs[_BYTES] - tabs[_REFERENCES] > 1
        if is_reply or (uncounted and find_yenc(text, start, end) < 0):
            return Fate.TEXT
    if part == 0:  # The description that goes before a file.
        return Fate.TEXT
    if not (1 <= part <= total <= MOST_PARTS and 0 < size <= ARTICLE_MAX_BYTES):
        return Fate.IMPOSSIBLE
    row["size"], row["part"], row["total"] = size, part, total
    row["counter"], row["counter_end"] = counter - row["line"], counter_end - row["line"]
    before = hash_text(text, start, counter, total)
    row["subject_hash"] = hash_text(text, counter_end, end, before) if counter_end < end else before
    return Fate.KEPT


@kernel
def _is_encoded(text: Text, start: int, end: int) -> bool:
    while start < end and word_at(text, start) & 0xFFFF != _WORD_START:
        start += 1
    return start < end


@inlined
def _find_owner(text: Text, at: int, end: int, hashes: Integers, ranks: Integers, rank: int) -> int:
    """The best rank among this group's and those of the `name:number` words in Xref."""
    name = at
    while at < end and rank > 0:
        marks = bytes_in(text, at, _XREF_MARKS)
        while marks and at + lowest_bit(marks) < end:
            mark = at + lowest_bit(marks)
            if byte_at(text, mark) == _COLON:
                wanted = hash_text(text, name, mark, 0)
                place = np.searchsorted(hashes, wanted)
                if place < len(hashes) and hashes[place] == wanted:
                    rank = min(rank, ranks[place])
            name = mark + 1
            marks &= marks - 1
        at += 64
    return rank


@inlined
def copy_line(row: Any, text: Text, target: Text, at: int) -> int:
    """Move a row's line, as far as the message-id's end, to `at` in another text. Returns where it ends there."""
    copy_blocks(target, at, text, row["line"], row["id_end"])
    row["line"] = at
    return int(at + row["id_end"])


@kernel
def _copy_lines(rows: Records, text: Text, target: Text) -> None:
    at = 0
    for index in range(len(rows)):
        ahead = rows[min(index + AHEAD, len(rows) - 1)]
        for offset in range(0, ahead["id_end"], 64):
            prefetch(text, ahead["line"] + offset)
        at = copy_line(rows[index], text, target, at)
