"""NNTP replies: bytes in, replies out.

A compressed reply has no length, and libdeflate cannot say "need more input". So a command with a long reply is sent
with DATE behind it, and its reply is whatever comes before DATE's. That fence also exposes a cut reply at once.
"""

import re
from collections import deque
from dataclasses import dataclass, field

import deflate

from protocol.bodies.yenc import decode_yenc

STATUS_LINE_MAX_BYTES = 512  # RFC 3977 section 3.1, CRLF included.
UNBROKEN_MAX_BYTES = 1 << 20  # Neither text nor a deflate stream goes this far without a line feed.
# Overview shrinks to between a quarter and a tenth. Room that is not used costs nothing while it comes from the heap.
FIRST_RATIO, FIRST_ROOM_BYTES = 20, 30 << 20

_DOT = b".\r\n"
_MAGIC = (b"x\x01", b"x\x9c", b"x\xda", b"\x1f\x8b")


class BrokenReply(Exception):
    """The server's bytes make no sense."""


class OversizedReply(BrokenReply):
    pass


@dataclass(frozen=True, slots=True)
class Command:
    line: str  # Empty for the greeting.
    limit_bytes: int = 0  # Of the reply's body, if it has one.


@dataclass(frozen=True, slots=True)
class Reply:
    code: int
    text: str
    body: bytearray = field(default_factory=bytearray, repr=False)  # As it came.

    def __str__(self) -> str:
        return f"{self.code} {self.text}"


class Pipeline:
    """The commands that have been sent, and the bytes that have come back so far."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._awaited: deque[Command | None] = deque()  # None stands for a fence.
        self._status: Reply | None = None
        self._fence = re.compile(b"")

    def learn_fence(self, date: Reply) -> None:
        """A server that does not know DATE refuses it in the same words every time, which serves as well."""
        start = re.sub(rb"\d", rb"\\d", re.escape(date.text[:14].encode("latin-1")))
        self._fence = re.compile(rb"%d ?%s[ -~]*\r\n\Z" % (date.code, start))

    def send(self, command: Command) -> bytes:
        """A command with a body must be the last of those in flight."""
        if re.search(r"[\r\n\0]", command.line):
            raise ValueError("a command must be one line")
        self._awaited.append(command)
        if command.limit_bytes:
            self._awaited.append(None)
            return command.line.encode() + b"\r\nDATE\r\n"
        return command.line.encode() + b"\r\n" if command.line else b""

    @property
    def waiting(self) -> bool:
        return bool(self._awaited)

    def receive(self, data: bytes | memoryview) -> list[Reply]:
        self._buffer += data
        replies = []
        while self._awaited and (status := self._status or self._take_status()):
            command, self._status = self._awaited[0], None
            if command and command.limit_bytes and status.code // 100 == 2:
                body = self._take_body(command.limit_bytes)
                if body is None:
                    self._status = status
                    break
                status = Reply(status.code, status.text, body)
            if self._awaited.popleft():
                replies.append(status)
        return replies

    def _take_status(self) -> Reply | None:
        end = self._buffer.find(b"\n", 0, STATUS_LINE_MAX_BYTES)
        if end < 0:
            if len(self._buffer) >= STATUS_LINE_MAX_BYTES:
                raise BrokenReply(f"a status line exceeds {STATUS_LINE_MAX_BYTES} bytes")
            return None
        line = self._buffer[:end].decode("latin-1")
        del self._buffer[: end + 1]
        if not re.match(r"[1-5][0-9][0-9]\b", line):
            raise BrokenReply(f"expected a status, got {line[:40]!a}")
        return Reply(int(line[:3]), re.sub(r"[^ -~]", "?", line[4:].strip()))

    def _take_body(self, limit_bytes: int) -> bytearray | None:
        buffer = self._buffer
        fence = buffer.endswith(b"\r\n") and self._fence.search(buffer, max(len(buffer) - STATUS_LINE_MAX_BYTES, 0))
        if len(buffer) > limit_bytes:
            raise OversizedReply(f"a reply exceeds {limit_bytes} bytes")
        if not fence:
            if len(buffer) > UNBROKEN_MAX_BYTES and buffer.rfind(b"\n", -UNBROKEN_MAX_BYTES) < 0:
                raise OversizedReply(f"a line exceeds {UNBROKEN_MAX_BYTES} bytes")
            return None
        self._buffer = buffer[fence.start() :]
        del buffer[fence.start() :]
        return buffer


def is_compressed(reply: Reply) -> bool:
    return "[COMPRESS=GZIP]" in reply.text.upper() or reply.body.startswith((b"=ybegin", *_MAGIC))


def unpack(body: bytes | bytearray, compressed: bool, limit_bytes: int) -> bytearray:
    """The text of a body in any dialect. The final dot line may still be on it."""
    if bytes(body[:4]) in (b"", _DOT):
        return bytearray()
    text = _inflate(body, limit_bytes) if compressed else body if isinstance(body, bytearray) else bytearray(body)
    has_dot = bytes(text[-4:]) in (_DOT, b"\n" + _DOT)
    if not (has_dot or (compressed and body.endswith(_DOT) and bytes(text[-1:]) in (b"", b"\n"))):
        raise BrokenReply("the reply ends in the middle of a line")
    return text


def _inflate(body: bytes | bytearray, limit_bytes: int) -> bytearray:
    try:
        stream = decode_yenc(bytes(body)) if body.startswith(b"=ybegin") else body
    except ValueError as error:
        raise BrokenReply(str(error)) from error
    inflate = deflate.deflate_decompress
    if stream.startswith(b"\x1f\x8b"):
        inflate = deflate.gzip_decompress
    elif stream.startswith(b"x") and int.from_bytes(stream[:2]) % 31 == 0:
        inflate = deflate.zlib_decompress
    # libdeflate wants room for the whole result, and fails alike for too little room and for bad data.
    for room in sorted({min(len(stream) * FIRST_RATIO + 1024, FIRST_ROOM_BYTES, limit_bytes), limit_bytes}):
        try:
            return inflate(stream, room)
        except deflate.DeflateError:
            continue
    raise BrokenReply(f"the reply is damaged, or inflates beyond {limit_bytes} bytes")
