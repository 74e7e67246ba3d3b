"""The merger: joins the releases that one par2 set describes. A crash leaves the sets for the next round."""

from typing import Never

from msgspec.structs import replace

from actors.probe.merging import NEAR_SECONDS, REACH_SECONDS, merge, patience_seconds, plan_merge
from actors.probe.signatures import signature_of
from storage.catalog import read_contents
from storage.database import Database
from storage.probes import ProbeQueue
from storage.reviews import DueSet, Reviews
from storage.shelf import StoredShelf, locked_shelf
from supervision.actor import Actor, Bell

SETS_AT_ONCE = 50
REST_SECONDS = 30.0
AGAIN_SECONDS = 1.0


class Merger(Actor[Never]):
    def __init__(self, database: Database, reviewed: Bell, shelved: Bell) -> None:
        super().__init__()
        self._database, self._reviewed, self._shelved = database, reviewed, shelved

    def on_start(self) -> None:
        self._reviewed.listen(self)

    def on_tick(self) -> float:
        if not ProbeQueue(self._database).backlog().unmerged:
            return REST_SECONDS
        with self.state("merging"), locked_shelf(self._database) as shelf:
            reviews, merged, plans, postponed = Reviews(shelf.session), set[int](), [], []
            sets = reviews.due_sets(SETS_AT_ONCE, AGAIN_SECONDS)
            for due in sets:
                members = _members(reviews, due)
                if members is None or not merged.isdisjoint(members):
                    postponed.append(due.id)
                elif members:
                    plans.append(members)
                    merged.update(members)
            if plans:
                _credit(shelf, list(merged))
            if split := [members for members in plans if len(members) > 1]:
                merge(shelf, split)
            reviews.note_tried([due.id for due in sets], postponed)
        if merged:
            self._shelved.ring()
        return 0 if sets else AGAIN_SECONDS


def _members(reviews: Reviews, due: DueSet) -> dict[int, int] | None:
    """The releases to merge, with their counts of files. None if the set has to wait."""
    chosen = plan_merge(due, reviews.matches(due, REACH_SECONDS)) if due.release else []
    is_patient = chosen and due.waited < patience_seconds(due, chosen)
    if is_patient and reviews.is_unprobed_near({some[0].time for some in chosen}, NEAR_SECONDS):
        return None
    return {some[0].release: some[0].files for some in chosen}


def _credit(shelf: StoredShelf, releases: list[int]) -> None:
    """A par2 match is a hit for the way in which the release was posted."""
    contents = read_contents(shelf.session, releases)
    Reviews(shelf.session).count(shelf.compute(lambda: [replace(signature_of(it), hits=1) for _, it in contents]))
