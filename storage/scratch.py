"""A shelf for `replay`, which has no database: the open releases in memory, and their segments in a temporary file."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, NamedTuple, TypeVar

from protocol.release import Changes, Release, Shelved, Sighting
from protocol.spans import Span
from storage.pieces import read_piece

T = TypeVar("T")


class _Piece(NamedTuple):
    release: int
    outline: bytes
    offset: int
    size: int


@dataclass(slots=True)
class _Open:
    release: Release
    pieces: set[int] = field(default_factory=set)
    links: set[int] = field(default_factory=set)


class ScratchShelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._open: dict[int, _Open] = {}
        self._pieces: dict[int, _Piece] = {}
        self._linked: dict[int, set[int]] = defaultdict(set)
        self._last_piece = 0
        self._closed_samples: Counter[str] = Counter()

    def compute(self, function: Callable[..., T], /, *arguments: object) -> T:
        return function(*arguments)

    def near(self, reach: Mapping[int, Span], known: Collection[int]) -> list[Shelved]:
        found = {}
        for link in reach.keys() & self._linked.keys():
            first, last = reach[link]
            for entry in map(self._open.__getitem__, self._linked[link]):
                release = entry.release
                if release.id not in known and release.last >= first and release.first <= last:
                    outlines = [(piece, self._pieces[piece].outline) for piece in sorted(entry.pieces)]
                    found[release.id] = Shelved(release.id, release.context, False, outlines)
        return list(found.values())

    def segments(self, pieces: Collection[int]) -> dict[int, bytes]:
        self._file.flush()
        return {id: os.pread(self._file.fileno(), self._pieces[id].size, self._pieces[id].offset) for id in pieces}

    def samples(self) -> Counter[str]:
        return self._closed_samples + Counter(entry.release.rule for entry in self._open.values())

    def apply(self, changes: Changes) -> None:
        for release in changes.releases:
            self._open.setdefault(release.id, _Open(release)).release = release
        for piece in changes.divided:
            self._take(piece)
        for piece, release_id in changes.moved.items():
            self._put(piece, self._take(piece)._replace(release=release_id))
        for new in changes.pieces:
            self._last_piece += 1
            self._put(self._last_piece, _Piece(new.release, new.outline, self._file.tell(), len(new.segments)))
            self._file.write(new.segments)
        for link, _, release_id in changes.links:
            self._linked[link].add(release_id)
            self._open[release_id].links.add(link)
        for release_id in changes.absorbed:
            self._forget(release_id)

    def close(self, before: float) -> Iterator[Release]:
        """Take out the releases that ended before then. Each can be read until the next is asked for."""
        for release in [entry.release for entry in self._open.values() if entry.release.last < before]:
            yield release
            self._closed_samples[release.rule] += 1
            self._forget(release.id)

    def sightings(self, release: int) -> list[Sighting]:
        contents = self.segments(self._open[release].pieces)
        return [each for piece, data in contents.items() for each in read_piece(self._pieces[piece].outline, data)]

    def _put(self, piece_id: int, piece: _Piece) -> None:
        self._pieces[piece_id] = piece
        self._open[piece.release].pieces.add(piece_id)

    def _take(self, piece_id: int) -> _Piece:
        piece = self._pieces.pop(piece_id)
        self._open[piece.release].pieces.remove(piece_id)
        return piece

    def _forget(self, release: int) -> None:
        entry = self._open.pop(release)
        for piece in entry.pieces:
            del self._pieces[piece]
        for link in entry.links:
            self._linked[link].remove(release)
            if not self._linked[link]:
                del self._linked[link]
