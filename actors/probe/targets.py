"""The articles of a release that are worth reading, and may be read now."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from actors.window.identity import SIDECARS
from protocol.bodies.values import Content
from protocol.keys import hash_key
from protocol.names import Kind
from protocol.probes import Answer, Probe
from protocol.release import File
from protocol.segments import PART, TIME, articles_of, numbers_of, segments_of

MOST_SETS = 5  # Of par2 files, and of archives.
SMALL_LONE_FILES = 3  # Among random names, the par2 is one of the smallest.
MOST_ARTICLES = 8  # That one listing may run through.

_SEVENZIP = re.compile(r"\.7z(\.\d+)?$", re.I)


class Purpose(Enum):
    PAR2 = auto()
    NZB = auto()
    NFO = auto()
    ARCHIVE = auto()
    TAIL = auto()
    LONE_FILE = auto()
    FINGERPRINT = auto()  # The start of a 7z has no names, but a par2 may know it.


class Target(NamedTuple):
    purpose: Purpose
    probe: Probe
    size: int  # Of the article, about.


def head_of(file: File) -> Probe | None:
    """The file's first article. The ones after it are in reach only in a file so small that it may be one list."""
    if file.parts[0][0] != 1:
        return None
    is_listing = file.head.total <= MOST_ARTICLES or file.head.kind in SIDECARS
    if len(file.sightings) > 1 or (is_listing and file.have > 1) or file.head.articles > file.have:
        numbers, ids = articles_of(file)
    else:
        segments = segments_of(file.head)
        numbers, ids = numbers_of(segments), [segments.ids[: segments.ids.index(b"\n")]]
    return _probe(ids[: min(file.parts[0][1], MOST_ARTICLES) if is_listing else 1], int(numbers[0, TIME]), False)


def tail_of(volumes: Sequence[File]) -> Probe | None:
    """The last articles of a set, backwards and across volumes, as far as none is missing."""
    ids: list[bytes] = []
    time, number = 0, volumes[-1].head.volume
    for file in reversed(volumes):
        if file.parts[-1][1] != file.head.total or file.head.volume != number or len(ids) >= MOST_ARTICLES:
            break
        numbers, own = articles_of(file)
        ids += own[::-1][: int(numbers[-1, PART]) - file.parts[-1][0] + 1]
        time, number = time or int(numbers[-1, TIME]), number - 1
        if not file.complete:
            break
    return _probe(ids[:MOST_ARTICLES], time, True) if ids else None


def _probe(ids: list[bytes], time: int, is_tail: bool) -> Probe:
    names = [each.decode() for each in ids]
    return Probe(hash_key((names[0], "tail" if is_tail else "head")), time, is_tail, names)


class Targets:
    def __init__(self, files: Sequence[File], settled: bool) -> None:
        self._files, self._settled = files, settled
        self.heads = {id(file): head for file in files if (settled or file.complete) and (head := head_of(file))}
        self._archives = _sets(files, Kind.ARCHIVE)
        self._lone = sorted((it for it in files if it.head.kind not in (Kind.ARCHIVE, *SIDECARS)), key=_size)
        if len(self._lone) > SMALL_LONE_FILES:
            self._lone[SMALL_LONE_FILES:] = self._lone[-1:]
        # Only a release that is whole shows which volume is the last.
        ends = [*self._archives, *([file] for file in self._lone)] if settled else []
        self._ends = {id(volumes[0]): volumes for volumes in ends}

    def in_order(self, answers: Mapping[int, Answer]) -> list[Target]:
        """Cheapest first. What the answers so far have shown may add to them."""
        return sorted(self._targets(answers), key=lambda it: (it.purpose is Purpose.FINGERPRINT, it.size))

    def tails(self, answers: Mapping[int, Answer]) -> Iterator[Target]:
        for volumes in self._ends.values():
            head = self.heads.get(id(volumes[0]))
            found = answers[head.key].inspection if head and head.key in answers else None
            is_unlisted = found and found.content is Content.SEVENZIP and not (found.entries or found.encryption)
            if (is_unlisted or _is_sevenzip(volumes[0])) and (probe := tail_of(volumes)):
                yield Target(Purpose.TAIL, probe, _article_size(volumes[-1]))

    def _targets(self, answers: Mapping[int, Answer]) -> Iterator[Target]:
        for par2_files in _sets(self._files, Kind.PAR2):
            smallest = min(par2_files, key=_size)
            if self._settled or ".vol" not in smallest.head.name.lower():  # Otherwise the index may yet come.
                yield from self._head(Purpose.PAR2, smallest)
        for purpose, ending in ((Purpose.NFO, ".nfo"), (Purpose.NZB, ".nzb")):
            for file in [file for file in self._files if file.head.name.lower().endswith(ending)][:1]:
                yield from self._head(purpose, file)
        for first, *_ in self._archives:
            if self._settled or first.head.volume <= 1:
                yield from self._head(Purpose.FINGERPRINT if _is_sevenzip(first) else Purpose.ARCHIVE, first)
        for file in self._lone:
            yield from self._head(Purpose.LONE_FILE, file)
        yield from self.tails(answers)

    def _head(self, purpose: Purpose, file: File) -> Iterator[Target]:
        if probe := self.heads.get(id(file)):
            yield Target(purpose, probe, _article_size(file))


def _sets(files: Sequence[File], kind: Kind) -> list[list[File]]:
    """The largest sets of that kind, each in the order of its volumes."""
    sets: dict[tuple[str, bool], list[File]] = defaultdict(list)
    for file in files:
        if file.head.kind is kind and not file.head.name.lower().endswith(".rev"):
            sets[file.head.stem, _is_sevenzip(file)].append(file)
    largest = sorted(sets.values(), key=lambda some: -sum(map(_size, some)))[:MOST_SETS]
    return [sorted(some, key=lambda file: file.head.volume) for some in largest]


def _is_sevenzip(file: File) -> bool:
    return bool(_SEVENZIP.search(file.head.name))


def _size(file: File) -> int:
    return file.size * file.head.total // file.have


def _article_size(file: File) -> int:
    return file.size // file.have
