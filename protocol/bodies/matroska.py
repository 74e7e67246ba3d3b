"""Reads the title near the start of a Matroska file (RFC 8794 and RFC 9559)."""

from protocol.bodies.values import clean_name

MAGIC = b"\x1a\x45\xdf\xa3"
_SEGMENT, _INFO, _TITLE = 0x18538067, 0x1549A966, 0x7BA9
_SIBLINGS_MAX = 64  # What we look for is among the first few.


def read_title(data: bytes) -> str:
    """Empty if there is none in these bytes. Raises ValueError if they are not EBML."""
    start, end = 0, len(data)
    for element_id in (_SEGMENT, _INFO, _TITLE):
        found = _find_child(data, start, min(end, len(data)), element_id)
        if found is None:
            return ""
        start, end = found
    if end > len(data):  # Half a title would pass for a name.
        return ""
    return clean_name(data[start:end].partition(b"\0")[0].decode(errors="replace"))


def is_webm(data: bytes) -> bool:
    return b"\x42\x82\x84webm" in data[:64]  # The DocType element of the EBML header.


def _find_child(data: bytes, at: int, end: int, wanted_id: int) -> tuple[int, int] | None:
    """Where the child's content starts and claims to end."""
    for _ in range(_SIBLINGS_MAX):
        if at >= end or (size_at := at + _width(data[at])) >= end:
            return None
        width = _width(data[size_at])
        start = size_at + width
        if start > end:
            return None
        unknown = (1 << 7 * width) - 1  # All ones: the element runs on for as long as the data does.
        size = int.from_bytes(data[size_at:start]) & unknown
        child_end = len(data) + 1 if size == unknown else start + size
        if int.from_bytes(data[at:size_at]) == wanted_id:
            return start, child_end
        at = child_end
    return None


def _width(first_byte: int) -> int:
    if first_byte == 0:
        raise ValueError("an EBML number is longer than 8 bytes")
    return 9 - first_byte.bit_length()
