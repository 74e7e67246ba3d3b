"""The dispatcher: claims candidates for one provider's lanes, and flushes their answers."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Never

from actors import metrics
from actors.probe.budget import DRAWS, FRESH_SECONDS, PROBE_BYTES, affordable
from actors.probe.ladder import Bells, Standings
from actors.probe.lane import DEPTH
from actors.probe.signatures import tier_for
from actors.probe.tray import Job, Tray
from actors.provider.account import Account
from actors.provider.broker import Share
from protocol.probes import Answer, Candidate, Outcome, Tier
from protocol.release import MINUTE
from storage.database import Database, DatabaseOutage
from storage.disk import Disk
from storage.groups import Groups
from storage.probes import Flush, ProbeQueue
from supervision.actor import Actor

ROUNDS_AHEAD = 4  # A claim is this many pipelines for each lane.
MOST_UNREVIEWED = 2000  # Claims step over the answers that wait for the ladder, so those must stay few.
YOUNG_SECONDS = 10 * MINUTE  # A post this young may not have reached every server yet.
LATER_SECONDS = 45
FLUSH_SECONDS = 0.25
REST_SECONDS = 5.0
COUNT_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Prober:
    """One provider's part in probing."""

    account: Account
    number: int  # Its place in the configuration.
    later: int | None  # The provider to ask for what this one lacks.
    budget_bytes: float
    tray: Tray
    share: Share

    @property
    def trouble(self) -> str | None:
        is_failing = self.tray.failing_since is not None
        return self.account.trouble or (f"{self.account.settings.host} does not serve bodies" if is_failing else None)


class Dispatcher(Actor[Never]):
    def __init__(
        self, prober: Prober, database: Database, process: int, standings: Standings, bells: Bells, disk: Disk
    ) -> None:
        super().__init__()
        self._prober, self._tray, self._process = prober, prober.tray, process
        self._database, self._queue = database, ProbeQueue(database)
        self._standings, self._bells, self._disk = standings, bells, disk
        self._counted_at = -COUNT_SECONDS

    def on_start(self) -> None:
        self._give_back()  # What a predecessor claimed, it may not have put in the tray.
        self._tray.emptied.listen(self)
        self._bells.reviewed.listen(self)

    def on_tick(self) -> float:
        self._flush()
        if time.monotonic() - self._counted_at >= COUNT_SECONDS:
            self._count_queue()
        if self._disk.is_low:
            self._give_back()
            self.enter("disk low")
        elif self._prober.account.is_down and not self._prober.share.open:
            self._give_back()  # Another process may be able to reach it, and `sync` does not wait for a later one.
            self.enter("waiting for the provider")
            return FLUSH_SECONDS * 4
        elif len(self._tray.waiting) <= self._tray.low_mark:
            with self.state("claiming"), metrics.CLAIM_SECONDS.time():
                hindrance = self._claim()
            if hindrance:
                self.enter(hindrance)
                return FLUSH_SECONDS * 4
        return FLUSH_SECONDS if len(self._tray) else REST_SECONDS

    def on_stop(self) -> None:
        if self.stopping.is_set():
            with suppress(DatabaseOutage):
                self._flush()
                self._give_back()

    def _give_back(self) -> None:
        self._tray.clear()
        self._queue.give_back(self._process, self._prober.number)

    def _claim(self) -> str | None:
        """Returns what stands in the way, if anything does."""
        prober, tray, now = self._prober, self._tray, time.time()
        room = max(prober.share.granted, 1) * DEPTH * ROUNDS_AHEAD
        tray.low_mark = room // 2
        if self._queue.free_lapsed() > MOST_UNREVIEWED:
            return "waiting for the ladder"
        if not tray.group:  # At the first start there is none yet.
            tray.group = next((group.name for group in Groups(self._database).progress() if not group.missing), "")
        spent, hindrance = self._queue.spent_today().get(prober.account.name, 0), None
        for draw in DRAWS:
            allowed = affordable(draw, prober.budget_bytes, spent + len(tray) * PROBE_BYTES, now)
            hindrance = hindrance or (None if allowed or len(tray) else "budget spent")
            if limit := min(room, allowed):
                since = int(now) - FRESH_SECONDS if draw.fresh else None
                claimed = self._queue.claim(self._process, prober.number, draw.tier, limit, since)
                metrics.CLAIMED.labels(draw.tier.name.lower()).inc(len(claimed))
                room -= len(claimed)
                tray.fill(self._still_wanted(claimed))
        return None if len(tray) else hindrance

    def _still_wanted(self, claimed: list[Candidate]) -> list[Candidate]:
        """Those that have been answered, or whose signature has been judged, since they were queued go back unread."""
        standings, wanted, flush = self._standings.current(), [], Flush()
        cached = self._queue.cached(claimed) if claimed else set()
        for each in claimed:
            tier = tier_for(Tier(each.tier), each.release, standings.get(each.signature))
            if tier == each.tier and each.key not in cached:
                wanted.append(each)
            else:
                flush.finish(each, None, 0)
        if flush.finished:
            self._queue.flush(self._prober.account.name, flush)
            self._bells.answered.ring()
        return wanted

    def _flush(self) -> None:
        jobs, flush = list(self._tray.done), Flush()
        if not jobs:
            return
        outcomes = [self._decide(job, flush) for job in jobs]
        with self.state("flushing"), metrics.FLUSH_SECONDS.time():
            self._queue.flush(self._prober.account.name, flush)
        self._tray.remove_done(len(jobs))
        for outcome in outcomes:
            metrics.PROBES.labels(outcome).inc()
        self._bells.answered.ring()

    def _decide(self, job: Job, flush: Flush) -> str:
        prober, candidate = self._prober, job.candidate
        answer = job.answer or Answer(Outcome.UNDECODABLE)
        flush.spent_bytes += job.wire_bytes
        if answer.outcome is not Outcome.INSPECTED:
            may_pass = not job.answer or time.time() - candidate.time < YOUNG_SECONDS
            if (may_pass and not candidate.retried) or (not job.answer and prober.trouble):
                flush.postpone([candidate, *job.twins], prober.number, LATER_SECONDS)
                return "postponed"
            if prober.later is not None:
                flush.postpone([candidate, *job.twins], prober.later, 0)
                return "passed_on"
        for twin in job.twins:
            flush.finish(twin, None, 0)
        flush.finish(candidate, answer, job.wire_bytes)
        return answer.outcome.name.lower()

    def _count_queue(self) -> None:
        self._counted_at = time.monotonic()
        for tier, candidates in self._queue.waiting().items():
            metrics.WAITING.labels(tier).set(candidates)
