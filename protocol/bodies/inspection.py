"""What the first or the last articles of a file tell about it.

Nothing here raises, touches the disk or runs a program, and each parser bounds its own time and memory.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from protocol.bodies import matroska, nfo, par2, posted_nzb, rar, zip
from protocol.bodies.sniff import SEVENZIP_MAGIC, gunzip, sniff
from protocol.bodies.values import VERSION, Content, Inspection, clean_name, clean_size
from protocol.bodies.yenc import Body

__all__ = ["VERSION", "inspect", "inspect_tail", "inspect_whole"]

INFLATED_NZB_MAX_BYTES = 16 << 20
_PASSWORD_IN_NAME = re.compile(r"\{\{(.+)\}\}")
_Found = TypeVar("_Found")


def inspect(body: Body) -> Inspection:
    """An article from the middle of a file gives only the name and size."""
    return inspect_whole([body])


def inspect_whole(bodies: Sequence[Body]) -> Inspection:
    """Inspect a file's first articles (one or more, in order), up to the first gap.

    `needs_more` says that an NZB or a par2 list goes on in the next article.
    """
    first = bodies[0]
    name, size = clean_name(first.name), clean_size(first.file_size)
    data = _join_from_start(bodies)
    if not data:
        return Inspection(name, size)
    found = _or_damaged(lambda: _read_head(data, name, is_cut=len(data) < size))
    return replace(found, name=name, size=size, head_md5=par2.head_md5(data, size))


def inspect_tail(bodies: Sequence[Body]) -> Inspection:
    """List a 7z or zip from its last articles (one or more, in order, from any number of volumes).

    `needs_more` asks for the article before them; the content may be unknown until then. The name and size are those
    of the last volume.
    """
    data = b"".join(body.data for body in bodies)
    found = _read_tail(data)
    if found.needs_more and data.startswith(SEVENZIP_MAGIC):
        found = Inspection(content=Content.SEVENZIP, extension="7z", damaged=True)  # Nothing comes before its start.
    return replace(found, name=clean_name(bodies[-1].name), size=clean_size(bodies[-1].file_size))


def _join_from_start(bodies: Sequence[Body]) -> bytes:
    pieces, offset = [], 0
    for body in bodies:
        if body.offset != offset:
            break
        pieces.append(body.data)
        offset += len(body.data)
    return b"".join(pieces)


def _read_head(data: bytes, name: str, *, is_cut: bool) -> Inspection:
    content, extension = sniff(data)
    found = _or_damaged(lambda: _read_as(content, data, name, is_cut=is_cut))
    return replace(found, content=content, extension=extension)


def _read_as(content: Content, data: bytes, name: str, *, is_cut: bool) -> Inspection:
    match content:
        case Content.PAR2:
            return _read_par2(data, is_cut=is_cut)
        case Content.RAR:
            return rar.read_head(data)
        case Content.SEVENZIP:
            from protocol.bodies import sevenzip  # py7zr is slow to import, and most commands never need it.

            return sevenzip.read_head(data)
        case Content.ZIP:
            whole = None if is_cut else _or_damaged(lambda: zip.read_tail(data))
            return whole if whole and not (whole.damaged or whole.needs_more) else zip.read_head(data)
        case Content.MATROSKA:
            return Inspection(title=matroska.read_title(data))
        case Content.NZB:
            return _read_nzb(data, name, is_cut=is_cut)
        case Content.TEXT:
            return nfo.read_text(data)
        case _:
            return Inspection()


def _read_par2(data: bytes, *, is_cut: bool) -> Inspection:
    found = par2.read_set(data)
    is_complete = found is not None and found.complete
    return Inspection(par2=found, needs_more=is_cut and not is_complete, damaged=found is None and not is_cut)


def _read_nzb(data: bytes, name: str, *, is_cut: bool) -> Inspection:
    document = gunzip(data, INFLATED_NZB_MAX_BYTES)
    nzb = posted_nzb.read_nzb(document)
    if not nzb.password and (password := _PASSWORD_IN_NAME.search(name)):
        nzb = replace(nzb, password=password[1])
    needs_more = is_cut and not nzb.complete and len(document) != INFLATED_NZB_MAX_BYTES
    return Inspection(nzb=nzb, needs_more=needs_more, damaged=not nzb.files and not needs_more)


def _read_tail(data: bytes) -> Inspection:
    from protocol.bodies import sevenzip

    if found := _or_damaged(lambda: zip.read_tail(data)):
        return replace(found, content=Content.ZIP, extension="zip")
    if found := _or_damaged(lambda: sevenzip.read_tail(data)):
        return replace(found, content=Content.SEVENZIP, extension="7z")
    return Inspection(needs_more=sevenzip.may_end_a_header(data))


def _or_damaged(read: Callable[[], _Found]) -> _Found | Inspection:
    try:
        return read()
    except Exception:  # The libraries promise no exception type for bad input, and one article must not stop a lane.
        return Inspection(damaged=True)
