"""Printing for people. Text from Usenet passes through here, and must not be able to steer a terminal."""

import re
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TextIO

import msgspec

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def say(line: str = "", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(_CONTROLS.sub("?", line).encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)


def say_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def table(rows: Iterable[Sequence[object]], stream: TextIO | None = None) -> None:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.rjust(width)
            if re.fullmatch(r"[\d,.]+(%| [kMGT]?B)?", cell) and at < len(row) - 1
            else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        say("  ".join(padded).rstrip(), stream)


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
        count /= 1000
    return f"{count:.1f} TB"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)) if seconds else "-"


class Progress:
    """One line that keeps changing on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()

    def show(self, line: str) -> None:
        if sys.stderr.isatty():
            sys.stderr.write(f"\r{_CONTROLS.sub('?', line)[: shutil.get_terminal_size().columns - 1]}\x1b[K")
            sys.stderr.flush()
        elif time.monotonic() - self._shown_at > 20:
            self._shown_at = time.monotonic()
            say(line, sys.stderr)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            sys.stderr.write("\r\x1b[K")
