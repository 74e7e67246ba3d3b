"""Tells the other processes that this one lives, and so keeps its leases and shares."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Never

from storage import shares
from storage.database import Database, DatabaseOutage, Session
from storage.lanes import Leases
from supervision.actor import Actor
from supervision.states import current_states

BEAT_SECONDS = 2.0


class Heartbeat(Actor[Never]):
    patience_seconds = 45.0

    def __init__(self, database: Database, process: int, leases: Leases, troubles: Callable[[], list[str]]) -> None:
        super().__init__()
        self._database, self._process, self._leases, self._troubles = database, process, leases, troubles
        self._session: Session | None = None

    def on_tick(self) -> float:
        report = shares.ProcessReport(f"{socket.gethostname()}:{os.getpid()}", current_states(), self._troubles())
        with self._database.outages():
            self._session = self._session or self._database.connect()
            shares.beat(self._session, self._process, report)
            self._leases.renew(self._session)
            shares.evict_silent(self._session)
        return BEAT_SECONDS

    def on_stop(self) -> None:
        if self._session:
            with self._session.connection, suppress(DatabaseOutage), self._database.outages():
                if self.stopping.is_set():
                    shares.leave(self._session, self._process)
