import numpy as np
import pytest

from protocol.names import Kind
from protocol.release import Sighting
from protocol.segments import pack_listed, unpack
from storage.pieces import DamagedPiece, PieceWriter, UnknownFormat, read_outline, read_piece


def segments(numbers, ids):
    return pack_listed(np.array(numbers, np.uint32), ids, [len(numbers)]).segments[0]


SIGHTINGS = [
    Sighting(
        subject='Häfen [2/3] "a.r00" yEnc (1/4)', poster="Ilse", group="alt.test", tool="*@b", title="Häfen", tag="tag",
        name="a.r00", stem="a", kind=Kind.ARCHIVE, volume=5, readable=True, number=2, files=3, password="pw", total=4,
        parts=((1, 1), (3, 3)), articles=2, size=1_400_001, first=1_600_000_000, last=4_000_000_000, rule="mine",
        segments=segments([(1, 700_000, 1_600_000_000), (3, 700_001, 4_000_000_000)], b"1@b\n22@b\n"),
    ),
    Sighting(
        "b (1/1)", "", "g", "*", "", "", "b", "b", Kind.OTHER, 0, False, 0, 0, "", 1, ((1, 1),), 1, 9, 8, 8,
        segments=segments([(1, 9, 8)], b"3@b\n"),
    ),
]  # fmt: skip
# Catalogs hold pieces like this one. If it cannot be read any more, the format needs a new version.
OUTLINE = bytes.fromhex(
    "0128b52ffd2494a1040092dc0015bf48c3a466656e205b322f335d2022612e723030222079456e632028312f3429a4496c7365a8616c742e"
    "74657374a32a4062a648c3a466656ea3746167a5612e723030a1610105c30203a27077049292010192030302ce00155cc1ce5f5e1000ceee"
    "6b2800a46d696e65dc0015a7622028312f3129a0a167a12aa0a0a162a1620000c20000a0019192010101090808a0d1c677b1"
)
SEGMENTS = bytes.fromhex(
    "012c00000028b52ffd2424fd0000b801030100606109aeae000a0a00081028005e6b005fee000200401c021001e55b560c28b52ffd240d69"
    "00003140620a323240620a3340620aa6f5a049"
)
EVERY_ALPHABET = (
    [[1, 700_000, 1_600_000_000], [3, 700_001, 4_000_000_000]],
    b"000aAz0z~!@b\n9fFzZ0ZZ!\xe9@b\n",
)
PACKED = bytes.fromhex(
    "023200000028b52ffd242529010093cf801c64778ac68deb92c40e220b0c0d0e0f101112131440620ac405213340620a922303badad32801"
    "080c560000004001105e9f0b000000002800a3e1a185875754d111b033ddbb8090744b8002"
)


def test_a_piece_comes_back_as_it_was_written():
    piece = PieceWriter().write(7, SIGHTINGS * 50)
    assert read_piece(piece.outline, piece.segments) == SIGHTINGS * 50


def test_a_stored_piece_of_version_1_is_read():
    assert read_piece(OUTLINE, SEGMENTS) == SIGHTINGS


def test_stored_segments_of_version_2_are_read():
    sighting, _ = read_piece(OUTLINE, PACKED)
    numbers, ids = unpack(sighting)
    assert (numbers.tolist(), ids) == (EVERY_ALPHABET[0], EVERY_ALPHABET[1].split())


def test_an_outline_is_read_without_its_segments():
    assert [(each.piece, each.segments) for each in read_outline(7, OUTLINE)] == [(7, None)] * 2


def test_a_later_format_is_refused():
    with pytest.raises(UnknownFormat, match="format 99"):
        read_outline(7, bytes([99]) + OUTLINE[1:])


def test_damage_is_noticed():
    with pytest.raises(DamagedPiece):
        read_piece(OUTLINE, PACKED[:-1] + b"?")
