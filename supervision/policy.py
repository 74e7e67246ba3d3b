"""When to restart, how soon, and when to give up."""

import random
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto


class Strategy(Enum):
    ONE_FOR_ONE = auto()
    REST_FOR_ONE = auto()  # The children started after the one that ended are restarted with it.


class Restart(Enum):
    PERMANENT = auto()
    TRANSIENT = auto()  # Only after a crash.
    TEMPORARY = auto()  # Never.

    def applies(self, cause: BaseException | None) -> bool:
        return self is Restart.PERMANENT or (self is Restart.TRANSIENT and cause is not None)


@dataclass(frozen=True, slots=True)
class Backoff:
    first_seconds: float = 0.1
    longest_seconds: float = 10.0

    def delay(self, failures: int) -> float:
        """Doubles with each failure in a row. The jitter keeps actors that failed together from returning together."""
        return min(self.first_seconds * 2.0 ** min(failures - 1, 30), self.longest_seconds) * random.uniform(0.5, 1)


@dataclass(frozen=True, slots=True)
class Policy:
    strategy: Strategy = Strategy.ONE_FOR_ONE
    most_restarts: int = 7
    within_seconds: float = 90.0  # Longer than that many backoffs, or the limit could never be reached.
    backoff: Backoff = Backoff()


class Intensity:
    """The recent restarts under one supervisor."""

    def __init__(self, policy: Policy) -> None:
        self._within_seconds = policy.within_seconds
        self._times: deque[float] = deque(maxlen=policy.most_restarts + 1)

    def exceeded_by(self, now: float) -> bool:
        self._times.append(now)
        return len(self._times) == self._times.maxlen and now - self._times[0] <= self._within_seconds
