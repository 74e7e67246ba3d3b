"""Whether two releases are one, judged by their message-ids alone, and what they then hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from actors.manifests.reading import is_from_headers, message_ids
from protocol.entry import Entry
from protocol.manifest import Manifest, Origin
from protocol.release import Sighting
from protocol.segments import ids_of, without


@dataclass(frozen=True)
class Holding:
    entry: Entry
    sightings: list[Sighting]
    manifests: list[Manifest]

    @cached_property
    def ids(self) -> set[bytes]:
        return message_ids(self.sightings)

    @property
    def is_hearsay(self) -> bool:
        """Only a posted NZB speaks for it."""
        return all(each.source is Origin.POSTED for each in self.manifests)


def are_one(own: Holding, other: Holding) -> bool:
    """`own` has a manifest. Listing a few articles of a release gives no say over it."""
    shared = len(own.ids & other.ids)
    if other.entry.rule or own.entry.rule:
        return False
    if not other.manifests:
        return 2 * shared > len(other.ids) and not yields_to(own, other)
    earlier, later = (own, other) if _precedes(own, other) else (other, own)
    may_add = shared == len(later.ids) or any(each.source is Origin.IMPORT for each in later.manifests)
    return may_add and 2 * shared > max(len(earlier.ids), len(later.ids))


def _precedes(one: Holding, other: Holding) -> bool:
    """A copy of a spot can claim any time, but cannot have reached the server first."""
    places = [[each.place for each in holding.manifests if each.source is Origin.SPOT] for holding in (one, other)]
    times = [[each.time for each in holding.manifests] for holding in (one, other)]
    own, others = places if all(places) else times
    return min(own) <= min(others)


def yields_to(own: Holding, other: Holding) -> bool:
    """Anyone can post an NZB, so one neither renames nor doubles a release whose subjects can be read."""
    return own.is_hearsay and other.entry.readable and not other.manifests and not own.ids.isdisjoint(other.ids)


def united(holdings: Sequence[Holding]) -> list[Sighting]:
    """Each article once. Headers are believed first, and an NZB only fills in what they lack."""
    everything = [each for holding in holdings for each in holding.sightings]
    kept = list(filter(is_from_headers, everything))
    files = {message_id: each for each in kept for message_id in ids_of(each)}
    known, names = set(files), {each.name for each in kept}
    for listed in everything:
        if is_from_headers(listed) or not (rest := without(listed, known)):
            continue
        ids = ids_of(listed)
        if file := next(filter(None, map(files.get, ids)), None):
            extent = {field: getattr(rest, field) for field in ("tool", "parts", "articles", "size", "segments")}
            rest = replace(file, last=file.first, **extent)
        elif rest.name in names:
            rest = replace(rest, name=f"{rest.name} ({len(kept)})")
        kept.append(rest)
        names.add(rest.name)
        files.update(dict.fromkeys(ids, rest))
    return kept
