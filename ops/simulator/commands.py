"""One connection's conversation: a command in, a reply out. No I/O."""

import re
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from ops.simulator.account import Account
from ops.simulator.replies import Dialect, Reply
from ops.simulator.spool import Spool

_RANGE = re.compile(r"([0-9]+)(-([0-9]*))?")
_FIELDS = ["Subject:", "From:", "Date:", "Message-ID:", "References:", ":bytes", ":lines"]
_COMPRESSION_CAPABILITIES = {
    Dialect.PLAIN: [],
    Dialect.GZIP: ["XFEATURE-COMPRESS GZIP"],
    Dialect.GZIP_TERMINATOR: ["XFEATURE-COMPRESS GZIP TERMINATOR"],
    Dialect.XZVER_ZLIB: ["XZVER"],
    Dialect.XZVER_YENC: ["XZVER"],
}
_UNKNOWN = Reply("500 Unknown command")


@dataclass(frozen=True, slots=True)
class Habits:
    """The ways in which providers differ."""

    dialect: Dialect
    knows_date: bool
    empty_range: Literal[224, 420, 423]
    latency: float
    headers_per_second: float | None
    idle_timeout: float | None


class Conversation:
    def __init__(self, spool: Spool, account: Account, habits: Habits) -> None:
        self._spool = spool
        self._account = account
        self._habits = habits
        self._username: str | None = None
        self._logged_in = False
        self._holds_slot = False
        self._framing = Dialect.PLAIN
        self._group: str | None = None
        self._high = 0  # As it was at GROUP: like INN, we hide newer articles until the next one.

    def greet(self) -> Reply:
        refusal = self._log_in("") if self._account.username is None else None
        return Reply(refusal or "200 Simulated news server ready")

    def leave(self) -> None:
        if self._holds_slot:
            self._holds_slot = False
            self._account.free_slot()

    def answer(self, verb: str, argument: str) -> Reply:
        match verb:
            case "QUIT":
                return Reply("205 Goodbye")
            case "CAPABILITIES":
                return self._capabilities()
            case "AUTHINFO":
                return self._authenticate(argument)
            case _ if not self._logged_in:
                return Reply("480 Authentication required")
            case "MODE" if argument.upper() == "READER":
                return Reply("201 Reading only")
            case "DATE" if self._habits.knows_date:
                return Reply(time.strftime("111 %Y%m%d%H%M%S", time.gmtime()))
            case "XFEATURE" if self._habits.dialect in (Dialect.GZIP, Dialect.GZIP_TERMINATOR):
                return self._enable_compression(argument)
            case "LIST":
                return self._list(argument)
            case "GROUP":
                return self._select(argument)
            case "XOVER" | "OVER":
                return self._overview(argument, self._framing)
            case "XZVER" if self._habits.dialect in (Dialect.XZVER_ZLIB, Dialect.XZVER_YENC):
                return self._overview(argument, self._habits.dialect)
            case "HEAD" | "BODY" | "STAT":
                return self._article(verb, argument)
        return _UNKNOWN

    def _capabilities(self) -> Reply:
        lines = ["VERSION 1", "AUTHINFO USER PASS"]
        if self._logged_in:
            lines = ["VERSION 2", "READER", "OVER", "LIST ACTIVE OVERVIEW.FMT"]
            lines += _COMPRESSION_CAPABILITIES[self._habits.dialect]
        return Reply("101 Capabilities follow", _text(lines))

    def _authenticate(self, argument: str) -> Reply:
        keyword, _, value = argument.partition(" ")
        match keyword.upper():
            case _ if self._logged_in:
                return Reply("502 Already authenticated")
            case "USER" if value:
                self._username = value
                return Reply("381 Password required")
            case "PASS":
                return Reply(self._log_in(value) or "281 Authentication accepted")
        return Reply("501 Syntax error")

    def _log_in(self, password: str) -> str | None:
        refusal = self._account.take_slot(self._username, password)
        self._logged_in = self._holds_slot = refusal is None
        return refusal

    def _enable_compression(self, argument: str) -> Reply:
        match argument.upper().split():
            case ["COMPRESS", "GZIP"]:
                self._framing = Dialect.GZIP
            case ["COMPRESS", "GZIP", "TERMINATOR"]:
                self._framing = self._habits.dialect
            case _:
                return _UNKNOWN
        return Reply("290 Feature enabled")

    def _list(self, argument: str) -> Reply:
        match argument.split() or ["ACTIVE"]:
            case [keyword] if keyword.upper() == "OVERVIEW.FMT":
                return Reply("215 Overview fields follow", _text(_FIELDS + ["Xref:full"] * self._spool.xref))
            case [keyword, *wildmat] if keyword.upper() == "ACTIVE":
                groups = [item for item in self._spool.groups.items() if _matches(item[0], *wildmat[:1])]
                lines = [f"{name} {group.high} {group.low} y" for name, group in groups]
                return Reply("215 Groups follow", _text(lines), self._framing)
        return Reply("501 Unknown list")

    def _select(self, name: str) -> Reply:
        group = self._spool.groups.get(name)
        if group is None:
            return Reply("411 No such group")
        self._group, self._high = name, group.high
        return Reply(f"211 {len(group.rows)} {group.low} {group.high} {name}")

    def _overview(self, argument: str, framing: Dialect) -> Reply:
        if self._group is None:
            return Reply("412 No group selected")
        bounds = _RANGE.fullmatch(argument)
        if bounds is None:
            return Reply("501 Bad range")
        first = int(bounds[1])
        last = int(bounds[3] or self._high) if bounds[2] else first
        rows = self._spool.overview(self._group, first, min(last, self._high))
        if not rows and self._habits.empty_range != 224:
            return Reply(f"{self._habits.empty_range} No articles in that range")
        return Reply("224 Overview follows", b"".join(rows), framing, len(rows))

    def _article(self, verb: str, argument: str) -> Reply:
        if not (argument.startswith("<") and argument.endswith(">")):
            return Reply("501 Expected a message-id")
        message_id = argument[1:-1]
        if verb == "BODY":
            self._account.bodies_fetched[message_id] += 1
        body = self._spool.body_of(message_id)
        if body is None:
            return Reply("430 No such article")
        if verb == "HEAD":
            return Reply(f"221 0 {argument}", self._spool.head_of(message_id))
        return Reply(f"222 0 {argument}", body()) if verb == "BODY" else Reply(f"223 0 {argument}")


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in lines).encode()


def _matches(name: str, wildmat: str = "*") -> bool:
    """The last pattern that matches decides (RFC 3977 section 4.2)."""
    for pattern in reversed(wildmat.split(",")):
        if fnmatchcase(name, pattern.removeprefix("!")):
            return not pattern.startswith("!")
    return False
