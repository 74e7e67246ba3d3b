"""Several NZBs as one zip, streamed so that only one release is in memory."""

import io
import time
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import gevent

from protocol.entry import Entry, format_id
from protocol.nzb import file_name, write_nzb
from protocol.release import File

MOST_RELEASES = 100
CHUNK_BYTES = 64 << 10


class _Outlet(io.RawIOBase):
    """It cannot seek, and so zipfile never goes back."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        data, self.waiting = self.waiting, bytearray()
        return bytes(data)


def zipped(releases: Iterable[tuple[Entry, list[File]]]) -> Iterator[bytes]:
    outlet, names = _Outlet(), set()
    with ZipFile(outlet, "w") as archive:
        for entry, files in releases:
            name = file_name(entry.label)  # Downloaders name the job after it, so only a namesake gets its id.
            name = file_name(entry.label, f".{format_id(entry.id)}") if name.casefold() in names else name
            names.add(name.casefold())
            member = ZipInfo(name, time.localtime()[:6])
            member.compress_type = ZIP_DEFLATED
            with archive.open(member, "w") as output:
                for part in write_nzb(entry.label, entry.known_password, files):
                    output.write(part)
                    if len(outlet.waiting) >= CHUNK_BYTES:
                        yield outlet.take()
                        gevent.sleep(0.001)  # A fast client never makes us wait, and others need their turn.
    yield outlet.take()
