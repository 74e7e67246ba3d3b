"""Putting a batch among the stored releases.

The stored releases that the batch's links reach are assembled again together with it. If that changes any of them,
their own links are followed in turn. So the result is what assembling everything at once would give.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain
from typing import Protocol, TypeVar

from actors.window.assembly import assemble, large_counter
from actors.window.identity import Key, article_link, by_identity, identity, links
from actors.window.judge import FAKE_VIDEO, tally_name
from actors.window.strays import JOINABLE_PARTS
from actors.window.summary import summarize
from actors.window.upload import Context, Upload
from protocol import segments, spans
from protocol.keys import hash_key
from protocol.release import DAY, FIRST, LAST, PAUSE_SECONDS, PIECE, Batch, Changes, Release, Shelved, Sighting
from protocol.spans import Span
from storage.pieces import PieceWriter, attach_segments, read_outline

T = TypeVar("T")

SAMPLES_PER_RULE = 5


class Shelf(Protocol):
    def near(self, reach: Mapping[int, Span], known: Collection[int]) -> list[Shelved]:
        """The releases that have one of the links, and articles within its span of time."""

    def segments(self, pieces: Collection[int]) -> dict[int, bytes]: ...

    def samples(self) -> Mapping[str, int]:
        """How many releases are kept of each rule."""

    def apply(self, changes: Changes) -> None: ...

    def compute(self, function: Callable[..., T], /, *arguments: object) -> T:
        """Run a step that takes CPU time and does no I/O."""


def shelve(batch: Batch, shelf: Shelf) -> Changes:
    work, compute = Shelving(batch), shelf.compute
    compute(work.add, shelf.near(compute(work.begin, batch.sightings), ()))
    if batch.late or any(sighting.rule for sighting in batch.sightings):
        work.drop_unwanted(shelf.samples())
    compute(work.drop_repeats, shelf.segments(compute(work.overlapped_pieces)))
    return _rearrange(work, shelf)


def reshelve(releases: list[Shelved], shelf: Shelf, revise: Callable[[Sighting], Sighting]) -> Changes:
    work = Shelving(Batch([]), revise)
    work.stale.update(release.id for release in releases)
    shelf.compute(work.add, releases)
    return _rearrange(work, shelf)


def _rearrange(work: "Shelving", shelf: Shelf) -> Changes:
    while more := shelf.near(shelf.compute(work.assemble), work.stored.keys()):
        shelf.compute(work.add, more)
    changes = shelf.compute(work.changes, shelf.segments(work.divided_pieces()))
    shelf.apply(changes)
    return changes


class Shelving:
    def __init__(self, batch: Batch, revise: Callable[[Sighting], Sighting] | None = None) -> None:
        """`revise` reads stored sightings anew, for when the rules have changed."""
        self.stored: dict[int, Shelved] = {}
        self.stale: set[int] = set()  # Releases to be summarized anew in any case.
        self._new: dict[Key, list[Sighting]] = {}
        self._old: dict[Key, list[Sighting]] = defaultdict(list)
        self._late = batch.late
        self._tally = batch.tally.copy()
        self._pieces: dict[int, list[Sighting]] = {}
        self._release_of: dict[int, int] = {}  # By piece.
        self._asked: dict[int, Span] = {}
        self._changed: list[Upload] = []
        self._revise = revise
        self._revised: set[int] = set()  # Pieces.

    def begin(self, sightings: Iterable[Sighting]) -> dict[int, Span]:
        """Take the new sightings. Returns where to look for their kin."""
        self._new = by_identity(sightings)
        return self._new_reach(self._new.items())

    def _new_reach(self, identities: Iterable[tuple[Key, list[Sighting]]]) -> dict[int, Span]:
        """The links of the sightings, with the times to look at, where that has not been done yet."""
        reach: dict[int, Span] = {}
        for key, same in identities:
            first, last = min(map(FIRST, same)), max(map(LAST, same))
            for link, seconds in links(key, same):
                self._widen(reach, link, (first - seconds, last + seconds))
        return reach

    def _widen(self, reach: dict[int, Span], link: int, span: Span) -> None:
        if asked := self._asked.get(link):
            span = min(span[0], asked[0]), max(span[1], asked[1])
        if span != asked:
            reach[link] = self._asked[link] = span

    def add(self, releases: Iterable[Shelved]) -> None:
        for release in releases:
            self.stored[release.id] = release
            for piece, outline in release.outlines:
                self._pieces[piece], self._release_of[piece] = read_outline(piece, outline), release.id
                if self._revise and (revised := list(map(self._revise, self._pieces[piece]))) != self._pieces[piece]:
                    self._pieces[piece] = revised
                    self._revised.add(piece)
                    self.stale.add(release.id)
                for each in self._pieces[piece]:
                    self._old[identity(each)].append(each)

    def drop_unwanted(self, samples: Mapping[str, int]) -> None:
        """Garbage, but for a few samples; and strays from holes, unless their file is known."""
        known, counts, kept = self._old, Counter(samples), {}
        for key, same in self._new.items():
            head, articles = same[0], sum(each.articles for each in same)
            if head.rule:
                self._tally[tally_name(head.rule)] += articles
                counts[head.rule] += key not in known
                if key not in known and counts[head.rule] > SAMPLES_PER_RULE:
                    continue
            is_stray = articles == 1 and head.total > JOINABLE_PARTS and not (head.title or head.readable)
            if self._late and is_stray and key not in known:
                self._tally["per-article"] += 1
                continue
            kept[key] = same
        self._new = kept

    def overlapped_pieces(self) -> set[int]:
        """Only a piece with the same part of the same file can hold one of the batch's articles."""
        stored = list(chain.from_iterable(self._old.values()))
        names = {old.name for old in stored}
        arrived: dict[tuple[str, int], list[Span]] = defaultdict(list)
        for new in chain.from_iterable(self._new.values()):
            if new.name in names:
                arrived[new.name, new.total] += new.parts
        parts = {file: spans.union(some) for file, some in arrived.items()}
        return {old.piece for old in stored if spans.overlap(old.parts, parts.get((old.name, old.total), ()))}

    def drop_repeats(self, overlapped: Mapping[int, bytes]) -> None:
        """A message-id is stored once. That is what makes crossposts, retries and reading a range again harmless."""
        self._attach(overlapped)
        known: dict[str, set[bytes]] = defaultdict(set)  # By file name.
        for piece in overlapped:
            for old in self._pieces[piece]:
                known[old.name].update(segments.ids_of(old))

        def without_repeats(new: Sighting) -> Sighting | None:
            if new.name not in known and new.articles == spans.count(new.parts):
                return new
            rest = segments.without(new, known[new.name])
            self._tally["repeated"] += new.articles - (rest.articles if rest else 0)
            return rest

        for same in self._new.values():
            same[:] = filter(None, map(without_repeats, same))

    def assemble(self) -> dict[int, Span]:
        """Returns where else to look, given the stored releases that have changed."""
        merged = {piece: release for piece, release in self._release_of.items() if self.stored[release].merged}
        everything = {key: same for key in self._new | self._old if (same := self._of_identity(key))}
        uploads = assemble(everything, merged)
        self._changed = list(filter(self._differs, uploads))
        grown = (upload for upload in self._changed if any(map(PIECE, upload.sightings)))
        reach = self._new_reach(each for upload in grown for each in _identities(upload, upload.sightings))
        # A batch changes none of its releases until enough of them are in view, so its counter is followed regardless.
        for upload in uploads:
            if (counter := large_counter(upload)) and Context.IN_BATCH not in upload.context:
                self._widen(reach, hash_key(counter), (upload.first - PAUSE_SECONDS, upload.last + PAUSE_SECONDS))
        return reach

    def divided_pieces(self) -> set[int]:
        """Those to be written anew, mostly because their sightings no longer all belong to one release."""
        shares = (_count_pieces(upload) for upload in self._changed if any(map(PIECE, upload.sightings)))
        divided = {piece for share in shares for piece, count in share.items() if count < len(self._pieces[piece])}
        return divided | self._revised

    def changes(self, divided: Mapping[int, bytes]) -> Changes:
        self._attach(divided)
        changes, writer = Changes(divided=list(divided), tally=self._tally), PieceWriter()
        for upload, release_id in zip(self._changed, self._ids(changes.absorbed), strict=True):
            self._record(changes, summarize(release_id, upload), upload, divided.keys(), writer)
        return changes

    def _record(
        self, changes: Changes, release: Release, upload: Upload, divided: Collection[int], writer: PieceWriter
    ) -> None:
        loose = [each for each in upload.sightings if not each.piece or each.piece in divided]
        staying = (each for each in filter(PIECE, upload.sightings) if each.piece not in divided)
        moved = [each for each in staying if self._release_of[each.piece] != release.id]
        changes.releases.append(release)
        changes.moved |= {each.piece: release.id for each in moved}
        changes.links += _link_rows(release.id, _identities(upload, loose + moved))
        if loose:
            changes.pieces.append(writer.write(release.id, loose))
        if start := next((each for each in loose if each.parts[0][0] == 1), None):
            changes.links.append((article_link(start), start.first // DAY, release.id))
        if release.worth_probing and not release.complete and (moved or upload.has_ripened()):
            changes.ripe.append(release.id)
        if release.rule in ("", FAKE_VIDEO):  # Other garbage has been counted as it came.
            outcome = tally_name(release.rule) if release.rule else "kept"
            changes.tally[outcome] += sum([each.articles for each in loose if not each.piece])

    def _of_identity(self, key: Key) -> list[Sighting]:
        return self._new.get(key, []) + self._old.get(key, [])

    def _attach(self, contents: Mapping[int, bytes]) -> None:
        for piece, encoded in contents.items():
            attach_segments(self._pieces[piece], encoded)

    def _differs(self, upload: Upload) -> bool:
        before = self.stored.get(self._release_of.get(upload.sightings[0].piece, -1))
        if not before or before.context != upload.context or before.id in self.stale:
            return True
        if any(self._release_of.get(each.piece) != before.id for each in upload.sightings):
            return True
        return len(upload.sightings) != sum(len(self._pieces[piece]) for piece, _ in before.outlines)

    def _ids(self, absorbed: dict[int, int]) -> list[int]:
        """An id stays with most of its articles. One that loses its place goes on resolving to their release."""
        shares: Counter[tuple[int, int]] = Counter()
        for index, upload in enumerate(self._changed):
            for each in filter(PIECE, upload.sightings):
                shares[self._release_of[each.piece], index] += each.articles
        ids: dict[int, int] = {}
        placed = set()
        for release, index in sorted(shares, key=lambda share: (not self.stored[share[0]].merged, -shares[share])):
            if release not in placed:
                placed.add(release)
                if ids.setdefault(index, release) != release:
                    absorbed[release] = ids[index]
        return [ids.get(index) or self._new_id(upload) for index, upload in enumerate(self._changed)]

    def _new_id(self, upload: Upload) -> int:
        """A hash of the identity, the owner group and the first articles: no numbering, and so no lock for it."""
        head = upload.sightings[0]
        article = (head.segments.shapes[:256] + head.segments.bits[:32]).hex() if head.segments else str(head.piece)
        release_id = hash_key((*identity(head), head.group, head.name, article, str(head.first)))
        while release_id in self.stored:  # It was split off a release that began with the same article.
            release_id = hash_key((str(release_id),))
        return release_id


def _count_pieces(upload: Upload) -> Counter[int]:
    return Counter(filter(None, map(PIECE, upload.sightings)))


def _identities(upload: Upload, sightings: list[Sighting]) -> Iterable[tuple[Key, list[Sighting]]]:
    """Some of the upload's sightings, by their identity."""
    if len(upload.identities) == 1 and sightings:
        return zip(upload.identities, [sightings], strict=True)
    return by_identity(sightings).items()


def _link_rows(release: int, identities: Iterable[tuple[Key, list[Sighting]]]) -> set[tuple[int, int, int]]:
    rows = set()
    for key, same in identities:
        days = range(min(map(FIRST, same)) // DAY, max(map(LAST, same)) // DAY + 1)
        rows |= {(link, day, release) for link, _ in links(key, same) for day in days}
    return rows
