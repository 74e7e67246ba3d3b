"""One socket to a provider, on which dialogues are held."""

import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

import gevent

from protocol.nntp import Client, Dialogue
from protocol.refusals import Cause, Refusal
from protocol.replies import BrokenReply, Reply

T = TypeVar("T")

READ_BYTES = 256 << 10
QUIT_SECONDS = 0.5
LINK_ERRORS = (OSError, BrokenReply, Refusal)


@dataclass(frozen=True, slots=True)
class ProviderSettings:
    host: str
    port: int
    tls: bool
    username: str
    password: str = field(repr=False)
    connections: int
    timeout_seconds: float = 30.0
    ca_file: str | None = None


class Throttle:
    """The process's bandwidth cap. Readers pay afterwards, and TCP passes the wait on to the server."""

    def __init__(self, megabits_per_second: float | None) -> None:
        self._seconds_per_byte = 8e-6 / megabits_per_second if megabits_per_second else 0.0
        self._paid_until = 0.0
        # Small reads keep each connection's wait short, so that none seems hung.
        self.read_bytes = min(READ_BYTES, int(0.05 / self._seconds_per_byte) + 1) if megabits_per_second else READ_BYTES

    def pay(self, count: int) -> None:
        if self._seconds_per_byte:
            now = time.monotonic()
            self._paid_until = max(self._paid_until, now - 0.1) + count * self._seconds_per_byte
            gevent.sleep(max(self._paid_until - now, 0))


class Link:
    """After any exception from a link, it is good only for `drop`."""

    def __init__(self, settings: ProviderSettings, throttle: Throttle, on_bytes: Callable[[int], None]) -> None:
        self.client = Client()
        self.used_at = time.monotonic()
        self._throttle, self._on_bytes = throttle, on_bytes
        self._buffer = memoryview(bytearray(READ_BYTES))
        try:
            self._socket = socket.create_connection((settings.host, settings.port), settings.timeout_seconds)
        except (OSError, UnicodeError) as error:
            raise Refusal(Cause.UNREACHABLE, getattr(error, "strerror", None) or error) from error
        try:
            self._open(settings)
        except BaseException:
            self.drop()
            raise

    def _open(self, settings: ProviderSettings) -> None:
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if settings.tls:
                self._socket = _tls(settings.ca_file).wrap_socket(self._socket, server_hostname=settings.host)
            self.hold(self.client.log_in(settings.username, settings.password))
        except ssl.SSLCertVerificationError as error:
            raise Refusal(Cause.CERTIFICATE, error.verify_message) from error
        except ssl.SSLError as error:
            raise Refusal(Cause.UNREACHABLE, f"TLS failed: {error.reason}; is this a TLS port?") from error
        except (OSError, BrokenReply) as error:
            raise Refusal(Cause.UNREACHABLE, f"no login: {error}") from error

    def hold(self, dialogue: Dialogue[T]) -> T:
        pipeline = self.client.pipeline
        try:
            commands = next(dialogue)
            while True:
                self.send(b"".join(map(pipeline.send, commands)))
                replies: list[Reply] = []
                while pipeline.waiting:
                    replies += pipeline.receive(self._buffer[: self.receive_into(self._buffer)])
                commands = dialogue.send(replies)
        except StopIteration as end:
            result: T = end.value
            return result

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive_into(self, buffer: memoryview) -> int:
        count = self._socket.recv_into(buffer[: self._throttle.read_bytes])
        if not count:
            raise ConnectionError("the server closed the connection")
        self.used_at = time.monotonic()
        self._on_bytes(count)
        self._throttle.pay(count)
        return count

    def quit(self) -> None:
        """A socket that is just dropped can keep its place in the account for a while."""
        try:
            with suppress(*LINK_ERRORS), gevent.Timeout(QUIT_SECONDS, False):
                self.hold(self.client.quit())
        finally:
            self.drop()

    def drop(self) -> None:
        self._socket.close()


@cache
def _tls(ca_file: str | None) -> ssl.SSLContext:
    return ssl.create_default_context(cafile=ca_file)
