"""The articles of a release that are worth reading, and may be read now."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from actors.window.identity import SIDECARS
from actors.window.summary import SHORT_VOLUME
from protocol.bodies.values import Content, Inspection
from protocol.keys import hash_key
from protocol.names import Kind
from protocol.probes import Answer, Probe
from protocol.release import File
from protocol.segments import PART, TIME, articles_of

MOST_SETS = 5  # Of par2 files, and of archives.
SMALL_LONE_FILES = 3  # Among random names, the par2 is one of the smallest,
ODD_LONE_FILES = 10  # or at least not of one size with its neighbours, as volumes are.
MOST_ARTICLES = 8  # That one listing may run through,
MOST_LIST_ARTICLES = 32  # unless its file is named as nothing but a list.

_LIST = re.compile(r"\.nzb$|^(?!.*\.vol\d*[+-]).*\.par2$", re.I)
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
    most = MOST_LIST_ARTICLES if _LIST.search(file.head.name) else MOST_ARTICLES if is_listing else 1
    numbers, ids = articles_of(file, min(file.parts[0][1], most))
    return _probe(ids, int(numbers[0, TIME]), False)


def tail_of(volumes: Sequence[File]) -> Probe | None:
    """The last articles of a set, backwards and across volumes, as far as none is missing."""
    ids: list[bytes] = []
    time = 0
    for file, later in zip(volumes[::-1], [None, *volumes[:0:-1]], strict=True):
        if file.parts[-1][1] != file.head.total or (later and not _follows(later, file)) or len(ids) >= MOST_ARTICLES:
            break
        numbers, own = articles_of(file)
        ids += own[::-1][: int(numbers[-1, PART]) - file.parts[-1][0] + 1]
        time = time or int(numbers[-1, TIME])
        if not file.complete:
            break
    return _probe(ids[:MOST_ARTICLES], time, True) if ids else None


def _follows(later: File, file: File) -> bool:
    if later.head.volume:
        return later.head.volume == file.head.volume + 1
    return later.head.number == file.head.number + 1


def _probe(ids: list[bytes], time: int, is_tail: bool) -> Probe:
    names = [each.decode() for each in ids]
    return Probe(hash_key((names[0], "tail" if is_tail else "head")), time, is_tail, names)


class Targets:
    def __init__(self, files: Sequence[File], settled: bool) -> None:
        self._files, self._settled = files, settled
        self.heads = {id(file): head for file in files if (settled or file.complete) and (head := head_of(file))}
        self._archives = _sets(files, Kind.ARCHIVE)
        self._loose = [file for file in files if file.head.kind not in (Kind.ARCHIVE, *SIDECARS)]
        self._lone = _telling(self._loose)

    def in_order(self, answers: Mapping[int, Answer]) -> list[Target]:
        """Cheapest first. What the answers so far have shown may add to them."""
        return sorted(self._targets(answers), key=lambda it: (it.purpose is Purpose.FINGERPRINT, it.size))

    def tails(self, answers: Mapping[int, Answer]) -> Iterator[Target]:
        if not self._settled:  # Only a release that is whole shows which volume is the last.
            return
        ends = [some for some in self._archives if _is_sevenzip(some[0]) or self._is_listed_at_end(some, answers)]
        ends += [some for it in self._lone if self._is_listed_at_end([it], answers) for some in self._sets_from(it)]
        for volumes in ends:
            if probe := tail_of(volumes):
                yield Target(Purpose.TAIL, probe, _article_size(volumes[-1]))

    def _is_listed_at_end(self, volumes: Sequence[File], answers: Mapping[int, Answer]) -> bool:
        """A 7z is, and so is a zip that holds much more than its start has shown."""
        head = self.heads.get(id(volumes[0]))
        found = answers[head.key].inspection if head and head.key in answers else Inspection()
        if found.content is Content.ZIP and (len(volumes) > 1 or volumes[0].head.total > 1):
            return 2 * sum(entry.size for entry in found.entries) < sum(map(_size, volumes))
        return found.content is Content.SEVENZIP and not (found.entries or found.encryption)

    def _sets_from(self, first: File) -> Iterator[list[File]]:
        """Where names say nothing, a set runs on through the counter. A short file may end it, or be none of it."""
        volumes = [first]
        for file in self._loose:
            if _follows(file, volumes[-1]) and _is_as_large(first, file):
                if not _is_as_large(file, first):
                    yield [*volumes, file]
                    break
                volumes.append(file)
        yield volumes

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
    # A split zip ends with the volume that has no number, and an old rar set begins with it.
    return [sorted(some, key=lambda it: (it.head.name.lower().endswith(".zip"), it.head.volume)) for some in largest]


def _telling(files: Sequence[File]) -> list[File]:
    """Of files whose names say nothing, those that may be a par2 or begin an archive, and the largest."""
    by_size = sorted(files, key=_size)
    odd = [file for smaller, file in pairwise(by_size) if not _is_as_large(smaller, file)]
    chosen = (*by_size[:SMALL_LONE_FILES], *odd[:ODD_LONE_FILES], *by_size[-1:], *_first_volumes(files))
    return list({id(file): file for file in chosen}.values())


def _first_volumes(files: Sequence[File]) -> list[File]:
    """The first file of the counter, and the first that is followed by one of its own size."""
    alike = [one for one, other in pairwise(files) if _is_as_large(one, other) and _is_as_large(other, one)]
    return [*files[:1], *alike[:1]]


def _is_as_large(file: File, other: File) -> bool:
    return _size(file) >= SHORT_VOLUME * _size(other)


def _is_sevenzip(file: File) -> bool:
    return bool(_SEVENZIP.search(file.head.name))


def _size(file: File) -> int:
    return file.size * file.head.total // file.have


def _article_size(file: File) -> int:
    return file.size // file.have
