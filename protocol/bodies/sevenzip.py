"""Lists a 7z archive from the header at its end (7zFormat.txt in the 7-Zip sources).

py7zr parses the descriptions of streams. Unpacking and names are done here, because it would allocate whatever
dictionary size and file count a header claims. No key is ever derived.
"""

import io
import lzma
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from py7zr.archiveinfo import Folder, StreamsInfo, read_boolean, read_uint64
from py7zr.exceptions import Bad7zFile

from protocol.bodies.metered import MeteredFile
from protocol.bodies.values import Encryption, Inspection, listing

HEADER_MAX_BYTES = 2 << 20
FILES_MAX = 20_000
_ENCODED_HEADER_MAX_BYTES = 256  # It only describes the packed header before it: 30 to 80 bytes in practice.
_ALLOWANCE_BYTES = 2 * HEADER_MAX_BYTES
_GUESSES_MAX = 8

_START = struct.Struct("<8xIQQI")  # CRC of the rest, then the end header's offset, size and CRC.
_END, _HEADER, _MAIN_STREAMS, _FILES, _PACK_INFO = b"\x00", b"\x01", b"\x04", b"\x05", b"\x06"
_EMPTY_STREAM, _EMPTY_FILE, _NAMES, _ENCODED_HEADER = b"\x0e", b"\x0f", b"\x11", b"\x17"
_COPY, _LZMA, _LZMA2, _AES = b"\x00", b"\x03\x01\x01", b"\x21", b"\x06\xf1\x07\x01"
# py7zr reports only some malformed headers as such, and trips over the others.
_PARSE_ERRORS = (Bad7zFile, ValueError, TypeError, IndexError, OverflowError)


def read_head(data: bytes) -> Inspection:
    """The listing if the whole archive is here: its start alone tells nothing. Raises ValueError on damage."""
    if len(data) < _START.size:
        raise ValueError("the 7z start header is cut")
    start_crc, offset, size, crc = _START.unpack_from(data)
    if zlib.crc32(data[12 : _START.size]) != start_crc:
        raise ValueError("the 7z start header does not match its CRC")
    start = _START.size + offset
    if size == 0 or start + size > len(data):
        return Inspection()
    header = data[start : start + size]
    if size > HEADER_MAX_BYTES or zlib.crc32(header) != crc:
        raise ValueError("the 7z header is too large, or does not match its CRC")
    try:
        if header.startswith(_ENCODED_HEADER):
            return _read_packed(_parse_encoded(header), data[:start])
        return _read_plain(MeteredFile(header, _ALLOWANCE_BYTES))
    except _PARSE_ERRORS as error:
        raise ValueError(f"bad 7z header: {error}") from error


def read_tail(data: bytes) -> Inspection | None:
    """None unless a header ends on the last byte. Raises ValueError if it points to a listing that is damaged."""
    for start in _guess_starts(data, _ENCODED_HEADER + _PACK_INFO, _ENCODED_HEADER_MAX_BYTES):
        try:
            streams = _parse_encoded(data[start:])
        except _PARSE_ERRORS:
            continue
        try:
            return _read_packed(streams, data[:start])
        except _PARSE_ERRORS as error:
            raise ValueError(f"bad 7z header: {error}") from error
    file = MeteredFile(data, _ALLOWANCE_BYTES)  # One allowance for all guesses.
    for start in _guess_starts(data, _HEADER + _MAIN_STREAMS + _PACK_INFO, HEADER_MAX_BYTES):
        file.seek(start)
        with suppress(*_PARSE_ERRORS):
            return _read_plain(file)
    return None


def may_end_a_header(data: bytes) -> bool:
    """Whether these could be the last bytes of a header that starts before them."""
    return len(data) < _ENCODED_HEADER_MAX_BYTES or (len(data) < HEADER_MAX_BYTES and data.endswith(_END * 2))


def _guess_starts(data: bytes, mark: bytes, reach_bytes: int) -> Iterator[int]:
    start = len(data)
    for _ in range(_GUESSES_MAX):
        start = data.rfind(mark, -reach_bytes, start)
        if start < 0:
            return
        yield start


def _parse_encoded(header: bytes) -> StreamsInfo:
    file = MeteredFile(header, _ALLOWANCE_BYTES)
    file.read(1)
    streams: StreamsInfo = StreamsInfo.retrieve(file)
    if file.read(1) or len(_folders(streams)) != 1:
        raise ValueError("not an encoded header")
    return streams


def _read_packed(streams: StreamsInfo, before: bytes) -> Inspection:
    if _is_encrypted(streams):
        return Inspection(encryption=Encryption.HEADERS)
    (folder,) = _folders(streams)
    packed_bytes = sum(streams.packinfo.packsizes) if streams.packinfo else 0
    if max(packed_bytes, folder.get_unpack_size()) > HEADER_MAX_BYTES:
        raise ValueError("the listing is too large to read")
    if packed_bytes > len(before):
        return Inspection(needs_more=True)
    header = _unpack(folder, before[len(before) - packed_bytes :])
    if folder.digestdefined and zlib.crc32(header) != folder.crc:
        raise ValueError("the listing does not match its CRC")
    return _read_plain(MeteredFile(header, _ALLOWANCE_BYTES))


def _unpack(folder: Folder, packed: bytes) -> bytes:
    (coder,) = folder.coders
    if coder["method"] == _COPY:
        return packed
    size = folder.get_unpack_size()
    options = {"id": lzma.FILTER_LZMA2, "dict_size": max(size, 4096)}  # No match reaches further than the output.
    if coder["method"] == _LZMA:
        bits = coder["properties"][0]
        options |= {"id": lzma.FILTER_LZMA1, "lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45}
    elif coder["method"] != _LZMA2:
        raise ValueError("the listing is packed by an unknown method")
    try:
        return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[options]).decompress(packed, size)
    except lzma.LZMAError as error:
        raise ValueError("the listing does not unpack") from error


def _read_plain(file: MeteredFile) -> Inspection:
    if file.read(1) != _HEADER:
        raise ValueError("not a header")
    streams, kind = None, file.read(1)
    if kind == _MAIN_STREAMS:
        streams, kind = StreamsInfo.retrieve(file), file.read(1)
    if kind != _FILES or (count := read_uint64(file)) > FILES_MAX:
        raise ValueError(f"no files, or more than {FILES_MAX}")
    properties = {}
    while (kind := file.read(1)) != _END:
        properties[kind] = file.read(read_uint64(file))
    if file.read(2) != _END:
        raise ValueError("the header does not end on the last byte")
    return listing(_files(count, properties, _stream_sizes(streams)), encrypted=_is_encrypted(streams))


def _files(count: int, properties: dict[bytes, bytes], sizes: Iterator[int]) -> Iterator[tuple[str, int]]:
    def flags(kind: bytes) -> list[bool]:
        return read_boolean(io.BytesIO(properties.get(kind, b"") + bytes(count)), count)  # Absent flags are off.

    names = properties.get(_NAMES, b"")[1:].decode("utf-16-le", "replace").split("\0", count)
    is_empty_file = iter(flags(_EMPTY_FILE))  # One flag for each entry without a stream: the others are folders.
    for name, has_no_stream in zip(names, flags(_EMPTY_STREAM), strict=False):
        if not has_no_stream:
            yield name, next(sizes, 0)
        elif next(is_empty_file):
            yield name, 0


def _stream_sizes(streams: StreamsInfo | None) -> Iterator[int]:
    if streams and streams.substreamsinfo and streams.substreamsinfo.unpacksizes:
        return iter(streams.substreamsinfo.unpacksizes)
    return (folder.get_unpack_size() for folder in _folders(streams))


def _folders(streams: StreamsInfo | None) -> list[Folder]:
    return streams.unpackinfo.folders if streams and streams.unpackinfo else []


def _is_encrypted(streams: StreamsInfo | None) -> bool:
    return any(coder["method"] == _AES for folder in _folders(streams) for coder in folder.coders)
