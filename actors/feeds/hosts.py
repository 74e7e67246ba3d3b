"""Politeness: when a host may be asked again."""

from collections import deque
from dataclasses import dataclass, field

from protocol.feeds import Busy, FeedFault, Job, Unreachable

AT_ONCE = 2
SLOW_SECONDS = 2.0  # A request that takes longer makes room for another, so that one slow feed holds up no others,
AT_ONCE_WHEN_SLOW = 4  # up to this many.
GAP_SECONDS = 0.2  # Between requests to a public host. A private one is the user's own.
REFUSALS = 3  # When this many feeds in a row are told to wait or get no connection, it is the host that refuses.
UNREACHABLE_SECONDS = 30.0


@dataclass(slots=True)
class Host:
    waiting: deque[Job] = field(default_factory=deque)
    _started: dict[int, float] = field(default_factory=dict)  # By feed.
    _last_start: float = -GAP_SECONDS
    _gap: float = GAP_SECONDS
    _refused: set[int] = field(default_factory=set)
    _refusal: FeedFault | None = None
    _refusing_until: float = 0.0

    def ready_at(self, now: float) -> float:
        if self.refusal(now):
            return now
        if len(self._started) >= AT_ONCE_WHEN_SLOW:
            return now + SLOW_SECONDS
        starts = sorted(self._started.values())
        return max(self._last_start + self._gap, starts[-AT_ONCE] + SLOW_SECONDS if len(starts) >= AT_ONCE else 0)

    def refusal(self, now: float) -> FeedFault | None:
        """The answer that a request would get, so that none need be made."""
        if now >= self._refusing_until:
            return None
        left = self._refusing_until - now
        return Busy("its host has asked for a rest", left) if isinstance(self._refusal, Busy) else self._refusal

    def start(self, job: Job, now: float) -> None:
        self._started[job.feed] = self._last_start = now

    def leave(self, job: Job) -> None:
        self._started.pop(job.feed, None)

    def answered(self, public: bool) -> None:
        self._gap = GAP_SECONDS if public else 0
        self._refused.clear()

    def failed(self, job: Job, fault: FeedFault, now: float) -> None:
        if not isinstance(fault, Busy | Unreachable):
            self._refused.clear()
            return
        self._refused.add(job.feed)
        if len(self._refused) >= REFUSALS:
            self._refusal, self._refused = fault, set()
            self._refusing_until = now + (fault.seconds if isinstance(fault, Busy) else UNREACHABLE_SECONDS)
