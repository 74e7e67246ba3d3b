"""The namer follows the leads that new entries and new releases leave. A crash leaves them for the next round."""

from typing import Never

from actors.feeds import metrics
from actors.feeds.evidence import renamings
from storage.database import Database
from storage.feeds import Feeds, index_hashes, rename, take_leads
from storage.shelf import locked_shelf
from supervision.actor import Actor, Bell

REST_SECONDS = 2.0


class Namer(Actor[Never]):
    patience_seconds = 1800.0  # Its first start indexes the whole catalog.

    def __init__(self, database: Database, recorded: Bell, shelved: Bell) -> None:
        super().__init__()
        self._database, self._recorded, self._shelved = database, recorded, shelved

    def on_start(self) -> None:
        with self.state("indexing"), locked_shelf(self._database) as shelf:
            index_hashes(shelf.session)
        self._recorded.listen(self)
        self._shelved.listen(self)

    def on_tick(self) -> float:
        if not Feeds(self._database).has_leads():
            return REST_SECONDS
        with self.state("naming"), locked_shelf(self._database) as shelf:
            met = take_leads(shelf.session)
            found = shelf.compute(lambda: dict(each for pair in met for each in renamings(*pair)))
            if found:
                rename(shelf.session, list(found))
                shelf.request_reviews([renaming.id for renaming in found])
        for evidence in found.values():
            metrics.NAMES.labels(evidence).inc()
        if found:
            self._shelved.ring()
        return 0
