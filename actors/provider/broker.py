"""The share broker: one for each account in each process. Brokers meet in the database."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Never

from actors import metrics
from actors.provider.account import Account
from actors.provider.grants import regrant
from storage.shares import GRACE_SECONDS, Shares, Stake
from supervision.actor import Actor, Bell
from supervision.errors import Outage
from supervision.policy import Restart
from supervision.supervisor import Child, Nursery

LOOK_SECONDS = 0.2
ROUND_SECONDS = 1.0
GRANT_SECONDS = 20.0  # Other processes stop counting a share that has not been stated for a little longer.
CROWDED_SECONDS = 600.0


@dataclass(eq=False)
class Share:
    """One consumer's connections in this process."""

    consumer: str
    priority: int
    demand: Callable[[], tuple[int, int]]  # Minimum and want.
    make: Callable[["Share", int], Actor[Any]]  # The actor for a seat.
    changed: Bell = field(default_factory=Bell)
    open: int = 0
    turn_at: float = 0.0
    _granted: int = 0
    _granted_at: float = 0.0

    @property
    def granted(self) -> int:
        return self._granted if time.monotonic() - self._granted_at < GRANT_SECONDS else 0

    def grant(self, connections: int, turn_seconds: float) -> None:
        before, self._granted, self._granted_at = self.granted, connections, time.monotonic()
        self.turn_at = self._granted_at - turn_seconds
        if connections != before:
            self.changed.ring()


class Broker(Actor[Never]):
    def __init__(self, account: Account, shares: Sequence[Share], store: Shares, process: int, seats: Nursery) -> None:
        super().__init__()
        self._account, self._shares, self._store, self._process, self._seats = account, shares, store, process, seats
        self._stated: object = None
        self._stated_at = 0.0

    def on_tick(self) -> float:
        situation = [(share.demand(), share.granted, share.open) for share in self._shares], self._account.crowded
        if situation != self._stated or time.monotonic() - self._stated_at >= ROUND_SECONDS:
            with self.state("granting"):
                self._stated, self._stated_at = situation, time.monotonic()
                try:
                    for share, stake in self._hold_round():
                        self._follow(share, stake)
                except Outage:
                    self._yield_to_others()
                    raise
        return LOOK_SECONDS

    def _yield_to_others(self) -> None:
        """They may have stopped counting our connections, and we cannot count theirs until they have stated them."""
        if self._account.is_shared:
            self._account.yields_until = time.monotonic() + GRACE_SECONDS
            for share in self._shares:
                share.grant(0, 0)

    def _hold_round(self) -> list[tuple[Share, Stake]]:
        account = self._account
        with self._store.round(account.name, self._process) as turn:
            stakes = [stake for stake in turn.stakes if stake.process != self._process]
            if len(stakes) == len(turn.stakes):  # A crash of the database empties the table.
                self._yield_to_others()
            account.is_shared = bool(stakes)
            if not (turn.is_live or account.is_shared):  # A newcomer would not count our shares.
                self._stated = None
                return []
            stakes += map(self._stake, self._shares)
            if account.crowded:
                turn.note_crowded(max(sum(stake.open for stake in stakes), 1), CROWDED_SECONDS)
                account.crowded = False
            has_none = turn.paused or not turn.is_live or time.monotonic() < account.yields_until
            limit = 0 if has_none else min(account.settings.connections, turn.crowded_limit or 1 << 30)
            own = {stake.consumer: stake for stake in regrant(limit, stakes, self._process)}
            turn.state(list(own.values()))
        return [(share, own[share.consumer]) for share in self._shares]

    def _stake(self, share: Share) -> Stake:
        turn_seconds = min(time.monotonic() - share.turn_at, 3600)
        names = self._account.name, self._process, share.consumer
        return Stake(*names, share.priority, *share.demand(), share.granted, share.open, turn_seconds)

    def _follow(self, share: Share, stake: Stake) -> None:
        """Seats that are no longer granted see that for themselves, and end."""
        share.grant(stake.granted, stake.turn_seconds)
        for seat in range(stake.granted):
            self._seats.start(Child(f"{share.consumer}-{seat}", partial(share.make, share, seat), Restart.TRANSIENT))
        for kind, count in (("wanted", stake.want), ("granted", stake.granted), ("open", share.open)):
            metrics.SHARES.labels(self._account.settings.host, share.consumer, kind).set(count)
