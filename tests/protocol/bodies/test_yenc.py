import binascii
import zlib

import pytest

from protocol.bodies.yenc import Body, decode_body, decode_yenc
from tests.protocol.bodies.builders import noise, yenc

DATA = noise(3000)
XZVER = "=ybegin line=128 size=-1"
PART = "=ybegin part=2 line=128 size=9000 name=harbour.bin\r\n=ypart begin=3001 end=6000"


@pytest.mark.parametrize("size", [1, 3000, 10 << 20, 13_000_000])
@pytest.mark.parametrize("terminator", [b"", b".\r\n"])
def test_an_xzver_reply_of_any_size_decodes(size, terminator):
    data = noise(size)
    assert decode_yenc(yenc(data, XZVER, f"=yend crc32={zlib.crc32(data):08x}") + terminator) == data


def test_dots_are_unstuffed():
    assert decode_yenc(b"=ybegin size=-1\r\n..k\r\n...\r\n=yend\r\n") == b"\4A\4\4"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (yenc(DATA, XZVER, "=yend crc32=00000001"), "CRC"),
        (yenc(DATA, PART, "=yend size=3000 pcrc32=00000001"), "CRC"),
        (yenc(DATA, XZVER, "=yend size=2999"), "size"),
        (yenc(DATA)[:2000], "=yend"),
        (b"hello\r\n", "=ybegin"),
        (yenc(DATA, "=ybegin name=" + "n" * 200_000), "line exceeds"),
        (b"=ybegin size=1\r\n" + b"k" * (11 << 20) + b"\r\n=yend\r\n", "megabytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(lines, cause):
    with pytest.raises(ValueError, match=cause):
        decode_yenc(lines)


@pytest.mark.parametrize("crc", ["", "crc32=00000001", f"pcrc32=ffffffff{zlib.crc32(DATA):08X}"])
def test_a_part_is_held_only_to_its_own_crc(crc):
    assert decode_body(yenc(DATA, PART, f"=yend size=3000 {crc}")) == Body("harbour.bin", 9000, 3000, DATA)


def test_a_preamble_that_looks_like_uuencode_is_skipped():
    assert decode_body(b"M" * 61 + b"\r\n" + yenc(DATA)).data == DATA


@pytest.mark.parametrize("claim", [2**31, 2**38, 2**63 - 1, 10**30, -1])
def test_claimed_sizes_are_not_believed(claim):
    head = f"=ybegin part=1 line={claim} size={claim} name=x\r\n=ypart begin=1 end={claim}"
    assert decode_body(yenc(DATA, head)).data == DATA


@pytest.mark.parametrize("size", [2998, 2999, 3000])
def test_uuencode_gives_the_file_size_only_when_it_ends(size):
    data = DATA[:size]
    lines = b"".join(binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, size, 45))
    lines = (b"Enjoy.\nbegin 644 gull.jpg\n" + lines).replace(b"\n", b"\r\n").replace(b"\n.", b"\n..")
    assert decode_body(lines + b"`\r\nend\r\n") == Body("gull.jpg", size, 0, data)
    assert decode_body(lines) == Body("gull.jpg", 0, 0, data)
