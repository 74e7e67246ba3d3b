"""Captures: chunks of overview on disk, compressed as they came.

A file is the line `newsreel capture 1`, a line of JSON (group, first, last, compressed), and the reply's body.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import msgspec

from protocol.nntp import OVERVIEW_MAX_BYTES, Chunk

MOST_ARTICLES = 1_000_000  # In one file.

_MAGIC = b"newsreel capture 1\n"
_NO_ROWS = b".\r\n"  # So that a file without a body is known to be cut.
_Number = Annotated[int, msgspec.Meta(ge=0, lt=10**18)]


class BadCapture(Exception):
    pass


class _Header(msgspec.Struct):
    group: Annotated[str, msgspec.Meta(pattern=r"^[!-~]+\Z")]
    first: _Number
    last: _Number
    compressed: bool


@dataclass(frozen=True, slots=True, order=True)
class Capture:
    group: str
    first: int
    last: int
    compressed: bool
    path: Path
    body_offset: int

    def read(self) -> Chunk:
        with self.path.open("rb") as file:
            body = file.read(min(self.path.stat().st_size - file.seek(self.body_offset), OVERVIEW_MAX_BYTES))
        return Chunk(self.first, self.last, self.compressed, body)


def save(folder: Path, group: str, chunk: Chunk) -> None:
    path = folder / f"{quote(group, safe='')}-{chunk.first:018}-{chunk.last:018}.capture"
    header = msgspec.json.encode(_Header(group, chunk.first, chunk.last, chunk.compressed))
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(_MAGIC + header + b"\n" + (chunk.body or _NO_ROWS))
    unfinished.replace(path)


def find(folder: Path) -> list[Capture]:
    """Those anywhere below the folder, by group and article number."""
    captures = sorted(map(_open, folder.rglob("[!.]*.capture")))
    if not captures:
        raise BadCapture(f"{folder} holds no captures")
    return captures


def _open(path: Path) -> Capture:
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise BadCapture(f"{path} is not a capture that this newsreel can read")
        try:
            header = msgspec.json.decode(file.readline(4096), type=_Header)
        except msgspec.DecodeError as error:
            raise BadCapture(f"{path} is damaged: {error}") from error
        if not 0 <= header.last - header.first < MOST_ARTICLES:
            raise BadCapture(f"{path} is damaged: its range is impossible")
        if not file.peek(1):
            raise BadCapture(f"{path} is damaged: it ends after its header")
        return Capture(header.group, header.first, header.last, header.compressed, path, file.tell())
