"""Where requests for headers wait for a connection. Any connection serves any request, the tail's first."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from gevent.event import AsyncResult

from protocol.nntp import Client, Dialogue
from storage.lanes import Lane
from supervision.actor import Bell
from supervision.errors import Outage

T = TypeVar("T")

PEAK_SECONDS = 3.0
MOST_FAILURES = 6


class Interrupted(Outage):
    """A request was cut off again and again."""


@dataclass(eq=False)
class Request(Generic[T]):
    lane: Lane
    dialogue: Callable[[Client, bool], Dialogue[T]]  # The flag says whether to ask for compression.
    compress: bool = True
    failures: int = 0
    seconds: float = 0.0  # That its answer kept a connection.
    result: "AsyncResult[T]" = field(default_factory=AsyncResult)

    def cancel(self) -> None:
        if not self.result.ready():
            self.result.set_exception(Interrupted("cancelled"))


class Switchboard:
    """Callers bound the queue: each has a limited number of requests out at once."""

    def __init__(self) -> None:
        self.bell = Bell()
        self._waiting: dict[Lane, deque[Request[Any]]] = {lane: deque() for lane in Lane}
        self._unanswered = dict.fromkeys(Lane, 0)
        self._peaks = dict.fromkeys(Lane, (0, 0.0))

    def submit(self, request: Request[T]) -> Request[T]:
        lane = request.lane
        self._unanswered[lane] += 1
        request.result.rawlink(lambda _: self._unanswered.update({lane: self._unanswered[lane] - 1}))
        self._waiting[lane].append(request)
        self.demand(lane)
        self.bell.ring()
        return request

    def take(self) -> Request[Any] | None:
        for queue in self._waiting.values():
            while queue:
                if not (request := queue.popleft()).result.ready():
                    return request
        return None

    def put_back(self, request: Request[Any]) -> None:
        """Unless it has its answer."""
        if request.failures >= MOST_FAILURES and not request.result.ready():
            request.result.set_exception(Interrupted("the provider keeps breaking off its replies"))
        if not request.result.ready():
            self._waiting[request.lane].appendleft(request)

    def demand(self, lane: Lane) -> tuple[int, int]:
        """The minimum and the want: a connection for each request at the recent peak, and a margin."""
        now, unanswered = time.monotonic(), self._unanswered[lane]
        peak, since = self._peaks[lane]
        if unanswered >= peak or now - since > PEAK_SECONDS:
            peak, _ = self._peaks[lane] = unanswered, now
        return min(unanswered, 1), max(peak + peak // 4, 1 if lane is Lane.TAIL else 0)
