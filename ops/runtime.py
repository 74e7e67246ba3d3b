"""Readies a process for the header path."""

import ctypes
import gc
import sys
from contextlib import suppress

from numba.core import event

from actors.window.window import warm_up
from ops import terminal

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


class _FirstCompilation(event.Listener):
    seen = False

    def on_start(self, event: object) -> None:
        if not self.seen and sys.stderr.isatty():
            terminal.say("Compiling for this processor. This happens once, and takes up to a minute.", sys.stderr)
        self.seen = True

    def on_end(self, event: object) -> None:
        pass


def prepare() -> None:
    # glibc would map and unmap every chunk's buffer, and keep a heap for each thread.
    with suppress(AttributeError):
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 32 << 20), (_M_TRIM_THRESHOLD, 64 << 20)):
            ctypes.CDLL(None).mallopt(option, value)
    with event.install_listener("numba:compile", _FirstCompilation()):
        warm_up()
    # A batch makes a few hundred thousand objects and no cycles. Collecting amid that only costs time.
    gc.freeze()
    gc.set_threshold(200_000, 5, 20)
