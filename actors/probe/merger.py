"""The merger: joins the releases that one par2 set describes. A crash leaves the sets for the next round."""

from typing import Never

from actors.probe.merging import NEAR_SECONDS, REACH_SECONDS, merge, patience_seconds, plan_merge
from actors.probe.signatures import signature_of
from storage.catalog import read_contents
from storage.database import Database
from storage.reviews import DueSet, Reviews, due_sets
from storage.shelf import StoredShelf, locked_shelf
from supervision.actor import Actor, Bell

SETS_AT_ONCE = 25
REST_SECONDS = 30.0
AGAIN_SECONDS = 1.1


class Merger(Actor[Never]):
    def __init__(self, database: Database, listed: Bell, shelved: Bell) -> None:
        super().__init__()
        self._database, self._listed, self._shelved = database, listed, shelved
        self._has_postponed = False

    def on_start(self) -> None:
        self._listed.listen(self)

    def on_tick(self) -> float:
        with self._database.session() as session:
            if not due_sets(session, 1):
                rest, self._has_postponed = AGAIN_SECONDS if self._has_postponed else REST_SECONDS, False
                return rest
        with self.state("merging"), locked_shelf(self._database) as shelf:
            sets, touched = due_sets(shelf.session, SETS_AT_ONCE), set[int]()
            postponed = [due.id for due in sets if not self._settle(shelf, due, touched)]
            Reviews(shelf.session).note_tried([due.id for due in sets], postponed)
        self._has_postponed = True  # Also a set that is due again at once is passed over for a second.
        if touched:
            self._shelved.ring()
        return 0

    def _settle(self, shelf: StoredShelf, due: DueSet, touched: set[int]) -> bool:
        """False if the set has to wait."""
        if due.release in touched:  # Its release has just changed.
            return False
        reviews = Reviews(shelf.session)
        chosen = plan_merge(due, reviews.matches(due, REACH_SECONDS)) if due.release else []
        if not chosen:
            return True
        times = {some[0].time for some in chosen}
        if due.waited < patience_seconds(due, chosen) and reviews.is_unprobed_near(times, NEAR_SECONDS):
            return False
        members = {some[0].release: some[0].files for some in chosen}
        signatures = {
            it.id: it for it in (signature_of(files) for _, files in read_contents(shelf.session, list(members)))
        }
        for signature in signatures.values():
            signature.hits = len(members)
        reviews.count(signatures.values())
        merge(shelf, members, "par2")
        touched.update(members)
        return True
