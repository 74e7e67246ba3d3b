"""Reads the replies to pipelined BODY commands on one connection, without I/O.

Replies are framed here and decoded once whole. sabctools can frame them too, but a body that it chokes on (a very
long line, more than 10 MiB, millions of text lines) would then cost the connection and not just that article.
"""

import re
from collections import deque
from dataclasses import dataclass

from protocol.bodies.values import clean_name
from protocol.bodies.yenc import Body, decode_body

__all__ = ["REPLY_MAX_BYTES", "Body", "BodyReader", "BodyReply", "BodyStreamError", "BodyTooLarge"]

REPLY_MAX_BYTES = 16 << 20
_STATUS_LINE_MAX_BYTES = 1024  # RFC 3977 allows 512, but a refusal may quote a long message-id and an advert.
_BUFFER_BYTES = 256 << 10
_STATUS_LINE = re.compile(rb"([1-5]\d\d)(?: (.*))?")
_MESSAGE_ID = re.compile(r"<(\S+)>")
_MULTI_LINE_CODES = (220, 221, 222)  # Some servers answer BODY as if it were ARTICLE or HEAD.
_TERMINATOR = b"\r\n.\r\n"


class BodyStreamError(Exception):
    """The replies no longer match the commands: close the connection."""

    def __init__(self, cause: str, message_id: str | None) -> None:
        super().__init__(cause)
        self.message_id = message_id  # The article whose reply was due, if any.


class BodyTooLarge(BodyStreamError):
    """The article is at fault, and not the connection: asking again would bring the same."""


@dataclass(frozen=True, slots=True)
class BodyReply:
    message_id: str  # As it was given to `expect`.
    code: int
    text: str
    wire_bytes: int
    body: Body | None  # None for a refusal, or a body that does not decode.


@dataclass(frozen=True, slots=True)
class _Status:
    code: int
    text: str
    line_bytes: int


class BodyReader:
    """Call `expect` for each command sent, receive into `buffer`, and pass the count to `received`."""

    def __init__(self) -> None:
        self.buffer = memoryview(bytearray(_BUFFER_BYTES))
        self._expected: deque[str] = deque()
        self._unread = bytearray()  # Starts where a reply does.
        self._status: _Status | None = None  # Of that reply, once its first line is in.

    def expect(self, message_id: str) -> None:
        """The message-id may come with or without its brackets."""
        self._expected.append(message_id)

    def received(self, count: int) -> list[BodyReply]:
        """The replies that these bytes finish. After a BodyStreamError the reader is of no more use."""
        searched = max(0, len(self._unread) - len(_TERMINATOR) + 1)
        self._unread += self.buffer[:count]
        ends = _find_terminator_ends(self._unread, searched)
        replies = []
        while reply := self._take_reply(ends):
            replies.append(reply)
            ends = [end - reply.wire_bytes for end in ends if end > reply.wire_bytes]
        return replies

    def _take_reply(self, ends: list[int]) -> BodyReply | None:
        status = self._status = self._status or self._read_status()
        if status is None:
            return None
        end = status.line_bytes
        if status.code in _MULTI_LINE_CODES:
            end = min(ends, default=len(self._unread))
            if end > REPLY_MAX_BYTES:
                raise BodyTooLarge(f"a reply exceeds {REPLY_MAX_BYTES} bytes", self._expected[0])
            if not ends:
                return None
        # What follows the reply is copied, not the reply: it is usually much the shorter.
        lines, self._unread, self._status = self._unread, self._unread[end:], None
        del lines[end:]
        body = _decode(lines) if status.code in _MULTI_LINE_CODES else None
        return BodyReply(self._expected.popleft(), status.code, status.text, end, body)

    def _read_status(self) -> _Status | None:
        end = self._unread.find(b"\r\n", 0, _STATUS_LINE_MAX_BYTES)
        if end < 0:
            if len(self._unread) >= _STATUS_LINE_MAX_BYTES:
                raise self._error(f"a status line exceeds {_STATUS_LINE_MAX_BYTES} bytes")
            return None
        line = bytes(self._unread[:end])
        match = _STATUS_LINE.fullmatch(line)
        if match is None:
            raise self._error(f"expected a status line, got {line[:80]!r}")
        if not self._expected:
            raise self._error(f"a reply that nothing asked for: {line[:80]!r}")
        status = _Status(int(match[1]), clean_name((match[2] or b"").decode(errors="replace")), end + 2)
        named = _MESSAGE_ID.search(status.text) if status.code in _MULTI_LINE_CODES else None
        if named and named[1] != self._expected[0].strip("<>"):
            raise self._error(f"asked for {self._expected[0]}, got {named[0]}")
        return status

    def _error(self, cause: str) -> BodyStreamError:
        return BodyStreamError(cause, self._expected[0] if self._expected else None)


def _find_terminator_ends(data: bytearray, start: int) -> list[int]:
    # Backwards, because CPython's rfind passes over yEnc about twice as fast as its find.
    ends = []
    stop = len(data)
    while (found := data.rfind(_TERMINATOR, start, stop)) >= 0:
        ends.append(found + len(_TERMINATOR))
        stop = ends[-1] - 1
    return ends


def _decode(lines: bytearray) -> Body | None:
    try:
        return decode_body(lines)
    except ValueError:
        return None
