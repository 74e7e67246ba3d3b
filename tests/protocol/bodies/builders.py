"""Small files and articles of each format, built from their specifications."""

import io
import lzma
import random
import struct
import zipfile
import zlib
from hashlib import md5

import sabctools

from protocol.bodies.yenc import Body


def noise(count, seed=0):
    return random.Random(seed).randbytes(count)


def whole(data, name="a1b2c3"):
    return Body(name, len(data), 0, data)


def articles(data, part_bytes, name="a1b2c3"):
    return [Body(name, len(data), at, data[at : at + part_bytes]) for at in range(0, len(data), part_bytes)]


def pairs(inspection):
    return [(entry.name, entry.size) for entry in inspection.entries]


def yenc(data, head=None, trailer=None):
    """Dot-stuffed lines, without the terminator."""
    encoded, crc = sabctools.yenc_encode(data)
    head = head or f"=ybegin line=128 size={len(data)} name=harbour.bin"
    trailer = trailer or f"=yend size={len(data)} crc32={crc:08x}"
    return (head.encode() + b"\r\n" + encoded).replace(b"\r\n.", b"\r\n..") + f"\r\n{trailer}\r\n".encode()


def par2_packet(kind, body, set_id=b"S" * 16):
    rest = set_id + (b"PAR 2.0\0" + kind).ljust(16, b"\0") + body + bytes(-len(body) % 4)
    return b"PAR2\0PKT" + struct.pack("<Q", 32 + len(rest)) + md5(rest).digest() + rest


def par2(names, between=b""):
    """Each file is 1,000 bytes long. Main comes last."""
    ids = [md5(name).digest() for name in names]
    files = [
        par2_packet(b"FileDesc", file_id + bytes(16) + b"H" * 16 + struct.pack("<Q", 1000) + name)
        for file_id, name in zip(ids, names, strict=True)
    ]
    return between.join([*files, par2_packet(b"Main", struct.pack("<QI", 4096, len(ids)) + b"".join(ids))])


def rar4_block(kind, flags, fields):
    rest = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
    return struct.pack("<H", zlib.crc32(rest) & 0xFFFF) + rest


def rar4_file(name, size=5000, flags=0, kind=0x74, method=0x30):
    fields = struct.pack("<IIBIIBBHI", 4, size, 3, 0, 0x21, 29, method, len(name), 0)
    return rar4_block(kind, 0x8000 | flags, fields + name) + b"data"


def rar4(*blocks, flags=0):
    return b"Rar!\x1a\x07\x00" + rar4_block(0x73, flags, bytes(6)) + b"".join(blocks)


def vint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + vint(number // 128)


def rar5_block(fields):
    rest = vint(len(fields)) + fields
    return struct.pack("<I", zlib.crc32(rest)) + rest


def rar5_file(name, size=5000, flags=0, extra=b""):
    common = bytes([2, 3 | flags]) + vint(len(extra)) + vint(4)
    return rar5_block(common + b"\0" + vint(size) + b"\0\0\1" + vint(len(name)) + name + extra) + b"data"


def rar5(*blocks):
    return b"Rar!\x1a\x07\x01\x00" + rar5_block(b"\1\0\0") + b"".join(blocks)


def zip_of(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def number7(value):
    return b"\xff" + struct.pack("<Q", value)


def plain_header7(name, size, count=1):
    streams = b"\4\6\0\1\x09" + number7(size) + b"\0\7\x0b\1\0\1\1\0\x0c" + number7(size) + b"\0\0"
    names = b"\0" + name.encode("utf-16-le", "surrogatepass") + b"\0\0"
    return b"\1" + streams + b"\5" + number7(count) + b"\x11" + number7(len(names)) + names + b"\0\0"


def packed_header7(header, size=None):
    """The packed stream, and the encoded header that describes it, claiming a dictionary of 4 GiB."""
    packed = lzma.compress(header, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1, "preset": 0}])
    folder = b"\7\x0b\1\0\1\x23\3\1\1\5\x5d\xff\xff\xff\xff\x0c" + number7(size or len(header))
    return packed, b"\x17\6\0\1\x09" + number7(len(packed)) + b"\0" + folder + b"\0\0"


def sevenzip(before, header):
    rest = struct.pack("<QQI", len(before), len(header), zlib.crc32(header))
    return b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(rest)) + rest + before + header


def element(element_id, content):
    return bytes.fromhex(element_id) + (len(content) | 1 << 28).to_bytes(4) + content


def matroska(title, doc_type=b"matroska"):
    header = element("1a45dfa3", b"\x42\x82" + bytes([0x80 + len(doc_type)]) + doc_type)
    info = element("1549a966", element("2ad7b1", b"\x0f\x42\x40") + element("7ba9", title))
    return header + bytes.fromhex("1853806701ffffffffffffff") + element("ec", bytes(100)) + info


def nzb(files=2, head="", prolog='<?xml version="1.0"?>', subject="Harbour Lights"):
    listed = "".join(
        f'<file poster="ada@example.com" date="1700000000" subject="{subject} {number}">'
        f'<groups><group>alt.binaries.example</group></groups><segments><segment bytes="90" number="2">'
        f'b{number}@example</segment><segment bytes="700" number="1">a{number}@example</segment></segments></file>\n'
        for number in range(files)
    )
    return f'{prolog}<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb"><head>{head}</head>{listed}</nzb>'
