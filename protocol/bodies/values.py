"""What an inspection finds, and the limits that make it safe to store.

The structs are cached as msgpack arrays: add fields and enum members at the end only.
"""

import heapq
import re
from collections.abc import Iterable
from enum import IntEnum

from msgspec import Struct

VERSION = 1  # Raise it when the same bytes would give another inspection, so that cached ones are made again.
NAME_MAX_CHARS = 1024
ENTRIES_MAX = 100
SIZE_MAX_BYTES = 1 << 48  # No file is larger, and thousands of such sizes still add up within 63 bits.

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UNPRINTABLE_IN_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Content(IntEnum):
    UNKNOWN = 0
    PAR2 = 1
    RAR = 2
    SEVENZIP = 3
    ZIP = 4
    MATROSKA = 5
    VIDEO = 6
    AUDIO = 7
    PICTURE = 8
    DOCUMENT = 9
    EXECUTABLE = 10
    NZB = 11
    TEXT = 12


class Encryption(IntEnum):
    NONE = 0
    CONTENTS = 1  # The names can be read.
    HEADERS = 2  # Not even those.


class Entry(Struct, frozen=True, array_like=True):
    name: str  # With its folders, separated by "/".
    size: int  # Unpacked; 0 if unknown.


class Par2File(Struct, frozen=True, array_like=True):
    name: str
    size: int
    head_md5: bytes


class Par2Set(Struct, frozen=True, array_like=True):
    set_id: bytes
    complete: bool  # Every file of the set is in `files`.
    files: tuple[Par2File, ...]


class PostedSegment(Struct, frozen=True, array_like=True, gc=False):
    number: int
    bytes: int
    message_id: str  # Printable ASCII, without brackets.


class PostedFile(Struct, frozen=True, array_like=True):
    subject: str
    poster: str
    date: int  # Unix seconds; 0 if unknown.
    groups: tuple[str, ...]
    segments: tuple[PostedSegment, ...]  # At least one, in order, each number once.


class PostedNzb(Struct, frozen=True, array_like=True):
    title: str
    password: str
    files: tuple[PostedFile, ...]
    complete: bool  # False if the document was cut, so that files may be missing.


class Inspection(Struct, frozen=True, array_like=True):
    name: str = ""
    size: int = 0
    head_md5: bytes = b""  # Of the file's first 16 KiB, as in par2. Empty if they were not at hand.
    content: Content = Content.UNKNOWN
    extension: str = ""
    entries: tuple[Entry, ...] = ()  # Largest first. The start of a RAR or zip shows only the files that begin there.
    encryption: Encryption = Encryption.NONE
    par2: Par2Set | None = None
    title: str = ""
    needs_more: bool = False  # The listing goes on in a neighbouring article.
    damaged: bool = False  # Recognised, but unreadable.
    text: str = ""
    imdb: str = ""
    nzb: PostedNzb | None = None


def clean_name(name: str) -> str:
    return _UNPRINTABLE.sub("", name[:NAME_MAX_CHARS]).strip()


def clean_text(text: str) -> str:
    """Drop the control characters, except newlines and tabs."""
    return _UNPRINTABLE_IN_TEXT.sub("", text)


def clean_size(size: int) -> int:
    return size if 0 <= size <= SIZE_MAX_BYTES else 0


def listing(files: Iterable[tuple[str, int]], *, encrypted: bool) -> Inspection:
    """An archive's largest files, from their names and sizes as it gives them."""
    entries = (Entry(clean_name(name).replace("\\", "/"), clean_size(size)) for name, size in files)
    largest = heapq.nlargest(ENTRIES_MAX, (entry for entry in entries if entry.name), key=lambda entry: entry.size)
    return Inspection(entries=tuple(largest), encryption=Encryption.CONTENTS if encrypted else Encryption.NONE)
