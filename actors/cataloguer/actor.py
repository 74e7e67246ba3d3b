"""The cataloguer. A crash leaves its releases in the queue."""

import time
from collections.abc import Callable, Sequence
from typing import Never

from prometheus_client import Counter

from actors.cataloguer.announcing import Announcer
from actors.cataloguer.listing import RULES_VERSION, lacks_contents, listing_of, name_of
from storage.database import Database
from storage.listings import is_due, locked_listings
from supervision.actor import Actor, Bell, offload

RELEASES_AT_ONCE = 2000
REST_SECONDS = 1.0  # Other processes cannot ring.

LABELLED = Counter("newsreel_labelled_releases", "Releases that were categorised and made searchable.")


class Cataloguer(Actor[Never]):
    def __init__(self, database: Database, bells: Sequence[Bell]) -> None:
        super().__init__()
        self._database, self._bells = database, bells

    def on_start(self) -> None:
        for bell in self._bells:
            bell.listen(self)

    def on_tick(self) -> float:
        if not is_due(self._database, RULES_VERSION):
            return REST_SECONDS
        with self.state("labelling"):
            _label_some(self._database)
        return 0


def label_all(database: Database, report: Callable[[int], object] = int) -> None:
    """For commands: returns once search knows of every release. Reports how many are done so far."""
    done = 0
    while is_due(database, RULES_VERSION):
        report(done := done + _label_some(database))


def _label_some(database: Database) -> int:
    with locked_listings(database, RULES_VERSION) as listings:
        releases = listings.take(RELEASES_AT_ONCE)
        if not releases:
            return 0
        named = offload(lambda: [(release, name_of(release)) for release in releases])
        outlines = listings.outlines([release.id for release, name in named if lacks_contents(release, name)])
        announcer = Announcer(listings.place, listings.watched_since(), int(time.time()))
        listings.put(offload(lambda: [listing_of(it, name, outlines.get(it.id), announcer) for it, name in named]))
    LABELLED.inc(len(releases))
    return len(releases)
