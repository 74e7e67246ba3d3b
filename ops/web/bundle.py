"""Several NZBs as one zip, streamed so that only one release is in memory."""

import io
import time
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from protocol.entry import Entry, format_id
from protocol.nzb import file_name, write_nzb
from protocol.release import File
from supervision.actor import offload

MOST_RELEASES = 100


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
            document = offload(b"".join, write_nzb(entry.label, entry.known_password, files))
            offload(archive.writestr, ZipInfo(name, time.localtime()[:6]), document, ZIP_DEFLATED, 1)
            yield outlet.take()
    yield outlet.take()
