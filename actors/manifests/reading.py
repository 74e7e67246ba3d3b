"""An NZB's files as sightings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from actors.window.collector import Collected
from actors.window.frontier import EARLIEST
from actors.window.judge import Rule
from actors.window.sightings import sight
from protocol.bodies.values import PostedFile, PostedNzb, PostedSegment
from protocol.counters import find_part_counter
from protocol.kernel import padded
from protocol.manifest import Manifest, Origin
from protocol.overview import ARTICLE_MAX_BYTES, MOST_PARTS, SUBJECT_MAX_BYTES
from protocol.release import DAY, Segments, Sighting
from protocol.segments import extents, segments_of

ANY_GROUP = "alt.binaries.misc"  # An NZB must name one, though downloaders ask by message-id.

_ORIGINS = frozenset(map(str, Origin))


@dataclass(frozen=True, slots=True)
class Draft:
    """A manifest that has yet to be stored."""

    manifest: Manifest
    sightings: list[Sighting]

    @property
    def segments(self) -> int:
        return sum(each.articles for each in self.sightings)


def draft(manifest: Manifest, nzb: PostedNzb, rules: Sequence[Rule] = ()) -> Draft:
    """Every message-id is kept, once. The manifest's time stands in for a date that cannot be."""
    sightings, seen, names = [], set[str](), Counter[str]()
    for file in nzb.files:
        fresh = {it.message_id: it for it in file.segments if it.message_id not in seen and it.number <= MOST_PARTS}
        seen.update(fresh)
        if fresh:
            time = file.date if EARLIEST <= file.date <= manifest.time + DAY else max(manifest.time, EARLIEST)
            sighting = _sight(file, sorted(fresh.values(), key=lambda it: it.number), time, manifest.source, rules)
            names[sighting.name] += 1  # A release holds each name once, and some tools give all files the same.
            count = names[sighting.name]
            sightings.append(replace(sighting, name=f"{sighting.name} ({count})") if count > 1 else sighting)
    return Draft(manifest, sightings)


def is_from_headers(sighting: Sighting) -> bool:
    """The others have their origin for a tool."""
    return sighting.tool not in _ORIGINS


def message_ids(sightings: Sequence[Sighting]) -> set[bytes]:
    return {message_id for each in sightings for message_id in segments_of(each).ids.split()}


def _sight(
    file: PostedFile, segments: list[PostedSegment], time: int, source: Origin, rules: Sequence[Rule]
) -> Sighting:
    subject = file.subject.encode()[:SUBJECT_MAX_BYTES]
    start, end, _, total = find_part_counter(padded(subject), 0, len(subject))
    numbers = np.array([(it.number, min(it.bytes, ARTICLE_MAX_BYTES), time) for it in segments], "<u4")
    ids = "".join(f"{segment.message_id}\n" for segment in segments).encode()

    def sighted(before: bytes) -> Sighting | None:
        collected = Collected(
            before=before,
            after=subject[end:],
            poster=file.poster.encode(),
            tool=str(source),
            owner=0,
            total=max(total if total <= MOST_PARTS else 0, segments[-1].number),
            extent=next(extents(numbers, np.zeros(1, np.int64))),
            segments=Segments(numbers.tobytes(), ids),
        )
        return sight(collected, file.groups[0] if file.groups else ANY_GROUP, rules)

    sighting = sighted(subject[:start]) or sighted(subject[:start].rstrip() + b" yEnc ")  # It looked like a text post.
    assert sighting
    return sighting
