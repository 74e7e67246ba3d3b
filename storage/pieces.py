"""The stored form of a piece, version 1. Both of its values begin with the version, as one byte.

outline:   zstd( MessagePack list of the sightings, each a list of its stored fields )
segments:  length of the first frame as a little-endian uint32, zstd( numbers ), zstd( message-ids )

The sightings' segments follow one another in the outline's order. Numbers are stored as 12 planes, one for each byte
of part, size and time: the high bytes hardly vary, so they shrink to nothing. Ids each end in a line feed.
"""

from collections.abc import Sequence
from itertools import accumulate

import msgspec
import numpy as np
import zstandard

from protocol.release import SEGMENT_BYTES, STORED_FIELDS, Piece, Segments, Sighting
from protocol.segments import segments_of

VERSION = b"\x01"

# Message-ids are mostly random. Looking only for long, recent matches is both faster and smaller than level 1.
_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(1, hash_log=9, min_match=7, write_checksum=True)
_OUTLINE = msgspec.msgpack.Decoder(list[Sighting])


class UnknownFormat(Exception):
    pass


class PieceWriter:
    """For one thread."""

    def __init__(self) -> None:
        self._compress = zstandard.ZstdCompressor(compression_params=_PARAMETERS).compress

    def write(self, release: int, sightings: Sequence[Sighting]) -> Piece:
        outline = msgspec.msgpack.encode([msgspec.structs.astuple(each)[:STORED_FIELDS] for each in sightings])
        segments = list(map(segments_of, sightings))
        rows = np.frombuffer(b"".join([each.numbers for each in segments]), np.uint8).reshape(-1, SEGMENT_BYTES)
        numbers, ids = self._compress(rows.T.tobytes()), self._compress(b"".join([each.ids for each in segments]))
        encoded = b"".join([VERSION, len(numbers).to_bytes(4, "little"), numbers, ids])
        return Piece(release, VERSION + self._compress(outline), encoded)


def read_piece(outline: bytes, segments: bytes) -> list[Sighting]:
    sightings = read_outline(0, outline)
    attach_segments(sightings, segments)
    return sightings


def read_outline(piece: int, outline: bytes) -> list[Sighting]:
    sightings = _OUTLINE.decode(zstandard.decompress(_after_version(outline)))
    for sighting in sightings:
        sighting.piece = piece
    return sightings


def attach_segments(sightings: Sequence[Sighting], encoded: bytes) -> None:
    """Give all the sightings of one piece their segments."""
    frames = _after_version(encoded)
    cut = 4 + int.from_bytes(frames[:4], "little")
    numbers = np.frombuffer(zstandard.decompress(frames[4:cut]), np.uint8).reshape(SEGMENT_BYTES, -1).T.tobytes()
    ids = zstandard.decompress(frames[cut:])
    rows = [0, *accumulate(sighting.articles for sighting in sightings)]
    starts = np.append(0, np.flatnonzero(np.frombuffer(ids, np.uint8) == ord("\n")) + 1)[rows].tolist()
    for at, sighting in enumerate(sightings):
        own = numbers[rows[at] * SEGMENT_BYTES : rows[at + 1] * SEGMENT_BYTES]
        sighting.segments = Segments(own, ids[starts[at] : starts[at + 1]])


def _after_version(value: bytes) -> memoryview:
    if value[:1] != VERSION:
        raise UnknownFormat(f"a piece has format {value[0]}, which only a newer newsreel can read")
    return memoryview(value)[1:]
