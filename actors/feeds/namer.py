"""The namer follows the leads that new entries and new releases leave. A crash leaves them for the next round."""

from typing import Never

from actors.feeds import metrics
from actors.feeds.evidence import renamings
from storage.database import Database
from storage.feeds import Feeds, rename, take_leads
from storage.shelf import locked_shelf
from supervision.actor import Actor, Bell

REST_SECONDS = 2.0


class Namer(Actor[Never]):
    def __init__(self, database: Database, recorded: Bell, shelved: Bell) -> None:
        super().__init__()
        self._database, self._recorded, self._shelved = database, recorded, shelved

    def on_start(self) -> None:
        self._recorded.listen(self)
        self._shelved.listen(self)

    def on_tick(self) -> float:
        if not Feeds(self._database).has_leads():
            return REST_SECONDS
        with self.state("naming"), locked_shelf(self._database) as shelf:
            met = take_leads(shelf.session)
            found = shelf.compute(lambda: [each for pair in met for each in renamings(*pair)])
            if found:
                rename(shelf.session, [renaming for renaming, _ in found])
                shelf.request_reviews([renaming.id for renaming, _ in found])
        for _, evidence in found:
            metrics.NAMES.labels(evidence).inc()
        if found:
            self._shelved.ring()
        return 0
