"""A news provider on loopback, with the dialects, limits and failures of real ones."""

import socket
from contextlib import ExitStack, suppress
from ssl import SSLContext
from typing import Literal, Self

from gevent.pool import Pool
from gevent.server import StreamServer

from ops.simulator.account import Account
from ops.simulator.commands import Conversation, Habits
from ops.simulator.mishaps import OVERVIEW, Gate, Mishaps
from ops.simulator.posts import FIRST_NUMBER
from ops.simulator.replies import Dialect, Fault
from ops.simulator.session import Session
from ops.simulator.spool import Spool

__all__ = ["OVERVIEW", "Dialect", "Fault", "Gate", "Provider"]


class Provider(Spool, Account, Mishaps):
    """Listens while it is entered as a context manager.

    Its three bases are what a caller steers and watches: the articles, the account and the planned mishaps.
    `latency` counts from a command's arrival, so pipelined commands wait it out together. `headers_per_second` is
    per connection. After `idle_timeout` seconds without a command, a connection is closed without a word.
    """

    host = "127.0.0.1"

    def __init__(
        self,
        *,
        port: int = 0,
        dialect: Dialect = Dialect.PLAIN,
        username: str | None = "reader",
        password: str = "secret",
        connections: int = 50,
        latency: float = 0,
        headers_per_second: float | None = None,
        ssl_context: SSLContext | None = None,
        first_number: int = FIRST_NUMBER,
        idle_timeout: float | None = None,
        xref: bool = True,
        knows_date: bool = True,
        empty_range: Literal[224, 420, 423] = 224,
    ) -> None:
        Spool.__init__(self, first_number, xref)
        Account.__init__(self, username, password, connections)
        Mishaps.__init__(self)
        self.port = port
        self._habits = Habits(dialect, knows_date, empty_range, latency, headers_per_second, idle_timeout)
        self._ssl_context = ssl_context
        self._server: StreamServer | None = None

    def __enter__(self) -> Self:
        self.come_back()
        return self

    def __exit__(self, *_: object) -> None:
        self.go_down()

    def go_down(self) -> None:
        """Drop every connection and stop listening."""
        if self._server:
            self._server.stop(timeout=0)
            self._server = None

    def come_back(self) -> None:
        """Listen, on the same port as before."""
        self._server = StreamServer((self.host, self.port), self._serve, spawn=Pool())
        self._server.start()
        self.port = self._server.socket.getsockname()[1]

    def _serve(self, client: socket.socket, _address: object) -> None:
        # A client that distrusts our certificate, or leaves during the handshake, is no failure of ours.
        with suppress(OSError), ExitStack() as stack:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._ssl_context:
                client = stack.enter_context(self._ssl_context.wrap_socket(client, server_side=True))
            Session(client, Conversation(self, self, self._habits), self, self, self._habits).run()
