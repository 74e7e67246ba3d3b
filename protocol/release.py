"""The shared values: a sighting of a file, the files that sightings add up to, a piece, a release, a batch."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec

from protocol import spans
from protocol.names import Kind
from protocol.spans import Spans

MINUTE, HOUR, DAY = 60, 3600, 86400
PAUSE_SECONDS = 3 * HOUR  # A longer pause separates uploads.
OPEN_SECONDS = DAY  # For this long after its last article, an upload can be added to.


class Segments(msgspec.Struct, frozen=True, gc=False):
    """The articles of one sighting, in the order of their parts, as `packing` writes them."""

    shapes: bytes
    bits: bytes


class Sighting(msgspec.Struct, array_like=True, gc=False):
    """What one batch saw of one file in one group, with no long pause in it.

    The fields down to `rule` are stored, by position. New ones go after it, with a default.
    """

    subject: str  # As an NZB gives it: that of part 1.
    poster: str
    group: str
    tool: str  # The shape of the message-ids.
    title: str
    tag: str  # A random token in the place of a title.
    name: str
    stem: str
    kind: Kind
    volume: int
    readable: bool  # Whether the stem is.
    number: int  # The file counter: number of files.
    files: int
    password: str
    total: int  # The parts that the file should have.
    parts: Spans
    articles: int  # More than the parts, if some were posted twice.
    size: int
    first: int  # Unix time.
    last: int
    rule: str = ""  # The judge's rule that calls it garbage.

    piece: int = 0  # Where it is stored; 0 while it is not.
    segments: Segments | None = None  # Those of a stored sighting are only fetched when needed.


STORED_FIELDS = Sighting.__struct_fields__.index("piece")
# For `map`, which reads a field of many sightings several times as fast as a generator does.
FIRST, LAST, FILES, KIND = map(attrgetter, ("first", "last", "files", "kind"))
PIECE, TAG, TITLE = map(attrgetter, ("piece", "tag", "title"))


def segments_of(sighting: Sighting) -> Segments:
    assert sighting.segments is not None, "the sighting's piece has not been fetched"
    return sighting.segments


class File(msgspec.Struct, gc=False):
    head: Sighting  # The one with the lowest part, which speaks for the file.
    sightings: list[Sighting]
    parts: Spans
    have: int
    size: int

    @property
    def complete(self) -> bool:
        return self.have == self.head.total


_PLACE = attrgetter("head.number", "head.name")


def files_of(sightings: Iterable[Sighting]) -> list[File]:
    """A release's files, each once, in the order of their counter and name."""
    by_name: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        by_name[sighting.name].append(sighting)
    files = []
    for namesakes in by_name.values():
        if len(namesakes) == 1:
            head, have = namesakes[0], spans.count(namesakes[0].parts)
            files.append(File(head, namesakes, head.parts, have, head.size * have // head.articles))
        else:
            files += map(_fullest_version, _told_apart_by_counter(namesakes))
    files.sort(key=_PLACE)
    return files


def _told_apart_by_counter(namesakes: list[Sighting]) -> Iterable[list[Sighting]]:
    """Folders are lost in posting, so one name under two numbers of a counter is two files."""
    files, lowest = max((each.files, -each.number) for each in namesakes)
    by_number: dict[int, list[Sighting]] = defaultdict(list)
    for each in namesakes:
        by_number[each.number if each.files == files else -lowest].append(each)
    return by_number.values()


def _fullest_version(sightings: list[Sighting]) -> File:
    """Parts of a file that was posted again in another part size do not mix."""
    totals = sorted({each.total for each in sightings})
    versions = [_file([each for each in sightings if each.total == total]) for total in totals]
    return max(versions, key=lambda file: file.have / file.head.total)


def _file(sightings: list[Sighting]) -> File:
    head = min(sightings, key=lambda each: (each.parts[0][0], each.first, each.subject))
    parts = spans.union([span for each in sightings for span in each.parts])
    size, articles = sum([each.size for each in sightings]), sum([each.articles for each in sightings])
    have = spans.count(parts)
    return File(head, sightings, parts, have, size * have // articles)


class Piece(msgspec.Struct, frozen=True, gc=False):
    """The sightings that one batch added to one release, encoded. Never changed once written."""

    release: int
    outline: bytes
    segments: bytes


class Release(msgspec.Struct, frozen=True, gc=False):
    """What the headers say of a release. Probes may know better."""

    id: int
    title: str
    readable: bool  # A release that is not is pending, and its title is the name that it was posted under.
    words: str
    poster: str
    groups: list[str]
    tool: str
    password: str
    rule: str
    first: int
    last: int
    files: int
    file_total: int  # 0 if nothing says.
    segments: int
    segment_total: int  # Of the files that were seen.
    size: int
    complete: bool  # By its own counters.
    repairable: bool
    context: int  # What it owes to its neighbours: see `Context`.
    worth_probing: bool


@dataclass(slots=True)
class Batch:
    sightings: list[Sighting]
    tally: Counter[str] = field(default_factory=Counter)  # Articles by what became of them.
    missing: Spans = ()  # Article numbers that the server did not have.
    frontier: int = 0
    late: bool = False  # It fills holes, so the window has not seen its articles' siblings.


@dataclass(frozen=True, slots=True)
class Shelved:
    """A stored release, as assembly needs it."""

    id: int
    context: int
    merged: bool  # Bodies have shown that its pieces belong together, whatever the headers say.
    outlines: list[tuple[int, bytes]]  # By piece id.


@dataclass(slots=True)
class Changes:
    """What a batch does to the catalog."""

    releases: list[Release] = field(default_factory=list)  # New or changed.
    pieces: list[Piece] = field(default_factory=list)
    links: list[tuple[int, int, int]] = field(default_factory=list)  # Key, day, release.
    moved: dict[int, int] = field(default_factory=dict)  # Stored pieces, and their new release.
    divided: list[int] = field(default_factory=list)  # Stored pieces that new ones replace.
    absorbed: dict[int, int] = field(default_factory=dict)  # Releases that are gone, and their heirs.
    ripe: list[int] = field(default_factory=list)  # Unfinished releases that have just got a file to probe.
    tally: Counter[str] = field(default_factory=Counter)
