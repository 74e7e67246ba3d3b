"""Finds the files that a par2 set describes, in any stretch of one of its files."""

import struct
from collections.abc import Iterator
from hashlib import md5

from protocol.bodies.values import Par2File, Par2Set, clean_name, clean_size

MAGIC = b"PAR2\0PKT"
FILES_MAX = 10_000
_HEAD_BYTES = 16 << 10
_PACKETS_MAX = 50_000
_BAD_PACKETS_MAX = 16  # Each costs an MD5 over the length that it claims.
_LISTING_PACKET_MAX_BYTES = 1 << 20

_HEADER = struct.Struct("<8xQ16s16s16s")  # Length, MD5 from the set id on, set id, type.
_SET_ID_OFFSET = 32
_MAIN, _MAIN_IDS_OFFSET = b"PAR 2.0\0Main\0\0\0\0", 12
_RECOVERY = b"PAR 2.0\0RecvSlic"
_FILE, _FILE_FIELDS = b"PAR 2.0\0FileDesc", struct.Struct("<16s16x16sQ")  # Id, MD5 of the first 16 KiB, size.


def read_set(data: bytes) -> Par2Set | None:
    """The first set in the data, or None if nothing in it says which that is."""
    set_id = b""
    wanted: set[bytes] | None = None
    missing: set[bytes] = set()
    files: dict[bytes, Par2File] = {}
    for packet_set_id, kind, body in _listing_packets(data):
        set_id = set_id or packet_set_id
        if packet_set_id != set_id:
            continue
        if kind == _MAIN and wanted is None:
            wanted = {body[at : at + 16] for at in range(_MAIN_IDS_OFFSET, len(body), 16)}
            missing = wanted - files.keys()
        elif kind == _FILE and len(body) >= _FILE_FIELDS.size:
            file_id, digest, size = _FILE_FIELDS.unpack_from(body)
            name = clean_name(body[_FILE_FIELDS.size :].decode(errors="replace")).replace("\\", "/")
            files[file_id] = Par2File(name, clean_size(size), digest)
            missing.discard(file_id)
        if len(files) == FILES_MAX or (wanted and not missing):
            break
    if not set_id:
        return _set_of_recovery_data(data)
    described = [file for file_id, file in files.items() if wanted is None or file_id in wanted]
    complete = bool(wanted) and not missing
    return Par2Set(set_id, complete, tuple(sorted(described, key=lambda file: file.name)))


def _set_of_recovery_data(data: bytes) -> Par2Set | None:
    """A recovery slice can fill several articles, but its header still tells which set the volume belongs to."""
    if len(data) < _HEADER.size or not data.startswith(MAGIC):
        return None
    _, _, set_id, kind = _HEADER.unpack_from(data)
    return Par2Set(set_id, False, ()) if kind == _RECOVERY else None


def _listing_packets(data: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The set id, type and body of each Main and FileDesc packet that matches its MD5."""
    at = bad_packets = 0
    for _ in range(_PACKETS_MAX):
        at = data.find(MAGIC, at)
        if not 0 <= at <= len(data) - _HEADER.size or bad_packets > _BAD_PACKETS_MAX:
            return
        length, digest, set_id, kind = _HEADER.unpack_from(data, at)
        end = at + length
        if length < _HEADER.size:
            is_sound = False
        elif kind in (_MAIN, _FILE):
            fits = length <= min(_LISTING_PACKET_MAX_BYTES, len(data) - at)
            is_sound = fits and _md5(data[at + _SET_ID_OFFSET : end]) == digest
            if is_sound:
                yield set_id, kind, data[at + _HEADER.size : end]
        else:  # Recovery data is too large to hash. Its length is believed if it leads to a packet, or out of sight.
            is_sound = end >= len(data) or data.startswith(MAGIC, end)
        bad_packets += not is_sound
        at = min(end, len(data)) if is_sound else at + len(MAGIC)


def head_md5(data: bytes, file_size: int) -> bytes:
    """The hash by which par2 knows the file that starts with this data, or b"" if that takes more of it."""
    return _md5(data[:_HEAD_BYTES]) if len(data) >= _HEAD_BYTES or len(data) == file_size else b""


def _md5(data: bytes) -> bytes:
    return md5(data, usedforsecurity=False).digest()
