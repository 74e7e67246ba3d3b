"""The frontier: what time it is at a place in a group, going by the articles there."""

import numpy as np
from numpy.typing import NDArray

from protocol.kernel import Integers, Records, inlined, kernel
from protocol.release import DAY, MINUTE

ARTICLES = 1024  # The frontier is the median Date of this many.
STRIDE = 256  # It is taken afresh at every multiple of this article number, so chunks play no part.
EARLIEST = 788_918_400  # 1995
LEAP_STRIDES = ARTICLES // STRIDE + 1  # A burst of spam takes this many to move the median,
LEAP_SECONDS = DAY // 2  # and moving further than this within them is a leap.
LEAP_KEPT_STRIDES = 256


class Frontier:
    def __init__(self, time: int = 0) -> None:
        self.time = time
        self._dates = np.tile(np.array([0, 2**32 - 1], np.uint32), ARTICLES // 2)  # These cancel out in a median.
        self._dated = 0  # The dates are a ring, and this many have gone into it.
        self._stride = -1
        self._clock = 0
        self._past = np.empty(0, np.int64)  # The frontier at the latest strides.

    def advance(self, rows: Records, now: int) -> tuple[Integers, Integers]:
        """Give a chunk's rows their time. Returns, for each of its strides, the frontier and a clock.

        The clock is for short distances: the frontier with its steps cut to a minute, which spam cannot make jump.
        """
        first, last = int(rows[0]["number"]) // STRIDE, int(rows[-1]["number"]) // STRIDE
        if not self.time:
            valid = (rows["time"] >= EARLIEST) & (rows["time"] <= now + DAY)
            self.time = int(rows["time"][valid.argmax()] if valid.any() else now)
        frontier = np.empty(last - first + 1, np.int64)
        self._dated = _find_medians(rows, now + DAY, self._dates, self._dated, frontier)
        goes_on = first == self._stride
        frontier[frontier > now + DAY] = self.time  # No date is known yet.
        frontier[:goes_on] = self.time
        clock = self._clock + np.diff(frontier, prepend=self.time).clip(-MINUTE, MINUTE).cumsum()

        past = np.concatenate([self._past, frontier[goes_on:]])
        _set_times(rows, frontier, _before_leaps(past)[-len(frontier) :] - DAY, now + DAY)
        self._past = past[-LEAP_KEPT_STRIDES - LEAP_STRIDES - 1 :]
        self.time, self._clock, self._stride = int(frontier[-1]), int(clock[-1]), last
        return frontier, clock


def _before_leaps(past: Integers) -> Integers:
    """The frontier at each stride, or as it stood before a recent leap.

    A burst of spam that is dated ahead drags the frontier away from the real articles, which then seem far behind it.
    """
    lowest, origins = past.copy(), past[np.maximum(np.arange(len(past)) - LEAP_STRIDES, 0)]
    for leap in np.flatnonzero(past - origins > LEAP_SECONDS):
        after = lowest[leap : leap + LEAP_KEPT_STRIDES]
        np.minimum(after, origins[leap], out=after)
    return lowest


@inlined
def stride_of(rows: Records, index: int) -> int:
    """Its place among the chunk's strides."""
    return int((rows[0]["number"] % STRIDE + index) // STRIDE)


@kernel
def _find_medians(rows: Records, latest: int, dates: NDArray[np.uint32], dated: int, medians: Integers) -> int:
    for index in range(len(rows)):
        row = rows[index]
        if index == 0 or row["number"] % STRIDE == 0:
            medians[stride_of(rows, index)] = _median(dates)
        if EARLIEST <= row["time"] <= latest:
            dates[dated % ARTICLES] = row["time"]
            dated += 1
    return dated


@kernel
def _median(dates: NDArray[np.uint32]) -> int:
    """By bisection: the dates are close together, and counting runs on vectors."""
    low = high = dates[0]
    for index in range(ARTICLES):
        low, high = min(low, dates[index]), max(high, dates[index])
    while low < high:
        middle, below = np.uint32(low + (high - low) // np.uint32(2)), np.uint32(0)
        for index in range(ARTICLES):
            below = np.uint32(below + np.uint32(dates[index] <= middle))
        low, high = (low, middle) if below > ARTICLES // 2 else (np.uint32(middle + 1), high)
    return int(low)


@kernel
def _set_times(rows: Records, frontier: Integers, earliest: Integers, latest: int) -> None:
    for index in range(len(rows)):
        row, stride = rows[index], stride_of(rows, index)
        if not max(earliest[stride], EARLIEST) <= row["time"] <= latest:
            row["time"] = frontier[stride]
