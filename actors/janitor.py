"""Deletes what has outlived its use. Listed releases are among it only under a retention."""

import math
from dataclasses import dataclass
from typing import Never

from actors import metrics
from actors.standing import STANDING
from actors.window.shelving import SAMPLES_PER_RULE
from protocol.release import DAY
from storage import retention, shelf
from storage.database import Database
from storage.disk import Disk
from storage.probes import ProbeQueue
from supervision.actor import Actor

SWEEP_SECONDS = 60.0
BREATH_SECONDS = 0.1  # Between steps, so that the windows get their turn.
RELEASES_AT_ONCE = 500
ROWS_AT_ONCE = 20_000
LIST_DAYS = 14  # Par2 lists, where pending releases are kept for ever.
CACHE_DAYS = 90


@dataclass(frozen=True, slots=True)
class JanitorSettings:
    pending_seconds: int | None
    limits: retention.Limits


class Janitor(Actor[Never]):
    def __init__(self, database: Database, settings: JanitorSettings, disk: Disk) -> None:
        super().__init__()
        self._database, self._settings, self._disk = database, settings, disk
        self._list_days = LIST_DAYS if settings.pending_seconds is None else math.ceil(settings.pending_seconds / DAY)

    def on_start(self) -> None:
        STANDING.database = self._database  # Every process that indexes has one janitor, and reports on the catalog.

    def on_tick(self) -> float:
        database = self._database
        with self.state("expiring"):
            expired = shelf.expired(database, self._settings.pending_seconds, SAMPLES_PER_RULE, RELEASES_AT_ONCE)
            metrics.EXPIRED.inc(shelf.delete(database, expired))
            more = ProbeQueue(database).expire(self._list_days, max(self._list_days, CACHE_DAYS), ROWS_AT_ONCE)
            if more or len(expired) >= RELEASES_AT_ONCE:
                return BREATH_SECONDS
            # PostgreSQL reuses the space but does not give it back, so deleting until the disk recovers would take all.
            if self._disk.is_low:
                metrics.EXPIRED.inc(shelf.delete(database, shelf.oldest_pending(database)))
            if self._disk.path:
                database.run("disk/sample", free_bytes=self._disk.free_bytes, path=self._disk.path.as_uri())
            for deleted in retention.enforce(database, self._settings.limits):
                metrics.RETIRED.inc(deleted)
                self.progress()
                if self.stopping.wait(BREATH_SECONDS):
                    break
        return SWEEP_SECONDS
