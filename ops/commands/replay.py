"""`replay`: captures through the real window, with no network, and no database unless asked for."""

import math
import sys
import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, TextIO

import msgspec

from actors.cataloguer.labelling import label_all
from actors.manifests.joining import join_due
from actors.planner.plans import resolve
from actors.window.shelving import Shelf, shelve
from actors.window.window import Window
from ops import runtime, terminal
from ops.config import Config
from ops.errors import Problem
from ops.settings import window_settings
from ops.site import configured, opened
from protocol.entry import format_id
from protocol.overview import Priorities
from protocol.release import OPEN_SECONDS, Batch, Changes, Release, files_of
from protocol.replies import BrokenReply
from protocol.segments import articles_of
from storage import captures
from storage.captures import BadCapture, Capture
from storage.database import Database
from storage.scratch import ScratchShelf
from storage.shelf import locked_shelf, settle


@dataclass(slots=True)
class Report:
    headers: int = 0
    segments: int = 0
    payload_bytes: int = 0
    frontier: int = 0
    releases_out: int = 0  # The frontier is a day past them.
    releases_open: int = 0
    pending: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[step] += time.perf_counter() - began

    def count(self, release: Release) -> None:
        if not release.rule:
            is_out = release.last < self.frontier - OPEN_SECONDS
            self.releases_out += is_out
            self.releases_open += not is_out
            self.pending += not release.readable


def replay(folder: Path, first: int | None, last: int | None, dump: str | None, store: bool, as_json: bool) -> None:
    home, config = configured()
    try:
        found = captures.find(folder)
    except BadCapture as error:
        raise Problem(str(error)) from error
    runtime.prepare(one_window=True)
    report = Report()
    batches = _batches(found, first or 0, math.inf if last is None else last, config, report)
    if store:
        with opened(home, config) as site:
            _store(batches, site.database, report)
    else:
        with tempfile.TemporaryFile() as segments, _dump_file(dump) as output:
            _scratch(batches, ScratchShelf(segments), output, report)
    _print(report, as_json, sys.stderr if dump == "-" else sys.stdout)


def _dump_file(name: str | None) -> AbstractContextManager[IO[bytes] | None]:
    if name == "-":
        return nullcontext(sys.stdout.buffer)
    return Path(name).open("wb") if name else nullcontext()


def _batches(found: list[Capture], first: int, last: float, config: Config, report: Report) -> Iterator[Batch]:
    """The groups go abreast in time, so that uploads across them are open together."""
    names = list(dict.fromkeys(capture.group for capture in found))
    priorities = Priorities(resolve([*config.index.groups, *names], names))
    settings = window_settings(config)
    lanes = {name: _group_batches(found, Window(name, priorities, settings), first, last, report) for name in names}
    frontiers = {name: deque([0, 0], maxlen=2) for name in names}
    while lanes:
        name = min(lanes, key=lambda each: frontiers[each][-1])
        if batch := next(lanes[name], None):
            frontiers[name].append(batch.frontier)
            report.frontier = max(report.frontier, batch.frontier) if len(names) > 1 else batch.frontier
            # A batch may end amid misdated spam, so only what two in a row have passed is closed.
            yield replace(batch, frontier=min(min(frontiers[each]) for each in lanes))
        else:
            del lanes[name]


def _group_batches(
    everything: list[Capture], window: Window, first: int, last: float, report: Report
) -> Iterator[Batch]:
    found = [capture for capture in everything if capture.group == window.group]
    takes_turns = len(found) < len(everything)
    for capture in found:
        first, end = max(first, capture.first), int(min(capture.last, last))
        if first <= end:  # Captures may overlap.
            try:
                with report.timing("read"):
                    window.read(replace(capture.read(), first=first, last=end))
            except BrokenReply as error:
                raise Problem(f"{capture.path} is damaged: {error}") from error
            first = end + 1
        if window.is_full or capture is found[-1]:
            with report.timing("flush"):
                batch = window.flush()
            if takes_turns:
                window.rest()
            yield batch


def _shelve(batch: Batch, shelf: Shelf, report: Report) -> Changes:
    with report.timing("shelve"):
        changes = shelve(batch, shelf)
    report.counts.update(changes.tally)
    report.headers += report.counts.pop("headers", 0)
    report.segments += report.counts.pop("kept", 0)
    report.payload_bytes += sum(len(piece.outline) + len(piece.segments) for piece in changes.pieces)
    return changes


def _store(batches: Iterator[Batch], database: Database, report: Report) -> None:
    open_releases: dict[int, Release] = {}
    for batch in batches:
        with locked_shelf(database) as shelf:
            changes = _shelve(batch, shelf, report)
        open_releases |= {release.id: release for release in changes.releases}
        for release_id in changes.absorbed:
            open_releases.pop(release_id, None)
        for release in [each for each in open_releases.values() if each.last < batch.frontier - OPEN_SECONDS]:
            report.count(open_releases.pop(release.id))
    for release in open_releases.values():
        report.count(release)
    settle(database)
    join_due(database)
    label_all(database)


def _scratch(batches: Iterator[Batch], shelf: ScratchShelf, output: IO[bytes] | None, report: Report) -> None:
    def close(before: float) -> None:
        for release in shelf.close(before):
            report.count(release)
            if output:
                output.write(msgspec.json.encode(_as_json(release, shelf)) + b"\n")

    for batch in batches:
        _shelve(batch, shelf, report)
        close(batch.frontier - OPEN_SECONDS)
    close(math.inf)


def _as_json(release: Release, shelf: ScratchShelf) -> dict[str, Any]:
    files = []
    for file in files_of(shelf.sightings(release.id)):
        numbers, ids = articles_of(file)
        segments = [(part, size, each.decode()) for (part, size, _), each in zip(numbers.tolist(), ids, strict=True)]
        files.append({"name": file.head.name, "subject": file.head.subject, "segments": segments})
    values = msgspec.structs.asdict(release)
    del values["words"], values["context"], values["worth_probing"]
    return values | {"id": format_id(release.id), "files": files}


def _print(report: Report, as_json: bool, stream: TextIO) -> None:
    report.counts = +report.counts
    if as_json:
        stream.buffer.write(msgspec.json.encode(report) + b"\n")
        return
    seconds = sum(report.seconds.values())
    steps = ", ".join(f"{step} {spent:.2f}" for step, spent in report.seconds.items())
    rows = [
        ("Headers", f"{report.headers:,} in {seconds:.2f} s ({steps}), {report.headers / seconds:,.0f} a second"),
        ("Segments", f"{report.segments:,} kept, in {terminal.size(report.payload_bytes)}"),
        ("Frontier", terminal.moment(report.frontier)),
        ("Releases", f"{report.releases_out:,} out, {report.releases_open:,} open; {report.pending:,} are pending"),
        *((outcome, f"{count:,} articles") for outcome, count in report.counts.most_common()),
    ]
    terminal.table(rows, stream)
