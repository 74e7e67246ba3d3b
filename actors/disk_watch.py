"""Measures the disk for those who heed its floor."""

from typing import Never

import structlog

from actors import metrics
from storage.disk import Disk
from supervision.actor import Actor, Bell

log = structlog.get_logger()

LOOK_SECONDS = 2.0


class DiskWatch(Actor[Never]):
    resting_state = "watching"

    def __init__(self, disk: Disk, work: Bell) -> None:
        super().__init__()
        self._disk, self._work = disk, work

    def on_tick(self) -> float:
        disk = self._disk
        before = disk.is_low, disk.is_full
        disk.measure()
        metrics.DISK_BYTES.labels("free").set(disk.free_bytes)
        metrics.DISK_BYTES.labels("floor").set(disk.floor_bytes)
        if (disk.is_low, disk.is_full) != before:
            log.warning("disk_floor", cause=disk.trouble or "there is room again")
            self._work.ring()
        return LOOK_SECONDS
