"""Putting a batch among the stored releases.

The stored releases that the batch's links reach are assembled again together with it. If that changes any of them,
their own links are followed in turn. So the result is what assembling everything at once would give.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Protocol, TypeVar

from actors.window.assembly import assemble, large_counter
from actors.window.identity import article_link, by_identity, identity, links
from actors.window.judge import FAKE_VIDEO, tally_name
from actors.window.strays import JOINABLE_PARTS
from actors.window.summary import summarize
from actors.window.upload import Context, Upload
from protocol import segments, spans
from protocol.keys import hash_key
from protocol.release import DAY, PAUSE_SECONDS, Batch, Changes, Release, Shelved, Sighting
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
    compute(work.add, shelf.near(compute(work.new_reach, batch.sightings), ()))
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
        self._new = batch.sightings
        self._late = batch.late
        self._tally = batch.tally.copy()
        self._pieces: dict[int, list[Sighting]] = {}
        self._release_of: dict[int, int] = {}  # By piece.
        self._asked: dict[int, Span] = {}
        self._changed: list[Upload] = []
        self._revise = revise
        self._revised: set[int] = set()  # Pieces.

    def new_reach(self, sightings: Iterable[Sighting]) -> dict[int, Span]:
        """The links of the sightings, with the times to look at, where that has not been done yet."""
        reach: dict[int, Span] = {}
        for key, same in by_identity(sightings).items():
            first, last = min([each.first for each in same]), max([each.last for each in same])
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

    def drop_unwanted(self, samples: Mapping[str, int]) -> None:
        """Garbage, but for a few samples; and strays from holes, unless their file is known."""
        known, counts, kept = set(map(identity, self._old())), Counter(samples), []
        for key, same in by_identity(self._new).items():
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
            kept += same
        self._new = kept

    def overlapped_pieces(self) -> set[int]:
        """Only a piece with the same part of the same file can hold one of the batch's articles."""
        stored = self._old()
        names = {old.name for old in stored}
        arrived: dict[tuple[str, int], list[Span]] = defaultdict(list)
        for new in self._new:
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
                known[old.name].update(segments.segments_of(old).ids.split())
        fresh: list[Sighting] = []
        for new in self._new:
            if new.name in known or segments.has_repeated_parts(new):
                rest = segments.without(new, known[new.name])
                self._tally["repeated"] += new.articles - (rest.articles if rest else 0)
                fresh += [rest] if rest else []
            else:
                fresh.append(new)
        self._new = fresh

    def assemble(self) -> dict[int, Span]:
        """Returns where else to look, given the stored releases that have changed."""
        merged = {piece: release for piece, release in self._release_of.items() if self.stored[release].merged}
        uploads = assemble([*self._new, *self._old()], merged)
        self._changed = list(filter(self._differs, uploads))
        grown = (upload for upload in self._changed if any(each.piece for each in upload.sightings))
        reach = self.new_reach(each for upload in grown for each in upload.sightings)
        # A batch changes none of its releases until enough of them are in view, so its counter is followed regardless.
        for upload in uploads:
            if Context.IN_BATCH not in upload.context and (counter := large_counter(upload)):
                self._widen(reach, hash_key(counter), (upload.first - PAUSE_SECONDS, upload.last + PAUSE_SECONDS))
        return reach

    def divided_pieces(self) -> set[int]:
        """Those to be written anew, mostly because their sightings no longer all belong to one release."""
        shares = (Counter(each.piece for each in upload.sightings if each.piece) for upload in self._changed)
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
        staying = (each for each in upload.sightings if each.piece and each.piece not in divided)
        moved = [each for each in staying if self._release_of[each.piece] != release.id]
        changes.releases.append(release)
        changes.moved |= {each.piece: release.id for each in moved}
        changes.links += _link_rows(release.id, loose + moved)
        if loose:
            changes.pieces.append(writer.write(release.id, loose))
        if not release.readable and (starts := [each for each in loose if each.parts[0][0] == 1]):
            changes.links.append((article_link(starts[0]), starts[0].first // DAY, release.id))
        if release.worth_probing and not release.complete and (moved or upload.has_ripened()):
            changes.ripe.append(release.id)
        if release.rule in ("", FAKE_VIDEO):  # Other garbage has been counted as it came.
            outcome = tally_name(release.rule) if release.rule else "kept"
            changes.tally[outcome] += sum([each.articles for each in loose if not each.piece])

    def _old(self) -> list[Sighting]:
        return [each for piece in self._pieces.values() for each in piece]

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
            for each in upload.sightings:
                if each.piece:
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
        """A hash of the identity, the owner group and the first article: no numbering, and so no lock for it."""
        head = upload.head
        article = head.segments.ids.partition(b"\n")[0].decode() if head.segments else str(head.piece)
        release_id = hash_key((*identity(head), head.group, head.name, article, str(head.first)))
        while release_id in self.stored:  # It was split off a release that began with the same article.
            release_id = hash_key((str(release_id),))
        return release_id


def _link_rows(release: int, sightings: list[Sighting]) -> set[tuple[int, int, int]]:
    rows = set()
    for key, same in by_identity(sightings).items():
        days = range(min([each.first for each in same]) // DAY, max([each.last for each in same]) // DAY + 1)
        rows |= {(link, day, release) for link, _ in links(key, same) for day in days}
    return rows
