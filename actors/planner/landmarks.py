"""Finding places in a group by their dates."""

import time
from collections.abc import Callable
from functools import partial

from actors.provider.fetcher import Fetcher
from actors.window.frontier import EARLIEST
from protocol.nntp import Chunk
from protocol.overview import Fate, Priorities, scan
from protocol.release import DAY
from storage.groups import Landmark

Look = Callable[[int, int], list[Landmark]]  # The articles from one number to another.

LOOK_ARTICLES = 64  # A single one may be missing, or misdated.


def look_through(fetcher: Fetcher, group: str) -> Look:
    def look(first: int, last: int) -> list[Landmark]:
        with fetcher.reading(group, [(first, last)] if first <= last else [], partial(_landmarks, group)) as chunks:
            return [landmark for _, landmarks in chunks for landmark in landmarks]

    return look


def _landmarks(group: str, chunk: Chunk) -> list[Landmark]:
    lines, _ = scan(chunk.unpack(), chunk.first, chunk.last, Priorities([group]), 0)
    return [
        Landmark(number, date, lines.field(number - chunk.first, "id", "id_end").decode())
        for number, date, fate in lines.rows[["number", "time", "fate"]].tolist()
        if fate not in (Fate.MISSING, Fate.MALFORMED)
    ]


def time_of(landmarks: list[Landmark]) -> int | None:
    tomorrow = time.time() + DAY
    dates = sorted(each.time for each in landmarks if EARLIEST <= each.time <= tomorrow)
    return dates[len(dates) // 2] if dates else None


def newest(look: Look, low: int, high: int) -> Landmark:
    """The last article, with the time of those around it."""
    for articles in (LOOK_ARTICLES, 5000):
        if found := look(max(high - articles + 1, low), high)[-LOOK_ARTICLES:]:
            return found[-1]._replace(time=time_of(found) or 0)
    return Landmark()


def first_after(look: Look, when: float, low: int, high: int, tolerance: int = 0) -> int:
    """The number at which the articles are from `when` or later, by bisection. In doubt, a lower one."""
    start, end = low, high + 1
    while end - start > tolerance:
        middle = (start + end) // 2
        place, width, date = middle, max(min(LOOK_ARTICLES, (end - middle) // 2), 1), None
        # In a hole, look further up. If the first articles there are too new, the place may be below the hole.
        for eighth in range(8):
            place = middle + (end - middle) * eighth // 8
            if date := time_of(look(place, place + width - 1)):
                break
        if date and date < when:
            start = place + 1
        else:
            end = middle
    return start
