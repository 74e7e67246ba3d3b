"""One group's chunks in, batches of sightings out."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actors.window.collector import Collector
from actors.window.frontier import Frontier
from actors.window.judge import Rule, judge_tool, tally_name
from actors.window.sightings import sight
from actors.window.strays import Strays
from protocol.kernel import Records
from protocol.nntp import Chunk
from protocol.overview import Fate, Lines, Priorities, scan
from protocol.release import Batch, Sighting
from protocol.spans import Span, Spans
from protocol.tools import tool_of


@dataclass(frozen=True, slots=True)
class WindowSettings:
    rules: Sequence[Rule] = ()
    batch_articles: int = 500_000
    batch_files: int = 10_000  # Each is a kilobyte or two of Python objects, and holds the shelf for 15 microseconds.


class Window:
    """Chunks must come in article order. A chunk that does not unpack raises, and leaves the window as it was."""

    def __init__(self, group: str, priorities: Priorities, settings: WindowSettings, frontier: int = 0) -> None:
        self.priorities = priorities
        self.frontier = Frontier(frontier)
        self.group, self._settings = group, settings
        self._strays = Strays(signs_all=any(rule.tool for rule in settings.rules))
        self._collector = Collector()
        self._tally: Counter[str] = Counter()
        self._missing: list[Span] = []
        self._late = False

    @property
    def is_full(self) -> bool:
        return self._tally["headers"] >= self._settings.batch_articles or (
            self._collector.files >= self._settings.batch_files
        )

    @property
    def resting_bytes(self) -> int:
        return self._strays.bytes

    def run_up(self, chunk: Chunk) -> None:
        """Learn the frontier and the strays from articles that come before the range."""
        self._sift(self._scan(chunk)[0])

    def read(self, chunk: Chunk) -> None:
        lines, unnumbered = self._scan(chunk)
        self._missing += _spans_where(lines.rows["fate"] == Fate.MISSING, chunk.first)
        rescued = self._sift(lines)
        self._keep(lines, unnumbered)
        for held in rescued:
            self._count_strays(held, -1)
            held.rows["fate"] = Fate.KEPT
            self._collector.add(held)

    def fill(self, chunk: Chunk, holes: Spans) -> None:
        """Take from the chunk only what was missing before. Siblings are long gone: the catalog has to judge strays."""
        lines, _ = self._scan(chunk)
        wanted = np.zeros(len(lines.rows), np.bool_)
        for first, last in holes:
            wanted[max(first - chunk.first, 0) : max(last + 1 - chunk.first, 0)] = True
        fates = lines.rows["fate"]
        self._missing += _spans_where(wanted & (fates == Fate.MISSING), chunk.first)
        fates[~wanted] = Fate.MISSING
        self._sift(lines)
        fates[fates >= Fate.PER_ARTICLE] = Fate.KEPT
        self._keep(lines, 0)
        self._late = True

    def flush(self) -> Batch:
        batch = Batch(list(self._sightings()), self._tally, tuple(self._missing), self.frontier.time, self._late)
        self._tally, self._missing = Counter(), []
        return batch

    def rest(self) -> None:
        """Free the buffers, after a flush."""
        self._collector = Collector()

    def _scan(self, chunk: Chunk) -> tuple[Lines, int]:
        return scan(chunk.unpack(), chunk.first, chunk.last, self.priorities, self.priorities.rank_of(self.group))

    def _sift(self, lines: Lines) -> list[Lines]:
        rows = lines.rows
        if not rows["fate"].any():
            return []
        rows["time"], frontier, clock = self.frontier.advance(rows["number"], rows["time"], int(time.time()))
        return self._strays.sift(lines, frontier, clock)

    def _keep(self, lines: Lines, unnumbered: int) -> None:
        counts = np.bincount(lines.rows["fate"], minlength=len(Fate)).tolist()
        self._tally["headers"] += len(lines.rows) - counts[Fate.MISSING] + unnumbered
        self._tally["malformed"] += counts[Fate.MALFORMED] + unnumbered
        self._tally["impossible"] += counts[Fate.IMPOSSIBLE]
        self._tally["text"] += counts[Fate.TEXT]
        self._count_strays(lines, 1)
        self._collector.add(lines)

    def _count_strays(self, lines: Lines, sign: int) -> None:
        """Strays are counted when they are held, and taken off again if they are rescued."""
        held = np.flatnonzero(lines.rows["fate"] >= Fate.PER_ARTICLE)
        kinds: Records = lines.rows["signature"][held] * len(Fate) + lines.rows["fate"][held]
        _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
        for index, count in zip(held[firsts].tolist(), counts.tolist(), strict=True):
            rules, row = self._settings.rules, lines.rows[index]
            rule = rules and judge_tool(rules, tool_of(lines.field(index, "id", "id_end")), self.group)
            self._tally[tally_name(rule) if rule else Fate(row["fate"]).name.lower().replace("_", "-")] += sign * count

    def _sightings(self) -> Iterator[Sighting]:
        for file in self._collector.drain():
            if sighting := sight(file, self.priorities.groups[file.owner], self._settings.rules):
                yield sighting
            else:
                self._tally["text"] += file.extent[1]


def _spans_where(flags: np.ndarray, first: int) -> list[Span]:
    edges = (np.flatnonzero(np.diff(flags, prepend=False, append=False)) + first).tolist()
    return [(start, end - 1) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def warm_up() -> None:
    """Load or compile every kernel now, rather than in the middle of a batch."""
    line = b'1\t"0f3a9c1b7e5d2a4c8b6e.rar" yEnc (1/200)\tp\t1 Jan 2020 00:00 GMT\t<a@b>\t\t700000\t\r\n'
    window = Window("group", Priorities(["group"]), WindowSettings())
    window.read(Chunk(1, 2, False, bytearray(line + b"2" + line[1:] + b".\r\n")))
    window.flush()
