"""The disk floor: below it, everything that can wait does."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

GB = 10**9
FLOOR_BYTES = 12 * GB
FLOOR_SHARE = 0.05
RESUME_BYTES = GB


@dataclass(slots=True)
class Disk:
    """Whichever of the embedded database's disks is nearest its floor. An external database has none that we see."""

    path: Path | None
    set_floor_bytes: float | None = None
    paths: Sequence[Path] = ()  # The home's first.
    free_bytes: int = 0
    floor_bytes: float = 0
    is_low: bool = False  # Probing and history pause.
    is_full: bool = False  # So does the tail.

    @classmethod
    def at(cls, paths: Sequence[Path], floor_gb: float | None) -> Self:
        disk = cls(None, None if floor_gb is None else floor_gb * GB, paths)
        disk.measure()
        return disk

    def measure(self) -> None:
        if rooms := {path: _room(path) for path in self.paths}:
            self.path = min(rooms, key=lambda path: rooms[path][0] / max(self._floor(rooms[path][1]), 1))
            self.note(*rooms[self.path])

    def note(self, free_bytes: int, total_bytes: int) -> None:
        self.free_bytes = free_bytes
        self.floor_bytes = floor = self._floor(total_bytes)
        margin = min(RESUME_BYTES, total_bytes * FLOOR_SHARE)  # A tiny disk has no gigabyte to spare.
        self.is_low = free_bytes < floor + margin * self.is_low
        self.is_full = free_bytes < floor / 2 + min(margin, floor / 2) * self.is_full

    @property
    def trouble(self) -> str | None:
        paused = "all indexing is" if self.is_full else "probing and history are"
        free, floor = self.free_bytes / GB, self.floor_bytes / GB
        if not self.is_low:
            return None
        if self.path and not self.path.exists():
            return f"{self.path} is missing, so {paused} paused: is its disk mounted?"
        disk = "the bulk disk" if self.path in self.paths[1:] else "the disk"
        return f"{disk} has {free:.1f} GB free, below its floor of {floor:.1f}: {paused} paused"

    def _floor(self, total_bytes: int) -> float:
        return min(FLOOR_BYTES, total_bytes * FLOOR_SHARE) if self.set_floor_bytes is None else self.set_floor_bytes


def sync(path: Path) -> None:
    """Make a file, or the renames in a folder, outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _room(path: Path) -> tuple[int, int]:
    """Free and total bytes. A disk that is gone counts as a full one."""
    try:
        usage = shutil.disk_usage(path)
    except OSError:
        return 0, GB
    return usage.free, usage.total
