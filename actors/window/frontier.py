"""The frontier: what time it is at a place in a group, going by the articles there."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from protocol.kernel import Integers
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
        self._stride = -1
        self._clock = 0
        self._past = np.empty(0, np.int64)  # The frontier at the latest strides.

    def advance(self, numbers: Integers, dates: Integers, now: int) -> tuple[Integers, Integers, Integers]:
        """For each of the next articles: its time, the frontier, and a clock for measuring short distances.

        The clock is the frontier with its steps cut to a minute: misdated spam cannot make it jump.
        """
        valid = (dates >= EARLIEST) & (dates <= now + DAY)
        strides = numbers // STRIDE
        starts = np.flatnonzero(np.diff(strides, prepend=self._stride))
        self.time = self.time or int(dates[valid.argmax()] if valid.any() else now)

        known = np.concatenate([self._dates, dates[valid].astype(np.uint32)])
        windows = sliding_window_view(known, ARTICLES)[np.flatnonzero(valid).searchsorted(starts)]
        windows.sort()
        medians = windows[:, ARTICLES // 2].astype(np.int64)
        medians[medians > now + DAY] = self.time  # No date is known yet.
        steps = np.concatenate([[self.time], medians])
        clocks = self._clock + np.diff(steps, prepend=self.time).clip(-MINUTE, MINUTE).cumsum()
        lengths = np.diff(starts, prepend=0, append=len(numbers))
        frontier = steps.repeat(lengths)

        believed = valid & (dates >= frontier - DAY)
        past = np.concatenate([self._past, medians])
        doubted = np.flatnonzero(valid & ~believed)
        places = len(self._past) - 1 + starts.searchsorted(doubted, "right")
        believed[doubted] = _was_leapt_from(dates[doubted], places, past)
        self._past = past[-LEAP_KEPT_STRIDES - LEAP_STRIDES - 1 :]
        self.time, self._clock = int(steps[-1]), int(clocks[-1])
        self._dates, self._stride = known[-ARTICLES:].copy(), int(strides[-1])
        return np.where(believed, dates, frontier), frontier, clocks.repeat(lengths)


def _was_leapt_from(dates: Integers, places: Integers, past: Integers) -> NDArray[np.bool_]:
    """Whether each date was good enough for the frontier as it stood before a recent leap. `places` index `past`.

    A burst of spam that is dated ahead drags the frontier away from the real articles, which then seem far behind it.
    """
    found = np.zeros(len(dates), np.bool_)
    origins = np.maximum(np.arange(len(past)) - LEAP_STRIDES, 0)
    for leap in np.flatnonzero(past - past[origins] > LEAP_SECONDS) if len(dates) else ():
        after = slice(*places.searchsorted([leap, leap + LEAP_KEPT_STRIDES]))
        found[after] |= dates[after] >= past[origins[leap]] - DAY
    return found
