"""The per-article rule and the flood cap: random-named articles that are held back until a sibling arrives.

A sibling is an article with the same random name, within the horizon. The later of two is what keeps both, so a window
that has run up to its start over the horizon decides exactly as one that never stopped.
"""

from collections import deque
from typing import Any

import numpy as np

from actors.window.frontier import stride_of
from protocol.kernel import AHEAD, PADDING, Integers, Records, Text, hash_text, kernel, mix, prefetch
from protocol.overview import MESSAGE_ID_MAX_BYTES, Fate, Lines
from protocol.randomness import random_token
from protocol.release import MINUTE
from protocol.tables import place_of, table_of
from protocol.tools import write_tool

HORIZON_ARTICLES = 250_000
HORIZON_SECONDS = 10 * MINUTE
JOINABLE_PARTS = 100  # A single article of a file with more parts is worthless.
ANONYMOUS_LENGTH = 16  # A random name this long identifies its file whoever posts it.
FLOOD_ARTICLES = 1000  # Without a sibling, from one tool, in one period.
FLOOD_PERIOD_NUMBERS = 1 << 17  # A period also ends every HORIZON_SECONDS.
SIGNATURES = 1024
RECENT = 8192  # Subjects whose name is remembered within a chunk.

# A random name and its latest article. While that has no sibling, it is either held or counted towards a flood.
_NAME = np.dtype(
    [
        *((name, np.int64) for name in ("key", "number")),
        *((name, np.int32) for name in ("clock", "period")),
        ("signature", np.int16),
        *((name, np.bool_) for name in ("held", "counted")),
    ],
    align=True,
)
_RECENT = np.dtype([("subject_hash", np.int64), ("token_hash", np.int64), ("anonymous", np.bool_)], align=True)
_FLOOD = np.dtype([("period", np.int32), ("articles", np.int32)])


class Strays:
    def __init__(self, signs_all: bool) -> None:
        """Finding a tool's signature is dear. The flood cap needs it for few strays; only a user's rule needs all."""
        self._signs_all = signs_all
        self._names = np.zeros(1, _NAME)  # A hash table of the random names seen lately.
        self._name_count = 0
        self._floods = np.zeros(SIGNATURES, _FLOOD)
        self._held: deque[tuple[int, Lines]] = deque()  # With the clock at their last.

    @property
    def bytes(self) -> int:
        return self._names.nbytes + sum(held.rows.nbytes + held.text.nbytes for _, held in self._held)

    def sift(self, lines: Lines, frontier: Integers, clock: Integers) -> list[Lines]:
        """Set the fate of the rows to hold back. Returns the held rows, old or new, that have found a sibling."""
        rows = lines.rows
        named = _find_tokens(rows, lines.text, np.zeros(RECENT, _RECENT))
        self._make_room(named, int(rows["number"][0]), int(clock[0]))
        rescued, shape = np.empty(len(rows), np.int64), np.empty(MESSAGE_ID_MAX_BYTES + PADDING, np.uint8)
        added, found = _sift(
            rows, lines.text, frontier, clock, self._names, self._floods, rescued, shape, self._signs_all
        )
        self._name_count += added

        held = lines.where(Fate.PER_ARTICLE, Fate.FLOOD)
        if len(held):
            self._held.append((int(clock[-1]), lines.take(held)))
        numbers = np.sort(rescued[:found])
        freed = [Lines(part, old.text) for _, old in self._held if len(part := _rows_numbered(old.rows, numbers))]
        now = rows[-1]["number"], clock[-1]
        while self._held and _is_past(self._held[0][1].rows[-1]["number"], self._held[0][0], *now):
            self._held.popleft()
        return freed

    def _make_room(self, more: int, number: int, clock: int) -> None:
        """Rebuild the table without its expired names, once it could get crowded."""
        if 4 * (self._name_count + more) < 3 * len(self._names):
            return
        names = self._names
        live = names.compress((names["key"] != 0) & ~_is_past(names["number"], names["clock"], number, clock))
        self._names, self._name_count = table_of(live, more), len(live)


def _is_past(then_number: Integers, then_clock: Integers | int, number: int, clock: int) -> np.ndarray:
    """With room for a clock that steps back."""
    return (number - then_number > HORIZON_ARTICLES) | (clock - then_clock > HORIZON_SECONDS + 3 * MINUTE)


def _rows_numbered(rows: Records, numbers: Integers) -> Records:
    inside = numbers[numbers.searchsorted(rows[0]["number"]) : numbers.searchsorted(rows[-1]["number"], "right")]
    return rows[rows["number"].searchsorted(inside)] if len(inside) else rows[:0]


@kernel
def _find_tokens(rows: Records, text: Text, recent: Records) -> int:
    """Hash each row's random name, and blank its poster if the name stands alone. Returns a bound on distinct names."""
    named = 0
    for index in range(len(rows)):
        row = rows[index]
        ahead = rows[min(index + AHEAD, len(rows) - 1)]
        is_new = recent[ahead["subject_hash"] & RECENT - 1]["subject_hash"] != ahead["subject_hash"]
        for offset in (0, 64, 128):  # Multiplying is quicker than a branch that cannot be foreseen.
            prefetch(text, (ahead["line"] + offset) * is_new)
        if row["fate"] != Fate.KEPT:
            continue
        known = recent[row["subject_hash"] & RECENT - 1]
        if known["subject_hash"] != row["subject_hash"]:
            start, end = random_token(text, row["line"] + row["subject"], row["line"] + row["counter"])
            known["subject_hash"] = row["subject_hash"]
            known["token_hash"] = hash_text(text, start, end, 0) | 1 if end else 0
            known["anonymous"] = end - start >= ANONYMOUS_LENGTH
            named += end > 0
        row["token_hash"] = known["token_hash"]
        row["poster_hash"] *= not known["anonymous"]
    return named


@kernel
def _sift(
    rows: Records,
    text: Text,
    frontier: Integers,
    clock: Integers,
    names: Records,
    floods: Records,
    rescued: Integers,
    shape: Text,
    signs_all: bool,
) -> tuple[int, int]:
    """Returns the count of names added, and of held articles whose numbers are now in `rescued`."""
    added = found = 0
    for index in range(len(rows)):
        row = rows[index]
        prefetch(names, rows[min(index + AHEAD, len(rows) - 1)]["token_hash"] >> 1 & (len(names) - 1))
        if not row["token_hash"]:
            continue
        name, stride = names[place_of(names, row["token_hash"])], stride_of(rows, index)
        near = row["number"] - name["number"] <= HORIZON_ARTICLES and clock[stride] - name["clock"] <= HORIZON_SECONDS
        if name["key"] and near:
            if name["held"]:
                rescued[found] = name["number"]
                found += 1
            elif name["counted"] and floods[name["signature"]]["period"] == name["period"]:
                floods[name["signature"]]["articles"] -= 1
            name["held"] = name["counted"] = False
        else:
            added += not name["key"]
            if signs_all or row["total"] <= JOINABLE_PARTS:
                end = write_tool(text, row["line"] + row["id"], row["line"] + row["id_end"], shape, 0)
                row["signature"] = name["signature"] = hash_text(shape, 0, end, 0) & (SIGNATURES - 1)
            name["period"] = mix(frontier[stride] // HORIZON_SECONDS, row["number"] // FLOOD_PERIOD_NUMBERS)
            row["fate"] = _fate_alone(row["total"], floods[row["signature"]], name["period"])
            name["held"], name["counted"] = row["fate"] != Fate.KEPT, row["fate"] == Fate.KEPT
        name["key"], name["number"], name["clock"] = row["token_hash"], row["number"], clock[stride]
    return added, found


@kernel
def _fate_alone(parts: int, flood: Any, period: int) -> Fate:
    if parts > JOINABLE_PARTS:
        return Fate.PER_ARTICLE
    if flood["period"] != period:
        flood["period"], flood["articles"] = period, 0
    if flood["articles"] >= FLOOD_ARTICLES:
        return Fate.FLOOD
    flood["articles"] += 1
    return Fate.KEPT
