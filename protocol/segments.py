"""A sighting's segments: making them, a selection of them, the ones that go into an NZB."""

import sys
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from protocol import packing
from protocol.kernel import PADDING, Integers, Records, Text, kernel, padded
from protocol.packing import ARTICLE
from protocol.release import File, Segments, Sighting, segments_of
from protocol.spans import Spans

Numbers = NDArray[np.uint32]  # A row for each article.
PART, SIZE, TIME = range(3)
ARTICLES_AT_ONCE = 20_000

_EXTENT = np.dtype([(name, np.int64) for name in ("size", "first", "last", "spans", "shapes", "bits")])


class Packed(NamedTuple):
    """Some files' articles, as columns of the sighting's fields of these names."""

    parts: list[Spans]
    articles: list[int]
    size: list[int]
    first: list[int]
    last: list[int]
    segments: list[Segments]


def pack_files(articles: Records, ids: Text, starts: Integers) -> Packed:
    """Each file's articles run from one of `starts` to the next, in the order of their parts."""
    packed = Packed([], [], [], [], [], [])
    # In rounds, since the buffers must have room for the worst case, which is three times the usual one.
    cuts = np.unique([*starts.searchsorted(np.arange(0, len(articles), ARTICLES_AT_ONCE)), len(starts) - 1])
    for first, last in pairwise(cuts):
        for column, more in zip(packed, _pack_some(articles, ids, starts[first : last + 1]), strict=True):
            column += more  # type: ignore[operator]
    return packed


def _pack_some(articles: Records, ids: Text, starts: Integers) -> Packed:
    count, id_bytes = starts[-1] - starts[0], articles["id_length"][starts[0] : starts[-1]].sum(dtype=np.int64)
    extents, parts = np.zeros(len(starts), _EXTENT), np.empty((2, count), np.int32)
    shapes, bits = np.empty((2, id_bytes + packing.MOST_NUMBER_BYTES * count + PADDING), np.uint8)
    _pack_files(articles, ids, starts, extents, parts, shapes, bits)
    size, first, last, span_cuts, shape_cuts, bit_cuts = (extents[name].tolist() for name in _EXTENT.fields or ())
    all_spans = tuple(zip(*parts[:, : span_cuts[-1]].tolist(), strict=True))
    all_shapes, all_bits = shapes[: shape_cuts[-1]].tobytes(), bits[: bit_cuts[-1]].tobytes()
    segments = map(
        Segments, [all_shapes[a:b] for a, b in pairwise(shape_cuts)], [all_bits[a:b] for a, b in pairwise(bit_cuts)]
    )
    own_spans = [all_spans[start:end] for start, end in pairwise(span_cuts)]
    return Packed(own_spans, np.diff(starts).tolist(), size[1:], first[1:], last[1:], list(segments))


def pack_listed(numbers: Numbers, ids: bytes, counts: Iterable[int]) -> Packed:
    """The same, from ids that each end in a line feed, and the count of each file's articles."""
    text = padded(ids)
    ends = np.flatnonzero(text == ord("\n"))
    articles = np.empty(len(numbers), ARTICLE)
    articles["part"], articles["size"], articles["time"] = numbers.T
    articles["id_length"] = np.diff(ends, prepend=-1) - 1
    articles["id"] = ends - articles["id_length"]
    return pack_files(articles, text, np.cumsum([0, *counts]))


@kernel
def _pack_files(
    articles: Records, ids: Text, starts: Integers, extents: Records, parts: NDArray[np.int32], shapes: Text, bits: Text
) -> None:
    """A file's extent, with where its spans, shapes and bits end, goes one place on: the first stays zero."""
    for file in range(len(starts) - 1):
        own, before, extent = articles[starts[file] : starts[file + 1]], extents[file], extents[file + 1]
        size, first, last, span, previous = 0, 2**32, 0, before["spans"], -2
        for article in own:
            size, first, last = size + article["size"], min(first, article["time"]), max(last, article["time"])
            if article["part"] > previous + 1:
                parts[0, span] = article["part"]
                span += 1
            parts[1, span - 1] = previous = article["part"]
        extent["size"], extent["first"], extent["last"], extent["spans"] = size, first, last, span
        extent["shapes"], extent["bits"] = packing.pack(own, ids, shapes, before["shapes"], bits, before["bits"])


def unpack(sighting: Sighting, most: int = sys.maxsize) -> tuple[Numbers, list[bytes]]:
    """The first articles and their message-ids, without brackets."""
    segments = segments_of(sighting)
    count, id_bytes = packing.measure(segments.shapes)
    numbers, ids = np.empty((count, 3), np.uint32), np.empty(id_bytes, np.uint8)
    end = packing.unpack(segments.shapes, segments.bits + bytes(8), numbers, ids, most)
    return numbers[:most], ids[:end].tobytes().split()


def ids_of(sighting: Sighting) -> list[bytes]:
    return unpack(sighting)[1]


def select(sighting: Sighting, keep: Sequence[bool] | NDArray[np.bool_]) -> Sighting | None:
    """The sighting with only some of its articles."""
    numbers, ids = unpack(sighting)
    if not len(numbers := numbers[keep]):
        return None
    packed = pack_listed(numbers, b"\n".join([*compress(ids, keep), b""]), [len(numbers)])
    return msgspec.structs.replace(sighting, **{name: column[0] for name, column in packed._asdict().items()})


def without(sighting: Sighting, known: set[bytes]) -> Sighting | None:
    """The sighting less the message-ids that are known, to which its own are added."""
    keep = []
    for message_id in ids_of(sighting):
        keep.append(message_id not in known)
        known.add(message_id)
    return sighting if all(keep) else select(sighting, keep)


def articles_of(file: File, most: int = sys.maxsize) -> tuple[Numbers, list[bytes]]:
    """One article for each part, in order. Of a part that was posted twice, the earlier counts."""
    if len(file.sightings) == 1 and file.head.articles == file.have:
        return unpack(file.head, most)
    unpacked = list(map(unpack, file.sightings))
    numbers, ids = np.concatenate([some for some, _ in unpacked]), [each for _, some in unpacked for each in some]
    if len(ids) == file.have:
        order = numbers[:, PART].argsort()
    else:
        order = np.lexsort((np.array(ids), numbers[:, TIME], numbers[:, PART]))
        order = order[np.unique(numbers[order, PART], return_index=True)[1]]
    return numbers[order[:most]], [ids[index] for index in order[:most].tolist()]
