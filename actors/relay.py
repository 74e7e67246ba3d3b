"""Carries the ringing of bells to the other processes. It only saves time: every listener also looks by itself."""

from collections.abc import Mapping
from typing import Never

from storage import shares
from storage.database import Database, Session
from supervision.actor import Actor, Bell

LOOK_SECONDS = 0.25


class Relay(Actor[Never]):
    resting_state = "listening"

    def __init__(self, database: Database, bells: Mapping[str, Bell]) -> None:
        super().__init__()
        self._database, self._bells = database, bells
        self._known = {name: bell.rings for name, bell in bells.items()}
        self._session: Session | None = None

    def on_tick(self) -> float:
        with self._database.outages():
            if not self._session:
                self._session = self._database.connect()
                shares.listen(self._session)
            rings = {name: bell.rings for name, bell in self._bells.items()}
            rung, self._known = [name for name in rings if rings[name] != self._known[name]], rings
            heard = shares.exchange_rings(self._session, rung)
        for name in heard & self._bells.keys():
            self._known[name] += 1  # Or it would echo for ever.
            self._bells[name].ring()
        return LOOK_SECONDS

    def on_stop(self) -> None:
        if self._session:
            self._session.connection.close()
