"""The NNTP client, without I/O.

Each exchange is a dialogue: a generator that yields commands to be pipelined, is sent their replies, and returns the
result.
"""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from protocol.articles import ArticleCommand, ArticlePipeline
from protocol.refusals import Cause, Refusal, refusal_in
from protocol.replies import BrokenReply, Command, Reply, is_compressed, unpack

T = TypeVar("T")
Dialogue = Generator[Sequence[Command], list[Reply], T]

OVERVIEW_MAX_BYTES = 40 << 20  # Three times a usual chunk. A range that exceeds it is fetched in halves.
LIST_MAX_BYTES = 64 << 20
PIPELINED_COMMANDS = 100  # More could fill the socket in both directions, with neither side reading.
_NO_ROWS = (420, 423)
_NO_GROUP = 411
_NO_ARTICLE = (420, 423, 430, 451)


class NoSuchGroup(Exception):
    def __init__(self, group: str) -> None:
        super().__init__(f"the provider has no group {group}")


@dataclass(frozen=True, slots=True)
class Marks:
    """The lowest and highest article number in a group. An empty one has `high` below `low`."""

    low: int
    high: int


@dataclass(frozen=True, slots=True)
class Chunk:
    """The overview of a range, as it came."""

    first: int
    last: int
    compressed: bool = False
    body: bytes | bytearray = field(default_factory=bytearray, repr=False)

    def unpack(self) -> bytearray:
        return unpack(self.body, self.compressed, OVERVIEW_MAX_BYTES)


class Client:
    """The state of one connection."""

    def __init__(self) -> None:
        self.pipeline = ArticlePipeline()
        self._has_xzver: bool | None = None
        self._has_xfeature: bool | None = None

    @property
    def always_compresses(self) -> bool:
        """XFEATURE cannot be switched off again."""
        return bool(self._has_xfeature)

    def log_in(self, username: str, password: str) -> Dialogue[None]:
        [reply] = yield [Command("")]
        if reply.code not in (200, 201):
            raise refusal_in(reply)
        if username:
            [reply] = yield [Command(f"AUTHINFO USER {username}")]
            if reply.code == 381:
                [reply] = yield [Command(f"AUTHINFO PASS {password}")]
            if reply.code != 281:
                raise refusal_in(reply)
        yield [Command("MODE READER")]  # Some servers need it and some refuse it.
        [reply] = yield [Command("DATE")]
        if reply.code == 480:
            raise Refusal(Cause.LOGIN, reply)
        self.pipeline.learn_fence(reply)

    def keep_alive(self) -> Dialogue[None]:
        yield [Command("DATE")]

    def quit(self) -> Dialogue[None]:
        yield [Command("QUIT")]

    def marks(self, groups: Sequence[str]) -> Dialogue[dict[str, Marks]]:
        """Groups that the server lacks are left out."""
        found: dict[str, Marks] = {}
        for start in range(0, len(groups), PIPELINED_COMMANDS):
            some = groups[start : start + PIPELINED_COMMANDS]
            replies = yield [Command(f"GROUP {group}") for group in some]
            found |= {
                group: _marks(reply) for group, reply in zip(some, replies, strict=True) if reply.code != _NO_GROUP
            }
        return found

    def active(self, pattern: str) -> Dialogue[dict[str, Marks]]:
        """Not every server heeds the pattern."""
        [reply] = yield [Command(f"LIST ACTIVE {pattern}", LIST_MAX_BYTES)]
        if reply.code in (500, 501, 503):
            [reply] = yield [Command("LIST", LIST_MAX_BYTES)]
        _expect(reply, 215)
        text = unpack(reply.body, is_compressed(reply), LIST_MAX_BYTES)
        lines = re.findall(rb"(?m)^([!-~]+) +(\d{1,18}) +(\d{1,18})\b", text)
        return {name.decode(): Marks(int(low), int(high)) for name, high, low in lines}

    def overview(self, group: str, first: int, last: int, compress: bool) -> Dialogue[Chunk]:
        # A missing capability proves nothing, so the server is asked to do it rather than asked whether it can.
        if compress and self._has_xzver is not False:
            reply = yield from self._range("XZVER", group, first, last)
            if reply.code == 224 or reply.code in _NO_ROWS:
                self._has_xzver = True
                return Chunk(first, last, True, reply.body)
            self._has_xzver = False
        if compress and self._has_xfeature is None:
            [reply] = yield [Command("XFEATURE COMPRESS GZIP TERMINATOR")]
            if reply.code != 290:
                [reply] = yield [Command("XFEATURE COMPRESS GZIP")]
            self._has_xfeature = reply.code == 290
        reply = yield from self._range("XOVER", group, first, last)
        _expect(reply, 224, *_NO_ROWS)
        return Chunk(first, last, is_compressed(reply), reply.body)

    def articles(self, verb: str, group: str, ids: Sequence[str], limit_bytes: int) -> Dialogue[list[bytes | None]]:
        """HEAD or BODY of each, still dot-stuffed, or None. Some servers want a group even for a message-id."""
        commands = [ArticleCommand(f"{verb} <{message_id}>", limit_bytes) for message_id in ids]
        _, *replies = yield [Command(f"GROUP {group}"), *commands]
        for reply in replies:
            _expect(reply, 220, 221, 222, 501, *_NO_ARTICLE)  # 501: it will not have that message-id.
        return [bytes(reply.body) if reply.code < 400 else None for reply in replies]

    def _range(self, verb: str, group: str, first: int, last: int) -> Dialogue[Reply]:
        # GROUP every time: INN hides the articles that arrived after the last one.
        command = Command(f"{verb} {first}-{last}", OVERVIEW_MAX_BYTES)
        selected, reply = yield [Command(f"GROUP {group}"), command]
        if selected.code == _NO_GROUP:
            raise NoSuchGroup(group)
        _expect(selected, 211)
        return reply


def _marks(reply: Reply) -> Marks:
    _expect(reply, 211)
    numbers = re.match(r"(\d+) +(\d{1,18}) +(\d{1,18})\b", reply.text)
    if not numbers:
        raise BrokenReply(f"expected a group's marks, got {reply}")
    return Marks(max(int(numbers[2]), 1), int(numbers[3]))


def _expect(reply: Reply, *codes: int) -> None:
    if reply.code not in codes:
        raise refusal_in(reply) if reply.code >= 400 else BrokenReply(f"unexpected reply: {reply}")
