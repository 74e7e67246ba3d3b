"""A poller fetches and parses one document at a time. It never touches the database."""

import time
from dataclasses import dataclass, replace
from typing import Never

from actors.feeds import metrics
from actors.feeds.client import Client
from actors.feeds.parsers import Parsers
from actors.feeds.polls import Poll, harvest
from actors.feeds.tray import Tray
from protocol.feeds import FeedFault, Job, digest_of
from supervision.actor import Actor, offload

LARGE_ENTRIES = 2000


@dataclass(frozen=True, slots=True)
class Office:
    """What the clerk and its pollers share. It outlives their restarts."""

    interval_seconds: float
    keep_seconds: float | None
    tray: Tray
    client: Client
    parsers: Parsers

    def oldest(self, now: float) -> float:
        """The date of the oldest entries that are kept."""
        return 0 if self.keep_seconds is None else now - self.keep_seconds


class Poller(Actor[Never]):
    def __init__(self, office: Office) -> None:
        super().__init__()
        self._office = office

    def on_start(self) -> None:
        self._office.tray.stocked.listen(self)

    def on_tick(self) -> float:
        tray = self._office.tray
        job = tray.take()
        if not isinstance(job, Job):
            return job
        try:
            poll = Poll(job, refusal) if (refusal := tray.refusal(job)) else self._poll(job)
        except BaseException:
            tray.drop(job)
            raise
        tray.deliver(poll)
        return 0

    def _poll(self, job: Job) -> Poll:
        office = self._office
        try:
            with metrics.POLL_SECONDS.time():
                self.enter("fetching")
                reply = office.client.fetch(job)
                if reply.body is None:
                    return Poll(job, reply)
                bodiless = replace(reply, body=b"")
                if not job.page and digest_of(reply.body) == job.digest:
                    return Poll(job, bodiless)
                self.enter("parsing")
                now = time.time()
                document = office.parsers.read(reply.body, reply.charset, self.progress)
        except FeedFault as fault:
            return Poll(job, fault.with_traceback(None))  # Its frames hold the body.
        terms = job, reply, document, now, office.oldest(now)
        return Poll(job, bodiless, offload(harvest, *terms) if len(document.items) > LARGE_ENTRIES else harvest(*terms))
