"""Readies a process for the header path."""

import ctypes
import gc
import sys
from contextlib import suppress

from numba.core import event

from actors.window.window import warm_up
from ops import terminal

# glibc's mallopt, by M_ARENA_MAX, M_TOP_PAD, M_TRIM_THRESHOLD and M_MMAP_THRESHOLD. One heap, with a reserve from which
# a window's buffers are reused without page faults. What several windows need beyond it is mapped, and so given back.
_MALLOC_OPTIONS = {-8: 1, -2: 128 << 20, -1: 256 << 20, -3: 1 << 20}


class _FirstCompilation(event.Listener):
    seen = False

    def on_start(self, event: object) -> None:
        if not self.seen and sys.stderr.isatty():
            terminal.say("Compiling for this processor. This happens once, and takes up to a minute.", sys.stderr)
        self.seen = True

    def on_end(self, event: object) -> None:
        pass


def prepare() -> None:
    with suppress(AttributeError):
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)
    with event.install_listener("numba:compile", _FirstCompilation()):
        warm_up()
    # A batch makes a few hundred thousand objects and no cycles. Collecting amid that only costs time.
    gc.freeze()
    gc.set_threshold(200_000, 5, 20)
