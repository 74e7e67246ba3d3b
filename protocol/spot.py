"""Spotnet's overview lines: who signed a spot, what it is called, and which spot a disposal removes.

From: NICK <MODULUS[.USERSIG]@CKsubcategories.SIZE.RANDOM.TIME.X.Y.HEADERSIG>
Subject: TITLE[ | TAG]
"""

import base64
import binascii
import html
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header as decode_words
from email.utils import mktime_tz, parsedate_tz
from enum import StrEnum
from hashlib import sha1
from typing import NamedTuple

import msgspec

from protocol.bodies.values import clean_name
from protocol.keys import hash_key
from protocol.release import DAY
from protocol.spot_categories import category_of
from protocol.text import decode_header

OWN_DISPOSAL_SECONDS = 5 * DAY
MODERATORS = 0  # As a signer.
MODERATION_KEY, SELF_SIGNED_KEY = 2, 7
FIXED_KEYS = {
    2: b"ys8WSlqonQMWT8ubG0tAA2Q07P36E+CJmb875wSR1XH7IFhEi0CCwlUzNqBFhC+P",
    3: b"uiyChPV23eguLAJNttC/o0nAsxXgdjtvUvidV2JL+hjNzc4Tc/PPo2JdYvsqUsat",
    4: b"1k6RNDVD6yBYWR6kHmwzmSud7JkNV4SMigBrs+jFgOK5Ldzwl17mKXJhl+su/GR9",
}
EXPONENT = 65537
HEADER_MAX_BYTES = 4000
MODULUS_BYTES = range(46, 513)  # From the least that holds a padded SHA-1, to 4,096 bits.

_SHA1_INFO = bytes.fromhex("3021300906052b0e03021a05000414")  # RFC 8017, section 9.2.
_FROM = re.compile(
    rb"(?P<nick>[^<]*)<(?P<modulus>[^.@]*)(?:\.(?P<user>[^@]*))?@"
    rb"(?P<signed>(?P<kind>[1-4])(?P<key>\d)(?P<subs>\w*)\.[^.]*\.[^.]*\.(?P<time>\d{1,11})(?:\.[^.]*)+)"
    rb"\.(?P<signature>[^.>]*)>\s*"
)
_MESSAGE_ID = re.compile(rb"<([!-;=?-~]{1,248})>")
_DISPOSAL = re.compile(rb"(?:delete|dispose|remove) <?([!-;=?-~]+@[!-;=?-~]+)", re.I)


class Outcome(StrEnum):
    """The values are stored."""

    WAITING = "waiting"  # For its NZB to be read.
    RELEASED = "released"
    DISPOSED = "disposed"
    DISPOSAL = "disposal"  # It is no spot, but removes one.
    FORGED = "forged"  # Or signed by a key that nobody knows.
    MALFORMED = "malformed"
    OVERSIZED = "oversized"
    MISSING = "missing"


class Spot(msgspec.Struct, frozen=True):
    id: int
    outcome: Outcome
    message_id: str = ""
    time: int = 0
    signer: int = 0
    title: str = ""
    category: int = 0
    place: int = 0  # In the order of arrival. Its time is only what its poster says.
    tries: int = 0


class Disposal(msgspec.Struct, frozen=True):
    spot: int
    signer: int
    time: int


class Row(NamedTuple):
    """An overview line, still as it was signed."""

    number: int
    time: int  # 0 if it cannot be read.
    message_id: str
    subject: bytes
    poster: bytes


class Signed(NamedTuple):
    key: int
    signer: int
    title: bytes
    time: int
    category: int


def spot_id(message_id: str) -> int:
    return hash_key(("\tspot", message_id))


def rows_of(overview: bytes) -> Iterator[Row]:
    """Lines that name no article are left out."""
    for line in overview.split(b"\n"):
        number, subject, poster, date, identifier = [*line.split(b"\t", 5), *[b""] * 4][:5]
        if number.isdigit() and len(number) <= 18 and (message_id := _MESSAGE_ID.fullmatch(identifier.strip())):
            yield Row(int(number), _time_of(date), message_id[1].decode(), subject, poster)


def read_row(row: Row, now: int) -> tuple[Spot, Disposal | None]:
    key, signed = spot_id(row.message_id), verify(row)
    if isinstance(signed, Outcome):
        return Spot(key, signed), None
    if signed.key == MODERATION_KEY:
        if target := _DISPOSAL.match(signed.title):
            return Spot(key, Outcome.DISPOSAL), Disposal(spot_id(target[1].decode()), signed.signer, signed.time)
    elif title := clean_name(unescape(decode_header(signed.title))):
        time = min(signed.time, now)  # A date in the future would keep it ahead in the queue.
        return Spot(key, Outcome.WAITING, row.message_id, time, signed.signer, title, signed.category, row.number), None
    return Spot(key, Outcome.MALFORMED), None


def verify(row: Row) -> Signed | Outcome:
    """What is signed, or else why the row is dropped."""
    if max(len(row.subject), len(row.poster)) > HEADER_MAX_BYTES:
        return Outcome.OVERSIZED
    if not (sender := _FROM.fullmatch(row.poster)):
        return Outcome.MALFORMED
    key, subject, article = int(sender["key"]), _subject_bytes(row.subject), f"<{row.message_id}>".encode()
    titles = list(
        dict.fromkeys(each.strip() for each in (subject.partition(b"|")[0], subject.rsplit(b"|", 1)[0], subject))
    )

    def signed_title(modulus: bytes) -> bytes | None:
        rest = sender["signed"] + sender["nick"].strip()
        return next((each for each in titles if is_signed(each + rest, sender["signature"], modulus)), None)

    title, signer = signed_title(_unbase64(FIXED_KEYS.get(key, b""))), MODERATORS
    if title is None and key in (MODERATION_KEY, SELF_SIGNED_KEY) and has_stamp(row.message_id):
        modulus = _unbase64(sender["modulus"])
        title, signer = signed_title(modulus), hash_key((modulus.hex(),))
        if key == SELF_SIGNED_KEY and sender["user"]:
            # This signature is what counts: clients in use get the other wrong, and servers mangle accents.
            title = (title or titles[0]) if is_signed(article, sender["user"], modulus) else None
    if title is None:
        return Outcome.FORGED
    return Signed(key, signer, title, int(sender["time"]), category_of(int(sender["kind"]), sender["subs"].decode()))


def has_stamp(message_id: str) -> bool:
    """The proof of work that a self-signed article needs."""
    return sha1(f"<{message_id}>".encode()).digest().startswith(b"\0\0")


def is_signed(text: bytes, signature: bytes, modulus: bytes) -> bool:
    """RSA with PKCS #1 v1.5 and SHA-1. By hand, because libraries refuse Spotnet's 384-bit keys."""
    modulus = modulus.lstrip(b"\0")
    if len(modulus) not in MODULUS_BYTES:
        return False
    return pow(int.from_bytes(_unbase64(signature)), EXPONENT, int.from_bytes(modulus)) == padded_digest(
        text, len(modulus)
    )


def padded_digest(text: bytes, length: int) -> int:
    return int.from_bytes(b"\0\1" + (b"\0" + _SHA1_INFO + sha1(text).digest()).rjust(length - 2, b"\xff"))


def unescape(text: str) -> str:
    """Only whole references, so that "R&notes" stays as it is."""
    return re.sub(r"&#?\w{1,10};", lambda reference: html.unescape(reference[0]), text)


def _unbase64(text: bytes) -> bytes:
    try:
        return base64.b64decode(text.replace(b"-s", b"/").replace(b"-p", b"+") + b"==")
    except binascii.Error:
        return b""


def _subject_bytes(subject: bytes) -> bytes:
    if b"=?" not in subject or not subject.isascii():
        return subject
    try:
        return b"".join(word.encode() if isinstance(word, str) else word for word, _ in decode_words(subject.decode()))
    except (HeaderParseError, ValueError):
        return subject


def _time_of(date: bytes) -> int:
    try:
        return mktime_tz(parsed) if (parsed := parsedate_tz(date[:80].decode("latin-1"))) else 0
    except (ValueError, OverflowError):
        return 0
