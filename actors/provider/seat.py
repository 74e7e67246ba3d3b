"""The part that header connections and probe lanes have in common: keeping one connection within a share."""

import time
from abc import abstractmethod
from typing import Never

from actors import metrics
from actors.provider.account import PASSING, Account
from actors.provider.broker import Share
from actors.provider.link import LINK_ERRORS, Link
from protocol.refusals import Cause, Refusal
from supervision.actor import Actor

KEEP_ALIVE_SECONDS = 60.0
REST_SECONDS = 2.0
TOLERATED_FAILURES = 3  # In a row. Beyond that the provider is in trouble.


class Seat(Actor[Never]):
    """Connects when there is work, stays connected between work, and ends when its share no longer covers it."""

    def __init__(self, account: Account, share: Share, index: int) -> None:
        super().__init__()
        self.patience_seconds = 3 * account.settings.timeout_seconds + 30
        self.account = account
        self.link: Link | None = None
        self.received_bytes = 0
        self._share, self._index = share, index
        self._counter = metrics.RECEIVED_BYTES.labels(share.consumer)
        self._failures = 0
        self._is_seated = False

    @abstractmethod
    def work(self) -> bool:
        """Do some, if there is any. A link error closes the connection."""

    @property
    def is_wanted(self) -> bool:
        return self._index < self._share.granted and not self.stopping.is_set()

    def on_start(self) -> None:
        self._share.changed.listen(self)

    def on_tick(self) -> float:
        if not self.is_wanted:
            self.stop()
            return 0
        if not self.link and (seconds := self.account.seconds_to_wait):
            self.enter("waiting for the provider")
            return min(seconds, REST_SECONDS)
        try:
            if self.work():
                return 0
        except LINK_ERRORS as error:
            self._fail(error)
            return 0
        self._keep_alive()
        return REST_SECONDS

    def on_stop(self) -> None:
        self.hang_up()

    def connect(self) -> Link | None:
        if not self.link and self._share.open < self._share.granted:
            self._share.open += 1
            self._is_seated = True
            with self.state("connecting"):
                self.link = self.account.dial(self._on_bytes)
            if not self.link:
                self.hang_up()
        return self.link

    def succeeded(self) -> None:
        self._failures = 0
        self.account.served()

    def hang_up(self, politely: bool = True) -> None:
        link, self.link = self.link, None
        try:
            if link and politely and not link.client.pipeline.waiting:
                link.quit()
            elif link:
                link.drop()
        finally:
            if self._is_seated:
                self._share.open -= 1
                self._is_seated = False
                self._share.changed.ring()

    def _fail(self, error: Exception) -> None:
        self.hang_up(politely=isinstance(error, Refusal))
        metrics.BROKEN_REPLIES.inc()
        self._failures += 1
        if self._failures > TOLERATED_FAILURES:
            self.account.refused(error if isinstance(error, Refusal) else Refusal(Cause.UNAVAILABLE, error))
            with self.state("waiting for the provider"):
                self.stopping.wait(PASSING.delay(self._failures - TOLERATED_FAILURES))

    def _keep_alive(self) -> None:
        if self.link and time.monotonic() - self.link.used_at > KEEP_ALIVE_SECONDS:
            try:
                self.link.hold(self.link.client.keep_alive())
            except LINK_ERRORS:  # Servers close idle connections; the next work opens another.
                self.hang_up(politely=False)

    def _on_bytes(self, count: int) -> None:
        self.received_bytes += count
        self._counter.inc(count)
        self.progress()
