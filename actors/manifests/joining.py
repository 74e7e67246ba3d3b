"""Putting manifests among the releases, and taking them out again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from actors import metrics
from actors.manifests import holdings
from actors.manifests.names import rename
from actors.manifests.overlap import Holding, are_one, united, yields_to
from actors.manifests.reading import Draft, is_from_headers
from actors.window.shelving import reshelve
from protocol.keys import hash_key
from protocol.release import Sighting
from storage.database import Database
from storage.manifests import Manifests, Suspect, any_suspects
from storage.reviews import Reviews
from storage.shelf import StoredShelf, locked_shelf

SEGMENTS_AT_ONCE = 200_000  # Callers gather drafts up to this.
SUSPECTS_AT_ONCE = 100


def add(shelf: StoredShelf, drafts: Sequence[Draft]) -> int:
    """Returns how many were not known yet."""
    store, by_id = Manifests(shelf.session), {each.manifest.id: each for each in reversed(drafts) if each.sightings}
    known = store.releases_of(by_id)
    new = {hash_key(("\tmanifest", str(key))): each for key, each in by_id.items() if key not in known}
    if new:
        holdings.store(shelf, {release: each.sightings for release, each in new.items()})
        store.add(
            [replace(each.manifest, release=release, segments=each.segments) for release, each in new.items()],
            shelf.compute(lambda: [holdings.awaited_links(each.sightings) for each in new.values()]),
        )
        shelf.request_reviews(list(new))
        join_suspects(shelf)
        rename(shelf, new)
    return len(new)


def withdraw(shelf: StoredShelf, manifests: Collection[int]) -> None:
    """A release that is left without a manifest goes back to what headers said of it, if they said anything."""
    store = Manifests(shelf.session)
    if not (removed := store.remove(manifests)):
        return
    releases = {each.release for each in removed}
    orphans = holdings.load(shelf, releases - store.of(releases).keys())
    kept = {release: some for release, held in orphans.items() if (some := list(filter(is_from_headers, held)))}
    store.delete(orphans.keys() - kept.keys())
    holdings.store(shelf, kept)
    rename(shelf, releases, removed)
    store.unmerge(kept)
    reshelve(shelf.load(list(kept)), shelf, lambda sighting: sighting)


def join_due(database: Database) -> None:
    """For those who do not hold the shelf's lock."""
    if any_suspects(database):
        with locked_shelf(database) as shelf:
            join_suspects(shelf)


def join_suspects(shelf: StoredShelf) -> None:
    """Compare the manifests with the releases that may hold their articles, and join those that do."""
    store = Manifests(shelf.session)
    while taken := store.take_suspects(SUSPECTS_AT_ONCE):
        if suspects := [each for each in taken if each.own and each.other and each.own != each.other]:
            _join(shelf, store, suspects)


@dataclass(slots=True)
class _Plan:
    heirs: dict[int, list[Sighting]] = field(default_factory=dict)
    moves: list[tuple[int, int, str]] = field(default_factory=list)
    copies: set[int] = field(default_factory=set)  # Releases that only repeat others.
    postponed: list[Suspect] = field(default_factory=list)


def _join(shelf: StoredShelf, store: Manifests, suspects: list[Suspect]) -> None:
    ids = {release for each in suspects for release in (each.own, each.other) if release}
    sightings, manifests = holdings.load(shelf, ids), store.of(ids)
    held = {it.id: Holding(it, sightings[it.id], manifests.get(it.id, [])) for it in store.entries(ids)}
    plan = shelf.compute(_plan, suspects, held)
    if plan.moves:
        Reviews(shelf.session).merge(plan.moves)
        holdings.store(shelf, plan.heirs)
        store.settle(plan.heirs)
        rename(shelf, plan.heirs)
        shelf.request_reviews(list(plan.heirs))
    store.delete(plan.copies)
    store.put_back(plan.postponed)
    for _, _, evidence in plan.moves:
        metrics.MERGES.labels(evidence).inc()


def _plan(suspects: list[Suspect], held: dict[int, Holding]) -> _Plan:
    """A release changes once in a round. `held` is in the order in which releases keep their id."""
    plan, changed, places = _Plan(), set[int](), {release: place for place, release in enumerate(held)}
    by_own: dict[int, dict[int, Suspect]] = defaultdict(dict)
    for each in suspects:
        by_own[each.own or 0][each.other or 0] = each
    for release, others in by_own.items():
        if not changed.isdisjoint([release, *others]):
            plan.postponed += others.values()
            continue
        own = held[release]
        if same := [other for other in others if are_one(own, held[other])]:
            heir, *rest = members = sorted([release, *same], key=places.__getitem__)
            plan.heirs[heir] = united([held[member] for member in members])
            plan.moves += [(member, heir, str(own.manifests[-1].source)) for member in rest]
            changed.update(members)
        elif not any(map(is_from_headers, own.sightings)) and any(yields_to(own, held[other]) for other in others):
            plan.copies.add(release)
            changed.add(release)
    return plan
