"""feedparser is slow pure Python. On a thread it would fight the hub for the GIL, and could never be stopped."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

import msgspec
from gevent.lock import BoundedSemaphore

from actors.feeds import parse
from protocol.feeds import Document, FeedFault

PROCESSES = 3  # Each is started only when the others are busy.
PARSE_SECONDS = 60

_ANSWER: msgspec.msgpack.Decoder[Document | str] = msgspec.msgpack.Decoder(Document | str)


class Parsers:
    """Lends out processes. One that was in use when anything went wrong, a kill included, is ended, not reused."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._free = BoundedSemaphore(PROCESSES)

    def read(self, body: bytes, charset: str, meanwhile: Callable[[], object] = object) -> Document:
        """Raises `FeedFault`. Calls `meanwhile` now and then while it waits for its turn."""
        while not self._free.acquire(timeout=10):
            meanwhile()
        try:
            meanwhile()
            answer = self._ask(body, charset)
        finally:
            self._free.release()
        if isinstance(answer, str):
            raise FeedFault(answer)
        return answer

    def close(self) -> None:
        while self._idle:
            _end(self._idle.pop())

    def _ask(self, body: bytes, charset: str) -> Document | str:
        if any(process.poll() is not None for process in self._idle):
            self.close()
        process = self._idle.pop() if self._idle else _start()
        try:
            parse.send(cast(BinaryIO, process.stdin), (body, charset, PARSE_SECONDS))
            answer = _ANSWER.decode(parse.receive(cast(BinaryIO, process.stdout)))
        except (OSError, msgspec.DecodeError):
            _end(process)
            return f"the parser died, or needed more than {PARSE_SECONDS} s"
        except BaseException:
            _end(process)
            raise
        self._idle.append(process)
        return answer


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-m", parse.__name__],
        cwd=Path(__file__).parents[2],  # Where -m looks first.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the daemon.
    )


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
