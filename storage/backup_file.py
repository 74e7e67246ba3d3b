"""A backup on disk, format 1. storage/backup.py says what its blocks hold.

the line `newsreel backup 1`
for each block: its length as a little-endian uint32, and one zstd frame with a content size and a checksum
a length of 0
the SHA-256 of all that came before
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import zstandard

from storage.disk import sync

FORMAT = 1
BLOCK_MAX_BYTES = 1 << 20

_NAME = b"newsreel backup "


class BadBackup(Exception):
    """Its message follows the file's name."""


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_NAME)) == _NAME


def save(path: Path, blocks: Iterable[bytes]) -> None:
    """Only its owner can read the file, and it appears whole or not at all."""
    descriptor, unfinished = tempfile.mkstemp(".part", ".newsreel-", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            write(file, blocks)
            file.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    sync(path.parent)


def write(file: IO[bytes], blocks: Iterable[bytes]) -> None:
    digest, compressor = hashlib.sha256(), zstandard.ZstdCompressor(level=1, write_checksum=True)

    def put(data: bytes) -> None:
        digest.update(data)
        file.write(data)

    put(b"%s%d\n" % (_NAME, FORMAT))
    for frame in map(compressor.compress, blocks):
        put(len(frame).to_bytes(4, "little"))
        put(frame)
    put(bytes(4))
    file.write(digest.digest())


def read(file: IO[bytes]) -> Iterator[bytes]:
    """Each block is sound. That they are the right ones, and all of them, is known only once the last is taken."""
    first_line = file.readline(len(_NAME) + 10)
    if not (found := re.fullmatch(_NAME + rb"([1-9][0-9]*)\n", first_line)):
        raise BadBackup("is not a newsreel backup")
    if int(found[1]) > FORMAT:
        raise BadBackup(f"has format {int(found[1])}, from a newer newsreel: upgrade this one")
    digest = hashlib.sha256(first_line)

    def take(count: int) -> bytes:
        if len(data := file.read(count)) < count:
            raise BadBackup("is cut short")
        digest.update(data)
        return data

    while length := int.from_bytes(take(4), "little"):
        if length > 2 * BLOCK_MAX_BYTES:
            raise BadBackup("is damaged: a block is too long")
        yield _decompress(take(length))
    if digest.digest() != take(digest.digest_size) or file.read(1):
        raise BadBackup("is damaged: its checksum is wrong")


def _decompress(frame: bytes) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(frame) <= BLOCK_MAX_BYTES:
            raise BadBackup("is damaged: a block is too long")
        return zstandard.decompress(frame)
    except zstandard.ZstdError as error:
        raise BadBackup("is damaged: a block cannot be unpacked") from error
