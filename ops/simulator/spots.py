"""Signed spots, and a spotter that keeps posting them."""

import base64
import time
import zlib
from collections.abc import Sequence
from hashlib import sha1
from itertools import count
from math import gcd
from random import Random
from typing import NoReturn
from xml.sax.saxutils import escape

import gevent

from ops.simulator import contents, hidden
from ops.simulator.posts import Article, Posting, Style, Uploader
from ops.simulator.server import Provider
from protocol.release import DAY
from protocol.spot import EXPONENT, MODERATION_KEY, SELF_SIGNED_KEY, padded_digest
from protocol.spot_contents import ESCAPES

SPOTS_GROUP, NZB_GROUP = "free.pt", "alt.binaries.ftd"
FILM, SERIES, ALBUM, BOOK = "1a09z00", "1a09z01", "2a08z00", "1a05z02"

_KEY_BYTES = 48
_LINE_BYTES = 900
_BACKLOG_SPOTS = 24


class SpotPoster:
    """Someone with a key of their own."""

    def __init__(self, seed: int = 0, nick: str = "otter") -> None:
        self._random, self._nick = Random(seed), nick
        p, q = self._prime(), self._prime()
        self._modulus, self._secret = p * q, pow(EXPONENT, -1, (p - 1) * (q - 1))
        self.public_key = base64.b64encode(self._modulus.to_bytes(_KEY_BYTES))

    def spot(
        self,
        title: str,
        nzb: bytes,
        posted: float,
        *,
        description: str = "",
        category: str = FILM,
        part_bytes: int = 900_000,
    ) -> list[Article]:
        """The NZB's articles, and last the spot."""
        packed = zlib.compress(nzb, wbits=-zlib.MAX_WBITS)
        parts = [self._nzb_article(part, posted) for part in _cut(packed, part_bytes)]
        segments = "".join(f"<Segment>{part.message_id}</Segment>" for part in parts)
        xml = (
            f"<Spotnet><Posting><Key>7</Key><Poster>{self._nick}</Poster><Title>{escape(title)}</Title>"
            f"<Description>{escape(description)}</Description><NZB>{segments}</NZB></Posting></Spotnet>"
        ).replace("\n", "[br]")
        pieces = _cut(xml.encode("ascii", "xmlcharrefreplace"), _LINE_BYTES)
        headers = b"".join(b"X-XML: %b\r\n" % piece for piece in pieces)
        return [
            *parts,
            self._signed(title, f"{category[0]}{SELF_SIGNED_KEY}{category[1:]}.{len(nzb)}", posted, headers),
        ]

    def disposal(self, spot: Article, posted: float) -> Article:
        return self._signed(f"DISPOSE {spot.message_id} - withdrawn", f"1{MODERATION_KEY}a01.999", posted, b"")

    def _signed(self, title: str, kind: str, posted: float, headers: bytes) -> Article:
        message_id, fields, subject = self._stamped_id(), f"{kind}.10.{int(posted)}.1.NL", title.encode()
        user, header = self._sign(f"<{message_id}>".encode()), self._sign(subject + f"{fields}{self._nick}".encode())
        poster = f"{self._nick} <{_spelled(self.public_key)}.{user}@{fields}.{header}>"
        return Article(subject, poster, message_id, posted, 900, (SPOTS_GROUP,), body=lambda: b"-\r\n", headers=headers)

    def _nzb_article(self, packed: bytes, posted: float) -> Article:
        for escaped, byte in reversed(ESCAPES):
            packed = packed.replace(byte, escaped)
        body = b"".join(b"." * line.startswith(b".") + line + b"\r\n" for line in _cut(packed, _LINE_BYTES))
        name, poster = self._random.randbytes(12).hex(), f"{self._nick} <{self._nick}@example.com>"
        return Article(
            name.encode(), poster, f"{name}@spots.example", posted, len(body), (NZB_GROUP,), body=lambda: body
        )

    def _sign(self, text: bytes) -> str:
        signature = pow(padded_digest(text, _KEY_BYTES), self._secret, self._modulus)
        return _spelled(base64.b64encode(signature.to_bytes(_KEY_BYTES)))

    def _stamped_id(self) -> str:
        template = b"<%b%%x@spots.example>" % self._random.randbytes(8).hex().encode()
        return next(it for number in count() if sha1(it := template % number).digest()[:2] == b"\0\0")[1:-1].decode()

    def _prime(self) -> int:
        bits = _KEY_BYTES * 4
        odd = (self._random.getrandbits(bits) | 3 << bits - 2 | 1 for _ in count())
        return next(it for it in odd if pow(2, it - 1, it) == 1 and gcd(it - 1, EXPONENT) == 1)


def keep_spotting(provider: Provider, groups: Sequence[str], seed: int = 1, pause_seconds: float = 20) -> NoReturn:
    """Post uploads that no probe can name to the first of the groups, each with its spot: a backlog, then for ever."""
    uploader, poster = Uploader(seed + (1 << 32)), SpotPoster(seed)
    titles, backlog = uploader.titles, _BACKLOG_SPOTS
    kinds = ((titles.film, FILM), (titles.episode, SERIES), (titles.album, ALBUM), (titles.book, BOOK))
    provider.add_group(SPOTS_GROUP)
    while True:
        invent, category = uploader.random.choice(kinds)
        title, start = invent(), time.time() - 2 * DAY * backlog / _BACKLOG_SPOTS
        files = {f"{uploader.random_name()}.bin": uploader.random.randbytes(20_000)}
        posting: Posting = {"groups": (groups[0],), "pace": 5000}
        articles = hidden.upload_of(uploader, files, start, style=Style.UNTITLED, part_bytes=5000, **posting).articles
        description = f"{titles.phrase()}, as it was asked for.\n\nChecked and complete. Enjoy!"
        provider.post(
            articles + poster.spot(title, contents.nzb(articles), start, description=description, category=category)
        )
        backlog = max(backlog - 1, 0)
        gevent.sleep(0.01 if backlog else pause_seconds)


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]


def _spelled(text: bytes) -> str:
    return text.decode().replace("/", "-s").replace("+", "-p")
