"""A proxy before PostgreSQL, which can stop a transaction on either side of its commit."""

import socket
from contextlib import suppress
from dataclasses import dataclass, field

import gevent
from gevent.pool import Pool
from gevent.server import StreamServer
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ops.simulator.server import Gate
from tests.command import ROOT


@dataclass
class _Hold:
    statement: bytes
    committed: bool
    gate: Gate = field(default_factory=Gate)


class Proxy:
    """`conninfo` is that of a server on a Unix socket, and `url` the same through the proxy."""

    def __init__(self, conninfo, host):
        target = conninfo_to_dict(conninfo)
        self._path, self._holds = f"{target['host']}/.s.PGSQL.{target['port']}", []
        self._server = StreamServer((host, 0), self._serve, spawn=Pool())
        self._server.start()
        plain = {"sslmode": "disable", "gssencmode": "disable"}
        self.url = make_conninfo(conninfo, host=host, port=self._server.server_port, **plain)

    def close(self):
        self._server.stop(timeout=0)

    def hold_commit(self, query, *, committed):
        """Hold the next transaction that runs the named query. Its connection is cut when the gate is released."""
        statement = (ROOT / f"storage/sql/{query}.sql").read_bytes().partition(b"%")[0]
        self._holds.append(_Hold(statement, committed))
        return self._holds[-1].gate

    def _serve(self, client, _address):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), socket.socket(socket.AF_UNIX) as server:
            server.connect(self._path)
            replies = gevent.spawn(_copy, server, client)
            halves = [replies, gevent.spawn(self._forward, client, server, replies)]
            try:
                gevent.joinall(halves, count=1)
            finally:
                gevent.killall(halves)

    def _forward(self, client, server, replies):
        prepared, statements = {}, []
        with suppress(OSError):
            for kind, message in _messages(client):
                if kind == b"P":
                    name, text, _ = message[5:].split(b"\0", 2)
                    prepared[name] = text
                elif kind == b"B":
                    statements.append(prepared.get(message[5:].split(b"\0", 2)[1], b""))
                elif message[5:] == b"BEGIN\0":
                    statements.clear()
                elif message[5:] == b"COMMIT\0" and (hold := self._take_hold(statements)):
                    replies.unlink_all()
                    replies.kill()
                    if hold.committed:
                        server.sendall(message)
                        server.recv(4096)
                    hold.gate.reached.set()
                    hold.gate.release.wait()
                    return
                server.sendall(message)

    def _take_hold(self, statements):
        self._holds = [hold for hold in self._holds if not (hold.gate.reached.is_set() or hold.gate.release.is_set())]
        return next((it for it in self._holds if any(text.startswith(it.statement) for text in statements)), None)


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)


def _messages(client):
    """A client's messages. The first has no byte for its kind."""
    head_bytes = 4
    with client.makefile("rb") as stream:
        while len(head := stream.read(head_bytes)) == head_bytes:
            yield head[:-4], head + stream.read(int.from_bytes(head[-4:]) - 4)
            head_bytes = 5
