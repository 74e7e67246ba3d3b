"""The values that pollers and the catalog share."""

import hashlib
from dataclasses import dataclass

import msgspec
import xxhash

DEAD_FAILURES = 5  # In a row.


class FeedFault(Exception):
    """A feed cannot be read. The text is shown to people, so it never quotes a URL."""


class Unreachable(FeedFault):
    """No connection could be made."""


class Gone(FeedFault):
    """The server says that the feed will not come back."""


class Busy(FeedFault):
    def __init__(self, cause: str, seconds: float) -> None:
        super().__init__(cause)
        self.seconds = seconds  # By Retry-After.


class Subscription(msgspec.Struct, frozen=True):
    id: int
    url: str
    label: str  # Safe to show.
    host: str


class Item(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A feed's entry."""

    key: int  # Its identity within the feed.
    digest: int  # Of all that is kept of it.
    date: int | None
    title: str
    file_name: str
    stem: str
    words: str


class Document(msgspec.Struct, frozen=True, array_like=True):
    items: list[Item]
    links: list[str]  # To older pages. They may be relative.


@dataclass(frozen=True, slots=True, repr=False)
class Job:
    """One document to fetch: a feed's own, or one of its older pages."""

    feed: int
    url: str
    host: str
    public: bool  # A public address has led here, so no private one may follow.
    failures: int
    first: bool  # Of the feed's first load.
    digest: int  # Of the feed's last document, or of the entries on the page before.
    newest: int  # Entries up to this date are known,
    ties: list[int]  # and of that very second, the ones with these digests.
    etag: str
    modified: str
    page: str | None
    walk: int
    repeats: int  # Pages in a row that had the entries of the one before.


def digest_of(data: bytes | str) -> int:
    return xxhash.xxh3_64_intdigest(data.encode() if isinstance(data, str) else data) >> 1


def hashes_of(title: str) -> tuple[str, str]:
    """The names under which a title is hidden: its MD5 and its SHA-1."""
    data = title.encode()
    return hashlib.md5(data, usedforsecurity=False).hexdigest(), hashlib.sha1(data, usedforsecurity=False).hexdigest()
