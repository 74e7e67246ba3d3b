"""Readies a process for the header path."""

import ctypes
import gc
import sys
from contextlib import suppress

from numba.core import event

from actors.window.window import warm_up
from ops import terminal

# By default glibc maps and unmaps every chunk's buffer, and keeps a heap for each thread. A lone window can reuse
# the same stretches of one heap. Several would leave it full of holes, so what exceeds a reserve is mapped for them.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8
_FOR_ONE_WINDOW = {_ARENA_MAX: 1, _TRIM_THRESHOLD: 256 << 20, _MMAP_THRESHOLD: 32 << 20}
_FOR_SEVERAL = _FOR_ONE_WINDOW | {_TOP_PAD: 192 << 20, _MMAP_THRESHOLD: 1 << 20}


class _FirstCompilation(event.Listener):
    seen = False

    def on_start(self, event: object) -> None:
        if not self.seen and sys.stderr.isatty():
            terminal.say("Compiling for this processor. This happens once, and takes up to a minute.", sys.stderr)
        self.seen = True

    def on_end(self, event: object) -> None:
        pass


def prepare(*, one_window: bool = False) -> None:
    with suppress(AttributeError):
        for option, value in (_FOR_ONE_WINDOW if one_window else _FOR_SEVERAL).items():
            ctypes.CDLL(None).mallopt(option, value)
    with event.install_listener("numba:compile", _FirstCompilation()):
        warm_up()
    # A batch makes a few hundred thousand objects and no cycles. Collecting amid that only costs time.
    gc.freeze()
    gc.set_threshold(200_000, 5, 20)
