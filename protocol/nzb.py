"""Writing NZBs."""

import re
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from protocol.kernel import PADDING, Text, copy_bytes, find_byte, inlined, kernel, padded, ranges_of
from protocol.release import File
from protocol.segments import PART, SIZE, Numbers, articles_of
from protocol.text import ILLEGAL

FILE_NAME_BYTES = 200

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nzb PUBLIC "-//newzBin//DTD NZB 1.1//EN" "http://www.newzbin.com/DTD/nzb/nzb-1.1.dtd">
<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">
"""
_OPEN, _NUMBER, _ID, _CLOSE = (padded(it) for it in (b'<segment bytes="', b'" number="', b'">', b"</segment>\n"))
_LINE_BYTES = 64  # Besides the message-id.
_END = ranges_of(" ")


def write_nzb(title: str, password: str, files: Sequence[File]) -> Iterator[bytes]:
    metas = (("title", title), ("password", password))
    head = "".join(f'<meta type="{kind}">{_text(value)}</meta>\n' for kind, value in metas if value)
    yield f"{_HEAD}<head>\n{head}</head>\n".encode()
    yield from map(_file, files)
    yield b"</nzb>\n"


def _file(file: File) -> bytes:
    head, date = file.head, min(each.first for each in file.sightings)
    groups = "".join(f"<group>{_text(group)}</group>" for group in sorted({each.group for each in file.sightings}))
    start = f'<file poster="{_text(head.poster)}" date="{date}" subject="{_text(head.subject)}">\n'
    numbers, ids = articles_of(file)
    text = padded(_text(b" ".join(ids).decode()).encode())
    lines = np.empty(len(text) + _LINE_BYTES * len(ids), np.uint8)
    segments = lines[: _write_segments(numbers, text, lines)].data
    return b"".join([f"{start}<groups>{groups}</groups>\n<segments>\n".encode(), segments, b"</segments>\n</file>\n"])


@kernel
def _write_segments(numbers: Numbers, ids: Text, lines: Text) -> int:
    at = start = 0
    for row in range(len(numbers)):
        end = find_byte(ids, start, len(ids) - PADDING, _END)
        at = _write_number(lines, _write(lines, at, _OPEN), numbers[row, SIZE])
        at = _write_number(lines, _write(lines, at, _NUMBER), numbers[row, PART])
        at = _write(lines, copy_bytes(lines, _write(lines, at, _ID), ids, start, end - start), _CLOSE)
        start = min(end + 1, len(ids) - PADDING)
    return at


@inlined
def _write(lines: Text, at: int, markup: Text) -> int:
    return copy_bytes(lines, at, markup, 0, len(markup) - PADDING)


@inlined
def _write_number(lines: Text, at: int, number: int) -> int:
    end, rest = at + 1, number
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        lines[place], number = ord("0") + number % 10, number // 10
    return end


def _text(value: str) -> str:
    legal = value if value.isprintable() else ILLEGAL.sub("", value)
    return escape(legal, quote=False).replace('"', "&quot;")  # Not the apostrophe: old downloaders miss &#x27;.


def file_name(title: str, suffix: str = "") -> str:
    """A name that is safe on every file system and in a header."""
    name = re.sub(r'[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069<>:"/\\|?*]', "_", title)
    name = name.encode()[:FILE_NAME_BYTES].decode(errors="ignore")
    return f"{name.strip(' .-') or 'release'}{suffix}.nzb"
