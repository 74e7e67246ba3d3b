"""What the ladder and the merger read and write. They hold the shelf's lock throughout."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from protocol.bodies.values import VERSION, Inspection
from protocol.entry import Entry, Findings
from protocol.probes import Answer, Candidate, Fingerprint, Outcome, Par2List, Probe, Signature, Tier
from storage.database import Database, Session

_INSPECTION = msgspec.msgpack.Decoder(Inspection)


class Record(msgspec.Struct, frozen=True):
    """What bodies have shown of a release."""

    id: int
    name: str | None
    named_by: str | None
    fragment: bool
    findings: Findings | None
    words: str
    whole: bool  # It holds every file that its par2 describes.


class DueSet(NamedTuple):
    id: int
    time: int
    waited: float
    release: int | None


@dataclass(frozen=True, slots=True)
class Match:
    """A file that a par2 set describes, in some release."""

    fingerprint: int
    variant: int
    time: int
    release: int
    poster: str
    readable: bool
    files: int
    rival_seconds: int | None  # From the nearest other set that describes it.


def any_due(database: Database) -> bool:
    return bool(database.rows("reviews/any")[0].due)


class Reviews:
    def __init__(self, session: Session) -> None:
        self._session = session

    def take(self, limit: int) -> dict[int, list[int]]:
        """The releases to review, each with the bytes of its newly answered probes."""
        taken: dict[int, list[int]] = {}
        for release, cost in self._session.rows("reviews/take", limit=limit):
            if release is not None:
                taken.setdefault(release, []).extend([cost] if cost else [])
        return taken

    def answers(self, probes: Sequence[Probe]) -> dict[int, Answer]:
        times, keys = [probe.time for probe in probes], [probe.key for probe in probes]
        rows = self._session.rows("reviews/answers", times=times, keys=keys, version=VERSION)
        return {key: Answer(Outcome(outcome), _INSPECTION.decode(packed)) for key, outcome, packed in rows}

    def queue(self, reviewed: Sequence[Entry], candidates: Sequence[Candidate], provider: int) -> None:
        posted, releases = [entry.first for entry in reviewed], [entry.id for entry in reviewed]
        self._session.run(
            "reviews/queue", posted=posted, releases=releases, candidates=_json(candidates), provider=provider
        )

    def record(self, records: Sequence[Record]) -> None:
        if records:
            self._session.run("reviews/record", records=_json(records))

    def count(self, signatures: Iterable[Signature]) -> None:
        if some := [each for each in signatures if each.probes or each.hits]:
            self._session.run("reviews/count", signatures=_json(some))

    def note_files(self, fingerprints: Sequence[Fingerprint], lists: Sequence[Par2List], spent: list[int]) -> None:
        if lists or spent:
            self._session.run("merges/put_lists", lists=_json(list({it.id: it for it in lists}.values())), spent=spent)
        if fingerprints:
            self._session.run("merges/add_fingerprints", fingerprints=_json(fingerprints))

    def due_sets(self, limit: int, untried_seconds: float) -> list[DueSet]:
        return [DueSet(*row) for row in self._session.rows("merges/due", limit=limit, seconds=untried_seconds)]

    def matches(self, due: DueSet, reach: int) -> list[Match]:
        rows = self._session.rows("merges/matches", set=due.id, time=due.time, release=due.release, reach=reach)
        return [Match(*row) for row in rows]

    def is_unprobed_near(self, times: Collection[int], near: int) -> bool:
        tiers = [int(Tier.LONE_FILE), int(Tier.UNNAMED)]
        return bool(self._session.row("merges/unprobed", times=list(times), near=near, tiers=tiers).unprobed)

    def note_tried(self, sets: list[int], postponed: list[int]) -> None:
        self._session.run("merges/note_tried", ids=sets, postponed=postponed)

    def merge(self, moves: Sequence[tuple[int, int, str]]) -> None:
        """Each is a release, its heir and the evidence."""
        ids, heirs, evidence = map(list, zip(*moves, strict=True))
        self._session.run("merges/move", ids=ids, heirs=heirs, evidence=evidence)
        self._session.run("shelf/absorb", ids=ids, heirs=heirs)


def _json(values: Any) -> str:
    return msgspec.json.encode(values).decode()
