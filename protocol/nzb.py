"""Writing NZBs."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from protocol.release import File
from protocol.segments import PART, SIZE, articles_of
from protocol.text import ILLEGAL

FILE_NAME_BYTES = 200

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nzb PUBLIC "-//newzBin//DTD NZB 1.1//EN" "http://www.newzbin.com/DTD/nzb/nzb-1.1.dtd">
<nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">
"""
_SEGMENT = b'<segment bytes="%d" number="%d">%s</segment>\n'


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
    values: list[object] = [None] * (3 * len(ids))
    values[0::3], values[1::3] = numbers[:, SIZE].tolist(), numbers[:, PART].tolist()
    values[2::3] = _text(b" ".join(ids).decode()).encode().split()
    segments = _SEGMENT * len(ids) % tuple(values)
    return f"{start}<groups>{groups}</groups>\n<segments>\n".encode() + segments + b"</segments>\n</file>\n"


def _text(value: str) -> str:
    legal = value if value.isprintable() else ILLEGAL.sub("", value)
    return escape(legal, quote=False).replace('"', "&quot;")  # Not the apostrophe: old downloaders miss &#x27;.


def file_name(title: str, suffix: str = "") -> str:
    """A name that is safe on every file system and in a header."""
    name = re.sub(r'[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069<>:"/\\|?*]', "_", title)
    name = name.encode()[:FILE_NAME_BYTES].decode(errors="ignore")
    return f"{name.strip(' .-') or 'release'}{suffix}.nzb"
