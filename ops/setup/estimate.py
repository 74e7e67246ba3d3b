"""What indexing a group will cost, from a sample of its overview."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from actors.planner.landmarks import LOOK_ARTICLES, first_after, time_of
from protocol.nntp import Chunk, Marks
from protocol.release import DAY, HOUR
from storage.groups import Landmark

WEEK = 7 * DAY
SAMPLE_ARTICLES = 2000
SEGMENT_BYTES, FILE_BYTES = 19, 250  # In the catalog: they fit the benchmarks' busy and picture groups.

Read = Callable[[int, int], Chunk]


@dataclass(frozen=True, slots=True)
class Estimate:
    daily_articles: int
    history_articles: int
    wire_bytes: float  # For each article, as is the next.
    disk_bytes: float


def estimate(read: Read, marks: Marks, history_seconds: int | None, now: float) -> Estimate:
    if marks.high < marks.low:
        return Estimate(0, 0, 0, 0)

    def look(first: int, last: int) -> list[Landmark]:
        return _landmarks(_rows(read(first, min(last, marks.high))))

    def articles_within(seconds: int | None) -> int:
        tolerance = (marks.high - marks.low) >> 20
        first = marks.low if seconds is None else first_after(look, now - seconds, marks.low, marks.high, tolerance)
        return marks.high - first + 1

    oldest = time_of(look(marks.low, marks.low + LOOK_ARTICLES - 1)) or 0
    days = min(max(now - oldest, HOUR), WEEK) / DAY  # The provider may hold less than a week.
    recent = articles_within(WEEK)
    sample = read(max(marks.high - SAMPLE_ARTICLES + 1, marks.low), marks.high)
    numbers = sample.last - sample.first + 1
    return Estimate(
        daily_articles=round(recent / days),
        history_articles=recent if history_seconds == WEEK else articles_within(history_seconds),
        wire_bytes=len(sample.body) / numbers,
        disk_bytes=sum(_stored_bytes(row[1]) for row in _rows(sample)) / numbers,
    )


def _rows(chunk: Chunk) -> list[list[str]]:
    """Not through the window's scan, which the first run would have to compile."""
    rows = (line.split("\t") for line in chunk.unpack().decode("latin-1").split("\r\n"))
    return [row for row in rows if len(row) > 4]


def _landmarks(rows: list[list[str]]) -> list[Landmark]:
    found = []
    for row in rows:
        with suppress(ValueError, OverflowError):
            found.append(Landmark(int(row[0]), int(parsedate_to_datetime(row[3]).timestamp())))
    return found


def _stored_bytes(subject: str) -> float:
    """As if no rule dropped the article. Text has no part counter, and is only counted."""
    totals = re.findall(r"\(\d{1,7}/(\d{1,7})\)", subject)
    return SEGMENT_BYTES + FILE_BYTES / max(int(totals[-1]), 1) if totals else 0
