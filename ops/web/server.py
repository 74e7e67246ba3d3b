"""The web server, as an actor."""

import errno
import io
import socket
import string
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Never
from urllib.parse import quote
from wsgiref.types import WSGIEnvironment

from flask import Flask
from gevent.pool import Pool
from gevent.pywsgi import WSGIHandler, WSGIServer

from ops.config import Web, api_key
from ops.errors import Problem
from ops.site import Site
from ops.web.app import BODY_MAX_BYTES, log_crash, make_app
from supervision.actor import Actor
from supervision.supervisor import Child

MOST_CONNECTIONS = 256
CLIENT_SECONDS = 60.0
REQUEST_MAX_BYTES = 2 * BODY_MAX_BYTES  # With its headers.


@dataclass(frozen=True, slots=True)
class Listening:
    url: str
    child: Child


def listen(web: Web) -> socket.socket:
    host, port = web.address
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


@contextmanager
def listening(site: Site) -> Iterator[Listening]:
    """The socket is opened first, so that a port in use is an error at the start, and it outlives restarts."""
    try:
        listener = listen(site.config.web)
    except OSError as error:
        raise Problem(f"cannot listen on {site.config.web.listen}: {error.strerror}; see web.listen") from error
    with listener:
        app = make_app(site, api_key(site.home, site.config))
        url = f"http://{site.config.web.listen.rpartition(':')[0]}:{listener.getsockname()[1]}"
        yield Listening(url, Child("web", partial(WebServer, listener, app)))


class _Client(io.RawIOBase):
    """What one connection sends, cut off where a request grows too long."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.allowance = REQUEST_MAX_BYTES
        self.is_waiting = False  # For us, rather than we for it.
        self.served_at = time.monotonic()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.allowance <= 0:
            raise ConnectionResetError(errno.ECONNRESET, "the request is too long")
        with self.stalling():
            count = self.connection.recv_into(buffer)
        self.allowance -= count
        return count

    @contextmanager
    def stalling(self) -> Iterator[None]:
        self.is_waiting = False
        yield
        self.is_waiting = True


class _Handler(WSGIHandler):
    def __init__(self, client: _Client, address: tuple[str, int], server: WSGIServer) -> None:
        super().__init__(client.connection, address, server, io.BufferedReader(client))  # type: ignore[arg-type, call-arg]
        self._client = client

    def read_requestline(self) -> str:
        self._client.allowance = REQUEST_MAX_BYTES
        return super().read_requestline()

    def get_environ(self) -> WSGIEnvironment:
        """Werkzeug fails on a query with raw bytes that are not UTF-8, but not on escaped ones."""
        environ = super().get_environ()
        environ["QUERY_STRING"] = quote(environ["QUERY_STRING"], string.punctuation, "latin-1")
        return environ

    def write(self, data: bytes) -> None:
        with self._client.stalling():
            super().write(data)
        self._client.served_at = time.monotonic()

    def _handle_client_error(self, _: Exception) -> tuple[str, bytes]:
        """gevent's would print what the client sent."""
        return "400", b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"

    def handle_error(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        """Only a streamed body fails here. The connection is cut, so that the client does not take it for whole."""
        self.close_connection = True
        if isinstance(error, Exception) and not isinstance(error, OSError):
            log_crash(self.application, error)  # type: ignore[arg-type]


class _Server(WSGIServer):
    """A full house makes room by dropping whoever has stalled longest, so slow clients cannot lock others out."""

    def __init__(self, listener: socket.socket, app: Flask) -> None:
        # No log of requests, or of bad ones: their URLs hold the key.
        super().__init__(listener, app, spawn=Pool(2 * MOST_CONNECTIONS), log=None, error_log=None)
        self._clients: set[_Client] = set()

    def handle(self, sock: socket.socket, address: tuple[str, int]) -> None:  # type: ignore[override]
        if len(self._clients) >= MOST_CONNECTIONS:
            slowest = min(self._clients, key=lambda client: (client.is_waiting, client.served_at))
            self._clients.remove(slowest)
            with suppress(OSError):
                slowest.connection.shutdown(socket.SHUT_RDWR)
        self._clients.add(client := _Client(sock))
        try:
            with suppress(OSError):
                sock.settimeout(CLIENT_SECONDS)
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                _Handler(client, address, self).handle()
        finally:
            self._clients.discard(client)


class WebServer(Actor[Never]):
    resting_state = "serving"

    def __init__(self, listener: socket.socket, app: Flask) -> None:
        super().__init__()
        self._server = _Server(listener.dup(), app)

    def on_start(self) -> None:
        self._server.start()

    def on_stop(self) -> None:
        self._server.stop(timeout=0.2)
