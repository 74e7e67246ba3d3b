"""Sightings that are on their way to being one release, and the one way in which such uploads are joined."""

from collections.abc import Callable, Iterable
from enum import IntFlag, auto

from actors.window.identity import SIDECARS, Key
from protocol import spans
from protocol.names import Kind
from protocol.release import FILES, FIRST, KIND, LAST, Sighting
from protocol.spans import Span, Spans

MOST_CANDIDATES = 64  # Keeps thousands of uploads under one key from costing their square.
MAIN_KINDS = frozenset((Kind.ARCHIVE, Kind.VIDEO, Kind.BOOK, Kind.EXECUTABLE))


class Context(IntFlag):
    """What a release owes to its neighbours. The values are stored."""

    ALONE = 0
    SHARES_TITLE = auto()  # Only file counters tell it from others of its title.
    IN_BATCH = auto()  # Its file counter counts a batch of releases.
    ALBUM = auto()


class Upload:
    __slots__ = ("_counters", "_parts", "context", "first", "identities", "kinds", "last", "most_files", "sightings")

    def __init__(self, identity: Key, sightings: list[Sighting]) -> None:
        self.identities, self.sightings = {identity}, sightings
        self.first: int = min(map(FIRST, sightings))
        self.last: int = max(map(LAST, sightings))
        self.most_files: int = max(map(FILES, sightings))  # By a file counter.
        self.kinds: set[Kind] = set(map(KIND, sightings))
        self.context = Context.ALONE
        self._parts: dict[str, Spans] | None = None
        self._counters: dict[int, dict[int, str]] | None = None

    @property
    def head(self) -> Sighting:
        """The sighting that speaks for the upload, whatever the order or the size of the batches."""
        counted = [each for each in self.sightings if each.files == self.most_files]
        return min(counted, key=lambda each: (each.number, each.name, each.parts[0], each.first))

    @property
    def is_sidecar(self) -> bool:
        return self.kinds <= SIDECARS

    @property
    def parts(self) -> dict[str, Spans]:
        """By file name."""
        if self._parts is None:
            self._parts = {}
            _note_parts(self._parts, self.sightings)
        return self._parts

    @property
    def counters(self) -> dict[int, dict[int, str]]:
        """The stem under each number of each file total."""
        if self._counters is None:
            self._counters = {}
            _note_counters(self._counters, self.sightings)
        return self._counters

    def absorb(self, other: "Upload") -> None:
        self.sightings += other.sightings
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        self.most_files = max(self.most_files, other.most_files)
        self.identities |= other.identities
        self.kinds |= other.kinds
        self.context |= other.context
        if self._parts is not None:
            _note_parts(self._parts, other.sightings)
        if self._counters is not None:
            _note_counters(self._counters, other.sightings)

    def has_ripened(self) -> bool:
        """Whether new sightings complete a file that may be probed at once, which a later volume may not."""
        new = (each for each in self.sightings if not each.piece and each.volume <= 1)
        return any(spans.count(self.parts[each.name]) == each.total for each in new)

    def gap_to(self, other: "Upload") -> int:
        return max(other.first - self.last, self.first - other.last, 0)

    def shares_file(self, other: "Upload") -> bool:
        return not self.parts.keys().isdisjoint(other.parts)

    def is_repeated_by(self, other: "Upload") -> bool:
        """Whether they hold a file twice, rather than each some of it. A few retried parts do not count."""
        for name, theirs in other.parts.items():
            ours = self.parts.get(name)
            if ours and 2 * spans.count_common(ours, theirs) > min(spans.count(ours), spans.count(theirs)):
                return True
        return False

    def counts_apart_from(self, other: "Upload") -> bool:
        """Whether the file counters say that these are two uploads."""
        for total, theirs in other.counters.items():
            ours = self.counters.get(total)
            if ours and any(ours.get(number, stem) != stem for number, stem in theirs.items()):
                return True
        if self.counters and other.counters and self.counters.keys().isdisjoint(other.counters):
            return self._stems().isdisjoint(other._stems())
        return False

    def _stems(self) -> set[str]:
        return {stem for stems in self.counters.values() for stem in stems.values()}


def is_counted(sighting: Sighting) -> bool:
    """Tools write [1/1] on every picture or track that is posted by itself."""
    return sighting.files > 1 or (sighting.files == 1 and sighting.kind in MAIN_KINDS)


def _note_parts(parts: dict[str, Spans], sightings: Iterable[Sighting]) -> None:
    more: dict[str, list[Span]] = {}
    for each in sightings:
        if each.name in parts:
            more.setdefault(each.name, []).extend(each.parts)
        else:
            parts[each.name] = each.parts
    for name, some in more.items():
        parts[name] = spans.union([*parts[name], *some])


def _note_counters(counters: dict[int, dict[int, str]], sightings: Iterable[Sighting]) -> None:
    for each in sightings:
        if is_counted(each):
            stems = counters.setdefault(each.files, {})
            stems[each.number] = min(stems.get(each.number, each.stem), each.stem)


def in_order(uploads: Iterable[Upload]) -> list[Upload]:
    def place(upload: Upload) -> tuple[int, int, str, str]:
        head = upload.head
        return upload.first, head.number, head.name, head.group

    return sorted(uploads, key=place)


def gather(uploads: list[Upload], reach: int, joins: Callable[[Upload, Upload], bool]) -> list[Upload]:
    """In order of time, let each upload join the nearest earlier one that will have it, or else stand alone."""
    if len(uploads) < 2:
        return uploads
    gathered: list[Upload] = []
    recent: list[Upload] = []  # The one last added to comes first.
    for upload in in_order(uploads):
        recent = [each for each in recent[:MOST_CANDIDATES] if each.gap_to(upload) <= reach]
        host = next((each for each in sorted(recent, key=upload.gap_to) if joins(each, upload)), None)
        if host:
            host.absorb(upload)
            recent.remove(host)
        else:
            gathered.append(upload)
        recent.insert(0, host or upload)
    return gathered
