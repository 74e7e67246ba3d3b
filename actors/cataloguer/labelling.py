"""Working off the queue of releases that have changed."""

import time
from collections.abc import Callable

from actors.cataloguer.announcing import Announcer
from actors.cataloguer.listing import RULES_VERSION, lacks_contents, listing_of, name_of
from storage.database import Database
from storage.listings import is_due, locked_listings
from supervision.actor import offload

RELEASES_AT_ONCE = 2000


def label_all(database: Database, report: Callable[[int], object] = int) -> None:
    """For commands: returns once search knows of every release. Reports how many are done so far."""
    done = 0
    while is_due(database, RULES_VERSION):
        report(done := done + label_some(database))


def label_some(database: Database) -> int:
    with locked_listings(database, RULES_VERSION) as listings:
        releases = listings.take(RELEASES_AT_ONCE)
        if not releases:
            return 0
        named = offload(lambda: [(release, name_of(release)) for release in releases])
        outlines = listings.outlines([release.id for release, name in named if lacks_contents(release, name)])
        announcer = Announcer(listings.place, listings.watched_since(), int(time.time()))
        listings.put(offload(lambda: [listing_of(it, name, outlines.get(it.id), announcer) for it, name in named]))
    return len(releases)
