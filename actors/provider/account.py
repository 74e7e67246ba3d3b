"""What all connections to one provider know together: whether it is in trouble, and when to try again."""

import time
from collections.abc import Callable
from contextlib import nullcontext

import structlog
from gevent.lock import Semaphore

from actors import metrics
from actors.provider.link import Link, ProviderSettings, Throttle
from protocol.refusals import Cause, Refusal
from supervision.policy import Backoff

log = structlog.get_logger()

PASSING = Backoff(0.25, 20)
LASTING = Backoff(120, 1200)  # Providers ban those who hammer them with a wrong password.


class Account:
    def __init__(self, settings: ProviderSettings, throttle: Throttle) -> None:
        self.settings = settings
        self.name = f"{settings.username}@{settings.host}:{settings.port}".lstrip("@")
        self.refusal: Refusal | None = None
        self.has_served = False
        self.crowded = False  # No one dials until the broker has lowered the limit.
        self.is_shared = False  # With another process, when the broker last looked.
        self.yields_until = 0.0
        self._throttle = throttle
        self._served_at = self._retry_at = time.monotonic()
        self._failures = 0
        self._first_in = Semaphore()

    @property
    def trouble(self) -> str | None:
        return f"{self.settings.host}:{self.settings.port} {self.refusal}" if self.refusal else None

    @property
    def trouble_seconds(self) -> float:
        return time.monotonic() - self._served_at if self.refusal else 0.0

    @property
    def is_down(self) -> bool:
        """It is not worth trying at the moment."""
        return bool(self.refusal and self.refusal.cause is not Cause.CONNECTIONS and self.seconds_to_wait)

    @property
    def seconds_to_wait(self) -> float:
        return max(self._retry_at - time.monotonic(), PASSING.first_seconds if self.crowded else 0)

    def dial(self, on_bytes: Callable[[int], None]) -> Link | None:
        """While it is in doubt whether the provider lets us in, only one connection finds out."""
        with self._first_in if self.refusal or not self.has_served else nullcontext():
            if self.seconds_to_wait:
                return None
            try:
                link = Link(self.settings, self._throttle, on_bytes)
            except Refusal as refusal:
                self.refused(refusal)
                return None
            if self.refusal and self.refusal.cause.lasts:
                self.refusal = None
            self.has_served = True
            return link

    def refused(self, refusal: Refusal) -> None:
        metrics.REFUSALS.labels(refusal.cause.name.lower()).inc()
        self.crowded |= refusal.cause is Cause.CONNECTIONS
        if self._retry_at > time.monotonic():  # Another connection has just met the same.
            return
        if not self.refusal:
            self._served_at = time.monotonic()
        if not self.refusal or self.refusal.cause is not refusal.cause:
            self._failures = 0
            log.warning("provider_refused", provider=self.settings.host, cause=str(refusal))
        self.refusal, self._failures = refusal, self._failures + 1
        self._retry_at = time.monotonic() + (LASTING if refusal.cause.lasts else PASSING).delay(self._failures)

    def served(self) -> None:
        """A request was answered. A refused login still stands, since the next connection would meet it too."""
        if self.refusal and not self.refusal.cause.lasts:
            log.info("provider_back", provider=self.settings.host)
            self.refusal = None
