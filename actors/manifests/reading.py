"""An NZB's files as sightings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from actors.window.frontier import EARLIEST
from actors.window.judge import Rule, judge_file
from actors.window.sightings import sight_file
from protocol.bodies.values import PostedFile, PostedNzb, PostedSegment
from protocol.counters import find_part_counter
from protocol.kernel import padded
from protocol.manifest import Manifest, Origin
from protocol.overview import ARTICLE_MAX_BYTES, MOST_PARTS, SUBJECT_MAX_BYTES
from protocol.release import DAY, Sighting
from protocol.segments import ids_of, pack_listed
from protocol.text import decode_header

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
    seen, names = set[str](), Counter[str]()
    files: list[tuple[PostedFile, int, list[PostedSegment]]] = []
    for file in nzb.files:
        fresh = {it.message_id: it for it in file.segments if it.message_id not in seen and it.number <= MOST_PARTS}
        seen.update(fresh)
        if fresh:
            time = file.date if EARLIEST <= file.date <= manifest.time + DAY else max(manifest.time, EARLIEST)
            files.append((file, time, sorted(fresh.values(), key=attrgetter("number"))))
    numbers = [(it.number, min(it.bytes, ARTICLE_MAX_BYTES), time) for _, time, some in files for it in some]
    ids = "".join([f"{it.message_id}\n" for _, _, some in files for it in some]).encode()
    packed = pack_listed(np.array(numbers, np.uint32).reshape(-1, 3), ids, [len(some) for _, _, some in files])

    sightings = []
    for (file, _, some), *own in zip(files, *packed, strict=True):
        sighting = _sight(file, some[-1].number, own, manifest.source)
        sighting.rule = judge_file(rules, sighting)
        names[sighting.name] += 1  # A release holds each name once, and some tools give all files the same.
        count = names[sighting.name]
        sightings.append(replace(sighting, name=f"{sighting.name} ({count})") if count > 1 else sighting)
    return Draft(manifest, sightings)


def is_from_headers(sighting: Sighting) -> bool:
    """The others have their origin for a tool."""
    return sighting.tool not in _ORIGINS


def message_ids(sightings: Sequence[Sighting]) -> set[bytes]:
    return {message_id for each in sightings for message_id in ids_of(each)}


def _sight(file: PostedFile, last_part: int, packed: Sequence[object], source: Origin) -> Sighting:
    subject = file.subject.encode()[:SUBJECT_MAX_BYTES]
    start, end, _, total = find_part_counter(padded(subject), 0, len(subject))
    before, after, poster = map(decode_header, (subject[:start], subject[end:], file.poster.encode()))
    group, total = file.groups[0] if file.groups else ANY_GROUP, max(total if total <= MOST_PARTS else 0, last_part)
    rest = after, poster, group, str(source), total, packed
    sighting = sight_file(before, *rest) or sight_file(f"{before.rstrip()} yEnc ", *rest)  # It looked like a text post.
    assert sighting
    return sighting
