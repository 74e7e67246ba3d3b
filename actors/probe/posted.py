"""A posted NZB names the pending releases whose articles it lists, or else becomes a release."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from actors.probe.merging import merge
from actors.probe.naming import Name, best_name, is_name
from actors.window.collector import Collected
from actors.window.frontier import EARLIEST
from actors.window.identity import article_link
from actors.window.judge import Rule
from actors.window.shelving import shelve
from actors.window.sightings import sight
from protocol.bodies.values import Inspection, PostedFile, PostedNzb
from protocol.counters import find_part_counter
from protocol.entry import Entry, Findings
from protocol.kernel import padded
from protocol.names import split_name
from protocol.overview import ARTICLE_MAX_BYTES, MOST_PARTS, SUBJECT_MAX_BYTES
from protocol.release import DAY, Batch, Segments, Sighting
from protocol.segments import extents
from protocol.subject import decode_header
from protocol.tools import tool_of
from protocol.words import words_of
from storage.catalog import read_contents
from storage.reviews import Record, Reviews
from storage.shelf import StoredShelf

REACH_SECONDS = 7 * DAY  # NZBs often give the time at which they were made.


def adopt(shelf: StoredShelf, carrier: Entry, inspection: Inspection, nzb: PostedNzb, rules: Sequence[Rule]) -> bool:
    """Returns whether a release got its name."""
    sightings = shelf.compute(lambda: [each for file in nzb.files for each in _sightings(file, carrier, rules)])
    reach = {article_link(each): (each.first - REACH_SECONDS, each.first + REACH_SECONDS) for each in sightings}
    ids = [release.id for release in shelf.near(reach, ())]
    if not ids and nzb.complete:
        ids = [release.id for release in shelve(Batch(sightings), shelf).releases]
    unnamed = {entry.id: entry.files for entry, _ in read_contents(shelf.session, ids) if not entry.readable}
    titles = (nzb.title, split_name(inspection.name).stem.partition("{{")[0], carrier.title if carrier.readable else "")
    title = next(filter(is_name, titles), "")
    if not unnamed or not (title or nzb.password):
        return False
    [(entry, _)] = read_contents(shelf.session, [merge(shelf, unnamed, "nzb")])
    name = best_name(Name(entry.name, entry.named_by or "") if entry.name else None, [Name(title, "nzb")])
    findings = replace(
        entry.findings or Findings(), password=decode_header(nzb.password.encode()) or entry.known_password
    )
    text, source = name or (None, None)
    words = " ".join(words_of(text or ""))
    Reviews(shelf.session).record([Record(entry.id, text, source, False, findings, words, whole=False)])
    shelf.request_reviews([entry.id])
    return text != entry.name


def _sightings(file: PostedFile, carrier: Entry, rules: Sequence[Rule]) -> Iterator[Sighting]:
    segments = [it for it in file.segments if 1 <= it.number <= MOST_PARTS and 0 < it.bytes <= ARTICLE_MAX_BYTES]
    if not segments:
        return
    subject = file.subject.encode()[:SUBJECT_MAX_BYTES]
    start, end, _, total = find_part_counter(padded(subject), 0, len(subject))
    time = file.date if EARLIEST <= file.date <= carrier.last + DAY else carrier.first
    numbers = np.array([(segment.number, segment.bytes, time) for segment in segments], "<u4")
    ids = "".join(f"{segment.message_id}\n" for segment in segments).encode()
    collected = Collected(
        before=subject[:start],
        after=subject[end:],
        poster=file.poster.encode(),
        tool=tool_of(segments[0].message_id.encode()),
        owner=0,
        total=max(total if total <= MOST_PARTS else 0, segments[-1].number),
        extent=next(extents(numbers, np.zeros(1, np.int64))),
        segments=Segments(numbers.tobytes(), ids),
    )
    if sighting := sight(collected, file.groups[0] if file.groups else carrier.groups[0], rules):
        yield sighting
