"""The web server, as an actor."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Never

from flask import Flask
from gevent.pywsgi import WSGIServer

from ops.config import api_key
from ops.errors import Problem
from ops.site import Site
from ops.web.app import make_app
from supervision.actor import Actor
from supervision.supervisor import Child

MOST_REQUESTS = 256
CLIENT_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Listening:
    url: str
    child: Child


@contextmanager
def listening(site: Site) -> Iterator[Listening]:
    """The socket is opened first, so that a port in use is an error at the start, and it outlives restarts."""
    host, port = site.config.web.address
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Problem(f"cannot listen on {site.config.web.listen}: {error.strerror}; see web.listen") from error
    with listener:
        app = make_app(site, api_key(site.home, site.config))
        url = f"http://{site.config.web.listen.rpartition(':')[0]}:{listener.getsockname()[1]}"
        yield Listening(url, Child("web", partial(WebServer, listener, app)))


class _Server(WSGIServer):
    def handle(self, sock: socket.socket, address: tuple[str, int]) -> None:  # type: ignore[override]
        sock.settimeout(CLIENT_SECONDS)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().handle(sock, address)  # type: ignore[arg-type]


class WebServer(Actor[Never]):
    resting_state = "serving"

    def __init__(self, listener: socket.socket, app: Flask) -> None:
        super().__init__()
        # No log of requests, or of bad ones: their URLs hold the key.
        self._server = _Server(listener.dup(), app, spawn=MOST_REQUESTS, log=None, error_log=None)

    def on_start(self) -> None:
        self._server.start()

    def on_stop(self) -> None:
        self._server.stop(timeout=0.2)
