"""The disk floor: below it, everything that can wait does."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

GB = 10**9
FLOOR_BYTES = 12 * GB
FLOOR_SHARE = 0.05
RESUME_BYTES = GB


@dataclass(slots=True)
class Disk:
    """The embedded database's disk. An external database has none that we can see."""

    path: Path | None
    set_floor_bytes: float | None = None
    free_bytes: int = 0
    floor_bytes: float = 0
    is_low: bool = False  # Probing and history pause.
    is_full: bool = False  # So does the tail.

    @classmethod
    def at(cls, path: Path | None, floor_gb: float | None) -> Self:
        disk = cls(path, None if floor_gb is None else floor_gb * GB)
        disk.measure()
        return disk

    def measure(self) -> None:
        if self.path:
            usage = shutil.disk_usage(self.path)
            self.note(usage.free, usage.total)

    def note(self, free_bytes: int, total_bytes: int) -> None:
        default = min(FLOOR_BYTES, total_bytes * FLOOR_SHARE)
        self.free_bytes = free_bytes
        self.floor_bytes = floor = default if self.set_floor_bytes is None else self.set_floor_bytes
        margin = min(RESUME_BYTES, total_bytes * FLOOR_SHARE)  # A tiny disk has no gigabyte to spare.
        self.is_low = free_bytes < floor + margin * self.is_low
        self.is_full = free_bytes < floor / 2 + min(margin, floor / 2) * self.is_full

    @property
    def trouble(self) -> str | None:
        paused = "all indexing is" if self.is_full else "probing and history are"
        free, floor = self.free_bytes / GB, self.floor_bytes / GB
        return (
            f"the disk has {free:.1f} GB free, below its floor of {floor:.1f}: {paused} paused" if self.is_low else None
        )
