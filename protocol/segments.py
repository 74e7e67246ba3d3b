"""Looking inside a sighting's segments: their extent, a selection of them, the ones that go into an NZB."""

from collections.abc import Iterator, Sequence
from itertools import compress

import msgspec
import numpy as np
from numpy.typing import NDArray

from protocol import spans
from protocol.release import File, Segments, Sighting
from protocol.spans import Spans

Numbers = NDArray[np.uint32]  # A row for each article.
PART, SIZE, TIME = range(3)
Extent = tuple[Spans, int, int, int, int]  # A sighting's parts, articles, size, first and last.


def segments_of(sighting: Sighting) -> Segments:
    assert sighting.segments is not None, "the sighting's piece has not been fetched"
    return sighting.segments


def numbers_of(segments: Segments) -> Numbers:
    return np.frombuffer(segments.numbers, "<u4").reshape(-1, 3)


def extents(numbers: Numbers, starts: NDArray[np.int64]) -> Iterator[Extent]:
    """The extent of each stretch of rows, within which the parts are in order."""
    parts, times = numbers[:, PART], numbers[:, TIME]
    opens = np.empty(len(parts), np.bool_)
    opens[1:] = parts[1:] > parts[:-1] + 1
    opens[starts] = True
    span_starts = np.flatnonzero(opens)
    all_spans = tuple(
        zip(parts[span_starts].tolist(), parts[np.append(span_starts[1:], len(parts)) - 1].tolist(), strict=True)
    )
    cuts = [*span_starts.searchsorted(starts).tolist(), len(all_spans)]
    return zip(
        map(all_spans.__getitem__, map(slice, cuts, cuts[1:])),
        np.diff(starts, append=len(parts)).tolist(),
        np.add.reduceat(numbers[:, SIZE], starts, dtype=np.int64).tolist(),
        np.minimum.reduceat(times, starts).tolist(),
        np.maximum.reduceat(times, starts).tolist(),
        strict=True,
    )


def select(sighting: Sighting, keep: Sequence[bool] | NDArray[np.bool_]) -> Sighting | None:
    """The sighting with only some of its articles."""
    segments = segments_of(sighting)
    numbers = numbers_of(segments)[keep]
    if not len(numbers):
        return None
    ids = b"".join(compress(segments.ids.splitlines(keepends=True), keep))
    [(parts, articles, size, first, last)] = extents(numbers, np.zeros(1, np.int64))
    return msgspec.structs.replace(
        sighting, parts=parts, articles=articles, size=size, first=first, last=last,
        segments=Segments(numbers.tobytes(), ids),
    )  # fmt: skip


def without(sighting: Sighting, known: set[bytes]) -> Sighting | None:
    """The sighting less the message-ids that are known, to which its own are added."""
    keep = []
    for message_id in segments_of(sighting).ids.split():
        keep.append(message_id not in known)
        known.add(message_id)
    return sighting if all(keep) else select(sighting, keep)


def has_repeated_parts(sighting: Sighting) -> bool:
    return sighting.articles > spans.count(sighting.parts)


def articles_of(file: File) -> tuple[Numbers, list[bytes]]:
    """One article for each part, in order. Of a part that was posted twice, the earlier counts."""
    all_segments = [segments_of(sighting) for sighting in file.sightings]
    numbers = np.concatenate([numbers_of(segments) for segments in all_segments])
    ids = b"".join(segments.ids for segments in all_segments).split()
    if len(ids) == file.have:
        if len(all_segments) == 1:
            return numbers, ids
        order = numbers[:, PART].argsort()
    else:
        order = np.lexsort((np.array(ids), numbers[:, TIME], numbers[:, PART]))
        order = order[np.unique(numbers[order, PART], return_index=True)[1]]
    return numbers[order], [ids[index] for index in order.tolist()]
