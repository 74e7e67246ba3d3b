"""Where the clerk leaves claimed feeds for the pollers, and they leave what they found. No method yields."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable

from actors.feeds.hosts import Host
from actors.feeds.polls import Poll
from protocol.feeds import FeedFault, Job
from storage.feeds import ENTRIES_AT_ONCE
from supervision.actor import Bell

POLLS_AT_ONCE = 200
BACKLOG_ENTRIES = 10 * ENTRIES_AT_ONCE  # Beyond this, pollers wait for the clerk.


class Tray:
    def __init__(self) -> None:
        self.stocked, self.filled = Bell(), Bell()
        self._hosts: dict[str, Host] = defaultdict(Host)
        self._queues: dict[str, Host] = {}  # The hosts with feeds waiting, in the order of their turns.
        self._polls: list[Poll] = []
        self._entries = 0
        self._dropped: set[int] = set()
        self.in_hand = 0  # Waiting or being polled.

    def clear(self) -> None:
        for host in self._queues.values():
            host.waiting.clear()
        self._queues, self._polls, self._dropped = {}, [], set()
        self._entries = self.in_hand = 0

    def crowded(self, feeds: int) -> list[str]:
        return [name for name, host in self._queues.items() if len(host.waiting) >= feeds]

    def stock(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._queues.setdefault(job.host, self._hosts[job.host]).waiting.append(job)
            self.in_hand += 1

    def take(self) -> Job | float:
        """A feed whose host may be asked now, or else the seconds until there may be one."""
        now, soonest = time.monotonic(), math.inf
        for name, host in self._queues.items() if self._entries < BACKLOG_ENTRIES else ():
            if (soonest := min(soonest, host.ready_at(now))) <= now:
                job = host.waiting.popleft()
                del self._queues[name]
                if host.waiting:
                    self._queues[name] = host
                host.start(job, now)
                return job
        return soonest - now

    def refusal(self, job: Job) -> FeedFault | None:
        return self._hosts[job.host].refusal(time.monotonic())

    def deliver(self, poll: Poll) -> None:
        host, now = self._hosts[poll.job.host], time.monotonic()
        host.leave(poll.job)
        if not isinstance(poll.reply, FeedFault):
            host.answered(poll.reply.public)
        elif not host.refusal(now):
            host.failed(poll.job, poll.reply, now)
        self._dropped.discard(poll.job.feed)
        self._polls.append(poll)
        self._entries += len(poll.harvest.rows) if poll.harvest else 0
        self.in_hand -= 1
        is_full = self._entries >= ENTRIES_AT_ONCE or len(self._polls) >= POLLS_AT_ONCE
        if is_full or not self.in_hand or poll.job.page:
            self.filled.ring()

    def drop(self, job: Job) -> None:
        """Its poller has ended. If that happens twice, the feed is blamed, or it could end all of them."""
        if job.feed in self._dropped:
            self.deliver(Poll(job, FeedFault("its poller crashed or hung")))
            return
        self._dropped.add(job.feed)
        self._hosts[job.host].leave(job)
        self.in_hand -= 1
        self.stock([job])

    def collect(self) -> list[Poll]:
        polls, self._polls, self._entries = self._polls, [], 0
        return polls
