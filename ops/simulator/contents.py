"""Small but valid files of the kinds that a prober looks into, and their yEnc articles."""

import hashlib
import io
import struct
import zlib
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

import py7zr
import sabctools

from ops.simulator.posts import PART_BYTES, Article

PAR2_HEAD_BYTES = 16_384
_PAR2_SLICE_BYTES = 65_536


def cut(data: bytes, piece_bytes: int) -> list[bytes]:
    return [data[at : at + piece_bytes] for at in range(0, len(data), piece_bytes)]


def yenc_lines(data: bytes) -> tuple[bytes, int]:
    """Dot-stuffed CRLF lines, and the data's CRC-32."""
    lines, crc = sabctools.yenc_encode(data)
    return lines + b"\r\n", crc  # The encoder escapes a dot that would start a line, so none is left to double.


def yenc_article(name: str, data: bytes, part: int = 1, size: int | None = None, part_bytes: int = PART_BYTES) -> bytes:
    """The body that carries `data` as one part of a file of `size` bytes; by default, as the whole file."""
    size = len(data) if size is None else size
    lines, crc = yenc_lines(data)
    if size == len(data):
        head = f"=ybegin line=128 size={size} name={name}\r\n"
        tail = f"=yend size={size} crc32={crc:08x}\r\n"
    else:
        offset = (part - 1) * part_bytes
        head = f"=ybegin part={part} total={-(-size // part_bytes)} line=128 size={size} name={name}\r\n"
        head += f"=ypart begin={offset + 1} end={offset + len(data)}\r\n"
        tail = f"=yend size={len(data)} part={part} pcrc32={crc:08x}\r\n"
    return head.encode() + lines + tail.encode()


def yenc_articles(name: str, data: bytes, part_bytes: int = PART_BYTES) -> list[bytes]:
    pieces = enumerate(cut(data, part_bytes), 1)
    return [yenc_article(name, piece, part, len(data), part_bytes) for part, piece in pieces]


def par2_index(files: Mapping[str, bytes]) -> bytes:
    """Describes the files, and holds no recovery data."""
    packets: dict[bytes, list[tuple[bytes, bytes]]] = {}
    for name, data in files.items():
        identity = _md5(data[:PAR2_HEAD_BYTES]) + struct.pack("<Q", len(data)) + name.encode()
        file_id = _md5(identity)
        slices = (piece.ljust(_PAR2_SLICE_BYTES, b"\0") for piece in cut(data, _PAR2_SLICE_BYTES))
        checksums = b"".join(_md5(piece) + struct.pack("<I", zlib.crc32(piece)) for piece in slices)
        packets[file_id] = [(b"FileDesc", file_id + _md5(data) + identity), (b"IFSC", file_id + checksums)]
    file_ids = sorted(packets, key=lambda file_id: int.from_bytes(file_id, "little"))
    main = struct.pack("<QI", _PAR2_SLICE_BYTES, len(file_ids)) + b"".join(file_ids)
    described = [packet for file_id in file_ids for packet in packets[file_id]]
    everything = [*described, (b"Main", main), (b"Creator", b"newsreel simulator")]
    return b"".join(_par2_packet(_md5(main), kind, body) for kind, body in everything)


def _par2_packet(set_id: bytes, kind: bytes, body: bytes) -> bytes:
    hashed = set_id + b"PAR 2.0\0" + kind.ljust(8, b"\0") + body + bytes(-len(body) % 4)
    return b"PAR2\0PKT" + struct.pack("<Q", 32 + len(hashed)) + _md5(hashed) + hashed


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()


def rar5(name: str, data: bytes, *, encrypted: bool = False) -> bytes:
    """An archive of one stored file. `encrypted` only marks the entry so; the data stays as it is."""
    end_of_archive = _rar_block(_varints(5, 0, 0))
    return rar5_head(name, len(data), zlib.crc32(data), encrypted=encrypted) + data + end_of_archive


def rar5_head(name: str, size: int, crc: int = 0, *, encrypted: bool = False) -> bytes:
    """All that comes before the stored file's data."""
    file_block, has_extra, has_data, has_crc, stored, unix = 2, 1, 2, 4, 0, 1
    encryption = _varints(1, 0, 0, 15) + bytes(32)  # Record type, version, flags, key rounds; salt and vector.
    extra = _varints(len(encryption)) + encryption if encrypted else b""
    sizes = _varints(has_extra | has_data, len(extra), size) if extra else _varints(has_data, size)
    entry = _varints(has_crc, size, 0o100644) + struct.pack("<I", crc) + _varints(stored, unix, len(name.encode()))
    main = _rar_block(_varints(1, 0, 0))
    return b"Rar!\x1a\x07\x01\x00" + main + _rar_block(_varints(file_block) + sizes + entry + name.encode() + extra)


def _rar_block(header: bytes) -> bytes:
    sized = _varints(len(header)) + header
    return struct.pack("<I", zlib.crc32(sized)) + sized


def _varints(*numbers: int) -> bytes:
    encoded = bytearray()
    for number in numbers:
        while number > 0x7F:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


def matroska(title: str, filler: bytes = b"") -> bytes:
    """A head with a title and no tracks. The filler follows in a Void element."""
    versions = _ebml("4287", b"\x04") + _ebml("4285", b"\x02")
    header = _ebml("1A45DFA3", _ebml("4282", b"matroska") + versions)
    timestamp_scale = _ebml("2AD7B1", (1_000_000).to_bytes(3))
    applications = _ebml("4D80", b"newsreel") + _ebml("5741", b"newsreel")
    info = _ebml("1549A966", timestamp_scale + applications + _ebml("7BA9", title.encode()))
    return header + _ebml("18538067", info + _ebml("EC", filler))


def _ebml(element_id: str, content: bytes) -> bytes:
    width = 1 if len(content) < 0x7F else 8
    return bytes.fromhex(element_id) + (1 << 7 * width | len(content)).to_bytes(width) + content


def split_7z(stem: str, files: Mapping[str, bytes], volume_bytes: int) -> dict[str, bytes]:
    """The volumes `stem.7z.001` and on, by name. The files are stored, and the listing is compressed."""
    whole = io.BytesIO()
    with py7zr.SevenZipFile(whole, "w", filters=[{"id": py7zr.FILTER_COPY}]) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return {f"{stem}.7z.{index:03}": volume for index, volume in enumerate(cut(whole.getvalue(), volume_bytes), 1)}


def nfo(title: str, imdb_id: str = "tt0000000") -> bytes:
    lines = [title, "░▒▓ An invented release ▓▒░", f"https://www.imdb.com/title/{imdb_id}/"]
    width = max(map(len, lines)) + 4
    box = [f"╔{'═' * width}╗", *(f"║{line:^{width}}║" for line in lines), f"╚{'═' * width}╝", ""]
    return "\r\n".join(box).encode("cp437", errors="replace")


def nzb(articles: Iterable[Article], *, title: str | None = None, password: str | None = None) -> bytes:
    root = Element("nzb", xmlns="http://www.newzbin.com/DTD/2003/nzb")
    head = SubElement(root, "head")
    for kind, text in (("title", title), ("password", password)):
        if text:
            SubElement(head, "meta", type=kind).text = text
    files: dict[str, Element] = {}
    for article in articles:
        if article.file_name not in files:
            files[article.file_name] = _add_nzb_file(root, article)
        segment = SubElement(files[article.file_name], "segment", bytes=str(article.size), number=str(article.part))
        segment.text = article.message_id
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _add_nzb_file(root: Element, first: Article) -> Element:
    """Returns the element that takes the file's segments."""
    subject = first.subject.decode(errors="replace")
    file = SubElement(root, "file", poster=first.poster, date=str(int(first.posted)), subject=subject)
    groups = SubElement(file, "groups")
    for group in first.groups:
        SubElement(groups, "group").text = group
    return SubElement(file, "segments")
