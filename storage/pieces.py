"""The stored form of a piece. Each of its two values begins with its version, as one byte.

outline 1:   zstd( MessagePack list of the sightings, each a list of its stored fields )
segments 2:  length of the frame as a little-endian uint32, zstd( MessagePack index ), the sightings' bits
segments 1:  length of the first frame likewise, zstd( numbers ), zstd( message-ids )

The sightings' segments follow one another in the outline's order. The index is a list of the XXH3 hash of all the bits,
each sighting's shapes, and the length of each one's bits: protocol/packing.py says what those are. In version 1, which
is only read, the numbers are 12 planes, one for each byte of part, size and time, and each id ends in a line feed.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import msgspec
import zstandard
from msgspec.structs import astuple
from xxhash import xxh3_64_intdigest

from protocol.release import STORED_FIELDS, Piece, Segments, Sighting, segments_of

_OUTLINE_VERSION, _SEGMENTS_VERSION = 1, 2

_SMALL_BYTES = 12_000  # Below this, entropy coding takes most of the time and saves little.
_SMALL, _LARGE = (
    zstandard.ZstdCompressionParameters.from_level(level, hash_log=9, write_checksum=True) for level in (-1, 1)
)
_OUTLINE = msgspec.msgpack.Decoder(list[Sighting])
_INDEX = msgspec.msgpack.Decoder(tuple[int, list[bytes], list[int]])
_encode = msgspec.msgpack.Encoder().encode


class UnknownFormat(Exception):
    pass


class DamagedPiece(Exception):
    pass


class PieceWriter:
    """For one thread."""

    def __init__(self) -> None:
        self._small, self._large = (zstandard.ZstdCompressor(compression_params=it) for it in (_SMALL, _LARGE))

    def _compress(self, value: object) -> bytes:
        data = _encode(value)
        return (self._small if len(data) < _SMALL_BYTES else self._large).compress(data)

    def write(self, release: int, sightings: Sequence[Sighting]) -> Piece:
        outline = self._compress([astuple(each)[:STORED_FIELDS] for each in sightings])
        segments = list(map(segments_of, sightings))
        bits = b"".join(each_bits := [each.bits for each in segments])
        index = xxh3_64_intdigest(bits), [each.shapes for each in segments], list(map(len, each_bits))
        frame = self._compress(index)
        start = b"%c%s" % (_SEGMENTS_VERSION, len(frame).to_bytes(4, "little"))
        return Piece(release, b"%c%s" % (_OUTLINE_VERSION, outline), b"".join([start, frame, bits]))


def read_piece(outline: bytes, segments: bytes) -> list[Sighting]:
    sightings = read_outline(0, outline)
    attach_segments(sightings, segments)
    return sightings


def read_outline(piece: int, outline: bytes) -> list[Sighting]:
    _check_version(outline, _OUTLINE_VERSION)
    sightings = _OUTLINE.decode(zstandard.decompress(outline[1:]))
    for sighting in sightings:
        sighting.piece = piece
    return sightings


def attach_segments(sightings: Sequence[Sighting], encoded: bytes) -> None:
    """Give all the sightings of one piece their segments."""
    _check_version(encoded, _SEGMENTS_VERSION)
    cut = 5 + int.from_bytes(encoded[1:5], "little")
    frame, rest = zstandard.decompress(encoded[5:cut]), encoded[cut:]
    segments = _read_version_1(frame, rest, sightings) if encoded[0] == 1 else _read_version_2(frame, rest)
    for sighting, own in zip(sightings, segments, strict=True):
        sighting.segments = own


def _read_version_2(index: bytes, bits: bytes) -> list[Segments]:
    checksum, shapes, lengths = _INDEX.decode(index)
    if xxh3_64_intdigest(bits) != checksum:  # The kernel that unpacks them checks no bounds.
        raise DamagedPiece("a piece's segments do not match their checksum")
    return list(map(Segments, shapes, [bits[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]))


def _read_version_1(planes: bytes, ids: bytes, sightings: Sequence[Sighting]) -> list[Segments]:
    import numpy as np  # Searching imports this module, and should not wait for numba.

    from protocol.segments import pack_listed

    numbers = np.frombuffer(planes, np.uint8).reshape(12, -1).T.copy().view("<u4")
    return pack_listed(numbers, zstandard.decompress(ids), [each.articles for each in sightings]).segments


def _check_version(value: bytes, latest: int) -> None:
    if not 1 <= value[0] <= latest:
        raise UnknownFormat(f"a piece has format {value[0]}, which only a newer newsreel can read")
