"""HTTP connections that go only where they may, and read only so much."""

import _socket
import http.client
import io
import socket
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import gevent
import urllib3
from gevent.threadpool import ThreadPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from actors.feeds import metrics
from protocol.feeds import FeedFault, Unreachable

DOCUMENT_MAX_BYTES = 16 << 20
TOO_LARGE = f"the document is larger than {DOCUMENT_MAX_BYTES >> 20} MB"
CONNECT_SECONDS = 5.0  # For each address.
KEPT_HOSTS = 32
TURN_BYTES = 1 << 17


@dataclass(frozen=True, slots=True)
class Guard:
    is_public: Callable[[str], bool]
    public_only: bool
    lookups: ThreadPool  # Not the hub's, where slow name servers would hold up the kernels.

    def connect(self, host: str, port: int) -> tuple[socket.socket, bool]:
        """Looks the name up once, and connects to the very address that was judged. Also says if that is public."""
        found = self.lookups.apply(_look_up, (host, port))
        if not found:
            raise Unreachable("the host's name was not found")
        allowed = [each for each in found if not self.public_only or self.is_public(each[1][0])]
        if not allowed:
            raise FeedFault("refused: a public feed may not lead to a private address")
        for family, address in allowed:
            try:
                return _open(family, address), self.is_public(address[0])
            except OSError as error:
                cause = error.strerror or "timed out"
        raise Unreachable(f"no connection: {cause.lower()}")

    def pools(self) -> urllib3.PoolManager:
        manager = urllib3.PoolManager(KEPT_HOSTS, maxsize=2)
        manager.pool_classes_by_scheme = {
            "http": partial(_Pool, guard=self),  # type: ignore[dict-item]
            "https": partial(_SecurePool, guard=self),  # type: ignore[dict-item]
        }
        return manager


def _look_up(host: str, port: int) -> list[tuple[int, Any]]:
    try:
        return [(each[0], each[4]) for each in _socket.getaddrinfo(host, port, 0, socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []


def _open(family: int, address: Any) -> socket.socket:
    opened = socket.socket(family)
    try:
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        opened.settimeout(CONNECT_SECONDS)
        opened.connect(address)
    except BaseException:
        opened.close()
        raise
    return opened


class _Meter(io.RawIOBase):
    """Counts all that comes, be it headers or padding. A server that is never waited for would starve the hub."""

    def __init__(self, raw: Any) -> None:
        self._raw, self._bytes = raw, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._raw.readinto(buffer)
        metrics.RECEIVED_BYTES.inc(count)
        self._bytes += count
        if self._bytes > 2 * DOCUMENT_MAX_BYTES:
            raise FeedFault(TOO_LARGE)
        if self._bytes % TURN_BYTES < count:
            gevent.sleep(1e-6)
        return count

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def begin(self) -> None:
        self.fp = io.BufferedReader(_Meter(self.fp.detach()))
        super().begin()


class Connection(HTTPConnection):
    response_class = _Response
    is_public = False

    def __init__(self, *arguments: Any, guard: Guard, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._guard = guard

    def _new_conn(self) -> socket.socket:  # urllib3's hook for other ways to connect.
        opened, self.is_public = self._guard.connect(self.host.strip("[]"), self.port)
        return opened


class _SecureConnection(Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection
