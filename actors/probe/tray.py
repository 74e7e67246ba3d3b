"""The claimed candidates of one provider in one process: the dispatcher fills the tray, and the lanes empty it."""

import time
from collections import deque
from dataclasses import dataclass, field

from protocol.bodies.yenc import Body
from protocol.probes import Answer, Candidate
from supervision.actor import Bell

MOST_UNANSWERED = 4
LINGER_SECONDS = 30.0  # The next poll usually brings more, and a connection is dear to open.


@dataclass(slots=True, eq=False)
class Job:
    candidate: Candidate
    twins: list[Candidate] = field(
        default_factory=list
    )  # The same article, queued before or after its release changed.
    bodies: list[Body] = field(default_factory=list)
    wire_bytes: int = 0
    failures: int = 0
    answer: Answer | None = None  # None when it is done means that its article keeps breaking the connection.

    @property
    def next_message_id(self) -> str:
        return self.candidate.message_ids[len(self.bodies)]


class Tray:
    """It is bounded by the dispatcher, which claims only so many."""

    def __init__(self, connections: int) -> None:
        self.filled, self.emptied = Bell(), Bell()
        self.waiting: deque[Job] = deque()
        self.done: list[Job] = []
        self.in_hand = 0
        self.low_mark = 0
        self.group = ""  # For a server that wants one selected before it serves bodies.
        self.needs_group = False
        self.failing_since: float | None = None  # Too many in a row got no answer for the articles to be at fault.
        self._by_key: dict[int, Job] = {}
        self._unanswered = 0
        self._connections = connections
        self._busy_at = -LINGER_SECONDS

    def __len__(self) -> int:
        return len(self.waiting) + self.in_hand + len(self.done)

    def fill(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if job := self._by_key.get(candidate.key):
                job.twins.append(candidate)
            else:
                self._by_key[candidate.key] = job = Job(candidate)
                self.waiting.append(job)
        if candidates:
            self.filled.ring()

    def take(self) -> Job:
        self.in_hand += 1
        if len(self.waiting) == self.low_mark:
            self.emptied.ring()
        return self.waiting.popleft()

    def put_back(self, job: Job) -> None:
        self.in_hand -= 1
        self.waiting.appendleft(job)

    def finish(self, job: Job) -> None:
        self.in_hand -= 1
        job.bodies.clear()
        self.done.append(job)
        self._unanswered = 0 if job.answer else self._unanswered + 1
        self.failing_since = (self.failing_since or time.monotonic()) if self._unanswered > MOST_UNANSWERED else None
        if not (self.in_hand or self.waiting):
            self.emptied.ring()

    def remove_done(self, count: int) -> None:
        for job in self.done[:count]:
            del self._by_key[job.candidate.key]
        del self.done[:count]

    def clear(self) -> None:
        while self.waiting:
            del self._by_key[self.waiting.pop().candidate.key]
        self._busy_at = -LINGER_SECONDS

    def demand(self) -> tuple[int, int]:
        """All that the account has, unless the queue is dry."""
        if self.waiting or self.in_hand:
            self._busy_at = time.monotonic()
            return 1, self._connections
        return 0, self._connections if time.monotonic() - self._busy_at < LINGER_SECONDS else 0
