"""Deletes what has outlived its use. Listed releases are never among it."""

from typing import Never

from actors import metrics
from actors.window.shelving import SAMPLES_PER_RULE
from storage.database import Database
from storage.shelf import expire
from supervision.actor import Actor

SWEEP_SECONDS = 60.0
RELEASES_AT_ONCE = 500


class Janitor(Actor[Never]):
    def __init__(self, database: Database, pending_seconds: float | None) -> None:
        super().__init__()
        self._database, self._pending_seconds = database, pending_seconds

    def on_tick(self) -> float:
        with self.state("expiring"):
            expired = expire(self._database, self._pending_seconds, SAMPLES_PER_RULE, RELEASES_AT_ONCE)
        metrics.EXPIRED.inc(expired)
        return 0.1 if expired >= RELEASES_AT_ONCE else SWEEP_SECONDS
