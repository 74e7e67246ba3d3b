"""A parser's process: documents come in on standard input, and entries go out. It ends when its input does."""

import gc
import resource
import signal
import sys
from contextlib import suppress
from typing import BinaryIO

import msgspec

from protocol.feeds import Document, FeedFault

MEMORY_BYTES = 1 << 30


def send(stream: BinaryIO, message: object) -> None:
    data = msgspec.msgpack.encode(message)
    stream.write(len(data).to_bytes(4) + data)
    stream.flush()


def receive(stream: BinaryIO) -> bytes:
    return stream.read(int.from_bytes(stream.read(4)))


def main() -> None:
    from protocol.syndication import read_feed

    with suppress(ValueError):  # Not every system has this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    gc.freeze()
    gc.set_threshold(50_000)
    while request := receive(sys.stdin.buffer):
        body, charset, seconds = msgspec.msgpack.decode(request)
        signal.alarm(seconds)  # Ends the process, even if its parent is gone.
        answer: Document | str
        try:
            answer = read_feed(body, charset)
        except FeedFault as fault:
            answer = str(fault)
        except Exception as error:  # feedparser lets many kinds through.
            answer = f"the document cannot be parsed ({type(error).__name__})"
        signal.alarm(0)
        send(sys.stdout.buffer, answer)


if __name__ == "__main__":
    main()
