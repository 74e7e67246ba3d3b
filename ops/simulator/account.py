"""The account's side of a simulated provider: who may log in, and what clients have been seen to do."""

from collections import Counter
from collections.abc import Callable

import gevent
from gevent.event import Event


class Account:
    def __init__(self, username: str | None, password: str, connections: int) -> None:
        self.username = username  # None: no login is needed.
        self.password = password
        self.connections = connections
        self.commands: Counter[str] = Counter()  # By verb, as they arrive.
        self.bodies_fetched: Counter[str] = Counter()  # BODY commands by message-id, found or not.
        self.refused = 0  # Logins turned away at the connection limit.
        self.open = 0  # Connections that hold one of the account's slots.
        self.peak_open = 0
        self._refusal: str | None = None
        self._changed = Event()

    def refuse(self, reply_line: str | None) -> None:
        """Answer every login with this line, or with None stop doing so."""
        self._refusal = reply_line

    def wait_for(self, predicate: Callable[[], object], timeout: float = 10) -> None:
        """Try the predicate after each command, connect and close, until it holds."""
        with gevent.Timeout(timeout, TimeoutError(f"the provider saw nothing of the kind in {timeout} s")):
            while not predicate():
                self._changed.wait()

    def notify(self) -> None:
        changed, self._changed = self._changed, Event()
        changed.set()

    def take_slot(self, username: str | None, password: str) -> str | None:
        """Returns the refusal, if there is one."""
        if self._refusal:
            return self._refusal
        if self.username is not None and (username, password) != (self.username, self.password):
            return "481 Authentication failed"
        if self.open >= self.connections:
            self.refused += 1
            return "502 Too many connections"
        self.open += 1
        self.peak_open = max(self.peak_open, self.open)
        return None

    def free_slot(self) -> None:
        self.open -= 1
        self.notify()
