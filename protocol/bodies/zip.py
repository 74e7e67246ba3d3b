"""Lists a zip archive from the directory at its end, or from the local headers at its start."""

import io
import struct
import zipfile
from collections.abc import Iterator

from protocol.bodies.values import Encryption, Inspection, listing

SPLIT_MARK = b"PK\x07\x08"  # Precedes the first local header of a split archive.
DIRECTORY_MAX_BYTES = 1 << 20  # About 10,000 files.
_LOCAL_HEADERS_MAX = 2000
_EXTRA_MAX_BYTES = 256
_COMMENT_MAX_BYTES = 0xFFFF

_LOCAL_MARK, _LOCAL = b"PK\x03\x04", struct.Struct("<6xH10xIIHH")  # Flags, packed size, size, name and extra lengths.
_END_MARK, _END = b"PK\x05\x06", struct.Struct("<4s8xI4xH")  # Mark, directory size, comment length.
_END64_MARK, _END64 = b"PK\x06\x06", struct.Struct("<4s36xQ28x")  # Mark, directory size; includes the locator.
_EXTRA = struct.Struct("<HH")  # Kind, length.
_EXTRA_ZIP64, _SIZES64 = 1, struct.Struct("<QQ")  # Size, packed size.
_ENCRYPTED, _SIZES_FOLLOW, _UTF8, _NAMES_MASKED = 1 << 0, 1 << 3, 1 << 11, 1 << 13


def read_tail(data: bytes) -> Inspection | None:
    """None unless the data ends as a zip does. Raises ValueError on a directory that cannot be read."""
    end = data.rfind(_END_MARK, -_END.size - _COMMENT_MAX_BYTES)
    if not 0 <= end <= len(data) - _END.size:
        return None
    _, directory_bytes, comment_bytes = _END.unpack_from(data, end)
    if end + _END.size + comment_bytes != len(data):
        return None
    if end < _END64.size:  # Too little to hold a file, or to see whether there is a zip64 record.
        return Inspection(needs_more=directory_bytes > 0)
    if data.startswith(_END64_MARK, end - _END64.size):
        end -= _END64.size
        _, directory_bytes = _END64.unpack_from(data, end)
    if directory_bytes > DIRECTORY_MAX_BYTES:
        raise ValueError("the zip directory is too large to read")
    if directory_bytes > end:
        return Inspection(needs_more=True)
    return _read_directory(data[end - directory_bytes : end])


def _read_directory(directory: bytes) -> Inspection:
    # A new end record, as the real one speaks of offsets and volumes that are not here.
    try:
        with zipfile.ZipFile(io.BytesIO(directory + _END.pack(_END_MARK, len(directory), 0))) as archive:
            return _list(archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(f"bad zip directory: {error}") from error


def read_head(data: bytes) -> Inspection:
    members = list(_local_headers(data))
    if not members:
        return Inspection(damaged=True)
    if members[0].flag_bits & _NAMES_MASKED:
        return Inspection(encryption=Encryption.HEADERS)
    return _list(members)


def _local_headers(data: bytes) -> Iterator[zipfile.ZipInfo]:
    at = len(SPLIT_MARK) if data.startswith(SPLIT_MARK) else 0
    for _ in range(_LOCAL_HEADERS_MAX):
        name_at = at + _LOCAL.size
        if name_at > len(data) or not data.startswith(_LOCAL_MARK, at):
            return
        flags, packed_bytes, size, name_bytes, extra_bytes = _LOCAL.unpack_from(data, at)
        extra_at = name_at + name_bytes
        at = extra_at + extra_bytes
        if at > len(data):
            return
        if 0xFFFFFFFF in (size, packed_bytes):
            size, packed_bytes = _zip64_sizes(data[extra_at:at])
        member = zipfile.ZipInfo(data[name_at:extra_at].decode("utf-8" if flags & _UTF8 else "cp437", "replace"))
        member.flag_bits, member.file_size = flags, size
        yield member
        if flags & _SIZES_FOLLOW:  # Only unpacking would find the next header.
            return
        at += packed_bytes


def _zip64_sizes(extra: bytes) -> tuple[int, int]:
    at = 0
    while at + _EXTRA.size + _SIZES64.size <= min(len(extra), _EXTRA_MAX_BYTES):
        kind, length = _EXTRA.unpack_from(extra, at)
        if kind == _EXTRA_ZIP64:
            return _SIZES64.unpack_from(extra, at + _EXTRA.size)
        at += _EXTRA.size + length
    return 0, 0


def _list(members: list[zipfile.ZipInfo]) -> Inspection:
    files = [member for member in members if not member.filename.endswith(("/", "\\"))]
    return listing(
        ((file.filename, file.file_size) for file in files),
        encrypted=any(file.flag_bits & _ENCRYPTED for file in files),
    )
