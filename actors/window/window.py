"""One group's chunks in, batches of sightings out."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actors.window.collector import Collector
from actors.window.frontier import Frontier
from actors.window.judge import Rule, judge_tool, tally_name
from actors.window.sightings import sight
from actors.window.strays import SIGNATURES, Strays
from protocol.kernel import Integers, Records, kernel
from protocol.nntp import Chunk
from protocol.nzb import write_nzb
from protocol.overview import Fate, Lines, Priorities, scan
from protocol.release import Batch, files_of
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
        lines, _ = self._scan(chunk)
        if lines.rows["fate"].any():
            self._sift(lines)

    def read(self, chunk: Chunk) -> None:
        lines, unnumbered = self._scan(chunk)
        missing = lines.where(Fate.MISSING, Fate.MISSING)
        self._missing += _as_spans(missing + chunk.first)
        rescued = self._sift(lines) if len(missing) < len(lines.rows) else []
        self._keep(lines, unnumbered)
        for held in rescued:
            self._count(held, -1)
            held.rows["fate"] = Fate.KEPT
            self._collector.add(held)

    def fill(self, chunk: Chunk, holes: Spans) -> None:
        """Take from the chunk only what was missing before. Siblings are long gone: the catalog has to judge strays."""
        lines, _ = self._scan(chunk)
        wanted = np.zeros(len(lines.rows), np.bool_)
        for first, last in holes:
            wanted[max(first - chunk.first, 0) : max(last + 1 - chunk.first, 0)] = True
        fates = lines.rows["fate"]
        self._missing += _as_spans(np.flatnonzero(wanted & (fates == Fate.MISSING)) + chunk.first)
        fates[~wanted] = Fate.MISSING
        if fates.any():
            self._sift(lines)
        fates[fates >= Fate.PER_ARTICLE] = Fate.KEPT
        self._keep(lines, 0)
        self._late = True

    def flush(self) -> Batch:
        kept = self._collector.articles
        sightings = sight(self._collector.drain(), self.priorities.groups, self._settings.rules) if kept else []
        self._tally["text"] += kept - sum([each.articles for each in sightings])
        batch = Batch(sightings, self._tally, tuple(self._missing), self.frontier.time, self._late)
        self._tally, self._missing = Counter(), []
        return batch

    def rest(self) -> None:
        """Free the buffers, after a flush."""
        self._collector = Collector()

    def _scan(self, chunk: Chunk) -> tuple[Lines, int]:
        return scan(chunk.unpack(), chunk.first, chunk.last, self.priorities, self.priorities.rank_of(self.group))

    def _sift(self, lines: Lines) -> list[Lines]:
        return self._strays.sift(lines, *self.frontier.advance(lines.rows, int(time.time())))

    def _keep(self, lines: Lines, unnumbered: int) -> None:
        self._tally["headers"] += len(lines.rows) + unnumbered
        self._tally["malformed"] += unnumbered
        self._count(lines, 1)
        self._collector.add(lines)

    def _count(self, lines: Lines, sign: int) -> None:
        """What is not kept. Strays are counted when they are held, and taken off again if they are rescued."""
        counts, examples = np.zeros((2, len(Fate), SIGNATURES), np.int64)
        _count_fates(lines.rows, counts, examples)
        self._tally["headers"] -= int(counts[Fate.MISSING, 0])
        counts[: Fate.KEPT + 1] = 0
        for fate, signature in np.argwhere(counts).tolist():
            rule = ""
            if fate >= Fate.PER_ARTICLE and (rules := self._settings.rules):
                rule = judge_tool(rules, tool_of(lines.field(examples[fate, signature], "id", "id_end")), self.group)
            outcome = tally_name(rule) if rule else Fate(fate).name.lower().replace("_", "-")
            self._tally[outcome] += sign * int(counts[fate, signature])


@kernel
def _count_fates(rows: Records, counts: Integers, examples: Integers) -> None:
    for index in range(len(rows)):
        kind = np.uint64(rows[index]["fate"]), np.uint64(rows[index]["signature"])
        counts[kind] += 1
        examples[kind] = index


def _as_spans(numbers: Integers) -> list[Span]:
    opens, closes = np.diff(numbers, prepend=-2) > 1, np.diff(numbers, append=2**62) > 1
    return list(zip(numbers[opens].tolist(), numbers[closes].tolist(), strict=True))


def warm_up() -> None:
    """Load or compile every kernel now, rather than in the middle of a batch."""
    line = b'1\t"0f3a9c1b7e5d2a4c8b6e.rar" yEnc (1/200)\tp\t1 Jan 2020 00:00 GMT\t<a@b>\t\t700000\t\r\n'
    window = Window("group", Priorities(["group"]), WindowSettings())
    window.read(Chunk(1, 2, False, bytearray(line + b"2" + line[1:] + b".\r\n")))
    list(write_nzb("", "", files_of(window.flush().sightings)))
