"""The frontier: what time it is at a place in a group, going by the articles there."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from protocol.kernel import Integers
from protocol.release import DAY, MINUTE

ARTICLES = 1024  # The frontier is the median Date of this many.
STRIDE = 256  # It is taken afresh at every multiple of this article number, so chunks play no part.
EARLIEST = 788_918_400  # 1995
LEAPS_KEPT = 8


class Frontier:
    def __init__(self, time: int = 0) -> None:
        self.time = time
        self._dates = np.tile(np.array([0, 2**32 - 1], np.uint32), ARTICLES // 2)  # These cancel out in a median.
        self._stride = -1
        self._clock = 0
        self._leaps: deque[int] = deque(maxlen=LEAPS_KEPT)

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
        self._believe_across_leaps(steps, np.concatenate([[0], starts]), dates, valid, believed)
        self.time, self._clock = int(steps[-1]), int(clocks[-1])
        self._dates, self._stride = known[-ARTICLES:].copy(), int(strides[-1])
        return np.where(believed, dates, frontier), frontier, clocks.repeat(lengths)

    def _believe_across_leaps(
        self, steps: Integers, starts: Integers, dates: Integers, valid: np.ndarray, believed: np.ndarray
    ) -> None:
        """A burst of misdated spam drags the frontier away from the real articles, which then seem far behind it.

        So a Date is also believed if the frontier has lately leapt away from it, or is just about to leap back to it.
        """
        doubted = np.flatnonzero(valid & ~believed)

        def believe(time: int, start: int, end: int) -> None:
            some = doubted[doubted.searchsorted(start) : doubted.searchsorted(end)]
            believed[some[abs(dates[some] - time) <= DAY]] = True

        since = 0
        for step in np.flatnonzero(abs(np.diff(steps)) > DAY) + 1:
            for origin in self._leaps:
                believe(origin, since, starts[step])
            since = starts[step]
            believe(steps[step], since - ARTICLES, since)
            self._leaps.append(int(steps[step - 1]))
        for origin in self._leaps:
            believe(origin, since, len(dates))
